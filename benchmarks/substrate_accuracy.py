"""The accuracy of seabed maps, on real and simulated ground that was kept from training.

    python benchmarks/substrate_accuracy.py WORK [simulated st_anns boulder_creek bedford massachusetts]

Each part leaves its page, with maps beside the reference, in WORK. All but `simulated` need ../shared/data.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pyogrio
import rasterio
import shapely

import leadline
from leadline.evaluation.substrate_scores import Scores, score_table
from leadline.evaluation.train_bedrock import TRAINING_SEED, laid_out
from leadline.simulation.bedrock import BEDROCK, GROUNDS

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "substrate"
#: Neither the starter model's training nor any choice of settings saw these scenes.
TEST_SEED, SCENES = TRAINING_SEED + 1000, 128


def show(result):
    print(result)
    print("95% intervals:", result.figures["interval"])
    for card in result.figures["models"]:
        print("Kept the", card["kept"], "after steps", card["steps"], "on", card["split"])


def simulated(work):
    """The starter model as shipped."""
    depths, _, kinds = laid_out((TEST_SEED, scene) for scene in range(SCENES))
    rows = [f"{code},{int(code == BEDROCK)}" for code, _ in enumerate(GROUNDS, 1)]
    (table := work / "bedrock.csv").write_text("\n".join(["from,to", *rows]))
    result = leadline.benchmark_substrate(
        depths, work / "simulated.html", labels=kinds, classes=table, model="bedrock", crs="local"
    )
    show(result)
    for name, scores in result.figures["methods"].items():
        print(f"Dice of bedrock, {name}: {scores['by_class']['dice'][1]:.3f}")
    for name, row in zip(GROUNDS, result.figures["over_prediction"], strict=True):
        print(f"{name}: {row['share_of_test']:.1%} of the test, {row['share_of_mapped'][1]:.1%} of the rock")


def st_anns(work):
    folder = DATA / "st_anns_bank"
    grids, labels, split = folder / "*_depth.tif", folder / "*_labels2018.tif", folder / "split.geojson"
    show(
        leadline.benchmark_substrate(
            grids, work / "st_anns.html", labels=labels, split=split, compare_inputs=False
        )
    )


def boulder_creek(work):
    """Each half of the eight patches is tested with a model of the other half."""
    folder, matrices, outlines = DATA / "boulder_creek_land", {}, []
    (table := work / "boulder.csv").write_text(
        "from,to,name\n10,1,bedrock\n20,0,colluvium\n30,ignore\n35,ignore\n"
    )
    for path in sorted(folder.glob("*_slope.tif")):
        with rasterio.open(path) as patch:
            outlines.append(shapely.box(*patch.bounds).wkb)
            place = {"crs": patch.crs.to_wkt(), "geometry_type": "Polygon"}
    for half in 0, 1:
        roles = np.array(["test" if index // 4 == half else "train" for index in range(8)], object)
        pyogrio.raw.write(
            split := work / f"half{half}.gpkg", np.array(outlines, object), [roles], ["role"], **place
        )
        result = leadline.benchmark_substrate(
            folder / "*_slope.tif",
            work / f"boulder_creek{half}.html",
            labels=folder / "*_labels.tif",
            classes=table,
            split=split,
            holds="slope",
            compare_inputs=False,
        )
        show(result)
        for name, scores in result.figures["methods"].items():
            matrices[name] = matrices.get(name, 0) + np.array(scores["confusion"])
    pooled = {
        name: Scores(matrix).summary() | {"dice": Scores(matrix).by_class()["dice"][1]}
        for name, matrix in matrices.items()
    }
    print(score_table("Both halves; Dice is bedrock's", pooled, ("dice", "accuracy", "kappa")))


def bedford(work):
    folder = DATA / "bedford_basin"
    given = {"labels": folder / "X_y_ID_label.csv", "backscatter": folder / "bb20*.tif"}
    grid, model = folder / "bbdepth.tif", work / "bedford.model"
    show(leadline.benchmark_substrate(grid, work / "bedford.html", **given, folds=5, compare_inputs=False))
    print(leadline.train_substrate(grid, model, **given))
    print(leadline.classify(grid, work / "bedford.tif", model=model, backscatter=given["backscatter"]))


def massachusetts(work):
    grid = DATA / "massachusetts_unlabelled" / "bathy5m.tif"
    print(leadline.classify(grid, work / "massachusetts.tif", model="bedrock"))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (simulated, st_anns, boulder_creek, bedford, massachusetts)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the pages and maps")
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.parts:
        wall, cpu = time.monotonic(), time.process_time()
        parts[name](options.work)
        print(
            f"{name}: {time.monotonic() - wall:.0f} s, {time.process_time() - cpu:.0f} s of CPU\n", flush=True
        )
