import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import leadline
from leadline.cli.failures import run
from leadline.evaluation import train_upscale as shipping
from leadline.evaluation.upscale_training.tuning import tuned
from leadline.model.errors import LeadlineError
from leadline.upscaling.interpolation import bicubic, mean_preserving
from leadline.upscaling.method import Pair
from leadline.upscaling.model import read_model, save_model
from tests.api.test_upscale import as_grid, saved
from tests.deep_seabed import hill_grid, means_of


def blurred_pair(seed):
    """As from a sensor with a wide footprint."""
    fine = hill_grid(270, 270, 80, seed=seed, shortest=500)
    return Pair(gaussian_filter(means_of(fine, 3), 0.9, mode="nearest"), fine, False)


def test_tuning_on_another_sensor_gains_on_other_ground_with_an_honest_band():
    model, (coarse, fine, _) = tuned([blurred_pair(0)], 600, most_steps=50), blurred_pair(1)
    depth, band = model.network(3, False).with_band(coarse)
    before = read_model().network(3, False)(coarse)
    assert np.std(depth - fine) < 0.85 * min(np.std(before - fine), np.std(bicubic(coarse, 3) - fine))
    assert 0.88 < np.mean(np.abs(depth - fine) < band) < 0.99


def test_no_gain_gives_the_interpolation_and_says_so(tmp_path):
    coarse = hill_grid(60, 60, 200)
    noise = np.random.default_rng(0).normal(0, 2, (240, 240)).astype("f4")
    fine = mean_preserving(coarse, 4) + noise - means_of(noise, 4).repeat(4, 0).repeat(4, 1)
    save_model(tmp_path / "m.npz", model := tuned([Pair(coarse, fine, True)], 600, most_steps=5))
    assert not model.card["scores"]["gains"], model.card["scores"]
    assert "no gain" in str(leadline.upscale(as_grid(coarse), tmp_path / "a.tif", model=tmp_path / "m.npz"))
    result = leadline.upscale(as_grid(coarse), model=tmp_path / "m.npz")
    assert np.abs(result.depth - mean_preserving(coarse, 4)).max() < 0.01
    assert 0.92 < np.mean(np.abs(result.depth - fine) < result.uncertainty) < 0.98


@pytest.mark.parametrize("method", ["network", "a+"])
def test_command_reports_the_offset_and_its_model_is_used(tmp_path, capsys, method):
    fine = saved(tmp_path / "fine.tif", -hill_grid(300, 300, shortest=400), 50.0)
    moved = gaussian_filter(hill_grid(300, 300, east=300, shortest=400), 2)
    coarse, model = saved(tmp_path / "coarse.tif", -means_of(moved, 3), 150.0), tmp_path / "model"
    options = ["--coarse", str(coarse), "--method", method, "--minutes", "0.02", "-o", str(model)]
    assert run(["train", "upscale", str(fine), *options]) == 0
    assert "m east" in capsys.readouterr().out
    assert leadline.upscale(coarse, model=model).depth.shape == (300, 300)
    if method != "network":
        with pytest.raises(LeadlineError, match="only --factor 3"):
            leadline.upscale(coarse, model=model, factor=4)


def test_bad_input_is_named_before_training(tmp_path):
    fine, output = as_grid(hill_grid(200, 200), 50.0), tmp_path / "model.npz"
    cases = {
        "does not overlap": (fine, {"coarse": as_grid(hill_grid(50, 50), west=600_000)}),
        "too few": (as_grid(hill_grid(40, 40)), {}),
        "nothing to learn": (fine, {"method": "bicubic"}),
        "above 0": (fine, {"minutes": 0}),
    }
    for message, (grid, options) in cases.items():
        with pytest.raises(LeadlineError, match=message):
            leadline.train_upscale(grid, output, **options)
    assert not list(tmp_path.iterdir())


def test_shipped_weights_come_only_from_grids_whose_licence_allows_it(shared_data):
    rows = [line.split("\t") for line in (shared_data / "MANIFEST.tsv").read_text("utf-8").splitlines()]
    sources, card = {row[0]: row[1] for row in rows}, read_model().card
    assert card["command"].endswith(f"--steps {shipping.STEPS}")
    assert all(sources[f"grids/{grid}"].startswith(("GMRT", "GEBCO")) for grid in card["grids"])
