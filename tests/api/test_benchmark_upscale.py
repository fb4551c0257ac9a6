import json
from dataclasses import replace

import numpy as np
import pytest

import leadline
from leadline.cli.failures import run
from leadline.model.errors import LeadlineError
from leadline.upscaling.model import read_model, save_model
from tests.deep_seabed import hill_grid, means_of
from tests.rasters import write_tiff


def written(path, depth, cell):
    return write_tiff(path, -depth, cell, describe=lambda file: file.set_band_description(1, "elevation"))


@pytest.fixture
def grids(tmp_path):
    return [written(tmp_path / f"{name}.tif", hill_grid(96, 96, seed=n), 50) for n, name in enumerate("a&")]


def test_both_tests_make_one_page_and_its_figures(grids, tmp_path, capsys):
    arguments = [*map(str, grids), "--method", "GR, sit 1998,network", "-o", str(tmp_path / "scores.html")]
    assert run(["benchmark", "upscale", *arguments, "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures == json.loads((tmp_path / "scores.json").read_text())
    for test in "internal", "external":
        summary = figures["tests"][test]["summary"]
        assert set(summary) == {"bicubic", "mean-preserving", "sit-1998", "gr", "network"}
        assert summary["gr"]["bicubic"]["gain"] > summary["mean-preserving"]["bicubic"]["gain"] > 0
    tested = [(row["region"], row["trained_on"]) for row in figures["tests"]["external"]["regions"]]
    assert tested == [("&.tif", "a.tif"), ("a.tif", "&.tif")]
    page = (tmp_path / "scores.html").read_text(encoding="utf-8")
    assert "&amp;.tif" in page
    assert page.count("Shaded relief") == 4 * 6
    assert all(words in page for words in ("Hypsometry", "Roughness", "not for navigation"))


def test_a_shifted_product_gives_no_false_gain(grids, tmp_path):
    shifted = means_of(hill_grid(96, 96, east=400), 4)
    coarse = written(tmp_path / "coarse.tif", shifted + np.random.default_rng(0).normal(0, 1, (24, 24)), 200)
    result = leadline.benchmark_upscale(grids[0], coarse=coarse, methods="bicubic")
    assert result.figures["regions"][0]["offset"]["east"] == pytest.approx(400, abs=3)
    alone = leadline.benchmark_upscale(grids[0], methods="bicubic")
    real, ideal = (each.figures["tests"]["internal"]["regions"][0]["methods"] for each in (result, alone))
    assert real["bicubic"]["rmse"] == pytest.approx(ideal["bicubic"]["rmse"], rel=0.1)
    assert "400 m east" in str(result)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"methods": "magic"}, "--method is 'magic'"),
        ({"test": "external"}, "needs two fine grids"),
        ({"test": "both"}, "--test is 'both'"),
        ({"factor": 8}, "a.tif: .* too few"),
        ({"output": "scores.pdf"}, "end the name in .html"),
    ],
)
def test_what_cannot_be_scored_is_named(grids, options, cause):
    with pytest.raises(LeadlineError, match=cause):
        leadline.benchmark_upscale(grids[0], **{"methods": "gr", **options})


def test_the_network_is_tuned_on_the_other_region(grids):
    pytest.importorskip("torch")
    result = leadline.benchmark_upscale(grids, methods="tuned", test="external", minutes=0.02)
    for row in result.figures["tests"]["external"]["regions"]:
        assert row["methods"]["tuned"]["against"]["bicubic"]["gain"] > 0
        assert 0 < row["methods"]["tuned"]["inside_band"] <= 1


def test_a_model_that_has_learnt_from_the_grid_is_pointed_out(grids, tmp_path):
    save_model(tmp_path / "seen.npz", replace(read_model(), card={"grids": [str(grids[0])]}))
    result = leadline.benchmark_upscale(
        grids, methods="network", model=tmp_path / "seen.npz", test="internal"
    )
    (warning,) = result.figures["warnings"]
    assert warning.startswith(f"{grids[0]}: the network may have learnt from this grid")
