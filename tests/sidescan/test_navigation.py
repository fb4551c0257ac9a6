import numpy as np
import pytest

from leadline.sidescan.navigation import follow
from tests.flat_seabed import EAST, NORTH, line, with_values

TRUE = line(course=40.0)


def miss(waterfall, truth=TRUE):
    track = follow(waterfall)
    return np.hypot(track.easting - truth.easting, track.northing - truth.northing).max()


def off(heading, truth):
    return np.abs((heading - truth + 180) % 360 - 180).max()


@pytest.mark.parametrize("time", [TRUE.time, TRUE.time.astype("M8[s]"), np.full(600, "NaT", "M8[ms]")])
def test_held_fixes_under_fine_coarse_or_no_times(time):
    held = (np.arange(600) + 4) // 10 * 10 - 4
    easting, northing = (np.interp(held, np.arange(600), axis) for axis in (TRUE.easting, TRUE.northing))
    assert miss(with_values(TRUE, easting=easting, northing=northing, time=time)) < 0.05


@pytest.mark.parametrize("rows", [[0], [599], [77, 300], range(200, 260), range(5), range(0, 600, 7)])
@pytest.mark.parametrize("by", [8, 500, 3e6, np.nan])
def test_wild_and_missing_fixes_are_left_out(rows, by):
    easting = TRUE.easting.copy()
    easting[list(rows)] += by
    assert miss(with_values(TRUE, easting=easting)) < 0.05


def test_a_wrong_time_stamp_moves_nothing():
    time = TRUE.time.copy()
    time[[100, 300]] += np.array([3600, -3600], "m8[s]")
    assert miss(with_values(TRUE, time=time)) < 0.05


def test_a_pause_in_the_pings_is_not_smoothed_over():
    late = np.arange(600) >= 300
    paused = with_values(
        TRUE,
        time=TRUE.time + late * np.timedelta64(20, "s"),
        easting=TRUE.easting + late * 40 * np.sin(np.radians(40)),
        northing=TRUE.northing + late * 40 * np.cos(np.radians(40)),
    )
    assert miss(paused, paused) < 0.05


def test_a_jump_that_lasts_is_believed():
    jumped = with_values(TRUE, easting=TRUE.easting + 300 * (np.arange(600) >= 350))
    assert miss(jumped, jumped) < 0.05


def test_noisy_fixes_are_smoothed():
    east, north = np.random.default_rng(1).normal(0, 0.5, (2, 600))
    assert miss(with_values(TRUE, easting=TRUE.easting + east, northing=TRUE.northing + north)) < 0.5


@pytest.mark.parametrize("layback", [35.0, -4.0])
def test_layback(layback):
    assert miss(line(course=40.0, layback=layback)) < 0.05


def test_a_fish_cuts_inside_a_turn():
    # Dragged round a circle, it settles on one whose radius, with the cable, makes a right angle.
    ship = with_values(
        line(2000, course=np.degrees(np.arange(2000) * 0.2 / 50)), layback=30.0, heading=np.nan
    )
    track = follow(ship)
    assert np.hypot(track.easting - EAST - 50, track.northing - NORTH)[1200:1800] == pytest.approx(
        40, abs=0.4
    )


def test_a_crab_angle_is_kept_and_counted_as_doubt():
    crabbed = line(course=350.0, crab=19)
    assert off(follow(crabbed).heading, 9) < 0.1
    assert follow(crabbed).heading_error.min() > 19 / 2
    assert off(follow(crabbed, use_course=True).heading, 350) < 0.1


@pytest.mark.parametrize("heading", [np.nan, 0.0, 220.0, 130.0])
def test_the_course_stands_in_for_a_missing_or_absurd_heading(heading):
    assert off(follow(with_values(TRUE, heading=heading)).heading, 40) < 0.1


def test_a_heading_that_swings_through_north_is_no_turn():
    swing = 3 * np.sin(np.arange(600) / 12)
    track = follow(with_values(line(), heading=swing % 360))
    assert off(track.heading, swing) < 0.3
    assert not track.turning.any()


def test_turns():
    turning = follow(line(900, course=np.interp(np.arange(900), [300, 600], [0, 90]))).turning
    assert turning[310:590].all()
    assert not turning[np.r_[:260, 640:900]].any()


@pytest.mark.parametrize("easting", [np.nan, EAST])
def test_no_fixes_or_a_single_one_make_no_track(easting):
    track = follow(with_values(TRUE, easting=easting, northing=NORTH))
    assert not track.placed.any()
    assert np.isnan(track.easting).all()
