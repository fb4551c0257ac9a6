import csv
import os
import shutil

import laspy
import numpy as np
import pyarrow.parquet as pq
import pytest

import leadline
from leadline.formats.source import BLOCK_SOUNDINGS
from leadline.model.errors import OutputError
from leadline.model.reasons import Reason
from leadline.model.soundings import Soundings, concatenate
from leadline.survey.inputs import open_inputs
from leadline.survey.outputs import sounding_writer

SUFFIXES = [".parquet", ".csv", ".laz", ".las"]
UNNAMED_CRS = "+proj=tmerc +lon_0=4.25 +x_0=500000 +ellps=GRS80"


def swath(name="0042", pings=20, beams=30, **changes):
    random = np.random.default_rng(1)
    ping, beam = np.divmod(np.arange(pings * beams, dtype="i4"), beams)
    reason = random.choice([0, 0, 0, 2, 16, 21, 32, 33], len(ping)).astype("u1")
    return Soundings(
        line_names=(name,),
        crs="EPSG:32631",
        line=np.zeros_like(ping),
        ping=ping,
        beam=beam,
        easting=500_000 + beam * 0.731,
        northing=5_700_000 + ping * 0.417,
        depth=random.uniform(10, 30, len(ping)).astype("f4"),
        rejected=(reason > 0) & (reason < 32),
        reason=reason,
        score=random.random(len(ping), "f4"),
        doubtful=reason == 33,
        time=np.datetime64("2024-03-15T10:00:00.000001") + ping * np.timedelta64(123_457, "us"),
        beam_angle=(beam - 15).astype("f4"),
        head=(ping % 2).astype("u1"),
    ).with_columns(**changes)


def bare(**changes):
    absent = dict.fromkeys(["ping", "beam", "score", "doubtful", "time", "beam_angle", "head"])
    return swath("bare", **absent, **changes)


def blocks_of(path, **options):
    return [block for _, block in open_inputs(path, **options).blocks()]


def assert_same(found, given):
    assert found.line_names == given.line_names
    assert found.columns().keys() == given.columns().keys()
    for name, values in given.columns().items():
        assert getattr(found, name).dtype == values.dtype
        if name in ("easting", "northing", "depth"):
            np.testing.assert_allclose(getattr(found, name), values, rtol=0, atol=0.00051)
        else:
            np.testing.assert_array_equal(getattr(found, name), values)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_lines_with_different_columns_round_trip(tmp_path, suffix):
    given = [swath("0042"), bare(), swath('=SUM("é", 1)')]
    given[0].depth[3], given[0].rejected[3], given[0].reason[3] = np.nan, True, Reason.NO_DETECTION
    given[0].easting[4] = given[0].northing[4] = np.nan
    given[0].rejected[4], given[0].reason[4] = True, Reason.BAD_POSITION
    leadline.convert(given, tmp_path / f"out{suffix}")
    found = blocks_of(tmp_path / f"out{suffix}")
    for block, line in zip(found, given, strict=True):
        assert_same(block, line)
    assert [block.in_ping_order for block in found] == [True, False, True]
    assert {(block.crs, block.sign_assumed) for block in found} == {("EPSG:32631", False)}
    assert os.listdir(tmp_path) == [f"out{suffix}"]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("crs", [None, UNNAMED_CRS])
@pytest.mark.parametrize(("sign", "assumed"), [(1, True), (-1, False)])
def test_crs_and_sign_round_trip(tmp_path, caplog, suffix, crs, sign, assumed):
    given = bare(crs=crs, sign_assumed=assumed)
    given = given.with_columns(
        depth=sign * given.depth, easting=given.easting % 50, northing=given.northing % 50
    )
    leadline.convert(given, tmp_path / f"out{suffix}")
    (found,) = blocks_of(tmp_path / f"out{suffix}")
    assert_same(found, given)
    assert found.sign_assumed == assumed
    assert "Transverse Mercator" in found.crs if crs else found.crs is None
    assert not caplog.messages


def test_parquet_as_others_see_it(tmp_path):
    given = swath()
    leadline.convert([given, bare()], tmp_path / "out.parquet")
    table = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert list(table)[:10] == [
        "line",
        "ping",
        "beam",
        "easting",
        "northing",
        "depth",
        "rejected",
        "reason",
        "score",
        "doubtful",
    ]
    assert table["line"] == ["0042"] * 600 + ["bare"] * 600
    assert table["ping"] == given.ping.tolist() + [None] * 600
    assert table["easting"][:600] == given.easting.tolist()
    assert table["reason"][:600] == [Reason(code).label for code in given.reason]
    assert table["time"][0].isoformat() == "2024-03-15T10:00:00.000001+00:00"


def test_csv_is_a_plain_table_with_no_formulas(tmp_path):
    leadline.convert([swath("=1+1", 1, 2), swath("a,b", 1, 2)], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["line"] for row in rows] == ["'=1+1", "'=1+1", "a,b", "a,b"]
    assert {row["crs"] for row in rows} == {"EPSG:32631"}
    assert float(rows[1]["easting"]) == 500_000.731


