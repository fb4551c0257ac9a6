import numpy as np
import pytest
from PIL import Image

from leadline.upscaling.holes import bridged
from leadline.upscaling.interpolation import bicubic, block_means, mean_preserving
from tests.deep_seabed import hill_grid, means_of


@pytest.mark.parametrize("factor", [2, 3, 15])
def test_bicubic_agrees_with_pillow(factor):
    coarse = hill_grid(20, 24, 300)
    theirs = np.array(Image.fromarray(coarse).resize((24 * factor, 20 * factor), Image.Resampling.BICUBIC))
    inside = np.s_[2 * factor : -2 * factor, 2 * factor : -2 * factor]
    assert np.allclose(bicubic(coarse, factor)[inside], theirs[inside], rtol=0, atol=0.005)


@pytest.mark.parametrize("factor", [2, 5, 16])
def test_mean_preserving_keeps_means_and_planes(factor):
    coarse = hill_grid(20, 24, 300)
    assert np.abs(means_of(mean_preserving(coarse, factor), factor) - coarse).max() < 0.005
    plane = np.add.outer(np.arange(20 * factor) * 30.0, np.arange(20 * factor) * -20.0).astype("f4") / factor
    errors = mean_preserving(means_of(plane, factor), factor) - plane
    assert np.abs(errors[4 * factor : -4 * factor, 4 * factor : -4 * factor]).max() < 0.005


def test_a_block_with_a_hole_has_no_mean():
    fine = np.arange(20, dtype="f4").reshape(4, 5)
    fine[3, 3] = np.nan
    assert np.array_equal(block_means(fine, 2), [[3, 5], [13, np.nan]], equal_nan=True)


def test_bridging_keeps_depths_and_carries_a_slope_on():
    slope = np.tile(np.arange(12, dtype="f4") * 10, (9, 1))
    given = np.where(slope < 60, slope, np.nan)
    whole = bridged(given)
    assert np.array_equal(whole[:, :6], slope[:, :6]) and np.isfinite(whole).all()
    assert np.abs(whole[:, 6] - 60).max() < 5
