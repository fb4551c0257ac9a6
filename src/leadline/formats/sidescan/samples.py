"""From stored samples to amplitudes."""

from enum import IntEnum

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from leadline.model.compiled import kernel
from leadline.model.soundings import Array


class Sample(IntEnum):
    BYTE = 0
    WORD = 1
    SIGNED_WORD = 2
    LONG = 3
    FLOAT = 4
    IBM_FLOAT = 5
    #: A signed word each for the real and imaginary parts.
    ANALYTIC = 6


_STORED = ("u1", "<u2", "<i2", "<u4", "<f4", "<u4", "<i2")
SAMPLE_BYTES = np.array([1, 2, 2, 4, 4, 4, 4])
#: Damage to a float can give any number. Below this, sums of squares stay finite.
_LOUDEST = 1e15


def stored_bytes(data: Array, starts: Array, count: int, sample: int) -> Array:
    """One row a trace. The caller has checked that the traces lie in `data`."""
    return np.asarray(sliding_window_view(data, count * int(SAMPLE_BYTES[sample]))[starts])


def amplitudes(
    data: Array, starts: Array, count: int, sample: int, far_to_near: bool, weights: Array
) -> Array:
    """As float32, one row a trace, near to far."""
    size = int(SAMPLE_BYTES[sample])
    if sample in (Sample.BYTE, Sample.WORD, Sample.LONG) and not (starts % size).any():
        stored, starts = data[: len(data) // size * size].view(_STORED[sample]), starts // size
    else:
        stored = _magnitudes(stored_bytes(data, starts, count, sample).view(_STORED[sample]), sample).ravel()
        starts = np.arange(len(starts)) * count
    values = np.empty((len(starts), count), "f4")
    _weigh(
        stored,
        starts.astype("u8"),
        bool(far_to_near),
        np.broadcast_to(weights, len(starts)).astype("f4"),
        values,
    )
    return values


def _magnitudes(stored: Array, sample: int) -> Array:
    if sample == Sample.ANALYTIC:
        stored = np.hypot(stored[:, ::2], stored[:, 1::2], dtype="f4")
    elif sample == Sample.SIGNED_WORD:
        stored = np.abs(stored, dtype="f4")
    elif sample == Sample.IBM_FLOAT:
        exponent = 4 * ((stored >> 24 & 0x7F).astype("i4") - 64) - 24
        stored = np.minimum(np.ldexp((stored & 0xFFFFFF).astype("f8"), exponent), _LOUDEST).astype("f4")
    elif sample == Sample.FLOAT:
        stored = np.minimum(np.abs(np.where(np.isfinite(stored), stored, 0)), _LOUDEST)
    return stored


@kernel
def _weigh(stored: Array, starts: Array, far_to_near: bool, weights: Array, values: Array) -> None:
    count, one = np.uint64(values.shape[1]), np.uint64(1)  # Unsigned, so that the loops use vectors.
    for row in range(len(values)):
        first, weight, trace = starts[row], weights[row], values[row]
        if far_to_near:
            for i in range(count):
                trace[i] = weight * np.float32(stored[first + count - one - i])
        else:
            for i in range(count):
                trace[i] = weight * np.float32(stored[first + i])


def weight_of(exponents: Array) -> Array:
    """Samples are stored 2 to the power of this too large. Past what any sonar uses, it is not a weight."""
    exponents = exponents.astype("i4")
    return np.asarray(np.ldexp(1.0, -np.where(np.abs(exponents) <= 40, exponents, 0)))
