import numpy as np
import pytest

from leadline.model.errors import InputError
from leadline.substrate.features import LAYERS, Recipe
from leadline.survey.substrate_ground import Ground
from tests.rocky_seabed import CELL, WEST, elevation, truth, write_raster

ELEVATION = elevation(truth())


@pytest.mark.parametrize("grain", [1, 8])
def test_a_view_depends_neither_on_the_tiles_nor_on_the_window(tmp_path, grain):
    echoes = write_raster(tmp_path / "echoes.tif", truth().astype("f4"))
    whole = Ground(write_raster(tmp_path / "whole.tif", ELEVATION), echoes)
    write_raster(tmp_path / "tile1.tif", ELEVATION[:, 90:], west=WEST + 90 * CELL)
    write_raster(tmp_path / "tile2.tif", ELEVATION[:, :100])
    tiled, recipe = Ground(tmp_path / "tile*.tif", echoes), Recipe(LAYERS, grain)
    one, other = whole.view(recipe, whole.window), tiled.view(recipe, tiled.window.part(48, 80, 96, 96))
    rows, columns = np.array([40, 50]), np.array([45, 33])
    np.testing.assert_allclose(one.measures[:, 48:144, 80:176], other.measures, atol=2e-3)
    expected = one.features(one.local(), rows + 48, columns + 80)
    assert expected.shape == (2, recipe.feature_count)
    np.testing.assert_allclose(other.features(other.local(), rows, columns), expected, atol=2e-3)


def test_backscatter_of_two_surveys_is_brought_to_one_level(tmp_path):
    echoes = np.random.default_rng(6).normal(-20, 3, ELEVATION.shape).astype("f4")
    write_raster(tmp_path / "year1.tif", echoes[:, :100])
    write_raster(tmp_path / "year2.tif", echoes[:, 60:] + 7, west=WEST + 60 * CELL)
    ground = Ground(write_raster(tmp_path / "depth.tif", ELEVATION), tmp_path / "year*.tif")
    np.testing.assert_allclose(
        ground.view(Recipe(("backscatter",), 1), ground.window).measures[0], echoes, atol=1e-4
    )


def test_grids_that_do_not_go_together_are_named(tmp_path):
    fine, coarse = (
        write_raster(tmp_path / "a.tif", ELEVATION),
        write_raster(tmp_path / "b.tif", ELEVATION, 10.0),
    )
    with pytest.raises(InputError, match=r"b\.tif: has cells of 10 m.*--cell 10"):
        Ground([fine, coarse])
    assert Ground([fine, coarse], cell=10).window.width == 192
    with pytest.raises(InputError, match="backscatter misses the grid"):
        Ground(fine, write_raster(tmp_path / "far.tif", ELEVATION, west=WEST + 9000))
    slopes = Ground(fine, holds="slope")
    with pytest.raises(InputError, match="--holds depth"):
        slopes.read(slopes.window)
