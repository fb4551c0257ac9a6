"""Surveys with one known thing planted in them, built without the simulator that trained the cleaner."""

import numpy as np

from leadline import Soundings

DEPTH, PINGS, BEAMS = 20.0, 240, 200


def line(name="a", track=0.0, solids=(), spoil=None, seed=0, scale=1.0, shift=(0, 0, 0)):
    """A northbound line along easting `track` over a level seabed, and which soundings lie on a solid.

    A solid is a function of (easting, northing, depth) that is true inside it. `spoil` may change
    the ping-by-beam ranges in place.
    """
    random = np.random.default_rng(seed)
    angle = np.arctan(np.linspace(-1.5, 1.5, BEAMS)) + np.zeros((PINGS, 1))
    north = 0.25 * np.arange(PINGS)[:, None] + np.zeros(BEAMS) + random.uniform(0, 0.25)
    ranges, hit = DEPTH / np.cos(angle), np.zeros(angle.shape, bool)
    for depth in np.arange(DEPTH, 8, -0.04) if solids else ():
        inside = np.any([solid(track + depth * np.tan(angle), north, depth) for solid in solids], axis=0)
        ranges, hit = np.where(inside, depth / np.cos(angle), ranges), hit | inside
    ranges = ranges * (1 + random.normal(0, 0.0015, angle.shape))
    if spoil:
        spoil(ranges)
    across, down = scale * ranges * np.sin(angle), scale * ranges * np.cos(angle)
    soundings = Soundings(
        line_names=(name,),
        in_ping_order=True,
        line=np.zeros(angle.size, "i4"),
        ping=np.repeat(np.arange(PINGS, dtype="i4"), BEAMS),
        beam=np.tile(np.arange(BEAMS, dtype="i4"), PINGS),
        easting=(scale * track + across).ravel() + shift[0],
        northing=scale * north.ravel() + shift[1],
        depth=down.astype("f4").ravel() + np.float32(shift[2]),
        rejected=np.zeros(angle.size, bool),
        reason=np.zeros(angle.size, "u1"),
        ray_east=across.astype("f4").ravel(),
        ray_north=np.zeros(angle.size, "f4"),
        ray_down=down.astype("f4").ravel(),
    )
    return soundings, hit.ravel()


def bare(soundings, **changes):
    """The same with no order, as an XYZ file would hold it."""
    gone = dict.fromkeys(("ping", "beam", "ray_east", "ray_north", "ray_down"))
    return soundings.with_columns(in_ping_order=False, **gone, **changes)


def pile(east, north, height, radius):
    return lambda x, y, z: (np.hypot(x - east, y - north) < radius) & (z > DEPTH - height)


def deck(half_length, half_width, height):
    """Straight under the track, where no beam meets its sides."""
    return lambda x, y, z: (
        (abs(x - 1) < half_width) & (abs(y - 30) < half_length) & (z > DEPTH - height + np.sin(y / 5) / 2)
    )


def ball(east, north, depth, radius):
    return lambda x, y, z: (x - east) ** 2 + (y - north) ** 2 + (z - depth) ** 2 < radius**2


def span(east, depth, radius):
    """A pipe clear of the seabed that runs along the track, where it looks like a faulty beam."""
    return lambda x, y, z: (np.hypot(x - east, z - depth) < radius) & (abs(y - 30) < 15)


def marked(*where):
    """A flat mask of the soundings at these indices of the ping-by-beam image."""
    mask = np.zeros((PINGS, BEAMS), bool)
    for index in where:
        mask[index] = True
    return mask.ravel()
