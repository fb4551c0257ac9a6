"""The true place and size of each object in a scene."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array
from leadline.simulation.multibeam import ORIGIN
from leadline.simulation.objects import BALL, BOX
from leadline.simulation.rays import entry
from leadline.simulation.seabed import Seabed
from leadline.simulation.sidescan_towing import Passage

#: Plumb lines a side with which an object's volume is taken.
_PLUMBS = 32
#: The usable swath: from this angle off the vertical to this share of the range, short of a line's ends.
_NADIR, _FAR_EDGE, _LINE_END = np.radians(30), 0.95, 2.0


@dataclass(frozen=True, kw_only=True)
class Planted:
    """Lengths are in metres. The footprint is the rectangle that holds the object in plan."""

    kind: str
    #: The middle of the footprint, in the scene's CRS.
    easting: float
    northing: float
    length: float
    width: float
    #: Of its length, in degrees clockwise from north.
    bearing: float
    #: Of its highest point, above the seabed at its middle before any scour.
    height: float
    #: Cubic metres above the seabed.
    volume: float
    #: "plain", "ripples", "sand waves" or "rock".
    ground: str = "plain"
    #: The lines in whose usable swath it lies.
    lines: tuple[str, ...] = ()

    @property
    def counted(self) -> bool:
        """Whether a search must find it."""
        return self.volume >= 1 and bool(self.lines)

    def distance(self, easting: Array | float, northing: Array | float) -> Array:
        """From the footprint; 0 within it."""
        east, north, turn = easting - self.easting, northing - self.northing, np.radians(self.bearing)
        along, across = east * np.sin(turn) + north * np.cos(turn), east * np.cos(turn) - north * np.sin(turn)
        beyond = (
            np.maximum(np.abs(along) - self.length / 2, 0),
            np.maximum(np.abs(across) - self.width / 2, 0),
        )
        return np.asarray(np.hypot(*beyond))


def measure(kind: str, solids: Array, seabed: Seabed) -> Planted:
    """One object, from its solids."""
    turns = np.radians(np.arange(0, 180, 3.0))
    directions = np.column_stack([np.sin(turns), np.cos(turns), np.zeros(len(turns))])
    most, least = _farthest(solids, directions), -_farthest(solids, -directions)
    spans, square = most - least, len(turns) // 2
    long = int(np.argmin(spans[:square] * spans[square:]))
    long, short = (long, long + square) if spans[long] >= spans[long + square] else (long + square, long)
    middle = sum((most[way] + least[way]) / 2 * directions[way, :2] for way in (long, short))
    steps = (np.arange(_PLUMBS) + 0.5) / _PLUMBS - 0.5
    along, across = (steps[:, None] * spans[way] * directions[way, :2] for way in (long, short))
    east, north = (middle + along[:, None] + across).reshape(-1, 2).T.copy()
    thickness = _thickness(solids, east, north, seabed.depths_at(east, north))
    return Planted(
        kind=kind,
        easting=float(east.mean() + ORIGIN[0]),
        northing=float(north.mean() + ORIGIN[1]),
        length=float(spans[long]),
        width=float(spans[short]),
        bearing=float(np.degrees(turns[long])),
        height=seabed.depth(east.mean(), north.mean())
        + float(_farthest(solids, np.array([[0, 0, -1.0]]))[0]),
        volume=float(thickness.mean() * spans[long] * spans[short]),
    )


def seen_from(thing: Planted, passages: Sequence[Passage], slant_range: float) -> tuple[str, ...]:
    """The files in whose usable swath an object lies. It depends on the lines alone, never on what shows."""
    return tuple(passage.file for passage in passages if _in_swath(thing, passage, slant_range))


def _in_swath(thing: Planted, passage: Passage, slant_range: float) -> bool:
    east = thing.easting - ORIGIN[0] - passage.easting
    north = thing.northing - ORIGIN[1] - passage.northing
    ahead = east * np.sin(passage.heading) + north * np.cos(passage.heading)
    run = np.cumsum(np.hypot(np.gradient(passage.easting), np.gradient(passage.northing)))
    out, altitude = np.hypot(east, north), passage.altitude
    usable = (out >= altitude * np.tan(_NADIR)) & (np.hypot(out, altitude) <= _FAR_EDGE * slant_range)
    usable &= ~passage.turning & ~passage.silent & (run > _LINE_END) & (run < run[-1] - _LINE_END)
    return bool(np.any(usable[:-1] & (ahead[:-1] > 0) & (ahead[1:] <= 0)))


def _farthest(solids: Array, directions: Array) -> Array:
    """How far the solids reach in each direction."""
    parts, shape = np.abs(solids["axes"] @ directions.T) * solids["half"][..., None], solids["shape"][:, None]
    rod = parts[:, 0] + np.hypot(parts[:, 1], parts[:, 2])
    reach = np.where(
        shape == BOX, parts.sum(axis=1), np.where(shape == BALL, np.linalg.norm(parts, axis=1), rod)
    )
    return np.asarray((solids["centre"] @ directions.T + reach).max(axis=0))


@kernel
def _thickness(solids: Array, east: Array, north: Array, floor: Array) -> Array:
    """From the highest to the lowest solid on each plumb line, leaving out what is buried."""
    thickness, ray, far = np.zeros(len(east)), np.full(3, 1e-9), 1e4
    for plumb in range(len(east)):
        top, base = far, -far
        for solid in solids:
            centre = solid["centre"]
            x, y, ray[2] = east[plumb] - centre[0], north[plumb] - centre[1], 1.0
            above = entry(solid["shape"], solid["axes"], solid["half"], 0.0, x, y, -far, ray)
            if above > 0:
                ray[2] = -1.0
                below = entry(solid["shape"], solid["axes"], solid["half"], 0.0, x, y, far, ray)
                top, base = min(top, centre[2] - far + above), max(base, centre[2] + far - below)
        thickness[plumb] = max(min(base, floor[plumb]) - top, 0.0)
    return thickness
