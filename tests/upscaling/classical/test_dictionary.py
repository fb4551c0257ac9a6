import numpy as np
from sklearn.linear_model import orthogonal_mp

from leadline.upscaling.classical.dictionary import k_svd, sparse_codes


def unit_rows(random, *shape):
    rows = random.normal(size=shape).astype("f4")
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_the_pursuit_is_scikit_learns():
    random = np.random.default_rng(0)
    atoms, features = unit_rows(random, 80, 30), unit_rows(random, 50, 30)
    codes = np.zeros((50, 80))
    np.put_along_axis(codes, *sparse_codes(atoms, features, 7), axis=1)
    expected = orthogonal_mp(atoms.T.astype("f8"), features.T.astype("f8"), n_nonzero_coefs=7).T
    assert np.allclose(codes, expected, atol=1e-4)


def test_k_svd_finds_planted_atoms():
    random = np.random.default_rng(0)
    planted = unit_rows(random, 30, 20)
    features = (planted[random.integers(30, size=(1500, 3))] * random.normal(size=(1500, 3, 1))).sum(1)
    found = k_svd(features.astype("f4"), 30, sparsity=3, rounds=30)
    assert np.mean(np.abs(planted @ found.T).max(1) > 0.99) >= 0.8
