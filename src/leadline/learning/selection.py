"""Which features to give a small network, and how sure its activations are."""

from dataclasses import dataclass

import numpy as np

from leadline.learning.network import squash
from leadline.model.soundings import Array

_NEARLY = 1e-6


def select_features(features: Array, labels: Array, count: int) -> list[int]:
    """The columns that separate two classes best while they correlate least with each other.

    Each is the one with the greatest Fisher distance once its correlation with those before it is taken out.
    """
    values = squash(features).astype("f8")
    classes = values[labels == 0], values[labels == 1]
    apart = classes[1].mean(axis=0) - classes[0].mean(axis=0)
    scatter = np.cov(classes[0].T) + np.cov(classes[1].T)
    least = 0.02 * np.diag(scatter) + 1e-6
    chosen: list[int] = []
    for _ in range(count):
        distance = apart**2 / (np.diag(scatter) + least)
        distance[chosen] = -1
        best = int(distance.argmax())
        shared = scatter[best] / (scatter[best, best] + 1e-9)
        apart, scatter = apart - shared * apart[best], scatter - np.outer(shared, scatter[best])
        chosen.append(best)
    return chosen


@dataclass(frozen=True)
class BetaFit:
    """Each class's activations y follow a beta distribution, so the odds are exp(c) y^a / (1 - y)^b.

    `a` and `b` are the differences between the two distributions' parameters.
    """

    a: float
    b: float
    c: float

    def confidence(self, activations: Array) -> Array:
        """The chance that each activation is an object's."""
        return _chance(np.array([self.a, self.b, self.c]) @ _terms(activations))


def fit_betas(activations: Array, labels: Array, weights: Array) -> BetaFit:
    """Fitted together, by the likelihood of the labels: fitted apart, their tails give a false certainty."""
    terms, unchanged = _terms(activations), np.array([1.0, 1.0, 0.0])
    fit = np.zeros(3)
    for _ in range(40):
        chance = _chance(fit @ terms)
        slope = terms @ (weights * (labels - chance)) + unchanged - fit
        fit += np.linalg.solve((terms * weights * chance * (1 - chance)) @ terms.T + np.eye(3), slope)
    return BetaFit(*fit.tolist())


def _terms(activations: Array) -> Array:
    held = np.clip(activations.astype("f8"), _NEARLY, 1 - _NEARLY)
    return np.array([np.log(held), -np.log1p(-held), np.ones(len(held))])


def _chance(log_odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))
