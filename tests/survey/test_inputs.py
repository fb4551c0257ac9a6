import numpy as np
import pytest
from pyproj import CRS, Transformer

import leadline
from leadline.model.errors import InputError, OptionError, UnknownFormatError
from leadline.model.reasons import Reason
from leadline.model.soundings import concatenate
from leadline.survey.inputs import open_inputs

ACROSS, ALONG = (axis.ravel() for axis in np.meshgrid(np.arange(20.0), np.arange(20.0)))
UTM = (500_000 + ACROSS, 5_700_000 + ALONG)
DEGREES = (3.1 + ACROSS * 1e-5, 51.4 + ALONG * 1e-5)


def table(path, position=UTM, z=12.0, header="", form="%.7f"):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(
        path,
        np.column_stack([*position, np.broadcast_to(z, len(position[0]))]),
        form,
        header=header,
        comments="",
    )
    return path


def read(inputs, **options):
    return concatenate([block for _, block in open_inputs(inputs, **options).blocks()])


def assert_placed(soundings, position, crs):
    east, north = Transformer.from_crs(crs, soundings.crs, always_xy=True).transform(*position)
    assert np.hypot(soundings.easting - east, soundings.northing - north).max() < 0.02


@pytest.mark.parametrize(
    ("header", "z", "positive", "depth", "assumed"),
    [
        ("", 12, None, 12, True),
        ("x y z", -12, None, 12, False),
        ("x y depth", 12, None, 12, False),
        ("x y elevation", 12, None, -12, False),
        ("x y depth", -2, None, -2, True),
        ("", 12, "down", 12, False),
        ("", 12, "UP", -12, False),
        ("x y depth", -12, "up", 12, False),
    ],
)
def test_sign(tmp_path, caplog, header, z, positive, depth, assumed):
    soundings = read(table(tmp_path / "a.xyz", z=z, header=header), positive=positive)
    assert (soundings.depth == depth).all()
    assert soundings.sign_assumed == assumed
    assert caplog.text.count("--positive") == assumed


def test_sign_is_not_guessed_from_a_start_on_land(tmp_path):
    (tmp_path / "a.xyz").write_text(
        "500000.5 4000000.5 2.5\n" * 30_000 + "500000.5 4000000.5 -9.5\n" * 60_000
    )
    with pytest.raises(InputError, match="--positive"):
        read(tmp_path / "a.xyz")


def test_one_warning_for_many_files(tmp_path, caplog):
    open_inputs([table(tmp_path / f"{name}.xyz") for name in "abc"])
    assert len(caplog.messages) == 1 and "a.xyz and 2 more" in caplog.text


@pytest.mark.parametrize(
    ("longitude", "latitude", "zone"),
    [
        (3.1, 51.4, 32631),
        (245.1, 27.5, 32611),
        (151.2, -33.9, 32756),
        (10.1, 86.2, 32661),
        (10.1, -81.2, 32761),
    ],
)
def test_degrees_go_to_the_local_zone(tmp_path, longitude, latitude, zone):
    position = (longitude + ACROSS * 1e-5, latitude + ALONG * 1e-5)
    soundings = read(table(tmp_path / "a.xyz", position))
    assert soundings.crs == f"EPSG:{zone}"
    assert_placed(soundings, position, "EPSG:4326")


def test_latitude_first(tmp_path):
    assert_placed(
        read(table(tmp_path / "a.xyz", DEGREES[::-1], header="LAT Lon Depth")), DEGREES, "EPSG:4326"
    )
    sydney = (DEGREES[0] + 148, -DEGREES[1])
    assert_placed(read(table(tmp_path / "b.xyz", sydney[::-1])), sydney, "EPSG:4326")


def test_files_on_both_sides_of_the_date_line(tmp_path):
    paths = [
        table(tmp_path / f"{east}.xyz", (east + ACROSS * 1e-5, DEGREES[1])) for east in (179.98, -179.99)
    ]
    assert open_inputs(paths).crs in ("EPSG:32660", "EPSG:32601")


@pytest.mark.parametrize("spacing", [0.1, 1 / 3, 4.0])
def test_small_local_metres_are_not_degrees(tmp_path, caplog, spacing):
    soundings = read(table(tmp_path / "a.xyz", (ACROSS * spacing, ALONG * spacing)))
    assert soundings.crs is None
    assert soundings.easting == pytest.approx(ACROSS * spacing, abs=1e-6)
    assert "local metres" in caplog.text


