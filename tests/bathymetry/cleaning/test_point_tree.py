import numpy as np
import pytest

from leadline.bathymetry.cleaning.point_tree import EVERY_LINE, PointTree, line_bit


@pytest.mark.parametrize("in_space", [False, True])
@pytest.mark.parametrize("count", [0, 3, 2000])
def test_neighbours_match_a_search_of_every_point(in_space, count):
    random = np.random.default_rng(count)
    points = random.normal(size=(count, 3)) * random.choice([0.01, 1, 1e4], (count, 1))
    points[: count // 10] = 0.5
    lines, queries = random.integers(0, 3, count), random.normal(size=(60, 3))
    found = PointTree(points, line_bit(lines)).nearest(queries, 7, ~1, 0.8, in_space=in_space)
    for query, rows, distances in zip(queries, *found, strict=True):
        every = np.linalg.norm((points - query)[:, : 2 + in_space], axis=1)
        expected = np.sort(every[(lines != 0) & (every < 0.8)])[:7]
        assert every[rows[rows >= 0]] == pytest.approx(expected)
        assert distances == pytest.approx([*expected, *[0.8] * (7 - len(expected))])


def test_a_point_can_be_taken_out():
    points = np.array([[0.0, 0, 0], [1, 0, 0]])
    tree = PointTree(points, np.array([1, 1]))
    tree.update(points, np.array([0, 1]))
    assert tree.nearest(points, 1, EVERY_LINE, 9.0, in_space=False).rows.tolist() == [[1], [1]]
