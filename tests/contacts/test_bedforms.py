import numpy as np
import pytest

from leadline.contacts.bedforms import predicted_pattern, wave_number_pattern

ROWS, COLUMNS = np.mgrid[:400, :400]
OBJECT = np.s_[196:204, 190:220]


def with_object(seabed):
    image = seabed + np.random.default_rng(0).normal(0, 0.1, seabed.shape)
    image[OBJECT] -= 1
    return image.astype("f4")


@pytest.mark.parametrize("pattern", [wave_number_pattern, predicted_pattern])
def test_sand_waves_go_and_the_object_stays(pattern):
    waves = 0.6 * np.sin(2 * np.pi * (COLUMNS + 0.6 * ROWS) / 31)
    image = with_object(waves)
    left = image - pattern(image)
    assert left[40:160, 40:360].std() < 0.4 * waves.std()
    assert left[OBJECT].mean() < -0.8


def test_linear_prediction_removes_a_ledge_that_does_not_repeat():
    ledge = -1.0 * (np.abs(COLUMNS - 60 - 0.25 * ROWS) < 6)
    image = with_object(ledge)
    left = image - predicted_pattern(image)
    assert abs(left[30:370][ledge[30:370] < 0].mean()) < 0.25
