"""A prepared run as a strip of the map: grey rows in ground range, each with its place."""

import math
from typing import NamedTuple

import numpy as np

from leadline.model.soundings import Array
from leadline.sidescan.filters import block_means
from leadline.sidescan.prepared import PingState, PreparedRun
from leadline.sidescan.slant_range import to_ground_range

#: What is known of each row. Lengths are in metres.
#: SINE and COSINE are of the heading. PORT and STARBOARD are how far each side reaches, and GAP is the half
#: width of the nadir gap. WEIGHT is for blending. JOINED and COUNTED say whether the ground up to the next
#: row is drawn, and whether it is coverage. PING is the ping's number.
EASTING, NORTHING, SINE, COSINE, PORT, STARBOARD, GAP, WEIGHT, JOINED, COUNTED, PING = range(11)

GREY_SCALE = "1 + 254 a² / (a² + 1.5), where a is the amplitude over that of the usual seabed; 0 is no data"

#: Within this angle of the vertical an object casts too short a shadow to be found.
NADIR_DEGREES = 30.0
#: Runs of one line fade into each other over this many pings either side of the cut.
_FADE = 96
#: A turn shows only where nothing better does.
_TURN_WEIGHT = 0.01
#: Metres of missing track that are drawn across, though not counted.
_BRIDGE = 2.0
_CELLS = np.array([float(f"{digit}e{power}") for power in range(-2, 5) for digit in (1, 2, 5)])


class Strip(NamedTuple):
    #: By row, and then by the names above.
    rows: Array
    #: Bytes by row, from far to port to far to starboard.
    grey: Array
    #: The width of a column, in metres.
    step: float


def natural_cell(run: PreparedRun) -> float:
    """The round size nearest to the coarser of the spacing of pings and that of samples."""
    spacing = max(run.ping_spacing, run.sample_size * max(1, run.samples / 2000))
    return float(_CELLS[np.abs(np.log(_CELLS / spacing)).argmin()])


def drawable(run: PreparedRun) -> Array:
    return np.asarray(run.state <= PingState.TURN)


def strip_of(run: PreparedRun, cell: float) -> Strip:
    """Averaged down to about the size of `cell`. The run must have a drawable ping in its core."""
    start, stop = max(run.core.start - _FADE, 0), min(run.core.stop + _FADE, len(run))
    use = drawable(run)[start:stop]
    group = int(np.clip(cell / max(run.ping_spacing, 1e-6) + 0.25, 1, max(1, use.sum() // 4)))
    firsts = np.arange(0, stop - start, group)
    used = np.add.reduceat(use, firsts, dtype=int)
    kept = used > 0
    row = np.add.reduceat(np.arange(start, stop) * use, firsts)[kept] / used[kept]
    bottom = run.at(run.bottom, row)

    step = float(np.clip(cell / run.sample_size, 1, max(1, run.samples / 8)))
    grey = np.zeros((len(row), 2, math.ceil(run.samples / step)), np.uint8)
    rows = np.zeros((len(row), PING + 1))
    for name, side in run.slant.items():
        slant = side[start:stop] if group == 1 else block_means(side[start:stop], group, 1, use)
        ground = _greys(to_ground_range(slant if kept.all() else slant[kept], bottom, step))
        grey[:, int(name == "starboard")] = ground if name == "starboard" else ground[:, ::-1]
        rows[:, STARBOARD if name == "starboard" else PORT] = run.at(run.reach, row) * run.sample_size
    rows[:, EASTING], rows[:, NORTHING] = run.at(run.easting, row), run.at(run.northing, row)
    rows[:, SINE], rows[:, COSINE] = run.direction(row)
    rows[:, GAP] = bottom * run.sample_size * math.tan(math.radians(NADIR_DEGREES))
    rows[:, PING] = run.at(run.ping, row)
    rows[:, WEIGHT] = _weights(run, row)
    rows[:-1, JOINED], rows[:-1, COUNTED] = _links(run, row, rows, group)
    _stretch_ends(rows)
    return Strip(rows, grey.reshape(len(row), -1), step * run.sample_size)


def _greys(amplitude: Array) -> Array:
    amplitude *= amplitude
    amplitude += 1.5
    return np.asarray(255.5 - 254 * 1.5 / amplitude).astype(np.uint8)


def _weights(run: PreparedRun, row: Array) -> Array:
    weight = np.where(run.at(run.state == PingState.TURN, row) > 0.5, _TURN_WEIGHT, 1.0)
    if run.core.start > 0:
        weight *= np.clip(0.5 + (row - run.core.start) / (2 * _FADE), 1e-3, 1)
    if run.core.stop < len(run):
        weight *= np.clip(0.5 + (run.core.stop - row) / (2 * _FADE), 1e-3, 1)
    return weight


def _links(run: PreparedRun, row: Array, rows: Array, group: int) -> tuple[Array, Array]:
    """Whether each row is joined to the next, and whether every ping between them is there and good."""
    apart = np.hypot(np.diff(rows[:, EASTING]), np.diff(rows[:, NORTHING]))
    usual = run.ping_spacing * group
    swing = np.hypot(np.diff(rows[:, SINE]), np.diff(rows[:, COSINE]))
    joined = (apart <= max(_BRIDGE, 3 * usual)) & (swing < 0.5)
    faults = np.r_[0, np.cumsum(run.state != PingState.GOOD)]
    sound = faults[np.ceil(row[1:]).astype(int) + 1] == faults[row[:-1].astype(int)]
    return joined, joined & sound & (apart <= max(3 * usual, 0.5))


def _stretch_ends(rows: Array) -> None:
    """A ping covers half a step either way, so that files which follow one another leave no slit."""
    if len(rows) > 2:
        for end, inner, link in (0, 1, 0), (-1, -2, -2):
            rows[end, :SINE] += 0.5 * rows[link, JOINED] * (rows[end, :SINE] - rows[inner, :SINE])


def corners(rows: Array) -> tuple[Array, Array]:
    """The eastings and northings of the two far ends of each row."""
    across = np.array([-rows[:, PORT], rows[:, STARBOARD]])
    return rows[:, EASTING] + across * rows[:, COSINE], rows[:, NORTHING] - across * rows[:, SINE]
