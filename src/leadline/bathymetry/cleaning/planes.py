"""Robust planes and medians over small sets of neighbours."""

import math
from typing import NamedTuple

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array


class Planes(NamedTuple):
    """One plane a query. With no neighbours, it lies level through the query."""

    #: Of the query above the plane.
    height: Array
    east_slope: Array
    north_slope: Array
    #: The median distance of the neighbours from the plane.
    misfit: Array
    #: From the query to the middle of its neighbours, in units of their spread: large at an edge.
    lopsided: Array


def fit_planes(
    points: Array, neighbours: Array, queries: Array, rounds: int, softening: Array | float = 1e9
) -> Planes:
    """Start level at the median depth, then refit `rounds` times with less weight on the far off.

    Neighbours farther on the map than `softening` count for less too.
    """
    out = np.zeros((5, len(queries)), np.float32)
    _fit(
        points,
        neighbours,
        np.ascontiguousarray(queries),
        np.full(len(queries), softening, np.float64),
        rounds,
        out,
    )
    return Planes(*out)


def median_over(values: Array, neighbours: Array) -> Array:
    """The row, among each set of neighbours, that has the median value; of two, the greater."""
    chosen = np.empty(len(neighbours), np.int32)
    _median_rows(np.ascontiguousarray(values, np.float32), neighbours, chosen)
    return chosen


@kernel
def _median_slot(values: Array, count: int) -> int:
    """By counting, which for a few values beats sorting because it never branches."""
    for slot in range(count):
        below, equal = 0, 0
        for other in range(count):
            below += values[other] < values[slot]
            equal += values[other] == values[slot]
        if below <= count // 2 < below + equal:
            return slot
    return 0


@kernel
def _median_rows(values: Array, neighbours: Array, chosen: Array) -> None:
    few = np.empty(neighbours.shape[1], np.float32)
    for query in range(len(neighbours)):
        count = 0
        while count < len(few) and neighbours[query, count] >= 0:
            few[count] = values[neighbours[query, count]]
            count += 1
        chosen[query] = neighbours[query, _median_slot(few, count)]


@kernel
def _fit(points: Array, neighbours: Array, queries: Array, softening: Array, rounds: int, out: Array) -> None:
    most = neighbours.shape[1]
    xs, ys, zs, near = np.empty(most), np.empty(most), np.empty(most), np.empty(most)
    off = np.empty(most, np.float32)
    for query in range(len(queries)):
        count = 0
        while count < most and neighbours[query, count] >= 0:
            row = neighbours[query, count]
            xs[count], ys[count] = points[row, 0] - queries[query, 0], points[row, 1] - queries[query, 1]
            zs[count] = off[count] = points[row, 2] - queries[query, 2]
            near[count] = 1 / (1 + (xs[count] ** 2 + ys[count] ** 2) / softening[query] ** 2)
            count += 1
        if not count:
            continue
        x, y, z = 0.0, 0.0, off[_median_slot(off, count)]
        east, north, misfit, extent = 0.0, 0.0, 0.0, 1.0
        for turn in range(rounds + 1):
            for n in range(count):
                off[n] = abs(zs[n] - z - east * (xs[n] - x) - north * (ys[n] - y))
            misfit = off[_median_slot(off, count)]
            if turn == rounds:
                break
            total = sx = sy = sz = xx = xy = yy = xz = yz = 0.0
            for n in range(count):
                weight = near[n] / (1 + (off[n] / (3.5 * misfit + 1e-4)) ** 2) ** 2
                wx, wy = weight * xs[n], weight * ys[n]
                total, sx, sy, sz = total + weight, sx + wx, sy + wy, sz + weight * zs[n]
                xx, xy, yy, xz, yz = (
                    xx + wx * xs[n],
                    xy + wx * ys[n],
                    yy + wy * ys[n],
                    xz + wx * zs[n],
                    yz + wy * zs[n],
                )
            x, y, z = sx / total, sy / total, sz / total
            xx, xy, yy = max(xx / total - x * x, 0.0), xy / total - x * y, max(yy / total - y * y, 0.0)
            xz, yz, extent = xz / total - x * z, yz / total - y * z, xx + yy + 1e-6
            # Soundings in one row say nothing of the slope across it; this keeps that slope level.
            xx, yy = xx + 0.005 * extent, yy + 0.005 * extent
            determinant = max(xx * yy - xy * xy, 1e-18)
            east, north = (xz * yy - yz * xy) / determinant, (yz * xx - xz * xy) / determinant
        lopsided = math.sqrt((x * x + y * y) / extent)
        # A slope is carried only a little way past the soundings that gave it.
        out[0, query] = z - (east * x + north * y) * min(1.0, 3 / (lopsided + 1e-9))
        out[1, query], out[2, query], out[3, query], out[4, query] = east, north, misfit, lopsided
