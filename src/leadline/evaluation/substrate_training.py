"""Trains the U-Net and the forest on one spatial split, keeps the best mix, and finishes on all the labels."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from leadline.evaluation.substrate_scores import Scores
from leadline.learning.forest import Forest, grow_forest
from leadline.learning.metrics import confusion_matrix
from leadline.learning.splits import Split, spatial_folds
from leadline.model.errors import OptionError
from leadline.model.progress import Progress, silent
from leadline.model.soundings import Array
from leadline.substrate.familiar import centre_and_spread, familiar_ground
from leadline.substrate.features import Recipe
from leadline.substrate.inputs import Scaling
from leadline.substrate.model import Network, SubstrateModel
from leadline.substrate.patches import BATCH, PATCH, UNLABELLED, Lesson, Patches
from leadline.survey.substrate_ground import Ground
from leadline.survey.substrate_lessons import Labelled, Samples
from leadline.survey.workers import thread_count

#: The network's shares of the probabilities that are tried, by name.
_MIXES = {"forest": 0.0, "blend, 1/4 network": 0.25, "blend": 0.5, "blend, 3/4 network": 0.75, "network": 1.0}
#: A blend runs several times slower than the network alone, so its error must be lower by this share.
_WORTH_BLENDING = 0.02
#: Of the time and the steps, the part spent before validation.
_FIRST_PART = 0.65
#: Times that a cell of the finest grain is seen. Coarser labels say less, and are sooner learned by heart.
_EPOCHS, _LEAST_STEPS = 240, 400
_RATE = 6e-3
_FEW = 200


class Course(NamedTuple):
    """What to train, and for how long."""

    layers: tuple[str, ...]
    seconds: float
    #: A model to fine-tune.
    start: SubstrateModel | None = None
    threads: int | None = None
    checkpoint: Callable[[SubstrateModel], None] = lambda model: None
    progress: Progress = silent


def checked_seconds(minutes: float) -> float:
    if not 0 < minutes <= 100_000:
        raise OptionError(f"--minutes is {minutes:g}; give a time above 0, such as 10")
    return 60 * minutes


def checked_layers(asked: Sequence[str] | None, ground: Ground) -> tuple[str, ...]:
    """By default all that the ground can give but hillshade, which adds nothing to depth."""
    names = {
        name
        for text in ([asked] if isinstance(asked, str) else asked or ())
        for name in text.lower().replace(",", " ").split()
    }
    for name in sorted(names - set(ground.layers)):
        remedy = (
            "give it with --backscatter"
            if name == "backscatter"
            else f"choose from {', '.join(ground.layers)}"
        )
        raise OptionError(f"--layers names {name}, which is not among the inputs; {remedy}")
    if names and ground.mosaics and "backscatter" not in names:
        raise OptionError(
            "--layers leaves out the backscatter that was given; add it, or leave out --backscatter"
        )
    return tuple(layer for layer in ground.layers if (layer in names if names else layer != "hillshade"))


class Trainer:
    def __init__(self, labelled: Labelled, course: Course) -> None:
        self._end = time.monotonic() + course.seconds
        self._labelled, self._course, self._classes = labelled, course, len(labelled.classes)
        self._recipe = course.start.recipe if course.start else Recipe(course.layers, labelled.grain)
        began = time.monotonic()
        self._values, self._features, measures = self._measured()
        self._pass_seconds = time.monotonic() - began
        scaling = Scaling(*centre_and_spread(np.hstack([measures, self._features])))
        self._scaling = course.start.scaling if course.start else scaling
        self._lessons = self._prepared()
        self._steps = 0

    def model(self, card: Mapping[str, Any]) -> SubstrateModel:
        """Its scores are those of the validation blocks, before they too were learned from."""
        samples = self._labelled.samples
        split = spatial_folds(samples.places, samples.truth)[0]
        training, held = split.training(samples.places), split.held(samples.places) & samples.fair
        if not (training.any() and held.any()):
            training = held = np.ones(len(training), bool)
        began = time.monotonic()
        finished = self._without_network(np.ones(len(training), bool), card)
        draft = self._without_network(training, card)
        # Validation is yet to come.
        self._end -= 0.1 * (time.monotonic() - began) + 2 * self._pass_seconds

        def checkpoint(network: Network) -> None:
            self._course.checkpoint(finished(network))

        lessons = self._kept_apart(split)
        network = self._taught(lessons, training, self._first_weights(), _FIRST_PART, checkpoint)
        scores, share = self._validated(draft(network), samples.where(held), self._values[held])
        if share:
            network = self._taught(self._lessons, training | True, network.weights, 1.0, checkpoint)
        facts = {
            "labelled_cells": int(self._labelled.counts.sum()),
            "split": {
                "block_metres": round(split.side, 1),
                "buffer_metres": round(split.buffer, 1),
                "correlation_metres": round(split.correlation_range, 1),
                "training_share": round(float(training.mean()), 3),
                "validation_samples": int(held.sum()),
            },
            "scores": scores,
            "kept": next(name for name, each in _MIXES.items() if each == share),
            "steps": self._steps,
        }
        return replace(finished(network), share=share, card={**card, **facts})

    def network_alone(self) -> SubstrateModel:
        """On all the labels, with no validation: for comparing inputs."""
        everything = np.ones(len(self._values), bool)
        finished = self._without_network(everything, {}, trees=1)
        return replace(finished(self._taught(self._lessons, everything, {}, 1.0, lambda _: None)), share=1.0)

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
        self, wanted: Array, card: Mapping[str, Any], trees: int = 64
    ) -> Callable[[Network], SubstrateModel]:
        """Learns all but the network from these samples, and gives what makes a model of that and a network."""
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
        return lambda network: SubstrateModel(
            *head, network, forest, 0.5, familiar, depth_alone, majority, card
        )

    def _forest(self, features: Array, truth: Array, trees: int, leaf: int) -> Forest:
        return grow_forest(features, truth, self._classes, trees, leaf, thread_count(self._course.threads))

    def _first_weights(self) -> Mapping[str, Array]:
        start = self._course.start
        if start is None:
            return {}
        same = [each[:2] for each in start.classes] == [each[:2] for each in self._labelled.classes]
        return {name: values for name, values in start.network.weights.items() if same or "head" not in name}

    def _taught(
        self,
        lessons: list[Lesson],
        wanted: Array,
        weights: Mapping[str, Array],
        until: float,
        checkpoint: Callable[[Network], None],
    ) -> Network:
        """Trains until a share of the time that is left, and of all the steps, is used."""
        from leadline.substrate.teaching import teach

        seen = _EPOCHS * self._labelled.counts.sum() / self._recipe.grain**0.5
        most = round(until * max(_LEAST_STEPS, seen / (BATCH * PATCH**2))) - self._steps
        if self._steps:
            most = min(most, self._steps)
        network, steps = teach(
            self._recipe,
            self._classes,
            weights,
            Patches(lessons, self._labelled.samples.cells[wanted], seed=self._steps),
            max(until * (self._end - time.monotonic()), 0.1 * self._course.seconds),
            most,
            _RATE / 2 if weights else _RATE,
            checkpoint,
            self._course.progress,
        )
        self._steps += steps
        return network

    def _validated(self, draft: SubstrateModel, held: Samples, values: Array) -> tuple[dict[str, Any], float]:
        """Scores by method, and the network's share whose probabilities are nearest the truth."""
        if len(held.truth) < _FEW:
            logging.getLogger("leadline").warning(
                "only %d labelled cells could be held out, so the scores are rough; label more",
                len(held.truth),
            )
        pieces, parts = np.unique(held.cells[:, 0]), []
        for index, view in zip(
            pieces, self._labelled.views(self._recipe, pieces, self._course.threads), strict=True
        ):
            self._course.progress("Validating", len(parts) / len(pieces))
            _, rows, columns = held.cells[held.cells[:, 0] == index].T
            parts.append([method(view)[:, rows, columns].T for method in (draft.by_network, draft.by_forest)])
        network, forest = map(np.concatenate, zip(*parts, strict=True))
        certain = np.eye(self._classes)
        stated = {
            "majority class": certain[np.full(len(values), draft.majority)],
            f"{draft.holds} alone": draft.depth_alone.probabilities(values),
            **{name: share * network + (1 - share) * forest for name, share in _MIXES.items()},
        }
        scores = {
            name: {
                **Scores(confusion_matrix(held.truth, each.argmax(1), self._classes)).summary(),
                "brier": float(((each - certain[held.truth]) ** 2).sum(1).mean()),
            }
            for name, each in stated.items()
        }
        best = min(
            _MIXES, key=lambda name: scores[name]["brier"] * (1 - _WORTH_BLENDING * (name == "network"))
        )
        return scores, _MIXES[best]
