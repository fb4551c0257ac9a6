"""The two conditions under which learning beat interpolation in the paper: rough ground, at known depths."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from leadline.model.soundings import Array
from leadline.upscaling.holes import extended
from leadline.upscaling.interpolation import block_means, resampled
from leadline.upscaling.method import Pair

#: Coarse cells on each side of the square in which roughness is measured.
REACH = 4
#: Ground is smooth if nine tenths of the training ground was rougher, and always below this.
_PLAIN = 0.005


class Origin(IntEnum):
    """Where a fine cell's depth comes from."""

    MEASURED = 0
    PREDICTED = 1
    TOO_SMOOTH = 2
    OUTSIDE_DEPTH_RANGE = 3
    FILLED = 4


def roughness(depth: Array, cell: float) -> Array:
    """The standard deviation of the depths around each cell, over its side in metres. `REACH` is lost."""
    weights, depth = np.full((1, 2 * REACH + 1), 1 / (2 * REACH + 1)), depth.astype("f8")
    variance = resampled(depth**2, weights) - resampled(depth, weights) ** 2
    return np.asarray(np.sqrt(np.maximum(variance, 0)) / cell)


class Conditions(NamedTuple):
    shallowest: float
    deepest: float
    least_roughness: float

    def judged(self, depth: Array, cell: float) -> Array:
        """The `Origin` of each coarse cell of a tile with no holes. `REACH` is lost."""
        smooth, depth = roughness(depth, cell) < self.least_roughness, depth[REACH:-REACH, REACH:-REACH]
        origin = np.where(smooth, Origin.TOO_SMOOTH, Origin.PREDICTED).astype("u1")
        origin[(depth < self.shallowest) | (depth > self.deepest)] = Origin.OUTSIDE_DEPTH_RANGE
        return origin


def conditions_of(pairs: Iterable[tuple[Pair, float]]) -> Conditions:
    """Of the training pairs, each with the metres along its coarse cells."""
    depths, rough = [], []
    for pair, cell in pairs:
        known = np.isfinite(pair.coarse) & (block_means(np.isfinite(pair.fine), pair.factor) > 0)
        depths.append(pair.coarse[known])
        rough.append(roughness(extended(pair.coarse, REACH), cell)[known])
    depth, least = np.concatenate(depths), float(np.quantile(np.concatenate(rough), 0.1))
    return Conditions(float(depth.min()), float(depth.max()), max(least, _PLAIN))
