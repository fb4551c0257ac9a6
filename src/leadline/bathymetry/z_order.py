"""The Z-order curve, along which near points stay near."""

from typing import NamedTuple

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array


class Frame(NamedTuple):
    """The square that the curve fills, and the bits that number its points."""

    west: float
    south: float
    side: float
    row_bits: int


def frame_of(easting: Array, northing: Array) -> Frame:
    """A square round all but the wildest positions, which would cost the rest their resolution."""
    row_bits, step = max(len(easting) - 1, 1).bit_length(), max(len(easting) // 512, 1)
    eastings, northings = np.sort(easting[::step]), np.sort(northing[::step])
    if not len(eastings):
        return Frame(0.0, 0.0, 1.0, row_bits)
    trim = len(eastings) // 100
    span = float(max(eastings[-1 - trim] - eastings[trim], northings[-1 - trim] - northings[trim], 1e-3))
    return Frame(float(eastings[trim]) - span, float(northings[trim]) - span, 3.0 * span, row_bits)


def z_order(easting: Array, northing: Array, frame: Frame | None = None) -> tuple[Array, Array]:
    """The order of points along the curve, and their places on it. Ties keep their input order."""
    west, south, side, row_bits = frame or frame_of(easting, northing)
    keys = _keys(easting, northing, west, south, side, row_bits)
    # One sort of place and row packed together is several times faster than an argsort.
    keys.sort()
    return keys & ((1 << row_bits) - 1), keys >> row_bits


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
