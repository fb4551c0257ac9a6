"""The accuracy of upscaling on nine real regions, each scored by models that have not seen it.

    python benchmarks/upscale.py WORK [classical4 classical15 network real] [--models FOLDER]

Each part leaves its figures in WORK, and the table is made from all that are there. The parts `network` and
`real` need the networks fold0.npz to fold2.npz in FOLDER, each trained without that fold of the regions:

    python -m leadline.evaluation.train_upscale ../shared/data/grids -o FOLDER/fold0.npz --fold 0
"""

import argparse
import json
import time
from functools import cache
from pathlib import Path

from leadline.evaluation.upscale_benchmark import Split, external_test, internal_test
from leadline.evaluation.upscale_entrants import TUNED, chosen_methods, entrants_of
from leadline.evaluation.upscale_regions import FINEST, FOLDS, PARTNERED, REGIONS, means_region, real_region
from leadline.evaluation.upscale_scores import summary, summary_table
from leadline.upscaling.methods import METHODS, NETWORK
from leadline.upscaling.model import read_model

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "grids"
TESTED = {4: REGIONS, 15: FINEST}
#: Of each tuning on a real pair. Steps and not seconds, so that a busy machine gives the same figures.
STEPS = 100


@cache
def region(name, factor):
    return means_region(DATA, name, factor)


def fold_model(options, fold):
    return read_model(options.models / f"fold{fold}.npz")


def across(factor, entrants):
    """`entrants` is given a fold's number."""
    rows = []
    for fold, held in enumerate(FOLDS):
        training = [region(name, factor) for name in REGIONS if name not in held]
        tested = [region(name, factor) for name in held if name in TESTED[factor]]
        rows += external_test([Split(training, tested)], entrants(fold)).rows
    return rows


def classical(factor):
    return lambda _: {f"x{factor}": across(factor, lambda _: entrants_of(list(METHODS)))}


def network(options):
    names = chosen_methods(NETWORK)
    return {f"x{n}": across(n, lambda fold: entrants_of(names, fold_model(options, fold))) for n in TESTED}


def real(options):
    """Five folds within each pair. The network starts from a model that has not seen the region."""
    rows, names = [], chosen_methods([NETWORK, TUNED])
    for fold, held in enumerate(FOLDS):
        regions = [real_region(DATA, name) for name in held if name in PARTNERED]
        print(*regions, sep="\n")
        rows += internal_test(
            regions, entrants_of(names, fold_model(options, fold), 3600, options.steps)
        ).rows
    return {"real": rows}


PARTS = {"classical4": classical(4), "classical15": classical(15), "network": network, "real": real}


def gathered(work):
    """By test and region, the scores of every method in any part."""
    tests = {}
    for path in (work / f"{part}.json" for part in PARTS):
        for test, rows in json.loads(path.read_text()).items() if path.exists() else ():
            for row in rows:
                tests.setdefault(test, {}).setdefault(row["region"], {}).update(row["methods"])
    return tests


def show(test, regions):
    means = summary([{"methods": methods} for methods in regions.values()])
    gains = {name: against["bicubic"]["gain"] for name, against in means.items()}
    print(f"\n{test}, mean of {len(regions)} regions\n{summary_table({'summary': means})}")
    best = max((name for name in gains if name in METHODS and name != "mean-preserving"), key=gains.get)
    ours = [name for name in gains if name not in METHODS]
    for region_name, methods in regions.items():
        cells = [f"bicubic {methods['bicubic']['rmse']:7.2f} m"]
        for name in "mean-preserving", best, *ours:
            against, inside = methods[name]["against"]["bicubic"], methods[name]["inside_band"]
            cells.append(f"{name} {against['gain']:z6.1%} (p {against['p']:.2f})")
            cells += [] if inside is None else [f"in band {inside:.1%}"]
        print(f"  {region_name:<15}", *cells, sep="  ")
    for name in ours if gains[best] > 0 else ():
        print(f"{name}: {gains[name]:.1%}, {gains[name] / gains[best]:.2f} times the gain of {best}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--models", type=Path, metavar="FOLDER")
    parser.add_argument("--steps", type=int, default=STEPS, help="of each tuning on a real pair")
    options = parser.parse_args()
    if set(options.parts) - set(PARTS) or ({"network", "real"} & set(options.parts) and not options.models):
        parser.error(f"the parts are {', '.join(PARTS)}, and the last two need --models")
    options.work.mkdir(parents=True, exist_ok=True)
    for part in options.parts:
        start = time.process_time()
        (options.work / f"{part}.json").write_text(json.dumps(PARTS[part](options)))
        print(f"{part}: {time.process_time() - start:.0f} CPU seconds", flush=True)
    for test, regions in gathered(options.work).items():
        show(test, regions)


if __name__ == "__main__":
    main()
