import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pyproj import Transformer

from leadline.formats.sonar import records, source
from leadline.model.soundings import COLUMNS, concatenate
from tests.formats.sonar_files import GEOD, SOURCES, UTM, gsf_header, gsf_ping, line, source_of


@pytest.mark.parametrize("kind", SOURCES)
def test_blocks_hold_whole_pings_however_the_file_is_divided(tmp_path, monkeypatch, kind):
    start, pings = line(kind, 30)
    reader = source_of(tmp_path, kind, start + pings)
    (whole,) = reader.blocks(UTM)
    monkeypatch.setattr(records, "PIECE_BYTES", 333)
    monkeypatch.setattr(source, "BLOCK_SOUNDINGS", 60)
    blocks = list(reader.blocks(UTM))
    assert [len(block) for block in blocks] == [63, 63, 63, 63, 18]
    assert all(block.in_ping_order for block in blocks)
    assert reader.share_read == 1
    for name, values in concatenate(blocks).columns().items():
        assert values.dtype == COLUMNS[name]
        assert_allclose(values.astype("f8"), whole.columns()[name].astype("f8"), rtol=0, atol=1e-4)


def test_every_block_has_the_columns_of_the_first(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "PIECE_BYTES", 10)
    monkeypatch.setattr(source, "BLOCK_SOUNDINGS", 1)
    pings = [gsf_ping(0, {1: [20], 9: [3]}), gsf_ping(1, {1: [20], 6: [3]}), gsf_ping(2, {1: [20]})]
    blocks = list(source_of(tmp_path, "gsf", [gsf_header(), *pings]).blocks(UTM))
    assert len({tuple(block.columns()) for block in blocks}) == 1
    assert_allclose(concatenate(blocks).quality, [3, np.nan, np.nan])


@pytest.mark.parametrize("kind", SOURCES)
def test_a_file_with_no_pings_yields_nothing(tmp_path, caplog, kind):
    reader = source_of(tmp_path, kind, line(kind)[0])
    assert reader.position() is None
    assert list(reader.blocks(UTM)) == []
    assert not caplog.messages


@pytest.mark.parametrize("kind", SOURCES)
def test_real_files_agree_with_independent_readers(shared_data, caplog, kind):
    folder = shared_data / "multibeam"
    reference = json.loads((folder / "reference.json").read_text(encoding="utf-8"))
    names = [name for name in reference if name.startswith(f"{kind}/")]
    assert names
    for name in names:
        reader, expected = SOURCES[kind](folder / name), next(iter(reference[name].values()))
        if not expected["pings"]:
            assert list(reader.blocks(UTM)) == []
            continue
        longitude, latitude = reader.position()
        crs = f"EPSG:{(32601 if latitude > 0 else 32701) + int((longitude + 180) // 6)}"
        found = concatenate(list(reader.blocks(crs)))
        counts = len(np.unique(found.ping)), len(found), found.rejected.sum()
        assert counts == (expected["pings"], expected["soundings"], expected["flagged"]), name
        depth = found.depth[~found.rejected].astype("f8")
        depths = [expected[f"depth_{statistic}"] for statistic in ("min", "mean", "max")]
        assert_allclose([depth.min(), depth.mean(), depth.max()], depths, rtol=0, atol=0.001, err_msg=name)
        assert (found.head is not None) == (len(expected.get("serials", [])) == 2), name
        check_samples(found, expected["samples"], by_time=kind == "kmall")
    assert not caplog.messages


def check_samples(found, samples, by_time):
    times = found.time[found.beam == 0]
    pings = np.argsort(times) if by_time else np.arange(len(times))
    to_degrees = Transformer.from_crs(found.crs, 4326, always_xy=True)
    for sample in samples:
        one = found[(found.ping == pings[sample["ping"]]) & (found.beam == sample["beam"])]
        assert one.depth[0] == pytest.approx(sample["depth"], abs=0.001)
        assert abs(one.time[0] - np.datetime64(sample["time"][:-6])) <= np.timedelta64(1, "ms")
        if "lon" in sample:
            place = to_degrees.transform(one.easting[0], one.northing[0])
            # Supporter_0243 starts 7.6 s before its first two fixes, which are equal; the reference holds
            # the ship still, and we carry its track back.
            allowed = 17.3 if sample["time"].startswith("2015-02-07T04:43:49") else 0.1
            assert GEOD.inv(*place, sample["lon"], sample["lat"])[2] < allowed