def test_degrees_or_metres_is_asked_when_unclear(tmp_path):
    path = table(tmp_path / "a.xyz", (3 + ACROSS / 100, 51 + ALONG / 100))
    with pytest.raises(InputError, match="degrees or metres"):
        open_inputs(path)
    assert open_inputs(path, crs="EPSG:4326").crs == "EPSG:32631"
    assert open_inputs(path, crs="local").crs is None


def test_crs_names_projected_input_and_reprojects_degrees(tmp_path):
    named = read(table(tmp_path / "a.xyz"), crs="epsg:25831")
    assert named.crs == "EPSG:25831" and np.array_equal(named.easting, UTM[0])
    moved = read(table(tmp_path / "b.xyz", DEGREES), crs="EPSG:32632")
    assert moved.crs == "EPSG:32632"
    assert_placed(moved, DEGREES, "EPSG:4326")
    with pytest.raises(InputError, match="not longitude and latitude"):
        open_inputs(tmp_path / "a.xyz", crs="EPSG:4326")


def test_crs_in_feet_is_worked_in_metres(tmp_path, caplog):
    position = (1_000_000 + ACROSS, 200_000 + ALONG)
    (tmp_path / "a.prj").write_text(CRS("EPSG:2263").to_wkt("WKT1_ESRI"))
    soundings = read(table(tmp_path / "a.xyz", position, z=-100))
    assert CRS(soundings.crs).axis_info[0].unit_name == "metre"
    assert soundings.easting == pytest.approx(position[0] * 1200 / 3937, abs=1e-3)
    assert soundings.depth == pytest.approx(30.48, abs=1e-3)
    assert "in feet" in caplog.text
    assert (read(table(tmp_path / "a.xyz", position, header="x y depth_m")).depth == 12).all()


def test_inputs_in_different_crss_meet_in_one_whatever_their_order(tmp_path):
    for name, code in (("a", 32631), ("b", 32632)):
        (tmp_path / f"{name}.prj").write_text(CRS(code).to_wkt())
    paths = [table(tmp_path / "a.xyz"), table(tmp_path / "b.xyz"), table(tmp_path / "c.xyz", DEGREES)]
    assert open_inputs(paths).crs == open_inputs(paths[::-1]).crs == "EPSG:32631"
    assert_placed(read(paths)[400:800], UTM, "EPSG:32632")


def test_input_with_no_crs_is_not_mixed_with_others(tmp_path, caplog):
    paths = [table(tmp_path / "a.xyz"), table(tmp_path / "b.xyz", DEGREES)]
    with pytest.raises(InputError, match=r"a\.xyz: states no CRS"):
        open_inputs(paths)
    assert open_inputs(paths, crs="EPSG:32631").paths == paths
    assert open_inputs(tmp_path).paths == paths[1:]
    assert "a.xyz: it states no CRS" in caplog.text


def test_impossible_position_is_flagged_and_does_not_choose_the_zone(tmp_path):
    longitude, latitude = (axis.copy() for axis in DEGREES)
    latitude[0], longitude[1], latitude[1] = 512.0, 0, 0
    soundings = read(table(tmp_path / "a.xyz", (longitude, latitude)))
    assert soundings.crs == "EPSG:32631"
    assert soundings.reason[0] == Reason.BAD_POSITION


def test_strays_in_a_folder_are_named_and_passed_over(tmp_path, caplog):
    wanted = [table(tmp_path / "a.xyz"), table(tmp_path / "day 2" / "b.CSV")]
    strays = {
        "README.txt": "Surveyed on 3 May 2024\n",
        "cast.svp": "0.0 1500.1\n",
        "tide.csv": "Date,Time,Predicted,Preliminary,Verified\n2021/10/01,00:00,4.6,4.5,4.61\n",
        "photo.jpg": "\xff\xd8\0\0",
        "empty.gsf": "",
        "line.s7k": "\5\0",
        "old/survey.json": "{}",
    }
    table(tmp_path / "old" / "soundings" / "c.xyz")
    for name, content in strays.items():
        (tmp_path / name).write_text(content, "latin-1")
    leadline.convert(wanted[0], tmp_path / "out.parquet")
    assert open_inputs(tmp_path).paths == wanted
    for name in (*strays, "out.parquet"):
        assert sum(f"passed over {tmp_path / name.split('/')[0]}:" in line for line in caplog.messages) == 1
    assert open_inputs(tmp_path / "old").paths == [tmp_path / "old" / "soundings" / "c.xyz"]


