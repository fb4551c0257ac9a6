import h5py
import numpy as np
import pytest
import rasterio.shutil

from leadline.formats.grids.opening import open_grid
from leadline.model.errors import InputError
from tests.rasters import NORTH, WEST, write_tiff

REFINEMENT = [(name, "u4") for name in ("index", "dimensions_x", "dimensions_y")] + [
    (f"{name}_{axis}", "f4") for name in ("resolution", "sw_corner") for axis in "xy"
]


def seabed(x, y):
    """From the south-west corner."""
    return 20 + 0.1 * x + 0.03 * y


def refined(folder, rock=0.0):
    """Base cells of 32 m: nodes 1 m apart in the south-west, 8 m in the south-east, 4 m in the north-west."""
    path, base = folder / "a.bag", write_tiff(folder / "base.tif", np.full((2, 2), -5, "f4"), 32)
    rasterio.shutil.copy(base, path, driver="BAG")
    table, nodes = np.zeros((2, 2), REFINEMENT), []
    for row, column, step in (0, 1, 8), (0, 0, 1), (1, 0, 4):
        along = np.arange(step / 2, 32, step)
        table[row, column] = len(nodes), len(along), len(along), step, step, step / 2, step / 2
        nodes += [(-seabed(32 * column + x, 32 * row + y), 0.1) for y in along for x in along]
    nodes = np.array([nodes], [("depth", "f4"), ("depth_uncrt", "f4")])
    nodes["depth"][0, 5] += rock
    nodes["depth"][0, 16] = 1e6
    with h5py.File(path, "a") as file:
        file["BAG_root"].update(varres_metadata=table, varres_refinements=nodes)
        for name, value in {"min_resolution": 1.0, "max_resolution": 8.0}.items():
            file["BAG_root/varres_metadata"].attrs.update({f"{name}_{axis}": value for axis in "xy"})
    return path


def test_coarse_refinements_leave_neither_holes_nor_steps(tmp_path):
    grid = open_grid(refined(tmp_path))
    assert (grid.window.box, grid.cell, grid.crs) == ((WEST, NORTH - 64, WEST + 64, NORTH), 1, "EPSG:32631")
    truth = seabed(np.arange(64) + 0.5, np.arange(64)[::-1, None] + 0.5)
    truth[:32, 32:] = truth[63, 0] = np.nan
    np.testing.assert_allclose(grid.read(), truth, atol=1e-4)


def test_least_depth_of_a_coarse_refinement_is_kept(tmp_path):
    assert np.nanmin(open_grid(refined(tmp_path, rock=15)).read()) == pytest.approx(seabed(44, 12) - 15)


def test_cut_file(tmp_path, capfd):
    path = refined(tmp_path)
    path.write_bytes(path.read_bytes()[:-3000])
    with pytest.raises(InputError, match="cut or corrupt"):
        open_grid(path)
    assert not capfd.readouterr().err
