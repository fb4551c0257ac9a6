"""The layers of a square of any size around each cell. Their cost hardly grows with it."""

from collections.abc import Mapping

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array

#: Added to the spreads of x and y, it levels the plane across cells that lie in a line.
_RIDGE = 1e-5


def ranges(depth: Array, halo: int, outs: Mapping[int, Array]) -> None:
    """The greatest less the least known depth, for the square of each side."""
    deepest, shoalest, side = depth, depth, 1
    for wanted, out in sorted(outs.items()):
        while side < wanted:
            # Nine squares, which may overlap, make one up to three times as wide.
            step = min(side, (wanted - side) // 2)
            deepest, shoalest = _widened(deepest, shoalest, step)
            side += 2 * step
        _differences(deepest, shoalest, halo - side // 2, depth, halo, out)


@kernel
def _widened(deepest: Array, shoalest: Array, step: int) -> tuple[Array, Array]:
    height, width = deepest.shape
    shape = height - 2 * step, width - 2 * step
    deeper, shoaler, line = (
        np.empty(shape, np.float32),
        np.empty(shape, np.float32),
        np.empty(width, np.float32),
    )
    for row in range(shape[0]):
        _greatest(deepest[row], deepest[row + step], deepest[row + 2 * step], np.float32(1), line)
        _greatest(line, line[step:], line[2 * step :], np.float32(1), deeper[row])
        _greatest(shoalest[row], shoalest[row + step], shoalest[row + 2 * step], np.float32(-1), line)
        _greatest(line, line[step:], line[2 * step :], np.float32(-1), shoaler[row])
    return deeper, shoaler


@kernel
def _greatest(first: Array, second: Array, third: Array, sign: np.float32, out: Array) -> None:
    """Or the least, with a `sign` of -1. No comparison holds for NaN, so it is passed over."""
    for n in range(len(out)):
        most = np.float32(-np.inf)
        most = sign * first[n] if sign * first[n] > most else most
        most = sign * second[n] if sign * second[n] > most else most
        most = sign * third[n] if sign * third[n] > most else most
        out[n] = sign * most


@kernel
def _differences(deepest: Array, shoalest: Array, margin: int, depth: Array, halo: int, out: Array) -> None:
    for row in range(len(out)):
        deep, shoal = deepest[row + margin, margin:], shoalest[row + margin, margin:]
        own, line = depth[row + halo, halo:], out[row]
        for n in range(len(line)):
            line[n] = own[n] if np.isnan(own[n]) else deep[n] - shoal[n]


@kernel
def about_planes(depth: Array, halo: int, side: int, residual: bool, out: Array) -> None:
    """The height of each cell above the plane that best fits the others in its square.

    In a full square that is its height above their mean, and beside a hole it is still free of the slope.
    Or with `residual`, the standard deviation of all the square's cells about their plane.
    """
    reach, (height, width) = side // 2, out.shape
    span, first, level = width + side - 1, halo - reach, _any_depth(depth)
    # Of the count, y, y², z, yz and z² down each column of a row of squares.
    columns, sums = np.zeros((6, span)), np.empty((10, width))
    for newest in range(height + side - 1):
        _add(depth[first + newest, first:], level, newest, 1.0, columns)
        if newest >= side - 1:
            _run_along(columns, side, sums)
            row = newest - side + 1
            _solve(sums, depth[row + halo, halo:], level, row + reach, reach, residual, out[row])
            _add(depth[first + row, first:], level, row, -1.0, columns)


@kernel
def _any_depth(depth: Array) -> float:
    """Sums of squares keep their precision about it."""
    for value in depth.flat:
        if not np.isnan(value):
            return float(np.float64(value))
    return 0.0


@kernel
def _add(line: Array, level: float, y: int, sign: float, columns: Array) -> None:
    for x in range(columns.shape[1]):
        weight = 0.0 if np.isnan(line[x]) else sign
        columns[0, x] += weight
        columns[1, x] += weight * y
        columns[2, x] += weight * y * y
    for x in range(columns.shape[1]):
        z = 0.0 if np.isnan(line[x]) else line[x] - level
        columns[3, x] += sign * z
        columns[4, x] += sign * z * y
        columns[5, x] += sign * z * z


@kernel
def _run_along(columns: Array, side: int, sums: Array) -> None:
    """For each square: the count, and the sums of x, y, x², xy, y², z, xz, yz and z²."""
    count = sx = sy = sxx = sxy = syy = sz = sxz = syz = szz = 0.0
    for x in range(columns.shape[1]):
        n, y, z = columns[0, x], columns[1, x], columns[3, x]
        count, sx, sy, sxx, sxy = count + n, sx + n * x, sy + y, sxx + n * x * x, sxy + y * x
        syy, sz, sxz, syz, szz = (
            syy + columns[2, x],
            sz + z,
            sxz + z * x,
            syz + columns[4, x],
            szz + columns[5, x],
        )
        if x >= side - 1:
            x -= side - 1
            sums[0, x], sums[1, x], sums[2, x], sums[3, x], sums[4, x] = count, sx, sy, sxx, sxy
            sums[5, x], sums[6, x], sums[7, x], sums[8, x], sums[9, x] = syy, sz, sxz, syz, szz
            n, y, z = columns[0, x], columns[1, x], columns[3, x]
            count, sx, sy, sxx, sxy = count - n, sx - n * x, sy - y, sxx - n * x * x, sxy - y * x
            syy, sz, sxz, syz, szz = (
                syy - columns[2, x],
                sz - z,
                sxz - z * x,
                syz - columns[4, x],
                szz - columns[5, x],
            )


@kernel
def _solve(sums: Array, own: Array, level: float, row: int, reach: int, residual: bool, out: Array) -> None:
    left_out = 0.0 if residual else 1.0
    for at in range(len(out)):
        column, value = float(at + reach), own[at] - level
        count = sums[0, at] - left_out
        sum_x, sum_y = sums[1, at] - left_out * column, sums[2, at] - left_out * row
        sum_z = sums[6, at] - left_out * value
        share = 1 / count
        x, y, z = sum_x * share, sum_y * share, sum_z * share
        xx = sums[3, at] - left_out * column * column - sum_x * x + _RIDGE
        xy = sums[4, at] - left_out * column * row - sum_x * y
        yy = sums[5, at] - left_out * row * row - sum_y * y + _RIDGE
        xz = sums[7, at] - left_out * column * value - sum_x * z
        yz = sums[8, at] - left_out * row * value - sum_y * z
        per_spread = 1 / (xx * yy - xy * xy)
        east, south = (xz * yy - yz * xy) * per_spread, (yz * xx - xz * xy) * per_spread
        if residual:
            squares = sums[9, at] - sum_z * z - east * xz - south * yz - _RIDGE * (east**2 + south**2)
            out[at] = np.sqrt(np.float32(abs(squares)) / np.float32(count - 3)) if count > 3 else np.nan
        else:
            out[at] = z + east * (column - x) + south * (row - y) - value if count > 0 else np.nan
