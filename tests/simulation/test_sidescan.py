"""A block on a flat seabed, whose echo and shadow follow from triangles."""

from dataclasses import replace

import numpy as np
import pytest

from leadline.simulation.multibeam import ORIGIN, Track
from leadline.simulation.objects import BALL, BOX, SOLID
from leadline.simulation.seabed import Seabed
from leadline.simulation.sidescan import ScanLine, SideScan
from leadline.simulation.sidescan_bottom import Bottom
from leadline.simulation.sidescan_echoes import TILE
from leadline.simulation.sidescan_towing import Towing, tow
from leadline.simulation.sidescan_water import Water

SONAR = SideScan(slant_range=50, samples=1000, pulse=1, looks=8, noise=(1e-4, 1e-4), fade=0, level=0.02)
STEADY = Towing(altitude=10, advance=0.1, speed=2, wander=0, yaw=0, roll=0, heave=0, fix_noise=0)
FLAT = np.full((200, 200), 25.0)


def line(solids=(), depths=FLAT, sonar=SONAR, towing=STEADY, **water):
    """Northward along easting 100, from northing 80 to 120."""
    track = Track("a", (100.0, 80.0), 0.0, 40, 1.0)
    passage = tow(np.random.default_rng(1), Seabed(depths, 1.0), track, towing)
    layers = np.array([depths, np.ones_like(depths), 0 * depths, 0 * depths])
    rows = np.array([(centre, np.eye(3), half, shape, 1.0, 1) for centre, half, shape in solids], SOLID)
    smooth = np.zeros((2, TILE, TILE), "f4"), np.array([1.0, 1, 1, 0, 0, 0])
    bottom = Bottom(layers, 1.0, *smooth, rows, np.tile([1.0, 0, 0], (len(rows), 1)))
    return ScanLine(bottom, sonar, Water(**water), passage, (1,))


def abeam(scan, side="starboard"):
    """The mean ping at northing 100."""
    return getattr(scan.scan(), side)[np.abs(scan.passage.northing - 100) < 0.5].mean(axis=0)


def span(shown):
    """Metres of slant range to the first and last samples, clear of the transducer's ringing."""
    return (np.flatnonzero(shown[20:])[[0, -1]] + 20.5) * SONAR.sample


def test_the_seabed_begins_at_the_altitude():
    ping = abeam(line(), "port")
    assert span(ping > 0.2 * ping[600])[0] == pytest.approx(10, abs=0.06)


@pytest.mark.parametrize(("side", "easting"), [("starboard", 120), ("port", 80)])
def test_a_block_lays_over_and_casts_the_shadow_of_its_height(side, easting):
    scan = line([((easting, 100, 24), (1, 2, 1), BOX)])
    change = abeam(scan, side) / abeam(line(), side)
    assert span(change > 1.6)[0] == pytest.approx(np.hypot(19, 8), abs=0.1)
    assert span(change < 0.3) == pytest.approx([np.hypot(21, 8), np.hypot(21 * 10 / 8, 10)], abs=0.1)
    other = "port" if side == "starboard" else "starboard"
    assert np.array_equal(abeam(scan, other), abeam(line(), other))


def test_a_float_is_heard_in_the_water_column_and_its_shadow_stands_apart():
    change = abeam(line([((105, 100, 19), (0.5, 2, 0.5), BALL)])) / abeam(line())
    assert span(change > 3)[0] == pytest.approx(np.hypot(5, 4) - 0.5, abs=0.1)
    angles = np.arctan2(5, 4) + np.array([-1, 1]) * np.arcsin(0.5 / np.hypot(5, 4))
    assert span(change < 0.3) == pytest.approx(10 / np.cos(angles), abs=0.2)


def test_a_buried_object_and_one_behind_a_ridge_are_silent():
    ridged = FLAT.copy()
    ridged[:, 118:122] = 22
    hidden = [((125, 100, 24.5), (0.5, 2, 0.5), BOX), ((110, 100, 27), (1, 2, 1), BOX)]
    assert np.array_equal(abeam(line(hidden, ridged)), abeam(line(depths=ridged)))
    assert span(abeam(line(depths=ridged)) < 0.3 * abeam(line()))[1] == pytest.approx(
        np.hypot(30, 10), abs=0.5
    )


def test_one_look_gives_rayleigh_speckle():
    seabed = line(sonar=replace(SONAR, looks=1)).scan().port[:, 500:900]
    assert (seabed / seabed.mean(axis=0)).std() == pytest.approx(np.sqrt(4 / np.pi - 1), abs=0.015)


def test_a_wide_beam_draws_a_far_echo_out_along_the_track():
    scan = line([((140, 100, 24.5), (0.3, 0.1, 0.5), BOX)], sonar=replace(SONAR, beam_width=0.03))
    power = (scan.scan().starboard[:, 810:822] ** 2).sum(axis=1)
    extra, along = (power - np.median(power))[170:230], scan.passage.northing[170:230] - 100
    assert 2.355 * np.sqrt(extra @ along**2 / extra.sum()) == pytest.approx(0.03 * 41, rel=0.25)


def test_the_surface_is_heard_at_the_sonars_depth():
    assert span(abeam(line(surface=20)) > 2 * abeam(line()))[0] == pytest.approx(15, abs=0.3)


def test_eight_bits_are_whole_numbers_that_clip():
    port = line(sonar=replace(SONAR, bits=8, level=0.5)).scan().port
    assert port.dtype == "f4" and port.max() == 255 and np.array_equal(port, port.round())


def test_the_log_holds_the_tow_point_and_repeats_its_fixes():
    scan = line(towing=replace(STEADY, layback=30.0, held=10, logs_altitude=False, dropouts=10))
    logged, silent = scan.scan(), scan.passage.silent
    assert logged.northing[::10] - ORIGIN[1] == pytest.approx(scan.passage.northing[::10] + 30)
    assert len(np.unique(logged.northing)) == len(logged) / 10 and np.isnan(logged.altitude).all()
    assert logged.port[silent, 300:].mean() < 0.1 * logged.port[~silent, 300:].mean()


def test_a_run_of_pings_shows_what_the_whole_line_does():
    scan = line([((120, 100, 24), (1, 2, 1), BOX)], refraction=0.8, banding=0.2, wake=2, interference=5)
    whole, run = scan.scan(), scan.scan(range(190, 260))
    assert np.array_equal(run.ping, whole.ping[190:260]) and np.array_equal(run.time, whole.time[190:260])
    assert np.std(np.log(run.starboard[:, 210:] / whole.starboard[190:260, 210:])) < 0.27  # Speckle alone.
