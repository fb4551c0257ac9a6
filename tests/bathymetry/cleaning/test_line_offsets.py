import numpy as np
import pytest

from leadline.bathymetry.cleaning.line_offsets import line_offsets
from leadline.bathymetry.cleaning.point_tree import PointTree, line_bit


def offsets_over(relief):
    random = np.random.default_rng(0)
    lines = np.repeat([0, 1, 2], 20_000)
    east, north = random.uniform(0, 50, (2, len(lines))) + [[1000], [0]] * (lines == 2)
    depth = 20 + relief * (np.sin(east / 3) + np.cos(north / 4)) + random.normal(0, 0.03, len(lines))
    points = np.column_stack([east, north, depth]) + np.outer(lines == 1, [1.2, -0.7, 0.5])
    return line_offsets(points, lines, 3, PointTree(points, line_bit(lines)))


def test_tide_and_navigation_errors_are_recovered():
    offsets, overlapping = offsets_over(relief=0.6)
    assert offsets[1] - offsets[0] == pytest.approx([1.2, -0.7, 0.5], abs=0.08)
    assert overlapping.tolist() == [True, True, False]


def test_a_level_seabed_gives_the_tide_and_no_position():
    offsets, _ = offsets_over(relief=0)
    assert offsets[1] - offsets[0] == pytest.approx([0, 0, 0.5], abs=0.05)
