"""A prepared run as strips, and what is seen on them as sightings on the map."""

from collections.abc import Iterable, Mapping

import numpy as np

from leadline.contacts.echoes import Echo
from leadline.contacts.footprints import Footprint
from leadline.contacts.sightings import PICTURE, Seen, Sighting, as_grey, picture_window
from leadline.contacts.strip import CELL, Strip, make_strip, on_cells
from leadline.model.contacts import View
from leadline.model.soundings import Array
from leadline.sidescan.prepared import SIGNS, PingState, PreparedRun

#: Fainter sightings are many and seldom listed, so their pictures are small.
_PICTURED = 0.3
#: The median change in the seabed's level from one ping to another nearby.
_LEAST_GRAIN, _USUAL_GRAIN = 0.09, 0.35


def scale_of(run: PreparedRun) -> tuple[float, Array]:
    """Metres a sample, and metres along the track at each ping. What the run lacks is given a usual value."""
    size = run.sample_size if np.isfinite(run.sample_size) else CELL * min(1, 400 / run.samples)
    usual = run.ping_spacing
    if not usual > 0.01:
        # A sonar pings as soon as its last echo is back, and is towed at about four knots.
        usual = float(np.clip(run.samples * size / 300, 0.08, 0.5)) if np.isfinite(run.sample_size) else size
    steps = np.clip(np.nan_to_num(np.diff(run.along), nan=usual), usual / 4, usual * 4)
    return size, np.concatenate([[0], np.cumsum(steps)])


def cells_for(run: PreparedRun) -> tuple[float, ...]:
    """A wide picture may show small things closely or a long range, so it is searched at two sizes."""
    return (CELL, CELL / 2) if np.isnan(run.sample_size) and run.samples >= 700 else (CELL,)


def strips_of(run: PreparedRun, finest: float = CELL) -> dict[str, Strip]:
    size, along = scale_of(run)
    # Cells much finer than the record would only cost time.
    cell = max(finest, 0.7 * size, along[-1] / len(along) / 4)
    heard = run.state != PingState.DROPOUT
    return {
        side: make_strip(_as_amplitude(image, run.bottom), size, run.bottom, along, heard, cell)
        for side, image in run.slant.items()
    }


def _as_amplitude(image: Array, bottom: Array) -> Array:
    """Samples logged in decibels are known by how little they vary, and are stretched to a usual speckle."""
    seabed = image[:, min(int(1.2 * np.median(bottom)), image.shape[1] - 1) :: 7]
    grain = float(np.median(np.abs(seabed[4::16] - seabed[:-4:16]))) if len(image) > 4 else 0
    if not 0.01 < grain < _LEAST_GRAIN or np.quantile(image[::16, ::7], 0.03) < 0.25:
        return image
    return np.asarray(np.minimum(np.exp(np.minimum(image - 1, 1) * np.float32(_USUAL_GRAIN / grain)), 20))


def seen_on(run: PreparedRun, strips: Mapping[str, Strip], echoes: Iterable[Echo]) -> Seen:
    """The echoes that reach into the run's core. One that crosses into the next run is joined to it later."""
    size, along = scale_of(run)
    first, stop, _ = run.core.indices(len(run))
    strip = next(iter(strips.values()))
    own = [
        echo
        for echo in echoes
        if strip.row_at(echo.ends[1]) >= first - 1 and strip.row_at(echo.ends[0]) <= stop
    ]
    return Seen(
        run.source, [_sighting(run, strips[echo.side], echo, size, along) for echo in own], _track(run)
    )


def _sighting(run: PreparedRun, strip: Strip, echo: Echo, size: float, along: Array) -> Sighting:
    rows = strip.row_at(echo.along)
    row, scaled = round(float(strip.row_at(echo.mark[0]))), bool(np.isfinite(run.sample_size))
    x, y = run.place(echo.side, rows, echo.ground)
    placed = scaled and bool(np.isfinite([x, y]).all()) and run.state[row] != PingState.NO_POSITION
    if not placed:
        # By ping number, so that the runs of a line agree.
        x, y = SIGNS[echo.side] * echo.ground, run.at(run.ping, rows) * along[-1] / max(len(run) - 1, 1)
    altitude = float(run.altitude[row]) if scaled and run.bottom_found[row] else None
    ground = float(echo.ground.mean())
    # A slope moves an echo across the track, and most where the sonar looks down on it.
    steep = run.bottom[row] * size / max(ground, 0.15 * run.bottom[row] * size, size)
    across = 0.5 + (0.5 if echo.casts_shadow else 1.0) * steep if altitude else 0.5 + 0.1 * run.samples * size
    depth = (altitude or np.nan) + float(run.sensor_depth[row])
    ping, sample = int(run.ping[row]), min(int(echo.mark[1] / size), run.samples - 1)
    start, stop = (int(run.ping[round(float(strip.row_at(end)))]) for end in echo.ends)
    first, top, end = (min(max(int(slant / size), 0), run.samples - 1) for slant in echo.ranges)
    shadow = (start, stop, top, end) if echo.casts_shadow else None
    return Sighting(
        source=run.source,
        row=ping,
        column=sample,
        view=View(run.source, echo.side, ping, sample, echo.score, (start, stop, first, top), shadow),
        side=echo.side,
        score=echo.score,
        footprint=Footprint.of(x, y),
        placed=placed,
        scaled=scaled,
        position_uncertainty=float(np.hypot(run.position_uncertainty(row, ground), across)),
        height=echo.height if altitude and (echo.casts_shadow or echo.in_water_column) else None,
        height_is_minimum=echo.height_is_minimum,
        casts_shadow=echo.casts_shadow,
        in_water_column=echo.in_water_column,
        structure=echo.structure,
        support=echo.support,
        features=echo.features,
        mine_like=echo.mine_like,
        depth=depth if run.sensor_depth[row] > 0 and np.isfinite(depth) else None,
        altitude=altitude,
        picture=_picture(run, echo, size, along) if echo.score > _PICTURED else _thumbnail(strip, echo),
    )


def _picture(run: PreparedRun, echo: Echo, size: float, along: Array) -> Array:
    """From the samples themselves, as a waterfall shows them: port looks left, and pings run down."""
    (start, stop), (near, far) = picture_window(echo)
    first, last = np.searchsorted(along, [start, stop])
    rows = slice(max(first - 1, 0), last + 1)
    samples = run.slant[echo.side][rows, max(int(near / size), 0) : int(far / size) + 1]
    pixel = max(size, float(np.sqrt((stop - start) * (far - near))) / PICTURE)
    cells = on_cells(samples, size, along[rows], np.ones(len(samples), bool), pixel)[0]
    return as_grey(cells[:, :: SIGNS[echo.side]])


def _thumbnail(strip: Strip, echo: Echo) -> Array:
    cells = np.maximum(np.array(picture_window(echo)) / strip.cell, 0).astype(int)
    step = int(np.ptp(cells, axis=1).max()) // 80 + 1
    rows, columns = (slice(start, stop + 1, step) for start, stop in cells)
    return as_grey(strip.amplitude[rows, columns][:, :: SIGNS[echo.side]])


def _track(run: PreparedRun) -> Array:
    rows = np.arange(len(run))[run.core][::4]
    rows = rows[run.state[rows] == PingState.GOOD]
    columns = [run.easting[rows], run.northing[rows], np.radians(run.heading[rows])]
    for side in SIGNS:
        columns += [0.6 * run.altitude[rows], 0.93 * run.reach[rows] * run.sample_size * (side in run.slant)]
    return np.column_stack(columns)
