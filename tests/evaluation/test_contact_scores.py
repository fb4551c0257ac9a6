from dataclasses import replace
from types import SimpleNamespace

import pytest

from leadline.evaluation.contact_scores import score, together
from leadline.simulation.planted import Planted

CUBE = Planted(
    kind="block", easting=0, northing=0, length=1, width=1, bearing=0, height=1, volume=1, lines=("a.xtf",)
)


def contact(easting, northing=0.0, score=0.9, height=1.0):
    return SimpleNamespace(easting=easting, northing=northing, score=score, height=height)


def test_a_duplicate_is_false_and_the_more_confident_contact_is_measured():
    scores = score([contact(0.1, score=0.6), contact(0.4, height=1.2)], [CUBE, replace(CUBE, easting=50)])
    assert (scores.found, scores.false_share) == (0.5, 0.5)
    assert (scores.position_error, scores.height_error) == pytest.approx((0.4, 0.2))
    assert scores.above(0.7).false == 0 and scores.above(0.95).found == 0


def test_the_radius_runs_from_the_footprint_and_a_mast_does_not_stretch_it_far():
    assert [score([contact(east)], [CUBE]).found for east in (3.4, 3.6)] == [1, 0]
    wreck = replace(CUBE, length=40, bearing=90, height=20)
    assert [score([contact(east)], [wreck]).found for east in (26.9, 27.1)] == [1, 0]


def test_objects_that_do_not_count_excuse_one_contact_each():
    others = [replace(CUBE, easting=20, volume=0.5), replace(CUBE, easting=40, lines=())]
    scores = score([contact(0), contact(20), contact(40), contact(41)], [CUBE, *others])
    assert (len(scores.objects), len(scores.excused), scores.false_share) == (1, 2, 0.5)


def test_what_is_left_blank_earns_nothing():
    scores = together([score([contact(None, None)], [CUBE]), score([contact(0, height=None)], [CUBE])])
    assert (scores.found, scores.false_share, scores.height_error) == (0.5, 0.5, 1)
