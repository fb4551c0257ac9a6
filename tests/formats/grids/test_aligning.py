import numpy as np
import pytest
from pyproj import Transformer

from leadline.formats.grids.opening import open_raster
from leadline.model.errors import InputError
from leadline.model.grid import Window
from tests.rasters import NORTH, WEST, tilted, write_tiff

UTM = "EPSG:32631"


def ramp(x, y):
    return 0.02 * (x - WEST) + 0.05 * (NORTH - y)


def ramp_file(path, cell, side):
    along = (np.arange(side) + 0.5) * cell
    return open_raster(write_tiff(path, ramp(WEST + along, NORTH - along[:, None]).astype("f4"), cell))


@pytest.mark.parametrize(("cell", "side"), [(50, 20), (7, 140), (0.4, 2500)])
def test_coarser_and_finer_rasters_onto_degrees_without_seams(tmp_path, cell, side):
    raster, window = (
        ramp_file(tmp_path / "a.tif", cell, side),
        Window(2e-4, 0, 0, 50, 60, 1e-4, (3.002, 54.147)),
    )
    truth = ramp(*Transformer.from_crs(4326, UTM, always_xy=True).transform(*np.meshgrid(window.x, window.y)))
    whole = raster.read_onto(window, "EPSG:4326")
    np.testing.assert_allclose(whole, truth, atol=1e-3)
    np.testing.assert_array_equal(raster.read_onto(window.part(7, 9, 20, 11), "EPSG:4326"), whole[7:27, 9:20])


def test_speckle_is_averaged(tmp_path):
    speckle = np.random.default_rng(2).normal(size=(200, 200)).astype("f4")
    placed = open_raster(write_tiff(tmp_path / "a.tif", speckle, 1)).read_onto(
        Window(10, 50_000, 600_000, 20, 20), UTM
    )
    np.testing.assert_allclose(placed, speckle.reshape(20, 10, 20, 10).mean((1, 3)), atol=1e-5)


def test_classes_are_not_mixed_and_holes_do_not_fill(tmp_path):
    labels = open_raster(write_tiff(tmp_path / "a.tif", np.array([[1, 9], [0, 5]], "u1"), 4, nodata=0))
    window, truth = Window(1, 499_999, 6_000_000, 9, 8), np.kron([[1, 9], [np.nan, 5]], np.ones((4, 4)))
    truth = np.pad(truth, ((0, 0), (1, 0)), constant_values=np.nan)
    np.testing.assert_array_equal(labels.read_onto(window, UTM, nearest=True), truth)
    np.testing.assert_array_equal(np.isnan(labels.read_onto(window, UTM)), np.isnan(truth))


def test_same_cells_a_miss_and_no_crs(tmp_path):
    raster = open_raster(write_tiff(tmp_path / "a.tif", tilted()))
    np.testing.assert_array_equal(
        raster.read_onto(Window(2, 250_003, 2_999_999, 4, 2), UTM), tilted()[1:3, 3:7]
    )
    assert np.isnan(raster.read_onto(Window(0.1, 1000, -300, 9, 9), "EPSG:4326")).all()
    with pytest.raises(InputError, match="--crs"):
        raster.read_onto(raster.window, None)
