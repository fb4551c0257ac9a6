import numpy as np

from leadline.bathymetry.cleaning.places import DOUBT, doubtful_places


def test_near_soundings_are_one_place_and_the_dangerous_one_leads():
    low = [(100 + n / 4, 0, 19, 1, 1, 0.3, 0.5) for n in range(40)]
    mast = [(0, 0, 8, 1, 12, 0.3, 0.5), (0.5, 0, 11, 2, 9, 0.3, 0.4)]
    (first, second), numbers = doubtful_places(np.array(low + mast, DOUBT), {1: "a", 2: "b"})
    assert (first.least_depth, first.height, first.soundings, first.lines) == (8, 12, 2, ("a", "b"))
    assert second.soundings == 40
    assert numbers.tolist() == [1] * 40 + [0] * 2
