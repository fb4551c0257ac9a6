"""Side-scan of a level seabed with bright spots at known places. Its geometry owes nothing to Leadline's."""

from dataclasses import replace

import numpy as np

from leadline.model.waterfall import Waterfall

EAST, NORTH = 500_000.0, 5_000_000.0
RANGE, SAMPLES, ADVANCE, INTERVAL = 50.0, 500, 0.2, 0.1
SAMPLE = RANGE / SAMPLES


def line(
    pings=600,
    course=0.0,
    start=(0.0, 0.0),
    altitude=10.0,
    spots=(),
    crab=0.0,
    layback=0.0,
    slant_range=RANGE,
    name="line",
    seed=1,
):
    """`course` and `altitude` may have a value a ping. `start` and `spots` are from EAST and NORTH."""
    random, ones = np.random.default_rng(seed), np.ones(pings)
    course, altitude = np.radians(course) * ones, altitude * ones
    east = start[0] + ADVANCE * (np.cumsum(np.sin(course)) - np.sin(course[0]))
    north = start[1] + ADVANCE * (np.cumsum(np.cos(course)) - np.cos(course[0]))
    heading = course + np.radians(crab)
    slant = (np.arange(SAMPLES) + 0.5) * slant_range / SAMPLES
    ground = np.sqrt(np.maximum(slant**2 - altitude[:, None] ** 2, 0))
    sides = {}
    for side, turn, gain in ("port", -np.pi / 2, 3000), ("starboard", np.pi / 2, 5000):
        x = east[:, None] + ground * np.sin(heading + turn)[:, None]
        y = north[:, None] + ground * np.cos(heading + turn)[:, None]
        seabed = (ground > 0) * (altitude[:, None] / slant) ** 0.7 * np.exp(-slant / 60)
        for spot in spots:
            seabed *= np.where(np.hypot(x - spot[0], y - spot[1]) < 0.7, 8, 1)
        echo = seabed + 0.01 + 3 * (slant < 0.5)
        sides[side] = (gain * echo * random.rayleigh(0.8, echo.shape)).astype("f4")
    return Waterfall(
        source=name,
        crs="EPSG:32631",
        ping=np.arange(pings),
        slant_range=slant_range * ones,
        time=np.datetime64("2026-01-01") + (1000 * INTERVAL * np.arange(pings)).astype("m8[ms]"),
        easting=EAST + east + layback * np.sin(course),
        northing=NORTH + north + layback * np.cos(course),
        heading=np.degrees(heading) % 360,
        layback=layback * ones,
        altitude=np.nan * ones,
        sensor_depth=np.nan * ones,
        **sides,
    )


def with_values(waterfall, **values):
    """A number stands for the same value in every ping."""
    full = {name: np.full(len(waterfall), value) for name, value in values.items() if np.isscalar(value)}
    return replace(waterfall, **(values | full))


def noise(waterfall, gain=20):
    """No seabed: whole counts of speckle, under a gain that may change with range."""
    speckle = np.random.default_rng(3).rayleigh(1, (2, *waterfall.port.shape))
    port, starboard = np.rint(speckle * gain).astype("f4")
    return with_values(waterfall, port=port, starboard=starboard)
