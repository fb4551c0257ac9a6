"""The Z-order curve, along which near points stay near."""

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array


def z_order(easting: Array, northing: Array) -> tuple[Array, Array]:
    """The order of points along the curve, and their places on it. Ties keep their input order."""
    row_bits = max(len(easting) - 1, 1).bit_length()
    step = max(len(easting) // 512, 1)
    west, south, side = _frame(np.sort(easting[::step]), np.sort(northing[::step]))
    keys = _keys(easting, northing, west, south, side, row_bits)
    # One sort of place and row packed together is several times faster than an argsort.
    keys.sort()
    return keys & ((1 << row_bits) - 1), keys >> row_bits


def _frame(eastings: Array, northings: Array) -> tuple[float, float, float]:
    """A square round all but the wildest positions, which would cost the rest their resolution."""
    if not len(eastings):
        return 0.0, 0.0, 1.0
    trim = len(eastings) // 100
    span = float(max(eastings[-1 - trim] - eastings[trim], northings[-1 - trim] - northings[trim], 1e-3))
    return float(eastings[trim]) - span, float(northings[trim]) - span, 3.0 * span


@kernel
def _spread(value: int) -> int:
    value = (value | (value << 16)) & 0x0000FFFF0000FFFF
    value = (value | (value << 8)) & 0x00FF00FF00FF00FF
    value = (value | (value << 4)) & 0x0F0F0F0F0F0F0F0F
    value = (value | (value << 2)) & 0x3333333333333333
    return (value | (value << 1)) & 0x5555555555555555


@kernel
def _keys(easting: Array, northing: Array, west: float, south: float, side: float, row_bits: int) -> Array:
    last = float((1 << ((63 - row_bits) // 2)) - 1)
    scale = last / side
    keys = np.empty(len(easting), np.int64)
    for row in range(len(easting)):
        across = int(min(max((easting[row] - west) * scale, 0.0), last))
        up = int(min(max((northing[row] - south) * scale, 0.0), last))
        keys[row] = ((_spread(across) | (_spread(up) << 1)) << row_bits) | row
    return keys
