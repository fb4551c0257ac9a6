import numpy as np
import pytest
from numpy.testing import assert_allclose

from leadline.formats.gsf import GsfSource
from leadline.formats.gsf_flags import copy_with_flags
from leadline.formats.gsf_writer import write_gsf
from leadline.model.errors import OutputError
from leadline.model.reasons import Reason
from leadline.model.soundings import Soundings
from tests.formats.sonar_files import UTM, gsf_header, gsf_ping, source_of


def swaths(depth):
    """Four pings of eleven beams, from a ship that heads east along the central meridian's normal."""
    ping, beam = np.divmod(np.arange(44, dtype="i4"), 11)
    across = (beam - 5) * depth / 3
    down = depth + 0.01 * beam
    down[7] = -3.5
    reason = np.zeros(44, "u1")
    reason[:4] = Reason.NO_DETECTION, Reason.MANUAL, Reason.EARLIER_FILTER, Reason.OBJECT
    return Soundings(
        line_names=("line",),
        crs=UTM,
        in_ping_order=True,
        line=0 * ping,
        ping=ping,
        beam=beam,
        easting=500_000.0 + ping,
        northing=5_650_000 - across,
        depth=down + 2,
        rejected=np.arange(44) < 3,
        reason=reason,
        time=np.datetime64("2024-05-01T12:00:00.125", "us") + ping * np.timedelta64(1, "s"),
        beam_angle=np.degrees(np.arctan2(across, down)),
        range=np.hypot(across, down),
        backscatter=-20.0 - beam,
        uncertainty=np.full(44, depth / 100),
        ray_east=0 * across,
        ray_north=-across,
        ray_down=down,
    )


@pytest.mark.parametrize("depth", [3, 6000])
def test_what_is_written_is_read_back(tmp_path, depth):
    written = swaths(depth)
    write_gsf(tmp_path / "line.gsf", [written[:22], written[22:]])
    (found,) = GsfSource(tmp_path / "line.gsf").blocks(UTM)
    for name, values in written.columns().items():
        if values.dtype.kind == "f":
            exact = name in ("easting", "northing", "depth")
            limits = {"rtol": 0, "atol": 0.0002 + depth * 1e-6} if exact else {"rtol": 1e-3, "atol": 0.01}
            assert_allclose(found.columns()[name], values, **limits, err_msg=name)
        else:
            assert (found.columns()[name] == values).all(), name


def test_a_missing_beam_becomes_a_null_beam(tmp_path):
    write_gsf(tmp_path / "line.gsf", [swaths(20)[np.arange(44) != 15]])
    (found,) = GsfSource(tmp_path / "line.gsf").blocks(UTM)
    assert (len(found), found.reason[15]) == (44, Reason.NO_DETECTION)


def test_soundings_without_rays_are_refused(tmp_path):
    with pytest.raises(OutputError, match="rays"):
        write_gsf(tmp_path / "line.gsf", [swaths(20).with_columns(ray_down=None)])
    assert not list(tmp_path.iterdir())


def by_gsfpy(path, count, *names):
    gsfpy = pytest.importorskip("gsfpy3_09", reason="gsfpy runs only on Linux, on x86-64")
    arrays = {name: [] for name in names}
    with gsfpy.open_gsf(path) as file:
        for _ in range(count):
            ping = file.read(gsfpy.enums.RecordType.GSF_RECORD_SWATH_BATHYMETRY_PING)[1].mb_ping
            for name in names:
                arrays[name] += getattr(ping, name)[: ping.number_beams]
    return arrays.values()


def test_the_reference_library_reads_what_is_written(tmp_path):
    written = swaths(30)
    write_gsf(tmp_path / "line.gsf", [written])
    names = "depth", "across_track", "beam_flags", "vertical_error", "mc_amplitude"
    depth, across, flags, error, amplitude = by_gsfpy(tmp_path / "line.gsf", 4, *names)
    assert_allclose(depth, written.depth, atol=1e-3)
    assert_allclose(across, -written.ray_north / 0.9996, atol=0.01)
    assert flags[:5] == [0x01, 0x05, 0x09, 0x22, 0]
    assert_allclose(error, 0.3 * 1.96, atol=1e-3)
    assert_allclose(amplitude, written.backscatter)


def test_the_reference_library_reads_an_added_flag_array(tmp_path):
    source = source_of(tmp_path, "gsf", [gsf_header(), gsf_ping(0, {1: [20, 5, 21]}, checksum=True)])
    (block,) = source.blocks(UTM)
    block.rejected[1], block.reason[1] = True, Reason.SPIKE
    copy_with_flags(source.path, tmp_path / "copy.gsf", [block])
    assert list(by_gsfpy(tmp_path / "copy.gsf", 1, "depth", "beam_flags")) == [[20, 5, 21], [0, 9, 0]]
