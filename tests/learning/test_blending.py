import numpy as np
import pytest

from leadline.learning.blending import Blender
from leadline.survey.workers import in_order

HEIGHT, WIDTH, SIDE = 300, 270, 128


def whole(predict, threads=1):
    blender, values = Blender(predict, HEIGHT, WIDTH, SIDE), np.full((HEIGHT, WIDTH), np.nan)
    corners = [(row, column) for row in range(0, HEIGHT, SIDE) for column in range(0, WIDTH, SIDE)]
    for (row, column), block in zip(
        corners, in_order(lambda at: blender.block(*at), corners, threads), strict=True
    ):
        if block is not None:
            values[row : row + SIDE, column : column + SIDE] = block[0]
    return values


def test_windows_that_agree_give_the_map_itself_whatever_their_rims_say():
    def predict(row, column, height, width):
        rows, columns = np.ogrid[row : row + height, column : column + width]
        return np.pad((1000.0 * rows + columns)[16:-16, 16:-16], 16, constant_values=-1)[None]

    np.testing.assert_allclose(whole(predict), 1000.0 * np.arange(HEIGHT)[:, None] + np.arange(WIDTH))


def test_windows_that_disagree_leave_no_step_on_any_number_of_threads():
    def predict(row, column, height, width):
        return np.full((1, height, width), (row + column + 32) // SIDE % 2, "f4")

    values = whole(predict)
    assert (values.min(), values.max()) == (0, 1)
    assert max(np.abs(np.diff(values, axis=axis)).max() for axis in (0, 1)) < 0.06
    np.testing.assert_array_equal(whole(predict, threads=4), values)


def test_an_empty_window_takes_nothing_from_its_neighbours():
    values = whole(lambda row, column, *size: None if row < 0 and column < 0 else np.ones((1, *size)))
    assert np.isnan(values).sum() == SIDE**2
    assert np.nanmin(values) == 1


def test_a_failure_reaches_the_caller_and_leaves_no_thread_waiting():
    def predict(row, column, *size):
        return np.ones((1, *size)) if row > 0 or column > 0 else 1 / 0

    with pytest.raises(ZeroDivisionError):
        whole(predict, threads=4)