@pytest.mark.parametrize(("assumed", "sign"), [(False, -1), (True, 1)])
def test_laz_as_others_see_it(tmp_path, assumed, sign):
    given = swath(sign_assumed=assumed)
    leadline.convert(given, tmp_path / "out.laz")
    cloud = laspy.read(tmp_path / "out.laz")
    assert cloud.header.are_points_compressed and cloud.header.parse_crs().to_epsg() == 32631
    assert np.allclose(cloud.z, sign * given.depth, rtol=0, atol=0.001)
    assert np.array_equal(np.isin(cloud.classification, [7, 18]), given.rejected)
    assert np.array_equal(np.asarray(cloud.withheld, bool), given.rejected)
    assert np.array_equal(cloud["score"], given.score) and np.array_equal(cloud["reason"], given.reason)


def test_wild_position_does_not_break_laz(tmp_path, caplog):
    given = swath()
    given.northing[0], given.rejected[0], given.reason[0] = 0, False, Reason.NONE
    leadline.convert(given, tmp_path / "out.laz")
    (found,) = blocks_of(tmp_path / "out.laz")
    assert_same(found[1:], given[1:])
    assert found.rejected[0] and found.reason[0] == Reason.BAD_POSITION
    assert laspy.read(tmp_path / "out.laz").header.mins[1] == pytest.approx(5_700_000)
    assert "withheld: 1" in caplog.text


def test_long_lines_are_cut_at_whole_pings(tmp_path):
    given = [swath("a", 2000, 301), swath("b", 500, 301)]
    leadline.convert(given, tmp_path / "out.parquet")
    found = blocks_of(tmp_path / "out.parquet")
    assert [block.line_names for block in found] == [("a",), ("a",), ("a",), ("b",)]
    for block in found:
        assert block.in_ping_order and (block.beam[0], block.beam[-1]) == (0, 300)
        assert len(block) <= BLOCK_SOUNDINGS
    assert_same(concatenate(found), concatenate(given))


@pytest.mark.parametrize("order", [np.arange(600)[::-1], np.random.default_rng(1).permutation(600)])
def test_rows_out_of_order_are_not_called_ordered(order):
    (found,) = blocks_of(swath()[order])
    assert not found.in_ping_order
    assert_same(found, swath()[order])


def test_failure_leaves_the_old_output_and_nothing_else(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    inputs = open_inputs(swath())
    for output in (tmp_path / "out.csv", tmp_path / "new" / "out.laz"):
        with pytest.raises(KeyboardInterrupt), sounding_writer(output, inputs) as write:
            write(*next(inputs.blocks()))
            raise KeyboardInterrupt
    assert os.listdir(tmp_path) == ["out.csv"]
    assert (tmp_path / "out.csv").read_text() == "old"


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("in.csv", "is an input"),
        ("link.csv", "is an input"),
        ("out.tif", "names no format"),
        ("out", "names no format"),
        ("out.gsf", "only as a flagged copy"),
        ("folder.csv", "is a folder"),
        ("in.csv/out.csv", "cannot be written"),
    ],
)
def test_output_is_checked_before_any_work(tmp_path, output, cause):
    leadline.convert(swath(), tmp_path / "in.csv")
    os.link(tmp_path / "in.csv", tmp_path / "link.csv")
    (tmp_path / "folder.csv").mkdir()
    with (
        pytest.raises(OutputError, match=cause),
        sounding_writer(tmp_path / output, open_inputs(tmp_path / "in.csv")),
    ):
        pytest.fail("the writer was entered")


def test_real_gsf_lines_are_flagged_into_a_folder(tmp_path, shared_data):
    for name in "ab":
        shutil.copyfile(shared_data / "multibeam" / "gsf" / "EX1604_0029_EM302.gsf", tmp_path / f"{name}.gsf")
    inputs = open_inputs(tmp_path)
    wanted = {}
    with sounding_writer(tmp_path / "flagged", inputs) as write:
        for key, block in inputs.blocks():
            wanted[key[0]] = block.rejected | (block.beam == (200 if key[0] == "a" else 201))
            write(key, block.with_columns(rejected=wanted[key[0]]))
    for name, rejected in wanted.items():
        assert np.array_equal(blocks_of(tmp_path / "flagged" / f"{name}.gsf")[0].rejected, rejected)
    with pytest.raises(OutputError, match="give a folder"):
        leadline.convert(inputs.paths, tmp_path / "both.gsf")
    with pytest.raises(OutputError, match="holds the input"):
        leadline.convert(inputs.paths, tmp_path)
    leadline.convert(inputs.paths[0], tmp_path / "copy.gsf")
    assert (tmp_path / "copy.gsf").read_bytes() == inputs.paths[0].read_bytes()
