import numpy as np
import pytest

from leadline.bathymetry.cleaning.swath_image import swaths
from tests.planted import BEAMS, PINGS, line


def test_two_heads_make_two_images_in_time_order():
    soundings = line()[0]
    soundings = soundings.with_columns(
        head=(soundings.ping % 2).astype("u1"), time=(-soundings.ping).astype("M8[us]")
    )
    port, starboard = swaths(soundings)
    assert soundings.ping[port.rows[:, 0]].tolist() == list(range(PINGS - 2, -1, -2))
    assert soundings.ping[starboard.rows[:, 0]].tolist() == list(range(PINGS - 1, 0, -2))


def test_a_ping_of_fewer_beams_spans_the_image_and_names_each_once():
    soundings = line()[0]
    soundings = soundings[(soundings.ping != 3) | (soundings.beam % 2 == 0)]
    (swath,) = swaths(soundings)
    assert np.array_equal(np.sort(swath.rows[swath.valid]), np.arange(len(soundings)))
    assert np.abs(swath.east[3] - swath.east[4]).max() < 0.6


def test_rays_are_rebuilt_from_a_table_of_angles_and_ranges():
    soundings = line()[0]
    east, down = soundings.ray_east, soundings.ray_down
    table = soundings.with_columns(
        ray_east=None,
        ray_north=None,
        ray_down=None,
        beam_angle=np.degrees(np.arctan2(east, down)),
        range=np.hypot(east, down),
    )
    (swath,) = swaths(table)
    assert swath.ray_east == pytest.approx(east.reshape(PINGS, BEAMS), abs=0.01)
