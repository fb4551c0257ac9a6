import numpy as np
import pytest
from numpy.testing import assert_allclose
from pyproj import Transformer

from tests.formats.sonar_files import GEOD, mrz, read

ACROSS = np.linspace(-15_000, 15_000, 13)


@pytest.mark.parametrize(
    ("place", "crs"),
    [
        ((3.5, 51.0), "EPSG:32631"),
        ((5.99, 83.9), "EPSG:32631"),
        ((179.99, -17.0), "EPSG:32760"),
        ((-179.99, -17.0), "EPSG:32760"),
        ((40.0, 89.99), "EPSG:32661"),
        ((0.0, 90.0), "EPSG:32661"),
        ((-120.0, -85.0), "EPSG:3031"),
        ((179.99, 70.0), "EPSG:3857"),
        ((179.99, -17.0), "EPSG:4326"),
        ((40.0, 89.99), "EPSG:4326"),
        ((3.5, 51.0), "EPSG:4230"),
    ],
)
def test_a_30_km_swath_lands_within_centimetres_of_the_geodesic(tmp_path, place, crs):
    ping = mrz(0, [5000] * 13, across=ACROSS, along=400, heading=20, place=place)
    found = read(tmp_path, "kmall", [ping], crs)
    bearing, distance = 20 + np.degrees(np.arctan2(ACROSS, 400)), np.hypot(ACROSS, 400)
    expected = GEOD.fwd(*np.repeat([place], 13, axis=0).T, bearing, distance)[:2]
    x, y = Transformer.from_crs(4326, crs, always_xy=True).transform(*expected)
    limit = 1e-7 if crs in ("EPSG:4326", "EPSG:4230") else 0.02
    assert np.hypot(found.easting - x, found.northing - y).max() < limit
    assert not found.rejected.any()


def test_rays_lead_back_to_one_point_on_a_turned_grid(tmp_path):
    found = read(tmp_path, "kmall", [mrz(0, [20] * 9, heading=75, along=3, place=(5.9, 70.0))])
    easting, northing = Transformer.from_crs(4326, 32631, always_xy=True).transform(5.9, 70.0)
    assert_allclose(found.easting - found.ray_east, easting, rtol=0, atol=0.001)
    assert_allclose(found.northing - found.ray_north, northing, rtol=0, atol=0.001)


def test_in_degrees_rays_are_metres_east_and_north(tmp_path):
    found = read(tmp_path, "kmall", [mrz(0, [20], across=10, along=3, heading=90)], "EPSG:4326")
    assert_allclose([found.ray_east[0], found.ray_north[0]], [3, -10], atol=1e-4)
