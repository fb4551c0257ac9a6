import numpy as np
import pytest
import shapely
from pyproj import Transformer

from leadline.model.errors import InputError
from leadline.survey.substrate_ground import Ground
from leadline.survey.substrate_labels import Labels, read_split
from tests.rocky_seabed import (
    CELL,
    CRS,
    NORTH,
    ROCK,
    SAND,
    WEST,
    elevation,
    square,
    truth,
    write_raster,
    write_shapes,
)

DEGREES = Transformer.from_crs(CRS, "EPSG:4326", always_xy=True).transform


@pytest.fixture
def ground(tmp_path):
    return Ground(write_raster(tmp_path / "depth.tif", elevation(truth(64, 64))))


def codes(labels, ground):
    return np.array([*(each.code for each in labels.classes), -1])[labels.merged[labels.read(ground.window)]]


def test_polygons_in_degrees_land_on_their_cells_and_a_small_one_is_not_hidden(tmp_path, ground):
    shapes = [(square(10, 20, 5, 8), {"Class": "Rock"}), (square(0, 0, 64, 40), {"Class": "mud"})]
    shapes = [(shapely.transform(shape, DEGREES, interleaved=False), fields) for shape, fields in shapes]
    labels = Labels(write_shapes(tmp_path / "map.geojson", shapes, crs=None), ground)
    expected = np.full((64, 64), -1)
    expected[:, :40], expected[10:15, 20:28] = 1, 2
    assert [each[:2] for each in labels.classes] == [(1, "mud"), (2, "Rock")]
    np.testing.assert_array_equal(codes(labels, ground), expected)


def test_a_polygon_that_crosses_itself_is_repaired(tmp_path, ground, caplog):
    bow = shapely.Polygon(np.array([(0, 0), (40, -40), (40, 0), (0, -40)]) * CELL + (WEST, NORTH))
    found = codes(Labels(write_shapes(tmp_path / "map.geojson", [(bow, {"code": 4})]), ground), ground)
    assert found[20, 3] == found[20, 37] == 4
    assert found[3, 20] == -1
    assert "repaired" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "lon,lat,ID,label\n{0},{1},9,coarse\n{2},{3},5,fine\n{2},{3},5,fine\n",
        "\ufeffGrab samples\r\n\r\nLatitude;Longitude;ID;LABEL\r\n{1};{0};9;coarse\r\n;;;\r\n"
        "{3};{2};5;fine\r\n{3};{2};5;Fine",
    ],
)
def test_sample_points_keep_their_codes_and_names(tmp_path, ground, text):
    places = [
        f"{value:.8f}" for cell in (3.5, 50.5) for value in DEGREES(WEST + CELL * cell, NORTH - CELL * cell)
    ]
    path = tmp_path / "samples.csv"
    path.write_text(text.format(*places).replace(".", "," if ";" in text else "."), "utf-8")
    labels = Labels(path, ground)
    found = codes(labels, ground)
    assert (found[3, 3], found[50, 50], (found >= 0).sum()) == (9, 5, 2)
    assert [each.name.lower() for each in labels.classes] == ["fine", "coarse"]


def test_a_table_merges_25_classes_of_a_coarser_raster_into_two(tmp_path, ground):
    originals = np.arange(256, dtype="u1").reshape(16, 16) % 26
    path = write_raster(tmp_path / "map.tif", originals, cell=4 * CELL, nodata=0)
    rows = ["#a52a2a;1;Bedrock", ";2;bedrock", ";3;ignore", *(f"tan;{code};other" for code in range(4, 26))]
    (table := tmp_path / "classes.csv").write_text("\n".join(["Colour;From;To", *rows]))
    labels = Labels(path, ground, table)
    assert labels.classes[0] == (1, "Bedrock", (165, 42, 42))
    expected = np.array([-1, 1, 1, -1, *[2] * 22])[np.kron(originals, np.ones((4, 4), int))]
    np.testing.assert_array_equal(codes(labels, ground), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"from,to\n{SAND},sand", f"no row for {ROCK}"),
        (f"from,to\n{SAND},sand\n{SAND},rock", "two classes"),
        (f"from,to,colour\n{SAND},sand,sandy", "not a colour"),
        (f"from,to\n{SAND},sand, gravel", "quotes"),
        (f"{SAND},sand\n{ROCK},rock", "columns from, to"),
    ],
)
def test_a_faulty_table_is_named(tmp_path, ground, text, message):
    (table := tmp_path / "classes.csv").write_text(text)
    with pytest.raises(InputError, match=f"classes.csv: .*{message}"):
        Labels(write_raster(tmp_path / "map.tif", truth(64, 64)), ground, table)


def test_unclear_labels_are_named(tmp_path, ground):
    path = write_shapes(tmp_path / "map.geojson", [(square(0, 0, 9, 9), {"unit": "a", "age": "b"})])
    with pytest.raises(InputError, match="--field with one of unit, age"):
        Labels(path, ground)
    assert Labels(path, ground, field="AGE").classes[0].name == "b"
    with pytest.raises(InputError, match="role that is train or test"):
        read_split(path, ground)
    with pytest.raises(InputError, match="measurements, not class codes"):
        Labels(tmp_path / "depth.tif", ground)
    path.write_text(path.read_text()[:90])
    with pytest.raises(InputError, match="cannot be read as a map"):
        Labels(path, ground)
