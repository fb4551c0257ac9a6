import numpy as np
import pytest

from leadline.learning.selection import fit_betas, select_features


def test_a_weaker_feature_is_preferred_to_a_copy_of_the_best():
    random = np.random.default_rng(0)
    labels = random.integers(0, 2, 4000)
    noise, best, weaker = random.normal(0, 0.3, (3, 4000)) + np.outer([0, 0.6, 0.3], labels)
    features = np.column_stack([noise, best + random.normal(0, 0.05, 4000), weaker, best])
    assert select_features(features, labels, 2) == [3, 2]


def test_the_fit_recovers_the_difference_of_two_beta_distributions():
    random = np.random.default_rng(0)
    labels = random.random(40_000) < 0.5
    activations = np.where(labels, random.beta(4, 1.5, 40_000), random.beta(1.5, 4, 40_000))
    fit = fit_betas(activations, labels, np.ones(40_000))
    assert (fit.a, fit.b, fit.c) == pytest.approx((2.5, 2.5, 0), abs=0.2)
    assert fit.confidence(np.array([0.0, 0.5, 1.0])) == pytest.approx([0, 0.5, 1], abs=0.02)
