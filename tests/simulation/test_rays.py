import numpy as np
import pytest

from leadline.simulation.objects import BALL, BOX, ROD, SOLID
from leadline.simulation.rays import meet_solids, range_to_seabed

ANGLES = np.radians(np.arange(-50, 51.0))
RAYS = np.stack([np.sin(ANGLES), 0 * ANGLES, np.cos(ANGLES)], axis=-1)[None]
ORIGIN = np.array([[100.0, 100.0, 0.0]])


def test_rays_meet_a_slope_where_geometry_says():
    depths = 20 + 0.2 * (np.arange(300.0) - 100) + np.zeros((300, 1))
    ranges = range_to_seabed(depths, 1.0, 0.2, ORIGIN, RAYS)
    assert ranges[0] == pytest.approx(20 / (np.cos(ANGLES) - 0.2 * np.sin(ANGLES)))


@pytest.mark.parametrize(
    ("shape", "half_angle"), [(BALL, np.arcsin(0.2)), (ROD, np.arctan(2 / 8)), (BOX, np.arctan(2 / 8))]
)
def test_a_solid_stops_the_beams_that_meet_it(shape, half_angle):
    solids = np.array([((100, 100, 10), np.eye(3), (2, 2, 2), shape, 1.0, 7)], SOLID)
    ranges = np.full((1, len(ANGLES)), 50.0)
    met = meet_solids(solids, ORIGIN, RAYS, 0.0, np.zeros(ranges.shape), ranges)
    assert np.array_equal(met[0], np.where(abs(ANGLES) < half_angle, 7, 0))
    assert ranges[0, 50] == pytest.approx(8)
    assert (ranges[met == 0] == 50).all()
