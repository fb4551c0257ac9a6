import numpy as np
import pytest
import rasterio
from PIL import Image

from leadline.api.mosaic import mosaic
from leadline.formats.mosaic_tiff import read_mosaic_overview
from leadline.formats.xtf_writer import write_xtf
from leadline.model.errors import InputError, OptionError, OutputError
from leadline.sidescan import cutting
from tests.flat_seabed import EAST, NORTH, line, noise, with_values

GREY, COVERAGE = 1, 4


@pytest.fixture
def output(tmp_path):
    return tmp_path / "mosaic.tif"


def patch(path, band, west, south, east, north):
    """The values in a box given from EAST and NORTH, and the places of its cells."""
    with rasterio.open(path) as file:
        (top, bottom), (left, right) = rasterio.transform.rowcol(
            file.transform, [EAST + west, EAST + east], [NORTH + north, NORTH + south]
        )
        values = file.read(band, window=((top, bottom), (left, right)))
        rows, columns = np.indices(values.shape)
        x = file.bounds.left + (left + columns + 0.5) * file.res[0]
        y = file.bounds.top - (top + rows + 0.5) * file.res[1]
    return values, x - EAST, y - NORTH


def miss(path, east, north):
    grey, x, y = patch(path, GREY, east - 3, north - 3, east + 3, north + 3)
    bright = grey > 235
    assert bright.sum() > 10
    return np.hypot(np.median(x[bright]) - east, np.median(y[bright]) - north)


def coverage(path, *box):
    return set(np.unique(patch(path, COVERAGE, *box)[0]).tolist())


@pytest.mark.parametrize(
    ("course", "crab", "layback"),
    [(0, 0, 0), (45, 0, 30), (90, -12, 0), (163, 0, 0), (250, 19, 15), (315, 0, 0)],
)
def test_planted_spots_land_where_they_were_put(output, course, crab, layback):
    turn = np.exp(-1j * np.radians(course))
    spots = [(place.real, place.imag) for place in np.array([-41 + 50j, -9 + 70j, 15 + 40j, 42 + 75j]) * turn]
    mosaic(line(course=course, crab=crab, layback=layback, spots=spots), output)
    assert max(miss(output, *spot) for spot in spots) < 0.21


def test_from_a_file_to_a_geotiff_that_any_viewer_shows_in_grey(tmp_path, output):
    write_xtf(tmp_path / "line.xtf", [line(course=30.0, spots=[(60, 40)])])
    result = mosaic(tmp_path / "line.xtf", output)
    assert miss(output, 60, 40) < 0.21
    with rasterio.open(output) as file:
        assert (file.crs.to_epsg(), file.res, file.nodata) == (32631, (0.2, 0.2), 0)
        assert [colour.name for colour in file.colorinterp] == ["red", "green", "blue", "undefined"]
        assert (file.descriptions[3], file.tags(ns="IMAGE_STRUCTURE")["LAYOUT"]) == ("coverage", "COG")
        red, green, blue, _ = file.read()
    assert np.array_equal(red, green) and np.array_equal(red, blue)
    assert np.array_equal(np.array(Image.open(output).convert("L")), red)
    coarse = read_mosaic_overview(output, 256)
    assert coarse.grey[coarse.grey > 0].mean() == pytest.approx(red[red > 0].mean(), abs=1)
    # 120 m of track by twice the ground range of 50 m slant at 10 m up, less a gap of 30° either way.
    assert result.mosaic.area == pytest.approx(120 * 98, rel=0.01)
    assert result.mosaic.area_100 == pytest.approx(120 * (98 - 11.5), rel=0.01)
    assert "600 of 600 pings from 1 line" in str(result)


def test_two_lines_blend_and_count(output):
    spots = [(20, 60), (40, 30)]
    lines = line(spots=spots), line(course=180.0, start=(40, 120), spots=spots, name="back", seed=2)
    mosaic(lines, output)
    assert max(miss(output, *spot) for spot in spots) < 0.21
    spans = (-48, -10), (-8.5, -6.3), (-5.3, 5.3), (6.3, 33.7), (34.7, 45.3), (49.5, 88)
    assert [coverage(output, west, 1, east, 119) for west, east in spans] == [{1}, {2}, {1}, {2}, {1}, {1}]
    grey = patch(output, GREY, -48, 70, 88, 119)[0]
    assert grey.min() > 0
    assert np.ptp(np.median(grey, axis=0).reshape(-1, 10).mean(axis=1)) < 15


