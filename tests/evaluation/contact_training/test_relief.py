import numpy as np
import pytest

from leadline.evaluation.contact_training.relief import shaded


def test_a_level_seabed_is_left_as_it_is():
    assert shaded(np.zeros((2, 80), "f4"), np.ones((2, 80), "f4"), 40.0, 20.0) == pytest.approx(1, abs=1e-3)


def test_a_block_is_bright_in_front_and_shades_the_ground_that_geometry_says():
    height = np.zeros((1, 160), "f4")
    height[0, 50:56] = 5
    (energy,) = shaded(height, np.ones_like(height), 40.0, 100.0)
    end = np.hypot(np.sqrt(156**2 - 40**2) * 40 / 35, 40) - 100
    dark = np.flatnonzero(energy < 0.1)
    assert energy.argmax() in (49, 50) and energy.max() > 5
    assert (dark.min(), dark.max() + 1) == pytest.approx((56, end), abs=1.5)
