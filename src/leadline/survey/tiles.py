"""Cuts the map into tiles that hold about equal numbers of soundings."""

import math
from dataclasses import dataclass

import numpy as np

from leadline.bathymetry.z_order import z_order
from leadline.model.box import Box
from leadline.model.soundings import Array
from leadline.survey.point_index import PARCEL

#: The most soundings in a tile, halo apart.
TILE_SOUNDINGS = 400_000
#: Patches of survey this many metres apart never share a tile.
_FAR = 20_000.0


@dataclass(frozen=True)
class MapTile:
    core: Box
    #: In metres: some thirty soundings.
    halo: float


def plan_tiles(easting: Array, northing: Array) -> list[MapTile]:
    """Tiles that cover the whole plane, from one position in every `PARCEL`."""
    sample = np.column_stack([easting, northing])
    most, tiles = TILE_SOUNDINGS // PARCEL, []
    waiting = [(Box(-math.inf, -math.inf, math.inf, math.inf), sample)]
    while waiting:
        box, inside = waiting.pop()
        if cut := _cut(inside, most):
            axis, at = cut
            low, high = (("east", "west"), ("north", "south"))[axis]
            waiting.append((box._replace(**{high: at}), inside[inside[:, axis] >= at]))
            waiting.append((box._replace(**{low: at}), inside[inside[:, axis] < at]))
        else:
            tiles.append(MapTile(box, _halo(box, inside, sample, most)))
    return tiles


def _cut(inside: Array, most: int) -> tuple[int, float] | None:
    if len(inside) < 2:
        return None
    axis = int(np.ptp(inside, axis=0).argmax())
    values = np.sort(inside[:, axis])
    gaps = np.diff(values)
    if gaps.max() > max(_FAR, (values[-1] - values[0]) / 2):
        return axis, float(values[gaps.argmax()] + gaps.max() / 2)
    if len(values) <= most or values[0] == values[-1]:
        return None
    pieces = math.ceil(len(values) / most)
    at = values[len(values) * (pieces // 2) // pieces]
    return axis, float(max(at, values[values > values[0]][0]))


def _halo(box: Box, inside: Array, sample: Array, most: int) -> float:
    if len(inside) < 2:
        return 0.0
    steps = np.diff(inside[z_order(inside[:, 0], inside[:, 1])[0]], axis=0)
    halo = 1.3 * float(np.median(np.hypot(*steps.T)))
    # A sparse tile must not take in the whole of a dense survey next to it.
    while halo > 1e-3 and box.grown(halo).holds(*sample.T).sum() > len(inside) + most:
        halo /= 2
    return halo