def test_nadir_dropouts_and_turns_are_drawn_but_not_counted(output):
    course = np.interp(np.arange(1300), [600, 900], [0, 180])
    waterfall = line(1300, course=course)
    waterfall.port[200:205] = waterfall.starboard[200:205] = 0
    mosaic(waterfall, output)
    for box in (-5, 10, -3, 30), (-48, 40, -12, 40.8), (5, 140, 30, 170):
        assert coverage(output, *box) == {0}
        assert patch(output, GREY, *box)[0].min() > 0
    assert coverage(output, -48, 42, -12, 100) == {1}
    assert coverage(output, 8, 45, 30, 100) == {2}  # The same file, coming back.


def test_yaw_is_no_second_pass(output):
    waterfall = with_values(line(), heading=4 * np.sin(np.arange(600) / 8) % 360)
    mosaic(waterfall, output)
    assert coverage(output, 8, 10, 46, 110) == {1}


def test_runs_join_without_a_seam_in_any_order_on_any_threads(monkeypatch, tmp_path):
    monkeypatch.setattr(cutting, "RUN_SAMPLES", 800 * 500)
    lines = [line(2000, spots=[(-30, 160)]), line(start=(70, 0), name="other")]
    mosaic(lines, tmp_path / "one.tif", threads=1)
    mosaic(lines[::-1], tmp_path / "many.tif", threads=3)
    assert (tmp_path / "one.tif").read_bytes() == (tmp_path / "many.tif").read_bytes()
    assert coverage(tmp_path / "one.tif", -48, 1, -7, 399) == {1}
    assert miss(tmp_path / "one.tif", -30, 160) < 0.21
    grey = patch(tmp_path / "one.tif", GREY, -25, 10, -7, 390)[0]
    assert np.ptp(grey.reshape(38, -1).mean(axis=1)) < 8


@pytest.mark.parametrize("cell", [0.1, 1.0])
def test_a_chosen_cell_leaves_no_holes(output, cell):
    assert mosaic(with_values(line(), port=None), output, cell=cell).mosaic.cell == cell
    assert coverage(output, 8, 2, 47, 118) == {1}


def test_a_long_wait_before_the_line_does_not_smear_it(output):
    waterfall = line(1500, spots=[(20, 260)])
    waterfall.northing[:1000] = waterfall.northing[1000] + 0.001 * np.arange(-1000, 0)
    assert mosaic(waterfall, output).mosaic.cell == 0.2
    assert miss(output, 20, 260) < 0.21


def test_a_wild_fix_does_not_stretch_the_mosaic(output):
    waterfall = line()
    waterfall.easting[300] += 90_000
    assert mosaic(waterfall, output).mosaic.width < 500


def test_lines_far_apart_stay_small_or_get_a_larger_cell(output, caplog):
    mosaic([line(), line(start=(9000, 9000), spots=[(9020, 9060)], name="far")], output)
    assert miss(output, 9020, 9060) < 0.21
    assert output.stat().st_size < 3e6
    lines = [line(), line(start=(200_000, 300_000), name="far")]
    assert mosaic(lines, output).mosaic.cell > 0.5
    assert "mosaic each area by itself" in caplog.text
    with pytest.raises(OptionError, match=r"span 300\.1 km"):
        mosaic(lines, output, cell=0.2)


def test_noise_is_never_drawn(output, caplog):
    bad = noise(line(start=(200, 0), name="hiss"))
    with pytest.raises(InputError, match="hiss: the bottom was not found"):
        mosaic(bad, output)
    assert list(output.parent.iterdir()) == []
    caplog.clear()
    assert mosaic([line(), bad], output).mosaic.width < 500
    assert "hiss: the bottom was not found in 600 of 600 pings" in caplog.text


def test_refusals(output):
    with pytest.raises(InputError, match="no usable navigation"):
        mosaic(with_values(line(), easting=np.nan, northing=np.nan), output)
    with pytest.raises(InputError, match="too short"):
        mosaic(line(2), output)
    with pytest.raises(OutputError, match=r"ends in \.tif"):
        mosaic(line(), output.with_suffix(".png"))
    with pytest.raises(OptionError, match="logged, course"):
        mosaic(line(), output, heading="gyro")
    with pytest.raises(OptionError, match="cell size"):
        mosaic(line(), output, cell=-1)


def test_an_uncorrected_compass_can_be_set_aside(output, caplog):
    waterfall = with_values(line(spots=[(40, 60)]), heading=19.0)
    mosaic(waterfall, output)
    assert "heading is 19° off the course" in caplog.text
    mosaic(waterfall, output, heading="course")
    assert miss(output, 40, 60) < 0.21


@pytest.mark.parametrize("name", ["000_1236", "Demowreck", "scotsman-iver2"])
def test_real_lines_are_drawn_whole_and_in_mid_grey(shared_data, output, name):
    (summary,) = mosaic(shared_data / "sidescan" / f"{name}.xtf", output).mosaic.lines
    assert summary.good + summary.turning == summary.pings
    grey = read_mosaic_overview(output, 2000).grey
    assert 80 < np.median(grey[grey > 0]) < 120
