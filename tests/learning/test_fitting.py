import numpy as np
import pytest


def test_emphasis_leaves_the_probabilities_true():
    pytest.importorskip("torch", reason="training needs the extra `train`")
    from leadline.learning.fitting import fit_network

    random = np.random.default_rng(0)
    features = random.choice([-1.0, 1.0], (50_000, 1))
    labels = (random.random(50_000) < np.where(features[:, 0] > 0, 0.3, 0.02)).astype(int)
    network = fit_network(features, labels, np.ones(50_000), (8,), np.array([1.0, 10.0]), 1_000_000)
    assert network(np.array([[1.0, -1.0]]))[1][1] == pytest.approx([0.3, 0.02], rel=0.15)
