import numpy as np
import pytest
from numpy.testing import assert_allclose

from leadline.formats.sonar import records
from leadline.model.reasons import Reason
from tests.formats.sonar_files import (
    GEOD,
    all_datagram,
    all_installation,
    all_position,
    northward,
    old_depths,
    quality_factors,
    read,
    xyz,
)

FIXES = [all_position(0), all_position(1)]


def misses(folder, datagrams, times):
    """How far from the true track the nadir beams of pings at these times land."""
    found = read(folder, "all", [*(xyz(time, [20], across=0) for time in times), *datagrams], "EPSG:4326")
    return GEOD.inv(found.easting, found.northing, *np.transpose([northward(time) for time in times]))[2]


@pytest.mark.parametrize("order", "<>")
def test_depths_are_brought_to_the_waterline(tmp_path, order):
    fixes = [all_position(n, order=order) for n in range(2)]
    found = read(tmp_path, "all", [*fixes, xyz(0.5, [10], across=10, draft=6.5, order=order, model=9999)])
    assert found.time[0] == np.datetime64("2023-11-14T22:13:20.500")
    columns = found.depth, found.ray_down, found.beam_angle, found.quality, found.backscatter
    assert_allclose(np.concatenate(columns), [16.5, 10, 45, 12, -20.1], atol=1e-3)


def test_detection_and_cleaning_flags(tmp_path):
    ping = xyz(0, [20] * 6, across=0, info=[0, 0x11, 0x81, 0x84, 0x83, 1], cleaning=[0, 1, 0, 0, 0, -1])
    found = read(tmp_path, "all", [*FIXES, ping])
    assert found.reason.tolist() == [0, 0, *[Reason.NO_DETECTION] * 2, *[Reason.SONAR] * 2]


def test_pings_before_and_after_the_fixes_are_reckoned(tmp_path):
    assert misses(tmp_path, [all_position(n) for n in (4, 5, 6)], [0, 4.5, 9]).max() < 0.05


def test_one_fix_is_carried_by_its_speed_and_course(tmp_path):
    assert misses(tmp_path, [all_position(3)], [0, 3, 5]).max() < 0.05


def test_fixes_are_interpolated_through_midnight(tmp_path):
    assert misses(tmp_path, [all_position(6395), all_position(6405)], [6399, 6401]).max() < 0.05


def test_only_the_active_positioning_system_counts(tmp_path):
    spare = all_position(0.5, (3.5002, 51.0), system=0x02)
    assert misses(tmp_path, [FIXES[0], spare, FIXES[1]], [0.5]).max() < 0.05
    assert misses(tmp_path, [all_position(n, system=0x01) for n in (0, 1)], [0.5]).max() < 0.05


@pytest.mark.parametrize("fixes", [[], [all_position(1000)]], ids=["none", "far in time"])
def test_pings_without_a_fix_are_rejected_and_not_put_at_zero(tmp_path, caplog, fixes):
    found = read(tmp_path, "all", [xyz(0, [20] * 9), *fixes])
    assert (found.reason == Reason.BAD_POSITION).all()
    assert np.isnan(found.easting).all()
    assert "no position" in caplog.text


def test_two_heads_share_a_time_and_have_their_own_transducers(tmp_path):
    setup = all_installation("STC=2,S1X=1,S1Y=-2,S2X=1,S2Y=3,APS=1,P1X=50,P2X=-4,P2Y=0.0,", 90, serial=100)
    pings = [xyz(0, [20], across=0, along=5, serial=serial) for serial in (100, 90, 100, 90)]
    found = read(tmp_path, "all", [setup, *FIXES, *pings])
    assert found.ping.tolist() == [0, 1, 2, 3]
    assert found.head.tolist() == [0, 1, 0, 1]
    assert_allclose(found.ray_east, [2, -3, 2, -3], atol=0.01)
    assert_allclose(found.ray_north, 0, atol=0.03)


@pytest.mark.parametrize("piece", [50, 1 << 20])
def test_quality_factors_become_uncertainties(tmp_path, monkeypatch, piece):
    monkeypatch.setattr(records, "PIECE_BYTES", piece)
    datagrams = [quality_factors(0, [2, 3]), quality_factors(0, [1, 0], counter=1)]
    datagrams += [xyz(0, [20, 20], across=0, counter=counter) for counter in range(3)]
    found = read(tmp_path, "all", FIXES + datagrams)
    assert_allclose(found.uncertainty, [0.2, 0.02, 2, np.nan, np.nan, np.nan], rtol=1e-5)


def test_old_depth_datagrams(tmp_path):
    fixes = [all_position(n, order=">") for n in range(2)]
    found = read(tmp_path, "all", [*fixes, old_depths(0, [(2, 40_000, -300), (5, 30_000, 300)])])
    assert found.beam.tolist() == [1, 4]
    assert found.depth.tolist() == [4001.5, 3001.5]
    assert found.backscatter.tolist() == [-20, -20]
    assert_allclose(found.ray_east, [-30, 30], atol=0.02)


def test_old_dual_head_above_the_waterline(tmp_path):
    beams = [(1, -5, 0), (128, 100, 0)]
    ping = old_depths(0, beams, draft_cm=65526, multiplier=-1, lower_cm=20, order="<", model=3003)
    assert_allclose(read(tmp_path, "all", [*FIXES, ping]).depth, [-0.6, 10.1], atol=1e-4)


def test_unknown_datagrams_are_stepped_over_and_a_wrong_checksum_is_not_believed(tmp_path, caplog):
    unknown = all_datagram(b"z", 0, bytes(301))
    assert len(read(tmp_path, "all", [unknown, *FIXES, xyz(0, [20] * 9)])) == 9
    assert not caplog.messages
    spoilt = bytearray(xyz(1, [21] * 9))
    spoilt[43] ^= 1
    assert set(read(tmp_path, "all", [*FIXES, spoilt, xyz(0, [20] * 9)]).depth) == {20}
    assert "corrupt" in caplog.text


def test_a_false_datagram_in_damage_swallows_no_ping(tmp_path):
    ping = xyz(0, [20] * 9, info=3)
    inner_etx = ping.index(b"\x03", 40)
    false_head = (2 + inner_etx + 3).to_bytes(4, "little") + b"\x02z"
    assert len(read(tmp_path, "all", [*FIXES, false_head, ping])) == 9
