import subprocess
import sys

import numpy as np
import pyogrio
import pytest

import leadline
from leadline.model.errors import InputError, OptionError, OutputError
from leadline.simulation.bedrock import BEDROCK, rocky_ground
from leadline.substrate.model import SHIPPED
from tests.rocky_seabed import CELL, elevation, read_bands, truth, write_raster

SCENE = rocky_ground(np.random.default_rng([3000, 1]), CELL)
DEPTH = SCENE.depth.copy()
DEPTH[100:130, 40:90] = np.nan


@pytest.fixture
def grid(tmp_path):
    return write_raster(tmp_path / "depth.tif", -DEPTH, nodata=np.nan)


def mapped(grid, **options):
    leadline.classify(grid, grid.with_name("map.tif"), model="bedrock", **options)
    return read_bands(grid.with_name("map.tif"))


def test_the_starter_finds_simulated_rock_and_no_data_never_becomes_a_class(grid):
    bands, known = mapped(grid), np.isfinite(DEPTH)
    assert ((bands == 255) == ~known).all()
    assert ((bands[0] == 1) == (SCENE.truth == BEDROCK))[known].mean() > 0.9
    assert np.abs(bands[1:3].sum(0)[known].astype(int) - 100).max() <= 1


def test_small_blocks_on_threads_give_the_map_of_one_block(grid, monkeypatch):
    whole = mapped(grid)
    monkeypatch.setattr("leadline.survey.substrate_mapping.SIDE", 256)
    cut = mapped(grid, threads=1)
    assert (cut[0] == whole[0]).mean() > 0.995
    assert np.abs(cut[2].astype(int) - whole[2])[:, 254:258].mean() < 2
    np.testing.assert_array_equal(mapped(grid, threads=3), cut)


@pytest.mark.parametrize(("target", "code"), [(None, 1), ("Not Bedrock", 0)])
def test_a_threshold_gives_its_class_just_where_the_probability_reaches_it(grid, target, code):
    bands = mapped(grid, threshold=0.895, target=target)
    np.testing.assert_array_equal(bands[0] == code, (bands[1 + code] >= 90) & np.isfinite(DEPTH))


@pytest.mark.parametrize("shape", [(1, 1), (3, 40), (17, 9)])
def test_a_grid_smaller_than_a_patch_works(tmp_path, shape):
    bands = mapped(write_raster(tmp_path / "small.tif", elevation(truth(*shape))))
    assert bands.shape == (4, *shape)
    assert bands.max() <= 100


@pytest.mark.parametrize("model", ["bedrock", None])
def test_polygons_cover_the_cells_of_each_class(grid, tmp_path, model):
    result = leadline.classify(grid, tmp_path / "map.gpkg", model=model)
    codes, areas = pyogrio.raw.read(tmp_path / "map.gpkg", columns=["code", "area_m2"])[3]
    assert {code: round(areas[codes == code].sum() / CELL**2) for code in set(codes)} == result.cells
    assert sorted(path.name for path in tmp_path.iterdir()) == ["depth.tif", "map.gpkg"]


def test_what_does_not_suit_the_model_is_named_with_the_remedy(grid, tmp_path):
    fine = write_raster(tmp_path / "fine.tif", -DEPTH, cell=0.1)
    with pytest.raises(InputError, match=r"fine\.tif: has cells of 0\.1 m.*--cell 0\.5"):
        mapped(fine)
    assert mapped(fine, cell=0.5).shape == (4, 64, 64)
    with pytest.raises(InputError, match="cells of 100 m"):
        mapped(write_raster(tmp_path / "coarse.tif", -DEPTH, cell=100.0))
    with pytest.raises(InputError, match="leave the backscatter out"):
        mapped(grid, backscatter=grid)
    with pytest.raises(InputError, match="empty"):
        mapped(write_raster(tmp_path / "empty.tif", DEPTH * np.nan))
    with pytest.raises(OptionError, match="between 0 and 1"):
        mapped(grid, threshold=70)
    with pytest.raises(OptionError, match="--model"):
        leadline.classify(grid, tmp_path / "map.tif", threshold=0.7)
    with pytest.raises(OutputError, match="never overwritten"):
        leadline.classify(grid, grid, model="bedrock")
    (cut := tmp_path / "cut.model").write_bytes(SHIPPED["bedrock"].read_bytes()[:9000])
    with pytest.raises(InputError, match=r"cut\.model: is damaged"):
        leadline.classify(grid, tmp_path / "map.tif", model=cut)


def test_a_model_runs_without_the_training_libraries(grid, tmp_path):
    script = (
        "import sys; sys.modules.update(torch=None, onnx=None, sklearn=None); import leadline;"
        "leadline.classify(*sys.argv[1:], model='bedrock')"
    )
    subprocess.run([sys.executable, "-c", script, grid, tmp_path / "map.tif"], check=True)
