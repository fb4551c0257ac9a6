"""How well the default cleaner does: on the trials, real lines and simulated surveys that it never saw.

python benchmarks/accuracy.py ../shared
"""

import argparse
import json
import logging
import subprocess
import sys
import tempfile
from dataclasses import astuple
from pathlib import Path

import numpy as np

import leadline
from leadline.evaluation.cleaning_scores import CleaningScore, score_cleaning
from leadline.evaluation.practice import FIRST_TEST_SEED, practice_surveys

#: The fewest errors of any peer at its best setting, from the trials' README.
BEST_PEER = {"harbour": 22_512, "tidal": 22_393, "outcrop": 11_281, "seamount": 12_119}
QUIET_LINES = (
    "all/Belgica_0077.all",
    "all/Investigator_0000_EM710.all",
    "all/turbeams_6641.all",
    "kmall/OS04_2165.kmall",
)
SCORE_BINS = (0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def trials(folder, seed, work):
    row(
        "Trial",
        "Input",
        "Errors",
        "Fewer than the best peer's",
        "Least depths lost",
        "Object soundings lost",
        "Doubtful",
        "Places",
    )
    for name, peer in BEST_PEER.items():
        survey, cleaned = work / name, work / "cleaned.parquet"
        subprocess.run(
            [sys.executable, "-B", folder / "make_survey.py", name, survey, str(seed)],
            check=True,
            capture_output=True,
        )
        for kind in ("gsf",) if name == "tidal" else ("gsf", "xyz"):
            places = leadline.clean(sorted(survey.glob(f"*.{kind}")), cleaned).places
            score = json.loads(
                subprocess.check_output([sys.executable, "-B", folder / "score_cleaning.py", survey, cleaned])
            )
            lost = (
                f"{score['least_depths_lost']} of {score['objects']}",
                f"{score['object_soundings_lost']:.2%}",
            )
            row(
                name,
                kind.upper(),
                f"{score['errors']:,}",
                f"{peer / score['errors']:.1f}×",
                *lost,
                f"{score['doubtful_share']:.2%}",
                len(places),
            )


def real_lines(folder, work):
    row("Real line", "Soundings", "Newly rejected", "Doubtful")
    for name in QUIET_LINES:
        result = leadline.clean(folder / name, work / "cleaned.parquet")
        row(
            Path(name).name,
            f"{result.soundings:,}",
            *(f"{n / result.soundings:.2%}" for n in (result.newly_rejected, result.doubtful)),
        )


def simulated(count):
    scores, bins = {"ordered": [], "bare": []}, {"ordered": 0, "bare": 0}
    for seed in range(FIRST_TEST_SEED, FIRST_TEST_SEED + count):
        for family, survey in practice_surveys(seed).items():
            cleaned, truth = leadline.clean(survey.blocks), survey.truth
            scores[family].append(
                astuple(score_cleaning(truth, cleaned.depth, cleaned.rejected, cleaned.doubtful))
            )
            score = cleaned.score[truth.scored].astype(float)
            bins[family] += np.array(
                [
                    np.histogram(score, SCORE_BINS, weights=w)[0]
                    for w in (None, score, 1.0 * (truth.fault[truth.scored] > 0))
                ]
            )
    row("Input", "Outliers kept", "Good rejected", "Least depths lost", "Object soundings lost", "Doubtful")
    for family, rows in scores.items():
        total = CleaningScore(*np.sum(rows, axis=0))
        row(
            family,
            f"{total.outliers_kept / total.outliers:.1%}",
            f"{total.good_rejected / (total.soundings - total.outliers):.3%}",
            f"{total.least_depths_lost} of {total.objects:,}",
            f"{total.object_soundings_lost / total.object_soundings:.2%}",
            f"{total.doubtful / total.soundings:.2%}",
        )
    for family, (counts, stated, false) in bins.items():
        row(f"{family}: mean score", *(f"{share:.3f}" for share in stated / counts))
        row(f"{family}: share false", *(f"{share:.3f}" for share in false / counts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds data/ and trials/")
    parser.add_argument("--seed", type=int, default=1, help="of the trials; the peers' errors are for seed 1")
    parser.add_argument("--surveys", type=int, default=150, help="how many simulated surveys to score")
    options = parser.parse_args()
    logging.getLogger("leadline").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        trials(options.shared / "trials", options.seed, Path(scratch))
        real_lines(options.shared / "data" / "multibeam", Path(scratch))
    if options.surveys:
        simulated(options.surveys)
