"""Turns the networks' odds into probabilities, on examples that they did not learn from."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from leadline.contacts.model import ContactModel
from leadline.contacts.search import Search
from leadline.contacts.weighing import Weights
from leadline.evaluation.contact_practice import practice_scene
from leadline.evaluation.contact_scores import LAYOVER, RADIUS
from leadline.model.soundings import Array
from leadline.sidescan.preparation import prepare


def _regression(terms: Array, truth: Array, usual: Array, pull: Array) -> Array:
    """Logistic. Each weight is drawn toward its `usual` one, so few cases change little."""
    from scipy.optimize import minimize
    from scipy.special import expit

    def cost(weights: Array) -> tuple[float, Array]:
        odds, away = terms @ weights, weights - usual
        misfit = np.sum(np.logaddexp(0, odds) - truth * odds) + pull @ away**2 / 2
        return misfit, terms.T @ (expit(odds) - truth) + pull * away

    return np.asarray(minimize(cost, usual, jac=True).x)


def rescaled(weights: Weights, regression: str, features: Array, truth: Array) -> Weights:
    """Platt's scaling. It keeps the ranking, so the same cases can still score that fairly."""
    if not len(features):
        return weights
    terms = np.column_stack([np.ones(len(features)), weights.odds(regression, features)])
    shift, slope = _regression(terms, truth, np.array([0.0, 1.0]), np.array([1.0, 20.0]))
    fitted = max(slope, 0.25) * np.array(getattr(weights, regression))
    fitted[0] += shift
    return replace(weights, **{regression: tuple(fitted.tolist())})


def sightings_in(model: ContactModel, seeds: Iterable[int]) -> tuple[Array, Array]:
    """The features of what the search sees in simulated scenes, and whether each is of an object."""
    rows, truth = [], []
    for scene in map(practice_scene, seeds):
        for line in scene.lines:
            for one in Search(model, min_score=0).look(prepare(line)).sightings:
                if not (one.structure or one.in_water_column):
                    gaps = (t.distance(*one.footprint.centre) - min(t.height, LAYOVER) for t in scene.objects)
                    rows.append(one.features)
                    truth.append(min(gaps) < RADIUS)
    return np.array(rows), np.array(truth)


def with_joint(weights: Weights, features: Array, truth: Array) -> Weights:
    usual = np.array(Weights().joint)
    fitted = _regression(weights.terms("joint", features), truth, usual, np.ones(len(usual)))
    return replace(weights, joint=tuple(fitted.tolist()))
