import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leadline.formats.text import TextSource
from leadline.model.errors import InputError, LeadlineError, UnknownFormatError
from leadline.model.reasons import Reason
from leadline.model.soundings import concatenate

ROWS = [(500100.25 + 1.5 * n, 5712345.5 - 2 * n, 12.125 + n / 4) for n in range(8)]


def lines(form, rows=ROWS):
    return "".join(form.format(*row, n=n + 1) + "\n" for n, row in enumerate(rows))


PLAIN = lines("{} {} {}")


def read(folder, content, name="line.xyz"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    source = TextSource(path)
    return concatenate(list(source.blocks(source.native_crs())))


def as_rows(soundings):
    return list(zip(soundings.easting, soundings.northing, soundings.depth, strict=True))


FORMS = {
    "plain": PLAIN,
    "no last line end": PLAIN.rstrip(),
    "windows": PLAIN.replace("\n", "\r\n") + "\x1a",
    "old mac": PLAIN.replace("\n", "\r"),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "utf-16": ("X\tY\tZ\r\n" + lines("{}\t{}\t{}")).encode("utf-16"),
    "latin-1 title": ("Relevé à Brest\n" + PLAIN).encode("cp1252"),
    "aligned": lines("  {:12.2f} {:14.2f}  {:8.3f}  "),
    "tabs and spaces": lines("{}\t\t{} \t{}"),
    "comma and space": lines("{}, {}, {}"),
    "trailing comma": "x,y,z\n" + lines("{},{},{},"),
    "bars": lines("{}|{}|{}"),
    "exponents": lines("{:.12e} {:.12e} {:+.12E}"),
    "decimal commas": lines("{};{};{}").replace(".", ","),
    "decimal commas between spaces": PLAIN.replace(".", ","),
    "quoted decimal commas": lines('"{}";"{}";"{}"').replace(".", ",").replace(";", ","),
    "thousands": "x\ty\tz\n" + lines("{:,}\t{:,}\t{}"),
    "german thousands": lines("{:_};{:_};{}").replace(".", ",").replace("_", "."),
    "title of three words": "Harbour survey west\n\n" + PLAIN,
    "title with numbers": "Survey 12 of 2024, lines 3 to 5\nx y z\n" + PLAIN,
    "point count": "8\n" + PLAIN,
    "comments": "# made by hand\n" + lines("{} {} {}\n> segment\n\n# 1 2 3"),
    "header in a comment": "# depth northing easting\n" + lines("{2},{1},{0}"),
    "header with units": "Depth (m)  Easting (m)  Northing (m)\n" + lines("{2} {0} {1}"),
    "row of units": "X,Y,DEPTH\nm,m,cm\n" + lines("{},{},{}", [(x, y, z * 100) for x, y, z in ROWS]),
    "spreadsheet": "Survey;;\n;;\nEASTING;NORTHING;DEPTH\n" + lines("{};{};{}\n;;"),
    "elevation": "x y Elevation\n" + lines("{} {} -{}"),
    "bare negative": lines("{} {} -{}"),
    "extra columns": "id,depth_error,Note,Y,X,WaterDepth\n" + lines('{n},0.1,"a, b",{1},{0},{2}'),
    "commented-out row": "id,x,y,z\n#9,1.5,2.5,3.5\n" + lines("{n},{},{},{}") + "#9,1.5,2.5,3.5\n",
    "unnamed extra columns": lines("{} {} {} -23.5 ok"),
    "numbered rows": lines("{n},{},{},{},seabed"),
    "date first": lines("2024-03-15 10:00:0{n} {} {} {}"),
    "unknown name for z": "easting,northing,mllw\n" + lines("{},{},{}"),
    "unknown names for x and y": "Oost;Noord;Diepte\n" + lines("{};{};{}"),
    "files joined": "x,y,z\n" + lines("{},{},{}", ROWS[:4]) + "x,y,z\n" + lines("{},{},{}", ROWS[4:]),
    "total": "name,x,y,z\n" + lines("a,{},{},{}") + "Total,,,104\n",
    "total of every column": "name,x,y,z\n" + lines("a,{},{},{}") + "Total,4000844,45698708,104\n",
    "gzip": gzip.compress(PLAIN.encode()),
    "xz": lzma.compress(PLAIN.encode()),
    "bzip2": bz2.compress(PLAIN.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_soundings(tmp_path, form):
    soundings = read(tmp_path, FORMS[form])
    assert np.array(as_rows(soundings)) == pytest.approx(np.array(ROWS), abs=1e-5)
    assert not soundings.rejected.any()


def test_zip_is_read_past_its_readme_and_named_without_extensions(tmp_path):
    with zipfile.ZipFile(tmp_path / "packed", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", "Soundings of the harbour")
        archive.writestr("data/line.xyz", PLAIN)
    soundings = read(tmp_path, (tmp_path / "packed").read_bytes(), "west.xyz.zip")
    assert as_rows(soundings) == ROWS
    assert soundings.line_names == ("west",)


@pytest.mark.parametrize(
    ("name", "metres"), [("depth_ft", 0.3048), ("Depth [fathoms]", 1.8288), ("Z_km", 1000)]
)
def test_unit_in_a_name(tmp_path, name, metres):
    assert read(tmp_path, f"x,y,{name}\n500000,4000000,2\n").depth[0] == pytest.approx(2 * metres)


@pytest.mark.parametrize("separator", [" ", ","])
@pytest.mark.parametrize("at", [0, 3, 8])
@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ("500100 5712345 NaN", Reason.NO_DETECTION),
        ("500100 5712345 -9999", Reason.NO_DETECTION),
        ("500100 5712345 1.7e308", Reason.NO_DETECTION),
        ("500100 5712345 ", Reason.NO_DETECTION),
        ("500100 5712345 12x", Reason.NO_DETECTION),
        ("#N/A 5712345 12", Reason.BAD_POSITION),
        ("nan nan nan", Reason.BAD_POSITION),
    ],
)
def test_row_without_a_value_is_flagged_in_its_place(tmp_path, cells, reason, at, separator):
    rows = PLAIN.splitlines()
    rows.insert(at, cells)
    soundings = read(tmp_path, "\n".join(["x y z", *rows]).replace(" ", separator))
    assert np.flatnonzero(soundings.rejected).tolist() == [at]
    assert soundings.reason[at] == reason
    assert as_rows(soundings[~soundings.rejected]) == ROWS


def test_flag_changed_in_a_spreadsheet_outranks_its_reason(tmp_path):
    rows = ["FALSE,spike", "TRUE,object", "TRUE,spike", "FALSE,object"]
    soundings = read(tmp_path, "x,y,z,rejected,reason\n" + "".join(f"5e5,4e6,9,{row}\n" for row in rows))
    assert soundings.reason.tolist() == [Reason.NONE, Reason.EARLIER_FILTER, Reason.SPIKE, Reason.OBJECT]


def many_rows(count):
    return "".join(f"{500000 + n}.5 4000000.25 {10 + n % 7}.5\n" for n in range(count))


def test_unreadable_line_far_into_a_file_is_named_by_number(tmp_path, caplog):
    soundings = read(tmp_path, "x y z\n" + many_rows(400_000) + "end of day one\n" + many_rows(5))
    assert len(soundings) == 400_005
    assert np.array_equal(soundings.easting[:400_000], 500000.5 + np.arange(400_000))
    assert "line 400,002 ('end of day one')" in caplog.text


def test_cut_gzip_gives_its_whole_rows_and_says_so(tmp_path, caplog):
    packed = gzip.compress(many_rows(50_000).encode(), 1)
    soundings = read(tmp_path, packed[: len(packed) // 2])
    assert 20_000 < len(soundings) < 30_000
    assert np.array_equal(soundings.depth, 10.5 + np.arange(len(soundings)) % 7)
    assert f"first {len(soundings):,} lines" in caplog.text


def test_known_columns_are_kept_and_strange_ones_do_not_stop_the_file(tmp_path):
    soundings = read(
        tmp_path,
        "Line;Time;X;Y;Depth;Rejected;Intensity;Quality\n"
        "007;2024/03/15 10:00:01;500000,5;4000000;12,5;NO;-20,5;good\n"
        "007;2024/03/15 10:00:02;500001,5;4000000;13,5;Yes;-21,5;poor\n",
    )
    assert soundings.line_names == ("007",)
    assert soundings.time[1] == np.datetime64("2024-03-15T10:00:02")
    assert soundings.reason.tolist() == [Reason.NONE, Reason.EARLIER_FILTER]
    assert soundings.backscatter.tolist() == [-20.5, -21.5]
    assert soundings.quality is None
    assert "quality column is left out" in TextSource(tmp_path / "line.xyz").assumptions()[0]


@pytest.mark.parametrize(
    ("content", "error", "cause"),
    [
        ("Notes on the survey\nNothing to report\n", UnknownFormatError, "no rows of three"),
        ("depth,speed,temperature\n1,1500.5,12\n2,1500.1,11\n", UnknownFormatError, "depth, speed"),
        ("".join(f"{n}.0 {1500 - n}.5 12.1\n" for n in range(9)), UnknownFormatError, "sound speed"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", UnknownFormatError, "not a format"),
        ("x,y,z\n" + lines("{},{},{}").replace(".", ","), InputError, "decimal mark"),
        (lines("{},{},{}").replace(".", ","), InputError, "decimal marks"),
        ("x,y,z,rejected\n" + lines("{},{},{},maybe"), InputError, "'maybe'"),
        ("time,lat,lon,heading\n10:00,51.5,3.25,181.5\n", UnknownFormatError, "lon, heading"),
        ("".join(f"2021 10 1 {n} 1.25\n" for n in range(9)), UnknownFormatError, "tides"),
        ("x,y,z\n", InputError, "no soundings"),
    ],
)
def test_refusal_names_the_file_and_the_cause(tmp_path, content, error, cause):
    with pytest.raises(error, match=f"line.xyz.*{cause}"):
        read(tmp_path, content)


@settings(max_examples=300)
@given(
    form=st.sampled_from(sorted(FORMS)),
    edits=st.lists(
        st.tuples(
            st.integers(0, 400),
            st.integers(0, 30),
            st.binary(max_size=4) | st.sampled_from([b'"', b",", b"\n", b" ", b"e9"]),
        ),
        max_size=4,
    ),
)
def test_damaged_text_is_read_or_refused_in_one_line(tmp_path_factory, form, edits):
    content = bytearray(FORMS[form].encode() if isinstance(FORMS[form], str) else FORMS[form])
    for start, length, replacement in edits:
        content[start : start + length] = replacement
    try:
        soundings = read(tmp_path_factory.getbasetemp(), bytes(content))
    except LeadlineError as error:
        assert "line.xyz" in str(error) and "\n" not in str(error)
    else:
        assert np.isfinite(as_rows(soundings[~soundings.rejected])).all()


@pytest.mark.parametrize(
    ("name", "crs", "sign"),
    [
        ("multibeam/xyz/cidco_cap-sample-epsg8254-decimal.txt", "EPSG:4326", 1),
        ("multibeam/xyz/qdune_survey5.txt.xz", None, 1),
        ("grids/soundings/baja_tut_ship.xyz", "EPSG:4326", -1),
    ],
)
def test_real_files_agree_with_numpy(shared_data, name, crs, sign):
    source = TextSource(shared_data / name)
    soundings = concatenate(list(source.blocks(crs)))
    x, y, z = np.loadtxt(source.path, unpack=True)
    assert source.native_crs() == crs
    assert np.array_equal(soundings.easting, x) and np.array_equal(soundings.northing, y)
    assert np.allclose(soundings.depth, sign * z, rtol=0, atol=1e-3)
    assert soundings.sign_assumed == (sign == 1)


@pytest.mark.parametrize("form", ["16000000{n}7.5 {} {} {}", "3600{n}.5 {} {} {}", "{n} 3600{n}.5 {} {} {}"])
def test_a_time_before_the_position_is_passed_over(tmp_path, form):
    assert as_rows(read(tmp_path, lines(form))) == ROWS


def test_a_status_in_words_is_an_earlier_flag(tmp_path):
    words = ["Accepted", "Rejected by Filter", "A", "R", "1", "0", "Rock", ""]
    text = lines("{},{},{},{}", [(*row, word) for row, word in zip(ROWS, words, strict=True)])
    soundings = read(tmp_path, "x,y,depth,Status\n" + text)
    assert np.flatnonzero(soundings.rejected).tolist() == [1, 3]
    assert soundings.reason[1] == Reason.EARLIER_FILTER


@pytest.mark.parametrize(("lost", "rows"), [(1, 60), (2, 59), (3, 59), (4, 59), (5, 59)])
def test_a_row_cut_inside_its_depth_is_no_shoal(tmp_path, caplog, lost, rows):
    text = lines("{} {} {}", [(500_000.5 + n, 5_700_000.5, 12.25) for n in range(60)])
    assert read(tmp_path, text[:-lost]).depth.tolist() == [12.25] * rows
    assert ("line 60 (" in caplog.text) == (rows == 59)
