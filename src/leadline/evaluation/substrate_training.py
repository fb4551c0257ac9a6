"""Trains the U-Net and the forest on the same spatial folds, and finishes the best mix on all the labels."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from leadline.evaluation.substrate_course import Course
from leadline.evaluation.substrate_validation import MIXES, Validation
from leadline.learning.forest import Forest, grow_forest
from leadline.learning.splits import Split, spatial_folds
from leadline.model.soundings import Array
from leadline.substrate.familiar import centre_and_spread, familiar_ground
from leadline.substrate.features import Recipe
from leadline.substrate.inputs import Scaling
from leadline.substrate.model import Network, SubstrateModel
from leadline.substrate.patches import BATCH, PATCH, UNLABELLED, Lesson, Patches
from leadline.survey.substrate_lessons import Labelled
from leadline.survey.workers import thread_count

#: Of a network's time and steps, the part spent before validation.
_FIRST_PART = 0.65
#: Times that a cell of the finest grain is seen. Coarser labels say less, and are sooner learned by heart.
_EPOCHS, _LEAST_STEPS = 320, 400
_RATE = 6e-3
#: Networks that learn from few labels differ by chance, so those of several folds are averaged.
_MOST_NETWORKS = 3
_TREES = 64


class Trainer:
    def __init__(self, labelled: Labelled, course: Course) -> None:
        began = time.monotonic()
        self._labelled, self._course, self._classes = labelled, course, len(labelled.classes)
        self._recipe = course.start.recipe if course.start else Recipe(course.layers, labelled.grain)
        self._values, self._features, measures = self._measured()
        # Validation takes about as long as that did.
        self._end = 2 * began + course.seconds - time.monotonic()
        scaling = Scaling(*centre_and_spread(np.hstack([measures, self._features])))
        self._scaling = course.start.scaling if course.start else scaling
        self._lessons, self._all = self._prepared(), np.ones(len(measures), bool)
        cells = int(labelled.counts.sum())
        steps = _EPOCHS * cells // (self._recipe.grain * BATCH * PATCH**2)
        self._most_steps = course.steps or max(steps, min(_LEAST_STEPS, 2 * cells))
        #: Of each spell of training so far.
        self._steps: list[int] = []
        self._checkpoint: Callable[[Network], None] = lambda network: None

    def model(self, card: Mapping[str, Any]) -> SubstrateModel:
        """Its scores are those of the validation blocks, before they too were learned from."""
        finished = self._without_network(self._all, card, _TREES)
        self._checkpoint = lambda network: self._course.checkpoint(finished(network))
        validation = Validation(self._labelled, self._values, self._course)
        networks, facts = self._validated(validation), validation.facts()
        # One network is finished even if it is not used, for fine-tuning and for scores beside the forest's.
        share = MIXES[facts["kept"]]
        networks = networks[: _MOST_NETWORKS if share else 1]
        steps = min(self._steps[0], round((1 - _FIRST_PART) * self._most_steps))
        networks = [
            self._taught(self._lessons, self._all, network.weights, steps, 1 / (len(networks) - done))
            for done, network in enumerate(networks)
        ]
        facts |= {"labelled_cells": int(self._labelled.counts.sum()), "steps": self._steps}
        return replace(finished(*networks), share=share, card={**card, **facts})

    def network_alone(self) -> SubstrateModel:
        """On all the labels, with no validation: for comparing inputs."""
        finished = self._without_network(self._all, {}, trees=1)
        return replace(finished(self._taught(self._lessons, self._all, {}, self._most_steps, 1.0)), share=1.0)

    def _validated(self, validation: Validation) -> list[Network]:
        """The network of each fold that there is time for."""
        samples, networks = self._labelled.samples, []
        for split in spatial_folds(samples.places, samples.truth)[: self._course.folds]:
            began, training = time.monotonic(), split.training(samples.places)
            draft = self._without_network(training, {}, _TREES // 2)
            lessons, steps = self._kept_apart(split), round(_FIRST_PART * self._most_steps)
            networks.append(self._taught(lessons, training, self._first_weights(), steps, _FIRST_PART))
            validation.add(draft(networks[-1]), split)
            # Another fold, and then the finishing of the networks, each at about half the cost of a fold.
            needed = (time.monotonic() - began) * (1 + 0.6 * min(len(networks) + 1, _MOST_NETWORKS))
            if time.monotonic() + needed > self._end:
                break
        return networks

    def _measured(self) -> tuple[Array, Array, Array]:
        """At the samples: the grid's value, the forest's features and the network's measures."""
        cells, count, parts = self._labelled.samples.cells, len(self._labelled.pieces), []
        for index, view in enumerate(self._labelled.views(self._recipe, range(count), self._course.threads)):
            self._course.progress("Measuring the ground", index / count)
            _, rows, columns = cells[cells[:, 0] == index].T
            measures = view.measures[: self._recipe.network_measures, rows, columns].T
            parts.append(
                (view.ground[rows, columns, None], view.features(view.local(), rows, columns), measures)
            )
        values, features, measures = map(np.concatenate, zip(*parts, strict=True))
        return values, features, measures

    def _prepared(self) -> list[Lesson]:
        pieces = self._labelled.pieces
        views = self._labelled.views(self._recipe, range(len(pieces)), self._course.threads)
        scaled = (self._scaling.for_network(view) for view in views)
        return [
            Lesson(measures.astype("f2"), context.astype("f2"), piece.truth)
            for (measures, context), piece in zip(scaled, pieces, strict=True)
        ]

    def _kept_apart(self, split: Split) -> list[Lesson]:
        """The lessons without the labels of the held blocks and their buffer."""
        ground, lessons = self._labelled.ground, []
        for lesson, piece in zip(self._lessons, self._labelled.pieces, strict=True):
            (top, left), (height, width) = ground.corner(piece.window), piece.truth.shape
            places = ground.places(top + np.arange(height)[:, None], left + np.arange(width))
            lessons.append(lesson._replace(truth=np.where(split.training(places), lesson.truth, UNLABELLED)))
        return lessons

    def _without_network(
        self, wanted: Array, card: Mapping[str, Any], trees: int
    ) -> Callable[..., SubstrateModel]:
        """Learns all but the networks from these samples, and gives a function that adds them."""
        self._course.progress("Growing the forest", 0)
        features, samples = self._features[wanted], self._labelled.samples.where(wanted)
        ground = self._labelled.ground
        leaf = int(np.clip(len(features) // 1000, 1, 12))
        forest = self._forest(self._scaling.for_forest(features), samples.truth, trees, leaf)
        depth_alone = self._forest(self._values[wanted], samples.truth, 8, len(features) // 200 + 2)
        familiar = familiar_ground(self._recipe, features)
        majority = int(np.bincount(samples.truth, samples.fair).argmax())
        cells, classes = (ground.cell, ground.cell), self._labelled.classes
        head = self._recipe, ground.holds, cells, classes, self._scaling
        return lambda *networks: SubstrateModel(
            *head, networks, forest, 0.5, familiar, depth_alone, majority, card
        )

    def _forest(self, features: Array, truth: Array, trees: int, leaf: int) -> Forest:
        return grow_forest(features, truth, self._classes, trees, leaf, thread_count(self._course.threads))

    def _first_weights(self) -> Mapping[str, Array]:
        start = self._course.start
        if start is None:
            return {}
        same = [each[:2] for each in start.classes] == [each[:2] for each in self._labelled.classes]
        return {
            name: values for name, values in start.networks[0].weights.items() if same or "head" not in name
        }

    def _taught(
        self, lessons: list[Lesson], wanted: Array, weights: Mapping[str, Array], steps: int, share: float
    ) -> Network:
        """Trains for so many steps, or for a share of the time that is left."""
        from leadline.substrate.teaching import teach

        with threadpool_limits(self._course.threads):
            network, taken = teach(
                self._recipe,
                self._classes,
                weights,
                Patches(lessons, self._labelled.samples.cells[wanted], seed=len(self._steps)),
                share * max(self._end - time.monotonic(), 0.15 * self._course.seconds),
                steps,
                _RATE / 2 if weights else _RATE,
                self._checkpoint,
                self._course.progress,
                seed=len(self._steps),
            )
        self._steps.append(taken)
        return network
