import numpy as np
import pytest
from scipy import ndimage, stats

from leadline.upscaling.blocks import block_rms, p_value, spatial_folds
from leadline.upscaling.method import Pair
from tests.deep_seabed import hill_grid, means_of


def test_blocks_at_the_edge_count_and_nearly_empty_ones_do_not():
    errors = np.full((20, 50), 3.0)
    errors[:, 20:40], errors[0, 20], errors[:, 40:] = np.nan, 100, -4
    assert block_rms(errors, 2).tolist() == [3, 4]


def test_the_t_tests_are_scipys():
    one, other = np.random.default_rng(0).normal([[5], [5.4]], 1, (2, 30))
    assert p_value(one, other) == pytest.approx(stats.ttest_rel(one, other).pvalue)
    assert p_value(one, other, paired=False) == pytest.approx(stats.ttest_ind(one, other).pvalue)
    assert p_value(one, one) == 1


@pytest.mark.parametrize("side", [44, 210])
def test_every_cell_is_held_out_once_and_never_beside_training(side):
    fine = hill_grid(side, side)
    fine[: side // 3, : side // 2] = np.nan
    times = np.zeros(fine.shape, int)
    for training, held in spatial_folds(Pair(means_of(fine, 2), fine, True)):
        assert 0.15 < held.sum() / np.isfinite(fine).sum() < 0.25
        assert np.isnan(training.fine[ndimage.maximum_filter(held, 5)]).all()
        times += held
    assert np.array_equal(times, np.isfinite(fine))
