"""Re-ranks candidates as a reviewer judges them.

A Gaussian process corrects the log odds of the detector's score: candidates that look like a judged one, or
lie beside it, move with its verdict. Its posterior is Laplace's approximation, as in chapter 3 of Rasmussen
and Williams, Gaussian Processes for Machine Learning.
"""

import logging
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from leadline.contacts.lessons import Lessons
from leadline.contacts.weighing import EVIDENCE
from leadline.model.contacts import Contact
from leadline.model.soundings import Array

#: The last of a contact's features are measurements: its size, the ground round it, and its evidence.
#: Those before are the network's summary, which adds less to a score that was made from it.
_MEASURED = 4 + len(EVIDENCE)
#: Prior variances, in log odds, of the score's level and slope, and of a trend over the features.
_LEVEL, _SLOPE, _TREND = 1.0, 0.1, 0.3
#: Those that candidates share if they have a like summary; broadly or closely like measurements; like
#: measurements at one range, as a sonar's artefacts have; or one place.
_SUMMARY, _BROAD, _CLOSE, _ABREAST, _NEAR = 0.7, 2.0, 2.0, 3.0, 3.0
#: How far one range reaches, in samples; and one place, in metres or, with no position, in pixels.
_SAMPLES, _METRES, _PIXELS = 6.0, 9.0, 60.0
#: How far what held on an earlier survey holds on this one.
_CARRIED = 0.7
#: Verdicts that are fitted. Beyond this many, each stands for several.
_MOST_FITTED = 512
_MOST_LESSONS = 5000
_SAMPLED = 128


@dataclass(frozen=True, eq=False)
class Ranking:
    #: For every candidate, that it is real; 0 or 1 once judged.
    probability: Array
    #: The numbers of the candidates not yet judged, in two orders.
    likeliest: Array
    least_sure: Array
    #: Real contacts expected among those, with a 95% range. Objects that gave no candidate are not counted.
    remaining: float
    remaining_range: tuple[int, int]


class Ranker:
    def __init__(self, contacts: Sequence[Contact], lessons: Lessons | None = None) -> None:
        self._count = len(contacts)
        makers = Counter((one.detector, len(one.features)) for one in contacts if len(one.features))
        self._detector, width = max(makers, key=makers.__getitem__, default=("", 0))
        if lessons and contacts and (lessons.detector, lessons.features.shape[1]) != (self._detector, width):
            logging.getLogger("leadline").warning(
                "the saved ranking was learned with another detector, so it is not used; "
                "detect with the same model, or review this survey and save its ranking"
            )
            lessons = None
        self._earlier = earlier = lessons or Lessons("", np.zeros(0), np.zeros((0, width)), np.zeros(0, bool))
        # A contact that the reviewer added has no features.
        described = [(one.detector, len(one.features)) == (self._detector, width) for one in contacts]
        features = np.zeros((self._count, earlier.features.shape[1]), "f4")
        for number in np.flatnonzero(described).tolist():
            features[number] = np.nan_to_num(contacts[number].features, posinf=0, neginf=0)
        self._features = np.vstack([features, earlier.features])
        self._described = np.append(described, np.ones(len(earlier.real))).astype(bool)
        self._scores = np.append([one.score for one in contacts], earlier.scores)
        clipped = self._scores.clip(1e-4, 1 - 1e-4)
        self._odds = np.log(clipped / (1 - clipped))
        parts = self._features[:, :-_MEASURED], self._features[:, -_MEASURED:]
        self._looks = [_standardised(part, self._described) for part in parts]
        self._places = _places(contacts, len(earlier.real))
        self._with_all = lru_cache(2 * _MOST_FITTED)(
            lambda one: self._covariance([one], slice(None))[0].astype("f4")
        )

    def rank(self, verdicts: Mapping[int, bool]) -> Ranking:
        """`verdicts` says which candidates, by their numbers, were found real and which were dismissed."""
        fitted, real, weights = _thinned(*self._judged(verdicts), self._odds)
        rows = np.array([self._with_all(one) for one in fitted], "f4").reshape(len(fitted), len(self._odds))
        pull, system = _fit(rows[:, fitted].astype("f8"), self._odds[fitted], real, weights)
        odds = (self._odds + pull.astype("f4") @ rows)[: self._count]
        probability = _logistic(odds)
        waiting = np.ones(self._count, bool)
        waiting[list(verdicts)] = False
        probability[list(verdicts)] = list(verdicts.values())
        left = np.flatnonzero(waiting)
        likeliest = left[np.argsort(-odds[left], kind="stable")]
        least_sure = left[np.argsort(np.abs(odds[left]), kind="stable")]
        ends = self._range(likeliest, probability[likeliest], rows, system)
        return Ranking(probability, likeliest, least_sure, float(probability[left].sum()), ends)

    def lessons(self, verdicts: Mapping[int, bool]) -> Lessons:
        """These verdicts, and then as many of the earlier surveys' as there is room for."""
        judged, real = self._judged(verdicts)
        kept = np.flatnonzero(self._described[judged])[:_MOST_LESSONS]
        return Lessons(self._detector, self._scores[judged[kept]], self._features[judged[kept]], real[kept])

    def _judged(self, verdicts: Mapping[int, bool]) -> tuple[Array, Array]:
        numbers = sorted(verdicts)
        judged = np.array([*numbers, *range(self._count, len(self._odds))], "i8")
        return judged, np.array([*(verdicts[number] for number in numbers), *self._earlier.real], bool)

    def _covariance(self, some: Sequence[int] | Array, others: Array | slice) -> Array:
        summary, measured = (_apart(part[some], part[others]) for part in self._looks)
        *place, abreast = ((axis[some][:, None] - axis[others]) ** 2 for axis in self._places)
        total = _SUMMARY * _fading(summary) + _BROAD * _fading(measured) + _CLOSE * _fading(4 * measured)
        total += _ABREAST * _fading(abreast + measured / 2)
        total *= np.outer(self._described[some], self._described[others])
        total += _TREND * sum(part[some] @ part[others].T for part in self._looks)
        total += _NEAR * _fading(np.sum(place, axis=0))
        total += _LEVEL + _SLOPE * np.outer(self._odds[some], self._odds[others])
        new = np.arange(len(self._odds)) < self._count
        return np.asarray(np.where(new[some][:, None] == new[others], total, _CARRIED * total))

    def _range(
        self, left: Array, chances: Array, rows: Array, system: tuple[Array, Array]
    ) -> tuple[int, int]:
        """Allows for luck, and for doubt of the chances themselves, which errs one way for many at once."""
        luck = np.cumsum(chances * (1 - chances))
        if not len(left):
            return 0, 0
        sample = left[np.searchsorted(luck, (np.arange(_SAMPLED) + 0.5) / _SAMPLED * luck[-1])]
        root, matrix = system
        shared = root * rows[:, sample].mean(axis=1)
        doubt = self._covariance(sample, sample).mean() - shared @ np.linalg.solve(matrix, shared)
        shifts = np.array([-1.96, 1.96]) * math.sqrt(max(doubt, 0))
        expected = chances.sum()
        ends = (chances[:, None] / (chances[:, None] + (1 - chances[:, None]) * np.exp(-shifts))).sum(axis=0)
        below, above = np.hypot(ends - expected, 1.96 * math.sqrt(luck[-1]))
        return max(round(expected - below), 0), min(math.ceil(expected + above), len(left))


