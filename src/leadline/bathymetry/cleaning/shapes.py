"""The shapes that suspects make together."""

import math

from leadline.model.compiled import kernel
from leadline.model.soundings import Array


@kernel
def cloud_shape(
    points: Array, lines: Array, pings: Array, near: Array, spacing: Array, noise: Array, out: Array
) -> None:
    """Whether a suspect and its nearest fellows make a rod, a sheet or a cloud, and who heard them."""
    for suspect in range(len(points)):
        total, sx, sy, sz = 1.0, 0.0, 0.0, 0.0
        xx = xy = xz = yy = yz = zz = soften = 0.0
        other_pings = other_lines = 0
        for slot in range(near.shape[1]):
            row = near[suspect, slot]
            if row < 0:
                break
            x, y = points[row, 0] - points[suspect, 0], points[row, 1] - points[suspect, 1]
            z = points[row, 2] - points[suspect, 2]
            if slot == 0:
                soften = 9 * max(x * x + y * y + z * z, spacing[suspect] ** 2)
                out[0, suspect] = 4 * abs(z) / math.sqrt(x * x + y * y + z * z + 1e-12)
            weight = 1 / (1 + ((x * x + y * y + z * z) / soften) ** 2)
            total, sx, sy, sz = total + weight, sx + weight * x, sy + weight * y, sz + weight * z
            xx, xy, xz = xx + weight * x * x, xy + weight * x * y, xz + weight * x * z
            yy, yz, zz = yy + weight * y * y, yz + weight * y * z, zz + weight * z * z
            other_lines += lines[row] != lines[suspect]
            other_pings += lines[row] == lines[suspect] and pings[row] != pings[suspect]
        if near[suspect, 0] < 0:
            out[0, suspect] = 0
        x, y, z = sx / total, sy / total, sz / total
        xx, yy, zz = xx / total - x * x, yy / total - y * y, zz / total - z * z
        xy, xz, yz = xy / total - x * y, xz / total - x * z, yz / total - y * z
        # Ratios of the three invariants stand in for the eigenvalues.
        trace = xx + yy + zz + 1e-12
        minors = max(xx * yy + xx * zz + yy * zz - xy * xy - xz * xz - yz * yz, 0.0) + 1e-24
        volume = max(xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz), 0.0)
        out[1, suspect] = 8 * math.sqrt(minors / trace) / spacing[suspect]
        out[2, suspect] = 4 * math.sqrt(volume / minors) / noise[suspect]
        out[3, suspect] = 4 * zz / trace
        out[4, suspect] = 4 * math.sqrt((x * x + y * y + z * z) / trace)
        out[5, suspect], out[6, suspect] = other_pings, other_lines


@kernel
def column_shape(
    points: Array, lines: Array, height: Array, column: Array, distances: Array, spacing: Array, out: Array
) -> None:
    """Whether other suspects lead from this one straight down to the seabed, as on a pile or a mast."""
    for suspect in range(len(points)):
        span = abs(height[suspect]) + 1e-6
        below = above = seen_again = 0.0
        step, reach, off_axis, storeys = span, 0.0, 0.0, 0
        for slot in range(column.shape[1]):
            row = column[suspect, slot]
            if row < 0:
                break
            down = (points[row, 2] - points[suspect, 2]) * (1 if height[suspect] > 0 else -1)
            weight = 1 / (1 + distances[suspect, slot] ** 2)
            if down < -0.3 * spacing[suspect]:
                above += weight
            elif 0.3 * spacing[suspect] < down < span:
                below, off_axis = below + weight, off_axis + weight * distances[suspect, slot]
                seen_again += weight * (lines[row] != lines[suspect])
                step, reach = min(step, down), max(reach, down)
                storeys |= 1 << int(8 * down / span)
        filled = 0
        for storey in range(8):
            filled += (storeys >> storey) & 1
        out[0, suspect], out[1, suspect], out[2, suspect], out[3, suspect] = (
            4 * below,
            4 * above,
            4 * seen_again,
            filled,
        )
        out[4, suspect], out[5, suspect] = step / spacing[suspect], 4 * reach / span
        out[6, suspect] = 8 * (off_axis + 0.03) / (below + 0.01)


@kernel
def longest_strides(near: Array, distances: Array, stride: Array) -> None:
    """Turn each suspect's distance to the seabed into the longest step on its best way there through others.

    A ledge or a wall leads down in short steps, and a false patch hangs free.
    """
    count = len(near)
    for sweep in range(4):
        for turn in range(count):
            suspect = count - 1 - turn if sweep % 2 else turn
            for slot in range(near.shape[1]):
                row = near[suspect, slot]
                if row >= 0:
                    stride[suspect] = min(stride[suspect], max(stride[row], distances[suspect, slot]))
                    stride[row] = min(stride[row], max(stride[suspect], distances[suspect, slot]))
