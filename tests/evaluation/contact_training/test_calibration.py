import numpy as np

from leadline.contacts.weighing import EVIDENCE, Weights
from leadline.evaluation.contact_training.calibration import rescaled


def test_scaling_recovers_the_true_probabilities_and_keeps_the_order():
    random, usual = np.random.default_rng(0), Weights()
    features = random.normal(1, 2, (20_000, len(EVIDENCE)))
    true = 1 / (1 + np.exp(-0.5 * usual.odds("image", features) - 1))
    fitted = rescaled(usual, "image", features, random.random(len(true)) < true)
    assert np.abs(fitted.probability("image", features) - true).max() < 0.03
    assert np.array_equal(*(np.argsort(one.odds("image", features)) for one in (usual, fitted)))
