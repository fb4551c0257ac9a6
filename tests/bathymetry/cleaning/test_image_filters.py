import numpy as np
import pytest

from leadline.bathymetry.cleaning.image_filters import fill_holes, median, spread, window_shares

NOISE = np.random.default_rng(0).normal(size=(60, 90)).astype("f4")


@pytest.mark.parametrize("step", [1, 3, 27])
def test_the_median_agrees_with_numpy(step):
    expected = NOISE
    for _ in range(2):
        padded = np.pad(expected, [(2 * step, 2 * step), (0, 0)], "reflect")
        expected = np.median([padded[n * step :][: len(expected)] for n in range(5)], axis=0).T
    assert np.array_equal(median(NOISE, step), expected)


def test_a_slope_survives_to_the_edge_but_a_bad_outer_beam_does_not():
    slope = np.add.outer(np.arange(60.0), 2 * np.arange(90.0)).astype("f4")
    spoilt = slope + 500 * (np.arange(90) == 0).astype("f4")
    assert median(slope, 9, sloping=True) == pytest.approx(slope)
    assert np.abs(median(spoilt, 3, sloping=True) - slope).max() < 15


def test_the_spread_ignores_outliers():
    spoilt = 3 * NOISE
    spoilt[::7, ::5] = 1000
    assert np.median(spread(spoilt, np.ones(NOISE.shape, bool))) == pytest.approx(3, rel=0.12)


def test_holes_are_bridged_and_ends_held():
    image = np.array([[9, 1, 9, 9, 4, 9]], "f4")
    fill_holes(image, image != 9)
    assert image.tolist() == [[1, 1, 2, 3, 4, 4]]


def test_window_shares_count_what_is_inside_the_image():
    shares = window_shares(NOISE > 0, np.array([0, 10 * 90 + 20]), [(1, 4)])
    assert shares[0] == pytest.approx([(NOISE[:2, :5] > 0).mean(), (NOISE[9:12, 16:25] > 0).mean()])
