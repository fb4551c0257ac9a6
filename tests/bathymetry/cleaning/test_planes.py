import numpy as np
import pytest

from leadline.bathymetry.cleaning.planes import fit_planes


def test_a_plane_is_found_among_outliers():
    points = np.random.default_rng(0).uniform(-1, 1, (20, 3))
    points[:, 2] = 30 + 0.5 * points[:, 0] - 0.2 * points[:, 1]
    points[:4, 2] -= 9
    planes = fit_planes(points, np.arange(20, dtype="i4")[None], np.array([[0.0, 0.0, 28.0]]), 3)
    assert np.ravel(planes[:3]) == pytest.approx([2, 0.5, -0.2], abs=0.02)


def test_no_neighbours_give_no_height():
    assert fit_planes(np.zeros((0, 3)), np.full((1, 4), -1, "i4"), np.ones((1, 3)), 1).height == [0]
