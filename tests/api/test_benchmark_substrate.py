import numpy as np
import pytest
from sklearn import metrics

import leadline
from leadline.model.errors import InputError
from leadline.simulation.bedrock import BEDROCK, BOULDERS, rocky_ground
from tests.rocky_seabed import CELL, read_bands, square, write_raster, write_shapes

SCENE = rocky_ground(np.random.default_rng([3000, 1]), CELL)


def test_the_scores_are_those_of_the_map_that_classify_writes(tmp_path, monkeypatch):
    for module in "survey.substrate_mapping", "evaluation.substrate_trial":
        monkeypatch.setattr(f"leadline.{module}.SIDE", 256)
    grid, labels = (
        write_raster(tmp_path / "r&d.tif", -SCENE.depth),
        write_raster(tmp_path / "map.tif", SCENE.truth),
    )
    (table := tmp_path / "classes.csv").write_text("from,to,name\n1,1,\n2,0,\n3,0,\n4,0,")
    split = write_shapes(tmp_path / "split.geojson", [(square(0, 100, 320, 220), {"role": "test"})])
    result = leadline.benchmark_substrate(
        grid, tmp_path / "scores.html", labels=labels, classes=table, split=split, model="bedrock"
    )
    tested = np.isfinite(SCENE.depth) & (np.arange(320) >= 100)
    leadline.classify(grid, tmp_path / "out.tif", model="bedrock")
    bands, rock = read_bands(tmp_path / "out.tif")[:, tested], SCENE.truth[tested] == BEDROCK

    kept = result.figures["methods"]["kept model"]
    assert kept["confusion"] == metrics.confusion_matrix(rock, bands[0]).tolist()
    assert kept["kappa"] == pytest.approx(metrics.cohen_kappa_score(rock, bands[0]), abs=1e-4)
    assert kept["by_class"]["users_accuracy"][1] == pytest.approx(
        metrics.precision_score(rock, bands[0]), abs=1e-4
    )
    assert result.figures["methods"]["majority class"]["accuracy"] == pytest.approx(1 - rock.mean(), abs=1e-4)
    boulders = next(row for row in result.figures["over_prediction"] if row["original"] == str(BOULDERS))
    share = (SCENE.truth[tested][bands[0] == 1] == BOULDERS).mean()
    assert boulders["share_of_mapped"][1] == pytest.approx(share, abs=1e-4)
    row = next(row for row in result.figures["thresholds"]["bedrock"] if row["threshold"] == 0.8)
    assert row["dice"] == pytest.approx(metrics.f1_score(rock, bands[2] >= 80), abs=0.005)
    page = (tmp_path / "scores.html").read_text("utf-8")
    assert "r&amp;d.tif" in page
    assert page.count('alt="reference"') == 4


def test_labels_of_other_classes_than_the_models_are_named(tmp_path):
    grid = write_raster(tmp_path / "depth.tif", -SCENE.depth)
    labels = write_shapes(tmp_path / "map.geojson", [(square(0, 0, 9, 9), {"class": "kelp"})])
    with pytest.raises(InputError, match=r"has the classes kelp.*--classes"):
        leadline.benchmark_substrate(grid, labels=labels, model="bedrock")
