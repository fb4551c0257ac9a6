"""The scores of a map of classes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from leadline.learning import metrics
from leadline.model.soundings import Array

_TITLES = {
    "dice": "Dice",
    "accuracy": "accuracy",
    "kappa": "kappa",
    "brier": "Brier",
    "users_accuracy": "user's",
    "producers_accuracy": "producer's",
}


class Scores(NamedTuple):
    #: Cells by true class, then mapped class.
    matrix: Array

    def summary(self) -> dict[str, float | None]:
        """Dice is the mean over the classes that the reference has. An undefined score is None."""
        present = self.matrix.sum(1) > 0
        scores = (
            metrics.dice(self.matrix)[present].mean(),
            metrics.accuracy(self.matrix),
            metrics.kappa(self.matrix),
        )
        return dict(zip(("dice", "accuracy", "kappa"), _plain(np.array(scores)), strict=True))

    def by_class(self) -> dict[str, list[float | None]]:
        measures = metrics.dice, metrics.users_accuracy, metrics.producers_accuracy
        return {measure.__name__: _plain(measure(self.matrix)) for measure in measures}


def _plain(values: Array) -> list[float | None]:
    return [None if np.isnan(value) else round(float(value), 4) + 0.0 for value in values]


def score_table(heading: str, rows: Mapping[str, Mapping[str, Any]], names: Sequence[str]) -> str:
    """Plain text, with a column for each of the named scores."""
    width = max(map(len, [heading, *rows]))
    lines = [f"{heading:<{width}}" + "".join(f"{_TITLES[name]:>12}" for name in names)]
    for label, scores in rows.items():
        cells = ("-" if scores[name] is None else f"{scores[name]:.3f}" for name in names)
        lines.append(f"{label:<{width}}" + "".join(f"{cell:>12}" for cell in cells))
    return "\n".join(lines)
