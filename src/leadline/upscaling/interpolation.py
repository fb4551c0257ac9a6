"""Bicubic interpolation, plain or corrected to keep the mean of each coarse cell."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from leadline.model.soundings import Array
from leadline.upscaling.holes import extended

#: Coarse cells that the corrected kernel reads on each side.
REACH = 4


@dataclass(frozen=True)
class Bicubic:
    """Keys' kernel with a = -0.5, as in GDAL and MATLAB."""

    factor: int
    reach = 2

    def __call__(self, coarse: Array, /) -> Array:
        return resampled(extended(coarse, self.reach), cubic_weights(self.factor))


@dataclass(frozen=True)
class MeanPreserving:
    """The bicubic surface whose mean over each coarse cell is that cell's depth."""

    factor: int
    reach = REACH

    def __call__(self, coarse: Array, /) -> Array:
        return resampled(extended(coarse, self.reach), preserving_weights(self.factor))


def bicubic(coarse: Array, factor: int) -> Array:
    return Bicubic(factor)(coarse)


def mean_preserving(coarse: Array, factor: int) -> Array:
    return MeanPreserving(factor)(coarse)


def block_means(fine: Array, factor: int) -> Array:
    """NaN where any cell of a block is. Rows and columns that fill no block are left off."""
    height, width = (size // factor for size in fine.shape)
    rows = fine[: height * factor, : width * factor].reshape(height, factor, width * factor).sum(1, "f8")
    return np.asarray(rows.reshape(height, width, factor) @ np.full(factor, factor**-2.0), "f4")


def resampled(values: Array, weights: Array, step: int = 1) -> Array:
    """Along both axes, each `step` cells become as many as `weights` has rows. The margin is lost."""
    for _ in range(2):
        windows = sliding_window_view(np.ascontiguousarray(values.T), weights.shape[1], axis=0)[::step]
        values = (weights @ windows.swapaxes(1, 2)).reshape(-1, windows.shape[1])
    return values


@cache
def cubic_weights(factor: int, reach: int = 2) -> Array:
    """By fine cell, and by coarse cell from `reach` before its own to `reach` after."""
    x = _distances(factor, reach)
    near, far = (1.5 * x - 2.5) * x**2 + 1, ((2.5 - 0.5 * x) * x - 4) * x + 2
    return np.where(x <= 1, near, far * (x < 2)).astype("f4")


@cache
def preserving_weights(factor: int) -> Array:
    plain = cubic_weights(factor, wide := 3 * REACH).astype("f8")
    blur = np.array([np.roll(plain.mean(0), shift) for shift in range(-wide, wide + 1)])
    weights = (plain @ np.linalg.inv(blur))[:, wide - REACH : wide + REACH + 1]
    # What the cut tails held goes to the middle weights, so that a plane stays a plane.
    tilt = plain @ np.arange(-wide, wide + 1) - weights @ np.arange(-REACH, REACH + 1)
    weights[:, REACH] += 1 - weights.sum(1)
    weights[:, [REACH - 1, REACH + 1]] += tilt[:, None] * (-0.5, 0.5)
    return np.asarray(weights, "f4")


@cache
def regrouping_weights(parts: int, factor: int, smooth: bool = True) -> Array:
    """From `parts` cells across each coarse cell to `factor`, with a margin of `REACH` parts.

    Smooth weights keep the coarse cell's mean. The others are linear, and never negative.
    """
    each = preserving_weights(factor) if smooth else np.maximum(1 - _distances(factor, REACH), 0)
    weights = np.zeros((parts, factor, parts + 2 * REACH))
    for part in range(parts):
        weights[part, :, part : part + 2 * REACH + 1] = each
    return np.asarray(weights.reshape(factor, parts, -1).mean(1), "f4")


def _distances(factor: int, reach: int) -> Array:
    return np.abs((np.arange(factor)[:, None] + 0.5) / factor - 0.5 - np.arange(-reach, reach + 1))
