import numpy as np
import pytest

from leadline.evaluation.upscale_regions import FOLDS, means_region
from leadline.model.errors import InputError
from leadline.upscaling.holes import bridged
from leadline.upscaling.interpolation import mean_preserving
from leadline.upscaling.model import SHIPPED, read_model
from tests.deep_seabed import hill_grid, means_of


@pytest.fixture(scope="module")
def model():
    return read_model()


def rms(errors):
    return np.sqrt(np.nanmean(errors**2))


@pytest.mark.parametrize("factor", range(2, 17))
def test_every_factor_keeps_the_means_and_beats_interpolation(model, factor):
    fine = hill_grid(40 * factor, 36 * factor, 300 / factor, shortest=500)
    depth, band = model.network(factor, True).with_band(coarse := means_of(fine, factor))
    assert np.abs(means_of(depth, factor) - coarse).max() < 0.01 and band.min() > 0
    assert rms(depth - fine) < rms(mean_preserving(coarse, factor) - fine)


def test_depth_height_of_relief_and_direction_do_not_matter(model):
    coarse, network = hill_grid(40, 44, 300), model.network(4, True)
    usual = network(coarse)
    detail = rms(usual - mean_preserving(coarse, 4))
    assert rms((network(coarse / 8 + 500) - 500) * 8 - usual) < detail / 4
    assert rms(np.rot90(network(np.rot90(coarse.T)), -1).T - usual) < detail / 4


@pytest.mark.parametrize("means", [True, False])
def test_level_ground_stays_level(model, means):
    assert np.abs(model.network(3, means)(np.full((5, 7), 4321, "f4")) - 4321).max() < 0.02


@pytest.mark.parametrize("name", FOLDS[2])
def test_shipped_model_gains_on_real_regions_that_it_has_not_seen(model, shared_data, name):
    assert not any(name in grid for grid in model.card["grids"])
    coarse, fine, _ = means_region(shared_data / "grids", name, 4).pair
    depth, band = model.network(4, True).with_band(coarse)
    assert rms(depth - fine) < rms(mean_preserving(bridged(coarse), 4) - fine)
    assert 0.9 < np.mean((np.abs(depth - fine) <= band)[np.isfinite(fine)]) < 0.98


@pytest.mark.parametrize("part", ["graph", "widening", "trust"])
def test_a_damaged_model_is_named(tmp_path, part):
    arrays = dict(np.load(SHIPPED))
    np.savez(tmp_path / "bad.npz", **arrays | {part: arrays[part][:1]})
    with pytest.raises(InputError, match=r"bad\.npz: is damaged"):
        read_model(tmp_path / "bad.npz")
