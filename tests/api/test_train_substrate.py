import json

import numpy as np
import pytest
import rasterio

import leadline
from leadline.cli.failures import run
from leadline.model.errors import InputError, OptionError, OutputError
from leadline.substrate.model import load_model
from tests.rocky_seabed import (
    ROCK,
    SAND,
    SIDE,
    WEST,
    elevation,
    read_bands,
    shorten_training,
    square,
    truth,
    write_raster,
    write_shapes,
)

pytest.importorskip("torch")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A grid, labels on its northern two thirds, and a model of them."""
    folder, labels = tmp_path_factory.mktemp("site"), truth()
    labels[128:] = 0
    write_raster(folder / "depth.tif", elevation(truth()))
    write_raster(folder / "labels.tif", labels, nodata=0)
    (folder / "classes.csv").write_text(
        f"from,to,name,colour\n{SAND},{SAND},sand,\n{ROCK},{ROCK},rock,#aa0000"
    )
    with pytest.MonkeyPatch.context() as patch:
        shorten_training(patch, 40)
        given = [
            "--labels",
            folder / "labels.tif",
            "--classes",
            folder / "classes.csv",
            "-o",
            folder / "model",
        ]
        assert run(list(map(str, ["train", "substrate", folder / "depth.tif", *given]))) == 0
    return folder


def test_a_partial_map_becomes_a_whole_one_with_its_codes_names_and_colours(site, tmp_path):
    result = leadline.classify(site / "depth.tif", tmp_path / "map.tif", model=site / "model")
    assert (read_bands(tmp_path / "map.tif")[0] == truth())[128:].mean() > 0.9
    assert result.unlike < 0.02 * SIDE**2
    with rasterio.open(tmp_path / "map.tif") as file:
        assert (file.tags()[f"CLASS_{ROCK}"], file.colormap(1)[ROCK]) == ("rock", (170, 0, 0, 255))
    model = load_model(site / "model")
    scores = model.card["scores"]
    assert min(scores["network"]["kappa"], scores["forest"]["kappa"]) > 0.75
    assert len(model.networks) == (2 if model.share else 1)


def test_ground_far_deeper_than_the_training_is_marked(site, tmp_path, caplog):
    deep = write_raster(tmp_path / "deep.tif", elevation(truth()) - 200)
    assert leadline.classify(deep, tmp_path / "map.tif", model=site / "model").unlike == SIDE**2
    assert "unlike" in caplog.text


def test_fine_tuning_starts_from_the_weights_and_an_interrupted_run_leaves_a_checkpoint(
    site, tmp_path, monkeypatch
):
    shorten_training(monkeypatch, 3)
    monkeypatch.setattr("leadline.learning.training._CHECKPOINTS", -1)
    given = {"labels": site / "labels.tif", "classes": site / "classes.csv"}

    def interrupt(step, done):
        if step == "Validating":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        leadline.train_substrate(
            site / "depth.tif", tmp_path / "tuned", **given, model=site / "model", progress=interrupt
        )
    assert [path.name for path in tmp_path.iterdir()] == ["tuned.checkpoint"]
    monkeypatch.setattr("leadline.learning.training._CHECKPOINTS", 999)
    result = leadline.train_substrate(
        site / "depth.tif", tmp_path / "tuned", **given, model=tmp_path / "tuned.checkpoint"
    )
    assert result.card["scores"]["network"]["kappa"] > 0.75


def test_a_split_keeps_its_test_labels_from_training(site, tmp_path, monkeypatch):
    shorten_training(monkeypatch, 2)
    parts = [(square(0, 0, 64, 96), {"role": "train"}), (square(0, 64, 192, 128), {"role": "Test"})]
    split = write_shapes(tmp_path / "split.geojson", parts)
    result = leadline.train_substrate(
        site / "depth.tif", tmp_path / "model", labels=site / "labels.tif", split=split
    )
    assert result.card["labelled_cells"] == 64 * 64


def test_bad_input_is_named_before_any_training(site, tmp_path):
    def train(grid=site / "depth.tif", labels=site / "labels.tif", output=tmp_path / "model", **options):
        leadline.train_substrate(grid, output, labels=labels, **options)

    with pytest.raises(InputError, match=r"far\.tif: no label .* CRS"):
        train(labels=write_raster(tmp_path / "far.tif", truth(), west=WEST + 5000))
    with pytest.raises(InputError, match="only class on the grid is class 7"):
        train(labels=write_raster(tmp_path / "one.tif", np.full((9, 9), ROCK, "u1")))
    with pytest.raises(InputError, match="empty"):
        train(write_raster(tmp_path / "empty.tif", np.full((9, 9), np.nan, "f4")))
    with pytest.raises(OptionError, match="--backscatter"):
        train(layers=["depth,backscatter"])
    with pytest.raises(OutputError, match="never overwritten"):
        train(output=site / "labels.tif")
    assert not (tmp_path / "model").exists()


def test_the_benchmark_trains_on_ten_combinations_of_inputs(site, tmp_path, monkeypatch):
    shorten_training(monkeypatch, 2)
    echoes = write_raster(tmp_path / "echoes.tif", truth().astype("f4"))
    leadline.benchmark_substrate(
        site / "depth.tif", tmp_path / "scores.json", labels=site / "labels.tif", backscatter=echoes
    )
    figures = json.loads((tmp_path / "scores.json").read_text())
    assert len(figures["inputs"]) == 10
    assert list(figures["methods"]) == ["majority class", "depth alone", "forest", "network", "kept model"]
    assert figures["test_cells"] + figures["models"][0]["labelled_cells"] < 128 * SIDE
    assert figures["methods"]["forest"]["kappa"] > 0.9


def test_real_sample_points_and_backscatter_make_a_map(shared_data, tmp_path, monkeypatch):
    shorten_training(monkeypatch, 2)
    folder, model = shared_data / "substrate" / "bedford_basin", tmp_path / "model"
    grid, echoes = folder / "bbdepth.tif", folder / "bb20*.tif"
    trained = leadline.train_substrate(grid, model, labels=folder / "X_y_ID_label.csv", backscatter=echoes)
    assert (trained.card["labelled_cells"], trained.card["classes"]) == (
        27,
        ["very fine", "fine", "medium", "coarse"],
    )
    with pytest.raises(InputError, match="give the backscatter with --backscatter"):
        leadline.classify(grid, tmp_path / "map.tif", model=model)
    result = leadline.classify(grid, tmp_path / "map.tif", model=model, backscatter=echoes)
    assert sum(result.cells.values()) == np.isfinite(read_bands(grid)).sum()
