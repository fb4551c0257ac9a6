"""The layers that need only a cell's eight neighbours.

Beside a hole, the missing neighbours continue the ground that is known, so a plane keeps its slope up to
its edge.
"""

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.grid import Spacing
from leadline.model.soundings import Array

NAMES = ("slope", "hillshade", "aspect", "curvature", "ruggedness", "position_3")
_SLOPE, _HILLSHADE, _ASPECT, _CURVATURE, _RUGGEDNESS, _POSITION = range(len(NAMES))

_f4 = np.float32
#: Towards a light in the north-west, 45 degrees high, times the brightest grey.
_EAST, _NORTH, _UP = _f4(-127.5), _f4(127.5), _f4(255 * 0.5**0.5)
#: Of the powers of x², for arctan(x) / x in degrees from 0 to 1. The error is under 0.0001 degrees.
_ARCTANGENT = tuple(map(_f4, (57.295529, -19.088662, 11.342772, -7.560649, 4.526273, -1.896717, 0.381467)))


def neighbour_layers(depth: Array, halo: int, spacing: Spacing, bands: Array, out: Array) -> None:
    """`bands` gives the band of `out` for each of `NAMES`, or -1. `spacing` is for the rows of `out`."""
    _layers(depth, halo, *spacing, bands, out)
    wanted = bands[bands >= 0]
    places = _ragged(depth, halo, out[wanted[0]])
    if len(places):
        # Each mended neighbourhood is set below the last, and the whole is read as a narrow grid.
        mended, beside = _mended(depth, places + halo), np.empty((len(out), 3 * len(places) - 2, 1), "f4")
        rows, columns = places.T
        _layers(mended, 1, spacing.across[rows].repeat(3), spacing.down[rows].repeat(3), bands, beside)
        out[wanted[:, None], rows, columns] = beside[wanted, ::3, 0]


@kernel
def _arctangent(opposite: np.float32, adjacent: np.float32) -> np.float32:
    """In degrees, of two lengths. Unlike the C library's, it takes vector instructions."""
    steep = not opposite < adjacent
    ratio = (adjacent if steep else opposite) / (opposite if steep else adjacent)
    square, (a, b, c, d, e, f, g) = ratio * ratio, _ARCTANGENT
    angle = ratio * (
        a + square * (b + square * (c + square * (d + square * (e + square * (f + square * g)))))
    )
    return _f4(90) - angle if steep else angle


@kernel
def _layers(depth: Array, halo: int, across: Array, down: Array, bands: Array, out: Array) -> None:
    """Slope is Horn's, curvature Zevenbergen and Thorne's, and ruggedness Wilson's."""
    width = out.shape[2]
    east, north = np.empty(width, np.float32), np.empty(width, np.float32)
    for row in range(out.shape[1]):
        above, own = depth[row + halo - 1, halo - 1 :], depth[row + halo, halo - 1 :]
        below = depth[row + halo + 1, halo - 1 :]
        per_across, per_down = 1 / across[row], 1 / down[row]
        for n in range(width):
            # Sums of depths in single precision would lose a gentle slope in deep water.
            centre = np.float64(own[n + 1])
            a, b, c = above[n] - centre, above[n + 1] - centre, above[n + 2] - centre
            g, h, i = below[n] - centre, below[n + 1] - centre, below[n + 2] - centre
            d, f = own[n] - centre, own[n + 2] - centre
            # The rise of the ground. Each is empty if any of the nine cells is.
            east[n] = (a + 2 * d + g - c - 2 * f - i + 0 * (b + h + centre)) * per_across / 8
            north[n] = (g + 2 * h + i - a - 2 * b - c + 0 * (d + f + centre)) * per_down / 8
        if bands[_SLOPE] >= 0:
            line = out[bands[_SLOPE], row]
            for n in range(width):
                line[n] = _arctangent(np.sqrt(east[n] * east[n] + north[n] * north[n]), _f4(1))
        if bands[_HILLSHADE] >= 0:
            line = out[bands[_HILLSHADE], row]
            for n in range(width):
                length = np.sqrt(_f4(1) + east[n] * east[n] + north[n] * north[n])
                light = np.rint((_UP - _EAST * east[n] - _NORTH * north[n]) / length)
                line[n] = _f4(0) if light < 0 else light
        if bands[_ASPECT] >= 0:
            line = out[bands[_ASPECT], row]
            for n in range(width):
                bearing = _arctangent(abs(east[n]), abs(north[n]))
                bearing = _f4(180) - bearing if north[n] > 0 else bearing
                bearing = _f4(360) - bearing if east[n] > 0 else bearing
                line[n] = _f4(-1) if abs(east[n]) + abs(north[n]) == 0 else bearing
        if bands[_CURVATURE] >= 0:
            line = out[bands[_CURVATURE], row]
            for n in range(width):
                twice = 2 * np.float64(own[n + 1])
                along = (own[n] - twice + own[n + 2]) * per_across**2
                line[n] = 100 * (along + (above[n + 1] - twice + below[n + 1]) * per_down**2) + 0 * east[n]
        if bands[_RUGGEDNESS] >= 0:
            line = out[bands[_RUGGEDNESS], row]
            for n in range(width):
                middle = own[n + 1]
                total = abs(own[n] - middle) + abs(own[n + 2] - middle)
                for step in range(3):
                    total += abs(above[n + step] - middle) + abs(below[n + step] - middle)
                line[n] = total / _f4(8)
        if bands[_POSITION] >= 0:
            line = out[bands[_POSITION], row]
            for n in range(width):
                around = own[n] - 8 * np.float64(own[n + 1]) + own[n + 2]
                for step in range(3):
                    around += np.float64(above[n + step]) + below[n + step]
                line[n] = around / 8


def _ragged(depth: Array, halo: int, layer: Array) -> Array:
    """The rows and columns of cells that have a depth, but no value for want of a neighbour."""
    empty = np.isnan(layer)
    if not empty.any():
        return np.empty((0, 2), int)
    cells = np.flatnonzero(empty > np.isnan(depth[halo:-halo, halo:-halo]))
    return np.column_stack(np.divmod(cells, layer.shape[1]))


@kernel
def _mended(depth: Array, places: Array) -> Array:
    """Three rows for each place, relative to its depth; not mended where the known cells lie in a line."""
    mended = np.empty((3 * len(places), 3), np.float32)
    for number in range(len(places)):
        row, column = places[number, 0], places[number, 1]
        xx = xy = yy = xz = yz = 0.0
        for y in range(-1, 2):
            for x in range(-1, 2):
                z = depth[row + y, column + x] - depth[row, column]
                if not np.isnan(z):
                    xx, xy, yy, xz, yz = xx + x * x, xy + x * y, yy + y * y, xz + x * z, yz + y * z
        spread = xx * yy - xy * xy if xx * yy > xy * xy else np.nan
        for y in range(-1, 2):
            for x in range(-1, 2):
                z = depth[row + y, column + x] - depth[row, column]
                if np.isnan(z):
                    z = depth[row, column] - depth[row - y, column - x]
                if np.isnan(z):
                    z = (x * (xz * yy - yz * xy) + y * (yz * xx - xz * xy)) / spread
                mended[3 * number + 1 + y, 1 + x] = z
    return mended
