"""Filling the gaps between swaths, and joining predicted cells to measured ones.

Both fit the known cells at ever finer scales, each to what the last one left (Barnes' analysis). Every step
is a filter of fixed width, so a tile with its halo gives what the whole grid would.
"""

from collections.abc import Sequence

import numpy as np

from leadline.model.soundings import Array

#: Cells from the nearest depth, beyond which a gap stays a hole.
FURTHEST = 100
_RADII = (52, 30, 18, 11, 7, 4, 3, 2, 1, 1, 1)
FILL_REACH = 2 * sum(_RADII)
#: Where known cells hold less than this share of a filter's weight, their say fades.
_FADING, _JOINED_FADING = 0.03, 0.25
_LAGS = 2 ** np.arange(8)


def filled(depth: Array) -> tuple[Array, Array]:
    """Depths, and each cell's distance in cells from a known one. Known cells are unchanged."""
    from scipy.ndimage import distance_transform_edt

    holes = np.isnan(depth)
    if holes.all() or not holes.any():
        return depth, np.zeros_like(depth)
    distance = distance_transform_edt(holes)
    estimate = np.where(distance <= FURTHEST, _fitted(depth, _RADII, 1e-14, _FADING), np.nan)
    return np.where(holes, estimate, depth).astype("f4"), distance.astype("f4")


def fill_errors(samples: Sequence[Array]) -> Array:
    """For some distances from known cells, the error that a fill exceeds one time in twenty.

    It is measured on the grid itself, by how far a depth lies from the mean of two others in line with
    it: one at that distance, and one a little further away on the other side.
    """
    errors, lines = np.zeros(len(_LAGS)), [*samples, *(sample.T for sample in samples)]
    for number, lag in enumerate(_LAGS):
        rows = [each[:: max(each.size // 100_000, 1)] for each in lines if each.shape[1] > 3 * lag]
        misses = [row[:, lag : -2 * lag] - (2 * row[:, : -3 * lag] + row[:, 3 * lag :]) / 3 for row in rows]
        known = np.concatenate([[], *(each[np.isfinite(each)] for each in misses)])
        # Past the widest known ground, errors are taken to grow as they do on most seabeds.
        grown = errors[number - 1] * 2**0.7 if number else np.nan
        errors[number] = np.quantile(np.abs(known), 0.95) if len(known) >= 20 else grown
    return np.maximum.accumulate(errors)


def fill_band(distance: Array, errors: Array) -> Array:
    return np.asarray(np.interp(distance, _LAGS, errors), "f4")


def joining_reach(factor: int) -> int:
    """In coarse cells."""
    return -(-2 * sum(_joining_radii(factor)) // factor)


def joined(predicted: Array, measured: Array, factor: int) -> Array:
    """Measured cells as they are. Their difference from the prediction fades over a few coarse cells."""
    meeting = predicted + _fitted(
        measured - predicted, _joining_radii(factor), _JOINED_FADING, _JOINED_FADING
    )
    return np.where(np.isnan(measured), meeting, measured).astype("f4")


def _joining_radii(factor: int) -> list[int]:
    return [2 * factor, factor, *(radius for radius in _RADII if radius < factor)]


def _fitted(values: Array, radii: Sequence[int], fading: float, later_fading: float) -> Array:
    from scipy.ndimage import uniform_filter

    def blurred(image: Array, radius: int) -> Array:
        once = uniform_filter(image, 2 * radius + 1, "f8", "constant")
        return np.asarray(uniform_filter(once, 2 * radius + 1, once, "constant"))

    known, estimate = np.isfinite(values), np.zeros(values.shape)
    for radius in radii:
        left = np.where(known, values - estimate, 0)
        estimate += blurred(left, radius) / (np.abs(blurred(known.astype("f4"), radius)) + fading)
        fading = later_fading
    return estimate
