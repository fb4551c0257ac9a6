"""Scores of a classifier against the truth. A score that the data cannot give is NaN."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from leadline.model.soundings import Array


def confusion_matrix(truth: Array, predicted: Array, classes: int) -> Array:
    """Counts by true class (rows) and predicted class, both numbered from 0. Those of tiles add up."""
    pairs = np.asarray(truth, "i8").ravel() * classes + np.asarray(predicted, "i8").ravel()
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def accuracy(matrix: Array) -> float:
    return float(_share(matrix.trace(), matrix.sum()))


def kappa(matrix: Array) -> float:
    """Cohen's: the agreement beyond what chance would give."""
    shares = _share(matrix, matrix.sum())
    chance = shares.sum(0) @ shares.sum(1)
    return float(_share(shares.trace() - chance, 1 - chance))


def dice(matrix: Array) -> Array:
    """By class; the same as F1."""
    return _share(2 * matrix.diagonal(), matrix.sum(0) + matrix.sum(1))


def users_accuracy(matrix: Array) -> Array:
    """By class, the share of what was called so that is so: precision."""
    return _share(matrix.diagonal(), matrix.sum(0))


def producers_accuracy(matrix: Array) -> Array:
    """By class, the share of what is so that was called so: recall."""
    return _share(matrix.diagonal(), matrix.sum(1))


def roc_area(truth: Array, scores: Array) -> float:
    """The chance that a true case outscores a false one. Ties count half."""
    truth, scores = np.asarray(truth, bool), np.asarray(scores)
    others = np.sort(scores[~truth])
    beaten = sum(np.searchsorted(others, scores[truth], side).sum() for side in ("left", "right")) / 2
    return float(_share(beaten, truth.sum() * len(others)))


def average_precision(truth: Array, scores: Array, positives: int | None = None) -> float:
    """The mean precision at each true case's score. `positives` also counts those that got no score."""
    truth, scores = np.asarray(truth, bool), np.asarray(scores)
    true, listed = np.sort(scores[truth]), np.sort(scores)
    precision = (len(true) - np.searchsorted(true, true)) / (len(listed) - np.searchsorted(listed, true))
    return float(_share(precision.sum(), len(true) if positives is None else positives))


class Calibration(NamedTuple):
    """For each band of probability that holds any case: its mean, the share that were true, and how many."""

    stated: Array
    observed: Array
    cases: Array

    @property
    def error(self) -> float:
        """The expected calibration error: the mean gap between stated and observed."""
        return float(_share(np.abs(self.stated - self.observed) @ self.cases, self.cases.sum()))


def calibration(truth: Array, probabilities: Array, bands: int = 10) -> Calibration:
    band = np.clip(np.asarray(probabilities) * bands, 0, bands - 1).astype("i8")
    cases = np.bincount(band)
    stated, observed = (np.bincount(band, np.asarray(values, "f8")) for values in (probabilities, truth))
    held = cases > 0
    return Calibration(stated[held] / cases[held], observed[held] / cases[held], cases[held])


def bootstrap_interval(
    measure: Callable[[Array], Array | float], groups: int, draws: int = 1000, seed: int = 0
) -> Array:
    """The low and high ends of a 95% interval. `measure` is told how often each group was drawn.

    Whole groups are drawn, since the cases within one are no independent evidence.
    """
    counts = np.random.default_rng(seed).multinomial(groups, np.full(groups, 1 / groups), draws)
    values = np.array([measure(drawn) for drawn in counts], "f8")
    # One group has no spread to measure.
    if groups < 2:
        return np.full((2, *values.shape[1:]), math.nan)
    return np.apply_along_axis(_ends, 0, values)


def _ends(values: Array) -> Array:
    known = values[np.isfinite(values)]
    return np.quantile(known, (0.025, 0.975)) if len(known) else np.full(2, math.nan)


def _share(part: Array | float, whole: Array | float) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.true_divide(part, whole))
