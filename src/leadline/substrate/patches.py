"""Labelled pieces of the map, and the varied patches that the network learns from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leadline.model.soundings import Array
from leadline.substrate.inputs import CONTEXT_BLOCK

#: Cells to a side.
PATCH = 128
BATCH = 8
#: In a lesson's truth.
UNLABELLED = -1


class Lesson(NamedTuple):
    """At least a patch wide and high."""

    measures: Array
    context: Array
    #: Classes numbered from 0.
    truth: Array


class Patches:
    """Draws patches that overlap at random, each round a labelled place; rare classes get a larger share."""

    def __init__(self, lessons: Sequence[Lesson], places: Array, seed: int) -> None:
        """`places` are rows of lesson, row and column."""
        self._lessons, self._places = lessons, places
        truth = np.array([lessons[lesson].truth[row, column] for lesson, row, column in places])
        self._odds = np.cumsum(np.bincount(truth)[truth] ** -0.25)
        self._random = np.random.default_rng(seed)

    def batch(self) -> tuple[Array, Array, Array]:
        """Measures, context and truth, each by patch."""
        drawn = np.searchsorted(self._odds, self._random.uniform(0, self._odds[-1], BATCH))
        measures, context, truth = zip(*(self._patch(*self._places[index]) for index in drawn), strict=True)
        return np.stack(measures), np.stack(context), np.stack(truth)

    def _patch(self, index: int, row: int, column: int) -> tuple[Array, Array, Array]:
        lesson, random = self._lessons[index], self._random
        corner = np.array([row, column]) - random.integers(PATCH // 8, PATCH * 7 // 8, 2)
        top, left = corner = np.clip(corner, 0, np.array(lesson.truth.shape) - PATCH)
        above, before = (corner + CONTEXT_BLOCK // 2) // CONTEXT_BLOCK
        blocks = PATCH // CONTEXT_BLOCK
        cut = (
            lesson.measures[:, top : top + PATCH, left : left + PATCH],
            lesson.context[:, above : above + blocks, before : before + blocks],
            lesson.truth[top : top + PATCH, left : left + PATCH],
        )
        down, across, turned = *random.choice([-1, 1], 2), random.random() < 0.5
        measures, context, truth = (
            (values.swapaxes(-1, -2) if turned else values)[..., ::down, ::across] for values in cut
        )
        return measures, context, truth
