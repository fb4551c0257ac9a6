"""Slant range to ground range, over a level seabed."""

import math

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array


def to_ground_range(slant: Array, bottom: Array, step: float) -> Array:
    """Columns are `step` samples wide, and hold 1 beyond the end of the record. `bottom` is in samples."""
    ground = np.empty((len(slant), math.ceil(slant.shape[1] / step)), np.float32)
    _resample(np.ascontiguousarray(slant), np.ascontiguousarray(bottom, float), float(step), ground)
    return ground


@kernel
def _resample(slant: Array, bottom: Array, step: float, ground: Array) -> None:
    """Each column is the mean over its span of slant range, so no sample is skipped."""
    samples, columns = slant.shape[1], ground.shape[1]
    total, edges, sums = np.zeros(samples + 1), np.empty(columns + 1), np.empty(columns + 1)
    for row in range(len(slant)):
        running = 0.0
        for sample in range(samples):
            running += slant[row, sample]
            total[sample + 1] = running
        for column in range(columns + 1):
            edges[column] = min(math.sqrt((column * step) ** 2 + bottom[row] ** 2), samples)
        for column in range(columns + 1):
            whole = np.uint32(min(int(edges[column]), samples - 1))  # Unsigned: no test for wrapping round.
            sums[column] = total[whole] + (edges[column] - whole) * slant[row, whole]
        for column in range(columns):
            span = edges[column + 1] - edges[column]
            ground[row, column] = (sums[column + 1] - sums[column]) / span if span > 1e-6 else 1.0
