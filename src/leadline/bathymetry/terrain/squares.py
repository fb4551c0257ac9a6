"""The layers of a square of any size around each cell. Their cost hardly grows with it."""

from collections.abc import Mapping

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array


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
    # Sums down each column of the square, and then running sums of those along the row.
    n, y, yy, z, yz, zz = (
        np.zeros(span),
        np.zeros(span),
        np.zeros(span),
        np.zeros(span),
        np.zeros(span),
        np.zeros(span),
    )
    running = np.zeros((10, span + 1))
    for newest in range(height + side - 1):
        for change in 1.0, -1.0:
            taken = newest if change > 0 else newest - side
            if taken >= 0:
                line = depth[first + taken, first:]
                for x in range(span):
                    weight = 0.0 if np.isnan(line[x]) else change
                    value = 0.0 if np.isnan(line[x]) else line[x] - level
                    n[x] += weight
                    y[x] += weight * taken
                    yy[x] += weight * taken * taken
                    z[x] += change * value
                    yz[x] += change * value * taken
                    zz[x] += change * value * value
        if newest >= side - 1:
            _run_along(n, y, yy, z, yz, zz, running)
            row = newest - side + 1
            _solve(running, depth[row + halo, halo:], level, row + reach, side, residual, out[row])


@kernel
def _any_depth(depth: Array) -> float:
    """Sums of squares keep their precision about it."""
    for value in depth.flat:
        if not np.isnan(value):
            return float(np.float64(value))
    return 0.0


@kernel
def _run_along(n: Array, y: Array, yy: Array, z: Array, yz: Array, zz: Array, running: Array) -> None:
    a = b = c = d = e = f = g = h = i = j = 0.0
    for x in range(len(n)):
        a, b, c, d, e = a + n[x], b + n[x] * x, c + y[x], d + n[x] * x * x, e + y[x] * x
        f, g, h, i, j = f + yy[x], g + z[x], h + z[x] * x, i + yz[x], j + zz[x]
        for moment, total in enumerate((a, b, c, d, e, f, g, h, i, j)):
            running[moment, x + 1] = total


@kernel
def _solve(running: Array, own: Array, level: float, row: int, side: int, residual: bool, out: Array) -> None:
    left_out, ahead = 0.0 if residual else 1.0, running[:, side:]
    for at in range(len(out)):
        column, value = float(at + side // 2), own[at] - level
        count = ahead[0, at] - running[0, at] - left_out
        sum_x = ahead[1, at] - running[1, at] - left_out * column
        sum_y = ahead[2, at] - running[2, at] - left_out * row
        sum_z = ahead[6, at] - running[6, at] - left_out * value
        share = 1 / count
        x, y, z = sum_x * share, sum_y * share, sum_z * share
        # The small addition levels the plane across cells that lie in a line.
        xx = ahead[3, at] - running[3, at] - left_out * column * column - sum_x * x + 1e-5
        xy = ahead[4, at] - running[4, at] - left_out * column * row - sum_x * y
        yy = ahead[5, at] - running[5, at] - left_out * row * row - sum_y * y + 1e-5
        xz = ahead[7, at] - running[7, at] - left_out * column * value - sum_x * z
        yz = ahead[8, at] - running[8, at] - left_out * row * value - sum_y * z
        per_spread = 1 / (xx * yy - xy * xy)
        east, south = (xz * yy - yz * xy) * per_spread, (yz * xx - xz * xy) * per_spread
        if residual:
            squares = ahead[9, at] - running[9, at] - sum_z * z - east * xz - south * yz
            out[at] = np.sqrt(np.float32(abs(squares)) / np.float32(count - 3)) if count > 3 else np.nan
        else:
            out[at] = z + east * (column - x) + south * (row - y) - value if count > 0 else np.nan
