import numpy as np

from leadline.bathymetry.z_order import z_order


def test_neighbours_on_the_curve_are_near_despite_a_wild_position():
    easting, northing = np.random.default_rng(1).random((2, 10_000)) * 100
    easting[0] = 1e12
    order, places = z_order(easting, northing)
    assert sorted(order) == list(range(10_000))
    assert (np.diff(places) >= 0).all()
    assert np.median(np.hypot(np.diff(easting[order]), np.diff(northing[order]))) < 2


def test_ties_keep_their_order():
    assert z_order(np.ones(50), np.ones(50))[0].tolist() == list(range(50))
