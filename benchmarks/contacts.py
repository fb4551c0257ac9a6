"""How well `leadline.detect` does: on the real lines, and on simulated searches that it never saw.

python benchmarks/contacts.py ../shared --split test

The rules of the measure are in docs/simulator.md.
"""

import argparse
import itertools
import logging
import math
import tempfile
from pathlib import Path

import numpy as np

import leadline
from leadline.evaluation.contact_practice import GROUNDS, TEST, VALIDATION, practice_scene
from leadline.evaluation.contact_scores import Scores, score, together
from leadline.formats.xtf_writer import write_xtf

#: The pings and samples, all to starboard, that each wreck spans. Model-labelled from the waterfalls.
WRECKS = {
    "scotsman-iver2.xtf": (range(165, 380), range(140, 570)),
    "Demowreck.xtf": (range(175, 705), range(280, 680)),
    "000_1236.xtf": (range(155, 605), range(30, 105)),
}
CUTS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
VOLUMES = (1, 1.5, 3, 10, math.inf)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def real(folder):
    heading("Real line", "Contacts", "Ranks on the wreck", "Its height", "Check", "Result")
    for name, (pings, samples) in WRECKS.items():
        contacts = leadline.detect(folder / name)
        on_wreck = {
            rank: one
            for rank, one in enumerate(contacts, 1)
            if one.side == "starboard" and one.row in pings and one.column in samples
        }
        height = max((one.height or 0 for one in on_wreck.values()), default=0)
        checks = {"the wreck is one contact": len(on_wreck) == 1}
        if name == "000_1236.xtf":
            checks["the hull in the water column is listed"] = bool(on_wreck)
        else:
            checks["the wreck heads the list"] = 1 in on_wreck
        if name == "scotsman-iver2.xtf":
            checks["3 m or more, in a list of at most 20"] = height >= 3 and len(contacts) <= 20
        for check, passed in checks.items():
            row(name, len(contacts), list(on_wreck), f"{height:.1f} m", check, "pass" if passed else "FAIL")


def search(seed, options, roc):
    """The scores of the default list and of a long one, the objects, and the square kilometres scanned."""
    scene = practice_scene(seed)
    with tempfile.TemporaryDirectory() as folder:
        for line in scene.lines:
            write_xtf(Path(folder, line.source), [line])
        default = score(leadline.detect(folder, **options), scene.objects)
        long = score(leadline.detect(folder, min_score=CUTS[0], **options), scene.objects) if roc else None
    runs = [
        np.hypot(np.diff(scan.passage.easting), np.diff(scan.passage.northing)).sum() for scan in scene.scans
    ]
    return default, long, scene.objects, 2 * scene.scans[0].sonar.slant_range * sum(runs) / 1e6


def simulated(first, wanted, options, roc):
    scenes = []
    for seed in itertools.count(first):
        scenes.append(search(seed, options, roc))
        grounds = [thing.ground for scene in scenes for thing, _ in scene[0].objects]
        rough = np.isin(grounds, ("sand waves", "rock")).mean()
        # Five scenes in a row hold every kind of ground.
        if len(scenes) % 5 == 0 and len(grounds) >= wanted and rough >= 1 / 3:
            break
    defaults, longs, objects, areas = zip(*scenes, strict=True)
    total, area = together(defaults), sum(areas)
    count, listed = len(total.objects), len(total.pairs) + total.false
    print(
        f"\nSimulated, seeds {first} to {seed}: {count:,} objects that count, "
        f"{rough:.0%} of them among sand waves or rock, in {area:.2f} km² of swath."
    )
    heading("Default list", "Result", "Must", "Aim")
    row("Found", share(len(total.pairs), count), "95%", "99%")
    row("False share of the list", share(total.false, listed), "5%", "2%")
    row("Median error of position", f"{total.position_error:.2f} m", "0.5 m", "0.2 m")
    row("Median error of height", f"{total.height_error:.1%}", "15%", "7%")
    heading("Further", "Result")
    row("False: of nothing; duplicates", f"{len(total.stray)}; {len(total.duplicates)}")
    row("False contacts a square kilometre of swath", f"{total.false / area:.0f}")
    uncounted = sum(not thing.counted for scene in objects for thing in scene)
    row("Objects that do not count, listed", share(len(total.excused), uncounted))
    row(
        "False share, were those false too",
        share(total.false + len(total.excused), listed + len(total.excused)),
    )
    within = [
        math.dist((thing.easting, thing.northing), (one.easting, one.northing))
        <= (one.position_uncertainty or 0)
        for thing, one in total.pairs
    ]
    row("Positions within their 95% uncertainty", share(sum(within), len(within)))
    splits(total, defaults)
    if roc:
        heading("Least score", "Found", "False share", "False a km²")
        for least in CUTS:
            cut = together(longs).above(least)
            row(least, f"{cut.found:.1%}", f"{cut.false_share:.1%}", f"{cut.false / area:.0f}")


def splits(total, scenes):
    names = {
        "Ground": lambda thing: thing.ground,
        "Kind": lambda thing: thing.kind,
        "Cubic metres, from": lambda thing: max(least for least in VOLUMES if least <= thing.volume),
        "Lines over it": lambda thing: len(thing.lines),
    }
    for title, name_of in names.items():
        heading(title, "Objects", "Found", "Position", "Height")
        for name in sorted({name_of(thing) for thing, _ in total.objects}):
            part = Scores([pair for pair in total.objects if name_of(pair[0]) == name], [], [], [])
            errors = f"{part.position_error:.2f} m", f"{part.height_error:.1%}"
            row(name, len(part.objects), f"{part.found:.1%}", *errors)
    heading("Scenes mostly of", "Found", "False share")
    for name in dict.fromkeys(GROUNDS):
        part = together(scene for ground, scene in zip(itertools.cycle(GROUNDS), scenes) if ground == name)
        row(name, f"{part.found:.1%}", f"{part.false_share:.1%}")


def share(count, whole):
    return f"{count / max(whole, 1):.1%} ({count:,} of {whole:,})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path, nargs="?", help="the folder that holds data/sidescan")
    parser.add_argument("--split", choices=("validation", "test"), default="validation")
    parser.add_argument(
        "--objects", type=int, default=1000, help="how many simulated objects to score, at least"
    )
    parser.add_argument("--no-roc", action="store_true", help="leave out the ROC table, in half the time")
    parser.add_argument("--model", type=Path, help="for the simulated scenes")
    parser.add_argument("--method", help="for the simulated scenes")
    arguments = parser.parse_args()
    logging.getLogger("leadline").setLevel(logging.ERROR)
    if arguments.shared:
        real(arguments.shared / "data" / "sidescan")
    if arguments.objects:
        options = {name: vars(arguments)[name] for name in ("model", "method") if vars(arguments)[name]}
        first = TEST if arguments.split == "test" else VALIDATION
        simulated(first, arguments.objects, options, not arguments.no_roc)


if __name__ == "__main__":
    main()
