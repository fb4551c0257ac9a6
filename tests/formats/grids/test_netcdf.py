import netCDF4
import numpy as np
import pytest
import rasterio
import xarray as xr

import leadline
from leadline.formats.grids.opening import open_grid
from leadline.model.errors import InputError
from leadline.model.grid import Grid, Window
from tests.rasters import tilted

DEPTH = tilted()
LON, LAT = 10.05 + 0.1 * np.arange(8), 50.55 - 0.1 * np.arange(6)
PLAIN = xr.DataArray(-DEPTH, {"lat": LAT, "lon": LON}, name="z")


@pytest.mark.parametrize(
    "labelled",
    [
        PLAIN,
        PLAIN[::-1, ::-1],
        PLAIN.T,
        PLAIN.expand_dims(time=[0]),
        PLAIN.assign_coords(lon=LON.astype("f4") + 360),
        (PLAIN / -1000).assign_attrs(units="km", positive="down"),
        xr.Dataset(
            {"count": PLAIN * 0, "h": (-PLAIN).assign_attrs(standard_name="sea_floor_depth_below_geoid")}
        ),
    ],
)
@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4", None])
def test_layouts(tmp_path, caplog, labelled, kind):
    if kind:
        labelled.to_netcdf(tmp_path / "a.grd", format=kind, engine="netcdf4")
    grid = open_grid(tmp_path / "a.grd" if kind else labelled)
    np.testing.assert_allclose(grid.read(), DEPTH, rtol=1e-6)
    assert grid.window.box == pytest.approx((10, 50, 10.8, 50.6), abs=1e-4)
    assert grid.crs == "EPSG:4326" and not caplog.text


def test_longitudes_that_jump_at_the_date_line():
    grid = open_grid(PLAIN.assign_coords(lon=(LON + 169.6 + 180) % 360 - 180))
    assert grid.window.box == pytest.approx((179.6, 50, 180.4, 50.6))


def test_axes_in_kilometres():
    grid = open_grid(
        xr.DataArray(-DEPTH, {"y": ("y", LAT, {"units": "km"}), "x": ("x", LON, {"units": "km"})})
    )
    assert grid.crs is None and grid.window.box == pytest.approx((10_000, 50_000, 10_800, 50_600))


@pytest.mark.parametrize(
    ("pixel", "ranges"), [(1, [(10, 10.8), (50, 50.6)]), (0, [LON[[0, -1]], LAT[[-1, 0]]])]
)
def test_older_gmt_layout(tmp_path, pixel, ranges):
    with netCDF4.Dataset(tmp_path / "a.grd", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("side", 2)
        file.createDimension("xysize", DEPTH.size)
        for name, values in zip(("x_range", "y_range", "dimension"), (*ranges, (8, 6)), strict=True):
            file.createVariable(name, "f8", "side")[:] = values
        file["x_range"].units, file["y_range"].units = "Longitude", "Latitude"
        file.createVariable("z", "i2", "xysize").setncatts({"scale_factor": 0.25, "node_offset": pixel})
        file["z"][:] = -DEPTH.ravel()
    grid = open_grid(tmp_path / "a.grd")
    np.testing.assert_array_equal(grid.read(grid.window.part(2, 3, 2, 4)), DEPTH[2:4, 3:7])
    assert grid.window.box == pytest.approx((10, 50, 10.8, 50.6))


@pytest.mark.parametrize(
    ("labelled", "cause"),
    [
        (xr.Dataset({"a": PLAIN, "b": PLAIN}), "which of a, b"),
        (xr.Dataset({"a": PLAIN.lon}), "holds no grid"),
        (PLAIN.expand_dims(time=[0, 1]), "not one layer"),
        (PLAIN.assign_coords(lon=LON**4), "not evenly spaced"),
        (PLAIN.drop_vars("lon"), "no coordinates"),
        (PLAIN[:1], "no cell size"),
    ],
)
def test_refusals(tmp_path, labelled, cause):
    labelled.to_netcdf(tmp_path / "a.nc")
    with pytest.raises(InputError, match=rf"a\.nc: .*{cause}"):
        open_grid(tmp_path / "a.nc")


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize("lost", [8, 300])
def test_cut_file_is_not_read_as_zeros(tmp_path, kind, lost):
    path = tmp_path / "a.nc"
    PLAIN.to_dataset()[["lat", "lon", "z"]].to_netcdf(path, format=kind, engine="netcdf4")
    path.write_bytes(path.read_bytes()[:-lost])
    with pytest.raises(InputError, match="cut or corrupt"):
        open_grid(path).read()


@pytest.mark.parametrize(("crs", "height"), [("EPSG:32631", 6), (None, 6), ("EPSG:32631", 1)])
def test_grid_to_xarray_and_back(crs, height):
    values = np.stack([DEPTH - 45, DEPTH / 100])[:, :height]
    grid = Grid(Window(0.1, 11, 507, 8, height), crs, ("depth", "uncertainty"), values)
    labelled = grid.to_xarray()
    assert labelled.depth.sel(x=1.15, y=50.65, method="nearest") == -15
    back = Grid.from_xarray(labelled)
    assert (back.window, back.crs, back.band_names) == (grid.window, crs, grid.band_names)
    np.testing.assert_array_equal(back.values, values)


def test_gdal_places_a_saved_grid(tmp_path):
    Grid(Window(2.0, 250_000, 3_000_000, 8, 6), "EPSG:32631", ("depth",), DEPTH[None]).to_xarray().to_netcdf(
        tmp_path / "a.nc"
    )
    with rasterio.open(tmp_path / "a.nc") as file:
        assert (file.crs.to_epsg(), file.bounds.left, file.bounds.top) == (32631, 500_000, 6_000_000)
    assert open_grid(tmp_path / "a.nc").crs == "EPSG:32631"


def test_elevations_in_degrees_become_a_grid_and_its_layers_go_back():
    grid = Grid.from_xarray(PLAIN[::-1])
    np.testing.assert_array_equal(grid.depth, DEPTH)
    np.testing.assert_allclose(grid.northing, LAT)
    layers = leadline.terrain(grid, layers="slope").to_xarray()
    assert layers.x.units == "degrees_east" and 0.02 < layers.slope.mean() < 0.021
