"""CUBE's predicted surface: a rough depth, slope and noise at each node, unmoved by fliers and walls.

Rasters here are flat arrays, a row after a row, with NaN where there is nothing. Slopes are in metres a cell.
"""

from typing import NamedTuple

import numpy as np

from leadline.bathymetry.gridding.points import DEPTH, EAST, NORTH
from leadline.model.compiled import kernel
from leadline.model.soundings import Array

#: Cells this far away bear on a node's prediction: two for the slope, and three more to pool the noise.
REACH = 5

#: Medians are taken of at most this many values, spread through the cell.
_SAMPLE = 9
#: From the median difference between two soundings to the standard deviation of one.
_DIFFERENCE_TO_SIGMA = 1.048


class Prediction(NamedTuple):
    depth: Array
    #: East and north, as two columns.
    slope: Array
    #: One standard deviation of a sounding about the slope; NaN where too few lie near to tell.
    noise: Array
    #: The same over a wider area or within one line, where that is less: neither a boulder's own roughness
    #: nor a tide between lines is noise.
    quiet: Array
    #: The greatest of the middle depths of the node's cell and the eight round it.
    floor: Array


def predict(table: Array, starts: Array, width: int, height: int) -> Prediction:
    """From the results of `by_cell`."""
    size = width * height
    centres, slope = np.full((size, 3), np.nan, "f4"), np.zeros((size, 2), "f4")
    scatter, depth, noise, wider, in_turn, one_line = np.full((6, size), np.nan, "f4")
    sample = np.empty(_SAMPLE, "f4")
    _find_centres(table, starts, sample, centres)
    _find_slopes(centres, width, slope)
    _find_scatter(table, starts, slope, width, True, sample, scatter)
    _find_scatter(table, starts, slope, width, False, sample, in_turn)
    middle = centres[:, DEPTH].copy()
    _pool(middle, width, 1, sample, depth)
    _pool(scatter, width, 1, sample, noise)
    _pool(noise, width, 2, sample, wider)
    _pool(in_turn, width, 2, sample, one_line)
    # Soundings that follow each other are of one line, but share some of their noise too.
    quiet = np.fmin(np.fmin(noise, wider), 1.8 * one_line)
    return Prediction(depth, slope, noise, quiet, over_nine(np.fmax, middle, width))


def over_nine(combine: np.ufunc, values: Array, width: int) -> Array:
    """Each cell's value combined with those of the eight round it."""
    for step in 1, width:
        values = combine(combine(np.roll(values, step), values), np.roll(values, -step))
    return values


@kernel
def _insert(sample: Array, count: int, value: float) -> None:
    """Add to a sorted sample of `count` values. Free of branches, which noise would make unpredictable."""
    for at in range(count):
        held = sample[at]
        sample[at] = held if held < value else value
        value = held if held > value else value
    sample[count] = value


@kernel
def _spread(taken: int, soundings: int) -> int:
    """Which of a cell's soundings the sample takes next."""
    return taken * max(soundings, _SAMPLE) // _SAMPLE


@kernel
def _find_centres(table: Array, starts: Array, sample: Array, centres: Array) -> None:
    """The mean position and depth of the middle half of each cell's soundings."""
    for cell in range(len(centres)):
        first, end = int(np.int64(starts[cell])), int(np.int64(starts[cell + 1]))
        if first == end:
            continue
        count = min(end - first, _SAMPLE)
        for taken in range(count):
            _insert(sample, taken, table[first + _spread(taken, end - first), DEPTH])
        low, high = sample[count // 3], sample[count - 1 - count // 3]
        east = north = depth = total = 0.0
        for row in range(first, end):
            weight = (table[row, DEPTH] >= low) & (table[row, DEPTH] <= high)
            east += weight * table[row, EAST]
            north += weight * table[row, NORTH]
            depth += weight * table[row, DEPTH]
            total += weight
        centres[cell, EAST], centres[cell, NORTH], centres[cell, DEPTH] = (
            east / total,
            north / total,
            depth / total,
        )


@kernel
def _gentler(far_back: float, back: float, here: float, ahead: float, far_ahead: float) -> float:
    """The gentler of two steps along a row of depths, and none if they disagree: a wall is not a slope."""
    one = here - back if back == back else far_ahead - ahead
    other = ahead - here if ahead == ahead else back - far_back
    if here != here:
        one, other = back - far_back, far_ahead - ahead
        one, other = one if one == one else other, other if other == other else one
    smaller = one if abs(one) < abs(other) else other
    return smaller if one * other > 0 else 0.0


@kernel
def _find_slopes(centres: Array, width: int, slope: Array) -> None:
    def at_node(cell: int, east: float, north: float) -> float:
        return float(centres[cell, DEPTH] - east * centres[cell, EAST] - north * centres[cell, NORTH])

    for cell in range(2 * width, len(centres) - 2 * width):
        east = north = 0.0
        # Centres lie off their nodes, so the first slope serves to bring them there for the second.
        for _ in range(2):
            here = at_node(cell, east, north)
            for axis in range(2):
                step = 1 if axis == EAST else -width
                slope[cell, axis] = _gentler(
                    at_node(cell - 2 * step, east, north),
                    at_node(cell - step, east, north),
                    here,
                    at_node(cell + step, east, north),
                    at_node(cell + 2 * step, east, north),
                )
            east, north = slope[cell, EAST], slope[cell, NORTH]


@kernel
def _find_scatter(
    table: Array, starts: Array, slope: Array, width: int, apart: bool, sample: Array, scatter: Array
) -> None:
    """From differences between soundings of a cell; a lone one is compared with the cell east or south."""

    def level(row: int, cell: int) -> float:
        rise = slope[cell, EAST] * table[row, EAST] + slope[cell, NORTH] * table[row, NORTH]
        return float(table[row, DEPTH] - rise)

    for cell in range(len(scatter) - width):
        first, end = int(np.int64(starts[cell])), int(np.int64(starts[cell + 1]))
        if end - first > 1:
            # Neighbouring beams share their errors, so only pairs taken well apart show all the noise.
            count, lag = min(end - first, _SAMPLE), (end - first + 2) // 3 if apart else 1
            for taken in range(count):
                row = first + _spread(taken, end - first)
                other = row + lag if row + lag < end else row + lag - (end - first)
                _insert(sample, taken, abs(level(row, cell) - level(other, cell)))
            scatter[cell] = _DIFFERENCE_TO_SIGMA * (sample[(count - 1) // 2] + sample[count // 2]) / 2
        elif end > first:
            eastward = starts[cell + 2] > end
            beside = cell + 1 if eastward else cell + width
            if starts[beside + 1] > starts[beside]:
                rise = slope[cell, EAST] if eastward else -slope[cell, NORTH]
                difference = level(starts[beside], cell) - rise - level(first, cell)
                scatter[cell] = _DIFFERENCE_TO_SIGMA * abs(difference)


@kernel
def _pool(values: Array, width: int, step: int, sample: Array, pooled: Array) -> None:
    """The median of each cell and the eight `step` cells from it, where at least three have a value."""
    for cell in range(step * (width + 1), len(values) - step * (width + 1)):
        count = min(cell, 0)  # A plain 0 would have Numba compile `_insert` twice.
        for down in range(-1, 2):
            for across in range(-1, 2):
                value = values[cell + step * (down * width + across)]
                if value == value:
                    _insert(sample, count, value)
                    count += 1
        if count >= 3:
            pooled[cell] = (sample[(count - 1) // 2] + sample[count // 2]) / 2
