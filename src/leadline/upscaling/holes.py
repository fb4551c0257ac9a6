"""Stand-in depths for holes and for the ground past the edges, so that a filter has something to read."""

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array

#: Rings of cells into which the slope carries on. Further out the ground is level.
SLOPING = 2


def bridged(depth: Array) -> Array:
    """With no holes. A stand-in n cells from the nearest depth rests on those within n + `SLOPING`."""
    holes = np.isnan(depth)
    if not holes.any() or holes.all():
        return np.asarray(np.nan_to_num(depth), "f4")
    from scipy.ndimage import distance_transform_cdt

    rings = distance_transform_cdt(holes)
    rows, columns = np.nonzero(holes)
    order = np.argsort(rings[holes], kind="stable")
    whole = np.array(depth, "f4", order="C")
    _grow(whole, rings, rows[order], columns[order])
    return whole


def extended(depth: Array, cells: int) -> Array:
    """With a margin, which is treated as a hole."""
    return bridged(np.pad(depth, cells, constant_values=np.nan))


@kernel
def _grow(depth: Array, rings: Array, rows: Array, columns: Array) -> None:
    height, width = depth.shape
    for hole in range(len(rows)):
        row, column = rows[hole], columns[hole]
        ring, total, weights = rings[row, column], 0.0, 0.0
        for down in range(-1, 2):
            for across in range(-1, 2):
                i, j = row + down, column + across
                if not (0 <= i < height and 0 <= j < width and rings[i, j] < ring):
                    continue
                value, weight = float(depth[i, j]), 0.25 if down and across else 1.0
                k, m = i + down, j + across
                if ring <= SLOPING and 0 <= k < height and 0 <= m < width and rings[k, m] < ring:
                    value += 0.75 / ring * (value - depth[k, m])
                total += weight * value
                weights += weight
        depth[row, column] = total / weights
