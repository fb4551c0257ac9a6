"""Trains on one part of a map and scores on another, beside baselines and other choices of input."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from leadline.evaluation.substrate_course import Course
from leadline.evaluation.substrate_scores import Scores
from leadline.evaluation.substrate_training import Trainer
from leadline.evaluation.substrate_trial import KEPT, STEPS, Tally, Trial, place_among
from leadline.formats.map_labels import NONE
from leadline.formats.raster_tiff import MapClass
from leadline.learning.metrics import bootstrap_interval
from leadline.learning.splits import Split, spatial_folds
from leadline.model.errors import InputError
from leadline.model.grid import Window
from leadline.model.soundings import Array
from leadline.substrate.features import LAYERS
from leadline.substrate.model import SubstrateModel
from leadline.survey.substrate_ground import Ground
from leadline.survey.substrate_labels import Labels, Region, everywhere
from leadline.survey.substrate_lessons import gather

#: Each layer alone and each pair: ten in all.
COMBINATIONS = [*combinations(LAYERS, 1), *combinations(LAYERS, 2)]
_MOST_GROUPS = 200


class Benchmark:
    """Gathers the tallies of one or more folds."""

    def __init__(self, ground: Ground, labels: Labels, course: Course) -> None:
        self._ground, self._labels, self._course = ground, labels, course
        self.classes: list[MapClass] = list(labels.classes)
        self.tally = Tally()
        self._inputs: dict[str, Tally] = {}
        self._cards: list[dict[str, Any]] = []

    def folds(self, count: int) -> Iterator[tuple[Region, Region, Split]]:
        """Training and test parts, with a buffer between them."""
        samples = gather(
            self._ground, self._labels, everywhere, self._course.threads, self._course.progress
        ).samples

        def places(part: Window) -> Array:
            top, left = self._ground.corner(part)
            return self._ground.places(top + np.arange(part.height)[:, None], left + np.arange(part.width))

        def regions(split: Split) -> tuple[Region, Region, Split]:
            return lambda part: split.training(places(part)), lambda part: split.held(places(part)), split

        return map(regions, spatial_folds(samples.places, samples.truth)[:count])

    def score(self, model: SubstrateModel, test: Region) -> None:
        """A model that was trained elsewhere."""
        strangers = [each for each in model.classes if place_among(self.classes, each) == NONE]
        if len(strangers) == len(model.classes):
            theirs, ours = (", ".join(each.name for each in group) for group in (self.classes, model.classes))
            raise InputError(
                f"{self._labels}: has the classes {theirs}, and the model {ours}; match them with --classes"
            )
        for each in model.classes:
            if (place := place_among(self.classes, each)) != NONE and self.classes[
                place
            ].name == f"class {each.code}":
                self.classes[place] = each
        self.classes += strangers
        self._cards.append(dict(model.card))
        self.tally.add(self._trial(test).run(model, self.classes))

    def train_and_score(self, training: Region, test: Region, compare_inputs: bool) -> None:
        """Half the time goes to the comparison of inputs, if there is one."""
        trial, course = self._trial(test), self._course
        labelled = gather(self._ground, self._labels, training, course.threads, course.progress)
        usable = [
            layers for layers in COMBINATIONS if set(layers) <= set(self._ground.layers)
        ] * compare_inputs
        model = Trainer(labelled, course._replace(seconds=course.seconds / (1 + compare_inputs))).model({})
        self._cards.append(dict(model.card))
        self.tally.add(trial.run(model, self.classes))
        for layers in usable:
            short = course._replace(layers=layers, seconds=course.seconds / 2 / len(usable))
            tally = trial.run(Trainer(labelled, short).network_alone(), self.classes, alone=True)
            self._inputs.setdefault(" + ".join(layers), Tally()).add(tally)

    def figures(self) -> dict[str, Any]:
        return {
            "classes": [{"code": each.code, "name": each.name} for each in self.classes],
            "test_cells": int(self.tally.matrices[KEPT].sum()),
            "methods": {name: _scores(matrix) for name, matrix in self.tally.matrices.items()},
            "interval": _interval(self.tally.squares),
            "inputs": {name: _scores(tally.matrices[KEPT]) for name, tally in self._inputs.items()},
            "over_prediction": self._over_prediction(),
            "thresholds": {
                each.name: _swept(counts)
                for each, counts in zip(self.classes, np.asarray(self.tally.sweep), strict=True)
                if counts[1].any()
            },
            "models": self._cards,
        }

    def _trial(self, test: Region) -> Trial:
        return Trial(self._ground, self._labels, test, self._course.threads, self._course.progress)

    def _over_prediction(self) -> list[dict[str, Any]]:
        """For each original class, its share of the test, and of the cells mapped as each class."""
        counts = np.asarray(self.tally.by_original)
        shares = counts / np.maximum(counts.sum(0), 1)
        return [
            {
                "original": str(original),
                "class": self.classes[self._labels.merged[place]].name,
                "share_of_test": round(float(counts[place].sum() / counts.sum()), 4),
                "share_of_mapped": shares[place].round(4).tolist(),
            }
            for place, original in enumerate(self._labels.originals)
            if counts[place].any()
        ]


def _scores(matrix: Array) -> dict[str, Any]:
    return {**Scores(matrix).summary(), "by_class": Scores(matrix).by_class(), "confusion": matrix.tolist()}


def _interval(squares: Sequence[Array]) -> dict[str, list[float]]:
    """At 95%, of the kept model's scores. Empty if the test lies in one square."""
    groups = np.array(
        [part.sum(0) for part in np.array_split(np.array(squares), min(len(squares), _MOST_GROUPS))]
    )
    names = list(Scores(groups[0]).summary())

    def scores(drawn: Array) -> Array:
        return np.array(list(Scores(np.tensordot(drawn, groups, 1)).summary().values()), "f8")

    ends = bootstrap_interval(scores, len(groups)).T.round(4)
    return {name: pair.tolist() for name, pair in zip(names, ends, strict=True) if np.isfinite(pair).all()}


def _swept(counts: Array) -> list[dict[str, float | None]]:
    """One class against the rest."""
    rows = []
    for step in range(1, STEPS):
        scores = Scores(np.column_stack([counts[:, :step].sum(1), counts[:, step:].sum(1)]))
        own = {name: values[1] for name, values in scores.by_class().items()}
        rows.append({"threshold": step / STEPS, **scores.summary(), **own})
    return rows
