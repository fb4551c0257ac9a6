import numpy as np

from leadline.bathymetry.cleaning.groups import link_neighbours, over_groups


def test_chains_of_links_make_groups_with_their_own_sums():
    neighbours = np.array([[4], [3], [-1], [0], [2]], "i4")
    groups = link_neighbours(neighbours, np.array([[True], [True], [True], [False], [True]]))
    assert groups.tolist() == [0, 1, 0, 1, 0]
    size, mean, least, greatest = over_groups(groups, np.array([1.0, -5, 2, -7, 6]))
    assert size.tolist() == [3, 2, 3, 2, 3]
    assert np.vstack([mean, least, greatest])[:, :2].tolist() == [[3, -6], [1, -7], [6, -5]]
