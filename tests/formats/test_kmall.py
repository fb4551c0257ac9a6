import numpy as np
import pytest
from numpy.testing import assert_allclose

from leadline.formats.sonar import records
from leadline.model.reasons import Reason
from tests.formats.sonar_files import in_parts, kmall_datagram, kmall_installation, mrz, read


@pytest.mark.parametrize("grown", [0, 8, 13])
def test_columns_in_any_revision(tmp_path, grown):
    ping = mrz(0.5, [10, 10], across=[-10, 10], water_level=-6.75, draft=6.75, grown=grown)
    found = read(tmp_path, "kmall", [kmall_datagram(b"#NEW", 0, bytes(9)), ping])
    assert found.time[0] == np.datetime64("2023-11-14T22:13:20.500")
    assert found.depth.tolist() == [16.75, 16.75]
    assert found.ray_down.tolist() == [10, 10]
    assert found.beam_angle.tolist() == [-45, 45]
    columns = found.range, found.backscatter, found.quality, found.uncertainty, found.horizontal_uncertainty
    assert_allclose([column[0] for column in columns], [200**0.5, -25, 0.5, 0.04, 0.1], rtol=1e-5)
    assert found.head is None


def test_extra_detections_and_rejections(tmp_path):
    ping = mrz(0, [20, 20, 20, 8], across=0, detection=[0, 2, 2, 1], method=[2, 0, 1, 1], extra=1)
    found = read(tmp_path, "kmall", [ping])
    assert found.reason.tolist() == [Reason.NONE, Reason.NO_DETECTION, Reason.SONAR, Reason.EXTRA_DETECTION]


def test_pings_keep_file_order_and_their_own_counts(tmp_path):
    found = read(tmp_path, "kmall", [mrz(2, [22] * 3, across=0), mrz(1, [21] * 2, across=0)])
    assert found.depth.tolist() == [22, 22, 22, 21, 21]
    assert found.ping.tolist() == [0, 0, 0, 1, 1]
    assert found.beam.tolist() == [0, 1, 2, 0, 1]


def test_the_fans_of_one_ping_keep_their_own_times_and_transducers(tmp_path):
    setup = kmall_installation("TRAI_HD1:N=1;X=0.0;Y=-2.0;Z=1,TRAI_HD2:N=2;X=0.0;Y=3.0;Z=1,")
    fans = [mrz(0.001 * head, [20], across=0, head=head, heads=2) for head in (0, 1)]
    found = read(tmp_path, "kmall", [setup, *fans])
    assert found.head.tolist() == [0, 1]
    assert np.diff(found.time) == np.timedelta64(1, "ms")
    assert_allclose(found.ray_east, [2, -3], atol=0.01)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("piece", [100, 1 << 20])
def test_partitioned_datagrams_are_joined(tmp_path, monkeypatch, caplog, version, piece):
    monkeypatch.setattr(records, "PIECE_BYTES", piece)
    first, second, third = in_parts(mrz(1, np.arange(30, 39), version=version), 3)
    incomplete = in_parts(mrz(2, [50] * 9, version=version), 2)[:1]
    found = read(tmp_path, "kmall", [mrz(0, [20] * 9), first, third, second, *incomplete, mrz(3, [40] * 9)])
    assert found.depth.tolist() == [20] * 9 + list(range(30, 39)) + [40] * 9
    assert len(caplog.messages) == 1
    assert "lack a part" in caplog.text


def test_numbers_that_no_sonar_logs_are_rejected(tmp_path):
    found = read(tmp_path, "kmall", [mrz(0, [20, np.nan, 1e9, 20, 20], across=[0, 0, 0, 1e7, np.nan])])
    assert found.reason.tolist() == [0, *[Reason.NO_DETECTION] * 2, *[Reason.BAD_POSITION] * 2]
