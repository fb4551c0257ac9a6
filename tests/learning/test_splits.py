import numpy as np
import pytest
from scipy.spatial import KDTree

from leadline.learning.splits import correlation_range, spatial_folds

PLACES = np.random.default_rng(2).uniform(0, 1000, (6000, 2))


def patchwork(side):
    """Squares of three classes at random, whose covariance ends at about their side."""
    rows, columns = (PLACES // side).astype(int).T
    return np.random.default_rng(3).choice(3, (100, 100), p=(0.6, 0.3, 0.1))[rows, columns]


@pytest.mark.parametrize("side", [20, 80])
def test_the_range_follows_the_size_of_the_patches(side):
    assert 0.6 * side < correlation_range(PLACES, patchwork(side)) < 1.3 * side


def test_folds_hold_out_each_place_once_with_every_class_and_a_buffer():
    truth = patchwork(40)
    folds = spatial_folds(PLACES, truth)
    assert (sum(fold.held(PLACES).astype(int) for fold in folds) == 1).all()
    for fold in folds:
        held, training = fold.held(PLACES), fold.training(PLACES)
        assert KDTree(PLACES[training]).query(PLACES[held])[0].min() > fold.buffer > 24
        np.testing.assert_allclose(np.bincount(truth[held]) / np.bincount(truth), 0.2, atol=0.06)


def test_the_buffer_shrinks_where_it_would_leave_nothing_to_learn_from():
    fold = spatial_folds(PLACES, (PLACES[:, 0] > 500).astype(int))[0]
    assert fold.buffer < fold.correlation_range
    assert fold.training(PLACES).mean() > 0.4


def test_two_places_are_enough():
    for fold in spatial_folds(PLACES[:2], np.arange(2)):
        assert fold.held(PLACES[:2]).sum() == fold.training(PLACES[:2]).sum() == 1
