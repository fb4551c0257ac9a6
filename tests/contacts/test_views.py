import numpy as np
import pytest

from leadline.contacts.views import ANCHOR, STRIDE, WINDOW, peaks_of, view_of, windows_at


def test_the_seabed_is_zero_and_the_second_channel_is_the_grazing_angle():
    view = view_of(np.ones((2, 100), "f4"), np.array([20.25, 0.0]))
    assert np.abs(view[0]).max() < 1e-6 and not view[1, 1].any()
    assert view[1, 0, 40] == pytest.approx(np.sin(np.radians(30)))
    assert (view[1, 0, :20] > 1).all()


def test_a_peak_is_placed_between_pixels_and_the_hottest_comes_first():
    rows, columns = (np.indices((30, 30)) + 0.5) * STRIDE
    bumps = [top - ((rows - r) ** 2 + (columns - c) ** 2) / 16 for top, r, c in ((0, 23, 81), (2, 61, 41))]
    places, heat = peaks_of(np.maximum(*bumps), -3)
    assert places.tolist() == [[61, 41], [23, 81]] and heat[0] > heat[1]
    assert len(peaks_of(np.maximum(*bumps), 3)[0]) == 0


@pytest.mark.parametrize("place", [(0, 0), (20, 30), (39, 49)])
def test_a_window_has_its_place_at_the_anchor_and_plain_seabed_off_the_image(place):
    view = np.arange(1, 2001, dtype="f4").reshape(1, 40, 50)
    (window,) = windows_at(view, np.array([place]))
    assert window[0, *ANCHOR] == view[0, *place]
    rows, columns = (np.arange(side) - at + own for side, at, own in zip(WINDOW, ANCHOR, place, strict=True))
    assert np.array_equal(window[0] > 0, np.outer(np.isin(rows, range(40)), np.isin(columns, range(50))))
