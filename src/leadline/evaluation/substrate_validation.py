"""Scores the network, the forest and their blends on held-out blocks, and chooses among them."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from leadline.evaluation.substrate_course import Course
from leadline.evaluation.substrate_scores import Scores
from leadline.learning.metrics import confusion_matrix
from leadline.learning.splits import Split
from leadline.model.soundings import Array
from leadline.substrate.model import SubstrateModel
from leadline.survey.substrate_lessons import Labelled

#: The network's shares of the probabilities that are tried, by name.
MIXES = {"forest": 0.0, "blend, 1/4 network": 0.25, "blend": 0.5, "blend, 3/4 network": 0.75, "network": 1.0}
#: A blend can run several times slower than the network alone, so its error must be lower by this share.
_WORTH_BLENDING = 0.02
_FEW = 200


class Validation:
    """Pools the samples that each fold held out."""

    def __init__(self, labelled: Labelled, values: Array, course: Course) -> None:
        """`values` are the grid's at the samples."""
        self._labelled, self._values, self._course = labelled, values, course
        self._splits: list[Split] = []
        self._held: list[Array] = []
        #: Probabilities by method, fold, sample and class.
        self._stated: dict[str, list[Array]] = {}

    def add(self, draft: SubstrateModel, split: Split) -> None:
        samples = self._labelled.samples
        inside = split.held(samples.places)
        held = np.flatnonzero(inside & samples.fair if (inside & samples.fair).any() else inside)
        cells = samples.cells[held]
        parts: list[list[Array]] = []
        pieces = np.unique(cells[:, 0])
        for index, view in zip(
            pieces, self._labelled.views(draft.recipe, pieces, self._course.threads), strict=True
        ):
            self._course.progress("Validating", len(parts) / len(pieces))
            _, rows, columns = cells[cells[:, 0] == index].T
            parts.append([method(view)[:, rows, columns].T for method in (draft.by_network, draft.by_forest)])
        network, forest = map(np.concatenate, zip(*parts, strict=True))
        stated = {
            "majority class": np.eye(len(draft.classes))[np.full(len(held), draft.majority)],
            f"{draft.holds} alone": draft.depth_alone.probabilities(self._values[held]),
            **{name: share * network + (1 - share) * forest for name, share in MIXES.items()},
        }
        for name, probabilities in stated.items():
            self._stated.setdefault(name, []).append(probabilities)
        self._splits.append(split)
        self._held.append(held)

    def facts(self) -> dict[str, Any]:
        """For the model's card: the split, the scores by method, and the mix to keep."""
        held, split = self._labelled.samples.where(np.concatenate(self._held)), self._splits[0]
        if len(held.truth) < _FEW:
            logging.getLogger("leadline").warning(
                "only %d labelled cells could be held out, so the scores are rough; label more",
                len(held.truth),
            )
        count, errors, scores = len(self._labelled.classes), {}, {}
        for name, folds in self._stated.items():
            stated = np.concatenate(folds)
            errors[name] = ((stated - np.eye(count)[held.truth]) ** 2).sum(1)
            scores[name] = Scores(confusion_matrix(held.truth, stated.argmax(1), count)).summary()
            scores[name]["brier"] = round(float(errors[name].mean()), 4)
        blocks = np.unique(held.places // split.side, axis=0, return_inverse=True)[1].ravel()
        return {
            "split": {
                "folds": len(self._splits),
                "block_metres": round(split.side, 1),
                "buffer_metres": round(min(each.buffer for each in self._splits), 1),
                "correlation_metres": round(split.correlation_range, 1),
                "validation_samples": len(held.truth),
            },
            "scores": scores,
            "kept": best_mix(errors, blocks),
        }


def best_mix(errors: Mapping[str, Array], blocks: Array) -> str:
    """The one with the least error, given by sample. A lead over the even blend must be beyond chance.

    A few blocks are little evidence, and a blend is seldom much worse than the better of its parts.
    """
    best = min(MIXES, key=lambda name: errors[name].mean())
    leads = np.bincount(blocks, errors["blend"] - errors[best])
    if len(leads) < 2 or leads.mean() <= 2 * leads.std(ddof=1) / len(leads) ** 0.5:
        best = "blend"
    return "network" if errors["network"].mean() * (1 - _WORTH_BLENDING) < errors[best].mean() else best
