"""Public grids, against GDAL's own readers, their headers and each other."""

import netCDF4
import numpy as np
import pytest
import rasterio

from leadline.formats.grids.opening import open_grid, open_raster

#: West, south, east and north, from each file's stated range and registration; and the cell in metres.
PLACES = {
    "balanus/coarse_gebco2024_15s.nc": ((-65.8, 39, -65, 39.8), (358, 463)),
    "balanus/fine_gmrt.nc": ((-65.68973, 39.12644, -65.09482, 39.69218), (47, 47)),
    "clarion/fine_smt_bathy.grd": ((-150.00017, 16.13317, -149.58317, 16.41683), (36, 37)),
    "wahoo/fine_data_w_nans.nc": ((-135.6, -15.7, -134.6, -14.9), (107, 111)),
    "oregon/fine_gmrt.grd": ((-125.16229, 44.9986, -123.82855, 45.50134), (86, 86)),
    "formats/gmt3_xrange_1d_hayes.nc": ((-43.40918, 31.40637, -33.93457, 36.29409), (1623, 1622)),
    "formats/lon0_360_km_etopo5.nc": ((159.79167, 3.125, 220.20833, 47.625), (8372, 9266)),
    "formats/pixel_reg_etopo2.nc": ((-30, -30, 5, -5), (3535, 3706)),
    "formats/gridline_reg_etopo5.nc": ((-66.04167, 29.95833, -59.95833, 35.04167), (7815, 9266)),
    "formats/esri_ascii_small_crm.asc": ((-79.90042, 29.39958, -79.69958, 29.60042), (81, 93)),
    "formats/cartesian_no_crs_1km.nc": ((-84500, -78500, 75500, 81500), (1000, 1000)),
}
OLDER = "fine_gmrt.grd", "gmt3_xrange_1d_hayes.nc"


@pytest.mark.parametrize("name", PLACES)
def test_place_and_cell_size(shared_data, name):
    grid, (box, cell) = open_grid(shared_data / "grids" / name), PLACES[name]
    assert grid.crs == (None if "cartesian" in name else "EPSG:4326")
    assert grid.window.box == pytest.approx(box, abs=2e-5)
    assert [each[grid.window.height // 2] for each in grid.spacing()] == pytest.approx(cell, rel=0.015)


def test_every_grid_has_the_values_that_gdal_reads(shared_data):
    folders = [shared_data / name for name in ("grids", "substrate", "multibeam/bag")]
    suffixes = ".tif", ".tiff", ".nc", ".grd", ".asc", ".bag"
    paths = [path for folder in folders for path in folder.rglob("*") if path.suffix in suffixes]
    assert len(paths) > 60
    for path in (path for path in paths if path.name not in OLDER):
        with rasterio.open(path, **({"MODE": "RESAMPLED_GRID"} if "VR" in path.name else {})) as file:
            truth = file.read(1, masked=True).astype("f8").filled(np.nan) * file.scales[0] + file.offsets[0]
            bounds, cell = file.bounds, file.res[0]
        if any(word in path.name for word in ("labels", "slope", "bb20")):
            grid = open_raster(path)
        else:
            grid, truth = open_grid(path), truth * (-1000 if "km_etopo" in path.name else -1)
            assert not grid.meaning.sign_assumed
        np.testing.assert_allclose(grid.read(), truth, atol=2e-3, err_msg=str(path))
        assert grid.window.box == pytest.approx(bounds, abs=cell / 100), path


def test_older_layout_lies_on_another_product_of_the_same_coast(shared_data):
    fine, coarse = (
        open_grid(shared_data / "grids/oregon" / name) for name in ("fine_gmrt.grd", "coarse_etopo1.tif")
    )
    assert np.nanmedian(np.abs(fine.read_onto(coarse.window, coarse.crs) - coarse.read())) < 12
    with netCDF4.Dataset(fine.path) as file:
        assert (-np.nanmax(fine.read()), -np.nanmin(fine.read())) == pytest.approx(tuple(file["z_range"][:]))


def test_hawaii_is_found_past_the_date_line_and_in_metres(shared_data):
    ocean = open_grid(shared_data / "grids/formats/lon0_360_km_etopo5.nc")
    islands = open_grid(shared_data / "grids/g15_hawaii/coarse_etopo1.tif")
    assert np.median(np.abs(ocean.read_onto(islands.window, islands.crs) - islands.read())) < 200


def test_original_in_degrees_falls_on_its_projected_copy(shared_data):
    folder = shared_data / "substrate/st_anns_bank"
    original, copy = (
        open_grid(folder / "original/NONNA10_4600N05930W.tiff"),
        open_grid(folder / "4600N05930W_depth.tif"),
    )
    placed = original.read_onto(copy.window, copy.crs)
    assert np.nanstd(placed - copy.read()) < 0.03
    assert np.mean(np.isnan(placed) != np.isnan(copy.read())) < 0.001


@pytest.mark.parametrize(
    ("name", "crs"),
    [
        ("F00788_SR_8m", "EPSG:26910"),
        ("JD211_public_Release_1-4_UTM", "EPSG:32602"),
        ("Sample_VR_BAG-gzip", "EPSG:6339"),
    ],
)
def test_bag_crs(shared_data, name, crs):
    assert open_grid(shared_data / f"multibeam/bag/{name}.bag").crs == crs
