import numpy as np
import pytest

from leadline import grid
from tests.bathymetry.gridding.seabeds import errors, node, plane, scattered, soundings


@pytest.mark.parametrize("slope", [0, 0.2, 1])
@pytest.mark.parametrize("density", [4, 30])
def test_depths_are_unbiased_and_within_their_uncertainty(slope, density):
    result = grid(soundings(*scattered(density=density, slope=slope)), cell=1)
    error = errors(result, slope)
    # Half a cell's offset would be 0.14 m at the gentler slope.
    assert abs(np.nanmean(error)) < 0.005
    assert (np.abs(error) < result.uncertainty).sum() > 0.95 * np.isfinite(error).sum()
    assert 0.08 < np.nanmedian(result.uncertainty) < 0.16  # The noise is 0.098 m at 95%.


def test_uncertainty_follows_the_local_noise():
    easting, northing, depth = scattered(noise=1)
    result = grid(soundings(easting, northing, 30 + (depth - 30) * np.where(easting < 20, 0.02, 0.2)), cell=1)
    assert np.median(result.uncertainty[:, :17]) == pytest.approx(1.96 * 0.02, rel=0.2)
    assert np.median(result.uncertainty[:, 23:]) == pytest.approx(1.96 * 0.2, rel=0.2)


def test_stated_uncertainties_weigh_the_soundings():
    easting, northing, depth = scattered(density=20, noise=0.01)
    poor = np.arange(len(depth)) % 2 == 0
    rows = soundings(easting, northing, depth + 0.1 * poor, uncertainty=np.where(poor, 1, 0.1))
    assert abs(np.median(errors(grid(rows, cell=1)))) < 0.01  # Equal weights would give 0.05.


def test_a_node_captures_soundings_out_to_the_corners_of_its_cell():
    easting, northing = (axis.ravel() for axis in np.mgrid[0:20, 0:20] * 0.1)
    result = grid(soundings(easting, northing, plane(easting, northing, 0.1)), cell=0.1)
    assert (result.density[1:, :-1] == 4).all()
    assert np.abs(errors(result, 0.1)[1:, :-1]).max() < 0.001


@pytest.mark.parametrize(("density", "share"), [(8, 0.02), (30, 0.15), (300, 0.02)])
def test_fliers_lose(density, share):
    easting, northing, depth = scattered(density=density, slope=0.2)
    rng = np.random.default_rng(2)
    depth += (rng.random(len(depth)) < share) * rng.uniform(-8, 8, len(depth))
    result = grid(soundings(easting, northing, depth), cell=1)
    assert (np.abs(errors(result, 0.2)) > 0.3).mean() < 0.003
    assert (result["hypothesis_count"] > 1).mean() > 0.1


def test_a_blunder_alone_in_a_hole_makes_no_node():
    easting, northing, depth = scattered()
    keep = np.hypot(easting - 20.5, northing - 20.5) > 0.9
    rows = soundings(*(np.append(a[keep], b) for a, b in [(easting, 20.5), (northing, 20.5), (depth, 5)]))
    assert np.nanmin(grid(rows, cell=1).depth) > 29.5


def test_two_surfaces_give_two_hypotheses_and_the_shoaler_wins():
    easting, northing, depth = scattered(density=60, noise=0.03)
    shoal = (np.arange(len(depth)) % 4 == 0) & (np.abs(easting - 20) < 1)
    result = grid(soundings(easting, northing, depth - 2 * shoal), cell=1)
    both, one = np.s_[:, 19:21], np.s_[:, :15]
    assert np.median(result.depth[both]) == pytest.approx(28, abs=0.01)
    assert result.depth[both].max() < 28.2
    assert np.median(result["hypothesis_count"][both]) == 2
    assert np.median(result["hypothesis_strength"][both]) > 4
    assert np.median(result["hypothesis_strength"][one]) == 0


def test_rejected_soundings_are_ignored():
    easting, northing, depth = scattered()
    bad = np.hypot(easting - 20, northing - 20) < 5
    rows = soundings(
        np.where(easting < 1, np.nan, easting), northing, depth - 9 * bad, rejected=bad | (easting < 1)
    )
    result = grid(rows, cell=1)
    assert np.nanmin(result.depth) > 29.5
    assert np.isnan(result.values[:, *node(result, 20, 20)]).all()


def test_a_steep_edge_gives_no_depth_that_nobody_measured():
    easting, northing, _ = scattered(side=20, density=30)
    depth = 5 + 8 * np.maximum(0, easting - 0.6)
    rows = soundings(easting, northing, depth)[easting > 0.6]
    result = grid(rows, cell=1)
    assert rows.depth.min() <= np.nanmin(result.depth) < 5.5
