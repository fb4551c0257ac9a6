"""Plain statistics of the soundings in each cell. They treat objects like any other sounding."""

from collections.abc import Callable

import numpy as np

from leadline.bathymetry.gridding.points import cells_of
from leadline.bathymetry.gridding.standards import TO_95, allowed_tvu, water_depth
from leadline.model.grid import Window
from leadline.model.soundings import Array

BANDS = ("depth", "uncertainty", "density")


def mean(points: Array, window: Window) -> Array:
    return _summary(points, window, lambda depth, first, count: np.add.reduceat(depth, first) / count)


def median(points: Array, window: Window) -> Array:
    return _summary(
        points,
        window,
        lambda depth, first, count: (depth[first + (count - 1) // 2] + depth[first + count // 2]) / 2,
    )


def shoalest(points: Array, window: Window) -> Array:
    return _summary(points, window, lambda depth, first, count: depth[first])


def _summary(points: Array, window: Window, statistic: Callable[[Array, Array, Array], Array]) -> Array:
    """`statistic` gets the depths sorted within their cells, and each cell's start and count."""
    bands = window.blank(len(BANDS))
    cells = cells_of(points, window)
    inside = cells < bands[0].size
    if not inside.any():
        return bands
    cells = cells[inside]
    counts = np.bincount(cells)
    nodes = np.flatnonzero(counts)
    count = counts[nodes]
    first = count.cumsum() - count
    depth = _sorted_within_cells(points["depth"][inside], cells)
    deviation = depth - np.repeat(np.add.reduceat(depth, first) / count, count)
    spread = np.sqrt(np.add.reduceat(deviation**2, first) / np.maximum(count - 1, 1))
    stated = np.bincount(cells, points["uncertainty"][inside])[nodes] / count
    uncertainty = TO_95 * np.maximum(spread, stated / np.sqrt(count))
    unknown = (count == 1) & (stated == 0)
    uncertainty[unknown] = allowed_tvu(water_depth(depth[first[unknown]], window.cell))
    bands.reshape(len(BANDS), -1)[:, nodes] = statistic(depth, first, count), uncertainty, count
    return bands


def _sorted_within_cells(depth: Array, cells: Array) -> Array:
    """One sort of cell and depth packed together, which is many times faster than a lexsort."""
    keys = (cells.astype(np.int64) << 32) + _ranked(depth.view(np.int32))
    keys.sort()
    return _ranked(keys.astype(np.int32)).view(np.float32).astype(np.float64)


def _ranked(bits: Array) -> Array:
    """Turn the bits of floats into integers that sort as the floats do, or back again."""
    return np.asarray(bits ^ ((bits >> 31) & 0x7FFFFFFF))