def test_folder_of_earlier_outputs_is_read(tmp_path):
    leadline.convert(table(tmp_path / "a.xyz"), tmp_path / "cleaned" / "a.parquet")
    assert len(read(tmp_path / "cleaned")) == 400


def test_named_files(tmp_path):
    good, empty, vendor = table(tmp_path / "a.soundings"), tmp_path / "b.gsf", tmp_path / "c.s7k"
    empty.touch()
    vendor.write_bytes(b"\5\0<\0\xff\xff\0\0" * 20)
    assert open_inputs([good, empty, good]).paths == [good]
    with pytest.raises(UnknownFormatError, match=r"c\.s7k.*export GSF"):
        open_inputs([good, vendor])
    with pytest.raises(InputError, match="empty"):
        open_inputs(empty)
    with pytest.raises(InputError, match="no soundings found"):
        open_inputs(tmp_path)
    with pytest.raises(InputError, match="no such file"):
        open_inputs([good, tmp_path / "*.all"])


def test_real_line_with_no_pings_is_passed_over(shared_data, caplog):
    inputs = open_inputs(shared_data / "multibeam" / "all" / "Supporter_*.all")
    assert [source.name for source in inputs.sources] == ["Supporter_0243_EM122"]
    assert "Supporter_0200_EM122.all: holds no soundings" in caplog.text


def test_wildcards_and_names_that_look_like_them(tmp_path):
    paths = [table(tmp_path / name) for name in ("a1.xyz", "a[1].xyz")]
    assert open_inputs(str(tmp_path / "*.xyz")).paths == paths
    assert open_inputs(paths[1]).paths == paths[1:]


def test_names_are_unique_in_any_order(tmp_path):
    paths = [table(tmp_path / name) for name in ("mon/a.xyz", "tue/a.xyz", "tue/a.csv", "b.xyz")]
    names = ["mon/a.xyz", "tue/a.xyz", "a.csv", "b"]
    assert read(paths).line_names == tuple(names)
    assert [source.name for source in open_inputs(paths[::-1]).sources] == names[::-1]


def test_soundings_in_memory(tmp_path):
    one, other = (read(table(tmp_path / "a.xyz", DEGREES, z)) for z in (12, 13))
    both = read([one, other])
    assert both.crs == one.crs and both.sign_assumed
    assert both.depth.tolist() == [12] * 400 + [13] * 400
    names = [[source.name for source in open_inputs(given).sources] for given in ([one, other], [other, one])]
    assert names[0] == names[1][::-1] != names[1]


def test_progress_rises_to_the_end(tmp_path):
    shares = []
    list(
        open_inputs([table(tmp_path / f"{n}.xyz") for n in "ab"]).blocks(lambda _, done: shares.append(done))
    )
    assert shares == pytest.approx([0, 0.5, 1, 1], abs=0.01)


@pytest.mark.parametrize("option", [{"crs": "EPSG:99999"}, {"crs": "EPSG:5703"}, {"positive": "sideways"}])
def test_wrong_option(tmp_path, option):
    with pytest.raises(OptionError, match=f"--{next(iter(option))}"):
        open_inputs(table(tmp_path / "a.xyz"), **option)


@pytest.mark.parametrize(
    ("z", "positive", "depth", "warning"),
    [(-12, None, 12, "below the datum"), (-2, None, -2, "drying heights"), (-12, "down", -12, "")],
)
def test_negative_depths_dry_only_as_high_as_tides_reach(tmp_path, caplog, z, positive, depth, warning):
    path = table(tmp_path / "line.csv", z=z, header="easting northing depth")
    leadline.convert(path, tmp_path / "copy.csv", positive=positive)
    assert warning in caplog.text
    assert (read(tmp_path / "copy.csv").depth == depth).all()


def test_distant_places_are_worked_in_the_zone_of_one_of_them(tmp_path):
    places = [(DEGREES[0] + east, DEGREES[1]) for east in (0, 60)]
    paths = [table(tmp_path / f"{n}.csv", place, header="lon lat depth") for n, place in enumerate(places)]
    assert open_inputs(paths).crs == open_inputs(paths[::-1]).crs in ("EPSG:32631", "EPSG:32641")
