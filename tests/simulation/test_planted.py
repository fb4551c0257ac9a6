from dataclasses import replace

import numpy as np
import pytest

from leadline.simulation.multibeam import ORIGIN, Track
from leadline.simulation.objects import BALL, BOX, SOLID
from leadline.simulation.planted import measure, seen_from
from leadline.simulation.seabed import Seabed
from leadline.simulation.sidescan_towing import Towing, tow

SEABED = Seabed(np.full((200, 200), 25.0), 1.0)


def one(centre, half, shape, bearing=0.0):
    sin, cos = np.sin(np.radians(bearing)), np.cos(np.radians(bearing))
    axes = [[sin, cos, 0], [cos, -sin, 0], [0, 0, 1]]
    return measure("thing", np.array([(centre, axes, half, shape, 1.0, 1)], SOLID), SEABED)


def test_a_half_buried_box():
    box = one((50, 60, 25), (2, 1, 1.5), BOX, bearing=30)
    assert (box.easting - ORIGIN[0], box.northing - ORIGIN[1]) == pytest.approx((50, 60))
    assert (box.length, box.width, box.height, box.bearing, box.volume) == pytest.approx((4, 2, 1.5, 30, 12))
    assert box.distance(box.easting + 5 * 0.5, box.northing + 5 * np.sqrt(0.75)) == pytest.approx(3)


def test_a_float_has_the_height_of_its_top_and_only_its_own_volume():
    ball = one((50, 60, 20), (1, 1, 1), BALL)
    assert (ball.height, ball.volume) == pytest.approx((6, 4 / 3 * np.pi), rel=0.02)


def test_the_usable_swath_leaves_out_the_nadir_the_edge_the_ends_and_dropouts():
    towing = Towing(altitude=10, advance=0.1, speed=2, wander=0, yaw=0, heave=0)
    passage = tow(np.random.default_rng(1), SEABED, Track("a", (100.0, 80.0), 0.0, 40, 1.0), towing)

    def seen(easting, northing=100, passage=passage):
        return seen_from(one((easting, northing, 24), (1, 1, 1), BOX), [passage], 50)

    assert seen(106) == seen(94) == seen(146) == ("a.xtf",)
    assert seen(105.5) == seen(147) == seen(120, 81) == seen(120, 130) == ()
    for fault in ("silent", "turning"):
        assert seen(120, passage=replace(passage, **{fault: np.abs(passage.northing - 100) < 1})) == ()
