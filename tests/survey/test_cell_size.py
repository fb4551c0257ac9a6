import numpy as np
import pytest

from leadline import grid
from tests.bathymetry.gridding.seabeds import scattered, soundings


@pytest.mark.parametrize(("scale", "depth", "cell"), [(0.1, 3, 0.1), (1, 30, 1), (200, 6000, 200)])
def test_the_cell_is_the_finest_round_size_with_five_soundings_at_most_nodes(scale, depth, cell):
    easting, northing, _ = scattered(side=140, density=7)
    rows = soundings(easting * scale, northing * scale, depth)
    result = grid(rows)
    assert result.cell == cell
    assert (result.density >= 5).mean() > 0.95 > (grid(rows, cell=0.75 * cell).density >= 5).mean()


def test_sparse_deep_ground_counts_by_its_area_not_its_soundings():
    shallow, deep = scattered(side=50, density=60), scattered(side=300, density=0.3)
    assert grid(soundings(*np.hstack([shallow, np.add(deep, [[50], [0], [100]])]))).cell == 5


def test_single_beam_tracks_are_gridded_along_their_length():
    along, track = (axis.ravel() for axis in np.meshgrid(np.arange(0, 2000, 0.5), np.arange(6)))
    assert 1.5 <= grid(soundings(along, track * 200 + np.sin(along / 50), 20)).cell <= 3


def test_no_stripes_between_beams_that_lie_far_apart():
    ping, beam = (axis.ravel() for axis in np.meshgrid(np.arange(600), np.arange(100)))
    assert np.isfinite(grid(soundings(ping * 2, beam * 30, 4000)).depth).mean() > 0.95


def test_a_ship_that_lay_still_gets_a_cell_near_its_beam_spacing():
    beam = np.tile(np.arange(200), 300)
    assert 2 <= grid(soundings(beam * 6.0, beam * 8.0, 1000)).cell <= 10
