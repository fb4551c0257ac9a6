from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from rasterio.transform import Affine

from leadline.formats.grids.opening import open_grid, open_raster
from leadline.model.errors import InputError, OptionError
from tests.rasters import NORTH, WEST, tilted, write_tiff

DEPTH = tilted()


def named(name, unit="", **tags):
    def describe(file):
        file.descriptions, file.units = [name], [unit]
        file.update_tags(**tags)

    return {"describe": describe}


@pytest.mark.parametrize(
    ("stored", "profile", "note"),
    [
        (-DEPTH, {}, ""),
        (DEPTH, {}, "taken as depths"),
        (DEPTH, named("Depth"), ""),
        (-DEPTH, named("Depth"), "below the datum"),
        (-DEPTH / 0.3048, named("", "ft"), ""),
        (DEPTH / 1.8288, named("depth", "fathoms"), ""),
        (DEPTH, named("", POSITIVE="down"), ""),
        (DEPTH, {"crs": "EPSG:32631+5715"}, ""),
        (-DEPTH / 0.3048006, {"crs": "EPSG:2249"}, "in feet"),
        ((DEPTH * -100).astype("i2"), {"describe": lambda file: setattr(file, "scales", [0.01])}, ""),
        (-DEPTH[::-1], {"transform": Affine(2, 0, WEST, 0, 2, NORTH - 12)}, ""),
    ],
)
def test_values_become_metres_down(tmp_path, caplog, stored, profile, note):
    grid = open_grid(write_tiff(tmp_path / "a.tif", stored, **profile))
    np.testing.assert_allclose(grid.read(), DEPTH, rtol=1e-6)
    assert grid.window.box == (WEST, NORTH - 12, WEST + 16, NORTH)
    assert note in caplog.text and bool(note) == bool(caplog.text)


def test_the_user_has_the_last_word_on_the_sign(tmp_path):
    path = write_tiff(tmp_path / "a.tif", DEPTH, **named("depth"))
    np.testing.assert_array_equal(open_grid(path, positive="UP").read(), -DEPTH)
    with pytest.raises(OptionError, match="give up"):
        open_grid(path, positive="sideways")


def test_coast_that_is_mostly_land_is_elevation(tmp_path):
    assert open_grid(write_tiff(tmp_path / "a.tif", 20 * DEPTH - 700)).read()[0, 0] == 100


@pytest.mark.parametrize(
    ("hole", "declared"),
    [(0.1, True), (0, True), (1.79e308, True), (3.4e38, False), (-9999, False), (np.inf, False)],
)
def test_holes(tmp_path, hole, declared):
    stored = -DEPTH.astype("f8" if hole == 1.79e308 else "f4")
    stored[:5] = hole
    depth = open_grid(write_tiff(tmp_path / "a.tif", stored, nodata=hole if declared else None)).read()
    assert np.isnan(depth[:5]).all() and (depth[5] == DEPTH[5]).all()


def test_a_trench_keeps_its_minus_9999(tmp_path):
    assert open_grid(write_tiff(tmp_path / "a.tif", -9969 - DEPTH)).read()[0, 0] == 9999


def test_mask_makes_holes_and_a_raster_keeps_its_sign(tmp_path):
    path = write_tiff(tmp_path / "a.tif", -DEPTH, describe=lambda file: file.write_mask(DEPTH > 31))
    np.testing.assert_array_equal(open_raster(path).read(), np.where(DEPTH > 31, -DEPTH, np.nan))


@pytest.mark.parametrize("layout", [{}, {"tiled": True, "compress": "deflate", "sparse_ok": True}])
def test_windows_from_threads_across_chunks_and_edges(tmp_path, layout):
    depth = np.random.default_rng(1).uniform(10, 20, (600, 4500)).astype("f4")
    depth[:256, :2100] = np.nan
    grid = open_grid(write_tiff(tmp_path / "a.tif", -depth, nodata=np.nan, **layout))
    padded, parts = (
        np.pad(depth, 9, constant_values=np.nan),
        [part.grown(9) for part in grid.window.blocks(200)],
    )
    with ThreadPoolExecutor(4) as pool:
        for part, values in zip(parts, pool.map(grid.read, parts), strict=True):
            np.testing.assert_array_equal(values, padded[None][grid.window.grown(9).place_of(part)][0])
    assert len(grid.blocks(256)) == 54 - 8 * bool(layout)
    assert np.isnan(grid.read(grid.window.part(-50, 0, 5, 5))).all()


@pytest.mark.parametrize(
    ("cell", "given", "crs"),
    [(0.001, None, "EPSG:4326"), (0.001, "local", None), (1, None, None), (0.05, "EPSG:4269", "EPSG:4269")],
)
def test_small_positions_with_no_crs(tmp_path, cell, given, crs):
    assert open_grid(write_tiff(tmp_path / "a.tif", -DEPTH, cell, None, (3, 50)), given).crs == crs


def test_true_spacing_in_mercator_and_in_feet(tmp_path):
    sixty_north = write_tiff(tmp_path / "a.tif", -DEPTH, 10, "EPSG:3857", (0, 8_399_738))
    assert open_grid(sixty_north).cell == pytest.approx(5.01, abs=0.01)
    feet = write_tiff(tmp_path / "b.tif", -DEPTH, 10, "EPSG:2249", (800_000, 2_950_000))
    assert open_grid(feet).cell == pytest.approx(3.048, abs=1e-4)


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize(
    ("stored", "profile", "cause"),
    [
        (-DEPTH, {"cell": 0.05, "crs": None, "corner": (3, 50)}, "degrees or metres"),
        (-DEPTH, {"crs": "EPSG:4326"}, "not longitude and latitude"),
        (-DEPTH, {"transform": Affine(2, 1, WEST, 1, -2, NORTH)}, "rotated"),
        (-DEPTH, {"transform": None, "crs": None}, "no place on the map"),
        (-DEPTH * 1000, {}, "not depths in metres"),
        (DEPTH.astype("u1"), {"describe": lambda file: file.write_colormap(1, {1: (1, 2, 3)})}, "a picture"),
        (DEPTH * np.nan, {}, "every cell of the grid is empty"),
    ],
)
def test_refusals(tmp_path, stored, profile, cause):
    with pytest.raises(InputError, match=rf"a\.tif: .*{cause}"):
        open_grid(write_tiff(tmp_path / "a.tif", stored, **profile)).require_values()


@pytest.mark.parametrize("kept", [9, 300, 5000, 600_000])
def test_cut_file(tmp_path, kept):
    path = write_tiff(tmp_path / "a.tif", -tilted(500, 500), tiled=True, nodata=np.nan)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=r"cut or corrupt|no place"):
        open_grid(path).read()