def _places(contacts: Sequence[Contact], earlier: int) -> Array:
    """Four coordinates in units of their reach: a sheet, two across it, and the range.

    Contacts with a position share one sheet. Each other source has its own, as has each earlier verdict.
    """
    table = np.array([(one.easting, one.northing, one.row, one.column) for one in contacts], "f8").reshape(
        -1, 4
    )
    sheets = 1 + np.unique([f"{one.source}/{one.side}" for one in contacts], return_inverse=True)[1]
    placed = np.isfinite(table[:, :1])
    across = np.where(placed, table[:, :2] / _METRES, table[:, 2:] / _PIXELS)
    places = np.c_[10 * sheets * ~placed[:, 0], across, table[:, 3] / _SAMPLES]
    return np.ascontiguousarray(
        np.vstack([places, np.outer(-10.0 * np.arange(1, earlier + 1), np.ones(4))]).T
    )


def _apart(some: Array, others: Array) -> Array:
    """Squared distances."""
    lengths = np.einsum("ij,ij->i", some, some)[:, None] + np.einsum("ij,ij->i", others, others)
    return np.asarray(lengths - 2 * some @ others.T)


def _fading(apart: Array) -> Array:
    return np.asarray(np.exp(-np.minimum(apart, 30)), "f4")


def _standardised(features: Array, described: Array) -> Array:
    """Each feature counts alike, and their squares add up to 1 on average."""
    if not described.any():
        return features
    known = features[described]
    spread = known.std(axis=0)
    scale = np.where(spread > 1e-6, spread, np.inf) * math.sqrt(max(np.sum(spread > 1e-6), 1))
    return np.asarray((features - known.mean(axis=0)) / scale * described[:, None], "f4")


def _thinned(judged: Array, real: Array, odds: Array) -> tuple[Array, Array, Array]:
    """An even sample of each verdict over the range of scores, and how many each stands for."""
    sides = [np.flatnonzero(real == verdict) for verdict in (True, False)]
    room = max(_MOST_FITTED - min(map(len, sides)), _MOST_FITTED // 2)
    kept, weights = [], []
    for side in sides:
        count = min(len(side), room)
        by_score = side[np.argsort(odds[judged[side]], kind="stable")]
        kept.append(by_score[np.linspace(0, len(side) - 1, count).round().astype("i8")])
        weights.append(np.full(count, len(side) / max(count, 1)))
    chosen = np.concatenate(kept)
    return judged[chosen], real[chosen], np.concatenate(weights)


def _fit(covariance: Array, odds: Array, real: Array, weights: Array) -> tuple[Array, tuple[Array, Array]]:
    """Newton's method. Gives each verdict's pull on what covaries with it, and the last step's system."""
    pull = np.zeros(len(odds))

    def cost(pull: Array) -> float:
        change = covariance @ pull
        return float(weights @ np.logaddexp(0, np.where(real, -1, 1) * (odds + change)) + pull @ change / 2)

    for _ in range(30):
        change = covariance @ pull
        chances = _logistic(odds + change)
        root = np.sqrt(weights * chances * (1 - chances))
        matrix = np.eye(len(odds)) + root[:, None] * covariance * root
        target = root**2 * change + weights * (real - chances)
        step = target - root * np.linalg.solve(matrix, root * (covariance @ target)) - pull
        before = cost(pull)
        pull += next((step / 2**half for half in range(12) if cost(pull + step / 2**half) <= before), 0)
        if before - cost(pull) < 0.05:
            break
    return pull, (root, matrix)


def _logistic(odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-odds.clip(-30, 30))))
