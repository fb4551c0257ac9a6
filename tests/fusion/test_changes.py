from dataclasses import replace

import numpy as np
import pytest

from leadline.fusion.changes import Side, find_changes
from tests.formats.test_contact_writers import WRECK


def contacts(places, radius=3.0, length=2.0, source="line"):
    return [
        replace(WRECK, easting=x, northing=y, position_uncertainty=radius, length=length, source=source)
        for x, y in np.asarray(places, float).tolist()
    ]


def named(before, after, **options):
    return [change[:3] for change in find_changes(Side(before), Side(after), **options)[0]]


@pytest.mark.parametrize("shift", [(0, 0), (4, -3), (-25, 30)])
def test_planted_changes_are_found_through_navigation_error(shift):
    random = np.random.default_rng(1)
    grid = np.mgrid[:10, :10].reshape(2, -1).T * 100 + random.uniform(-25, 25, (100, 2))
    old, new = grid[:90], np.vstack([grid[:70], grid[70:80] + np.array([12, 9]), grid[90:]])
    before = contacts(old + random.normal(0, 1, old.shape))
    after = contacts(new + shift + random.normal(0, 1, new.shape))
    changes, shifts = find_changes(Side(before), Side(after))
    expected = [("new", None, n) for n in range(80, 90)] + [("moved", n, n) for n in range(70, 80)]
    expected += [("gone", n, None) for n in range(80, 90)] + [("unchanged", n, n) for n in range(70)]
    assert [change[:3] for change in changes] == expected
    assert [one[:2] for one in shifts] == ([pytest.approx(shift, abs=0.6)] if any(shift) else [])
    assert np.mean([one.step for one in changes[10:20]], axis=0) == pytest.approx((12, 9), abs=1.2)


def test_unrelated_lists_prove_no_shift():
    random = np.random.default_rng(2)
    for count in (5, 20, 100, 400) * 5:
        sides = [Side(contacts(random.uniform(0, 300, (count, 2)))) for _ in range(2)]
        assert find_changes(*sides)[1] == []


def test_a_lone_object_that_moved_is_not_explained_away():
    assert named(contacts([(0, 0)]), contacts([(20, 0)])) == [("moved", 0, 0)]
    assert named(contacts([(0, 0)], 20), contacts([(20, 0)], 20)) == [("unchanged", 0, 0)]
    assert named(contacts([(0, 0)]), contacts([(20, 0)]), max_move=10) == [
        ("new", None, 0),
        ("gone", 0, None),
    ]


def test_a_wreck_where_a_stone_was_is_new():
    assert named(contacts([(0, 0)]), contacts([(1, 0)], length=30)) == [("new", None, 0), ("gone", 0, None)]


def test_pairs_are_chosen_together_and_not_nearest_first():
    found = named(contacts([(0, 0), (5, 0)]), contacts([(3, 0), (8, 0)]))
    assert found == [("unchanged", 0, 0), ("unchanged", 1, 1)]


def test_a_second_object_beside_a_known_one_is_new():
    assert named(contacts([(0, 0)]), contacts([(3, 0), (1, 0)])) == [("new", None, 0), ("unchanged", 0, 1)]


def test_a_wrong_layback_shifts_opposite_lines_apart():
    up, down = (np.random.default_rng(n).uniform((100 * n, 0), (100 * n + 60, 900), (8, 2)) for n in (0, 1))
    after = contacts(up + np.array([0, 18]), source="up") + contacts(down - np.array([0, 18]), source="down")
    assert named(contacts([*up, *down]), after) == [("unchanged", n, n) for n in range(16)]


def test_ground_that_the_other_survey_did_not_cover():
    west, east = (
        Side(contacts([(-5, 0), (-99, 0)]), lambda at: at[:, 0] < 0),
        Side(contacts([(9, 0)]), lambda at: at[:, 0] > 0),
    )
    assert [one.change for one in find_changes(west, east)[0]] == [
        "not_surveyed_before",
        *["not_surveyed_again"] * 2,
    ]


def test_empty_lists_and_contacts_with_no_position():
    lost = replace(WRECK, easting=None, northing=None)
    assert named([], []) == []
    assert named([], [lost, WRECK]) == [("new", None, 1), ("no_position", None, 0)]
    assert named([WRECK], []) == [("gone", 0, None)]
