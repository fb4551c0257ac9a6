"""Items viewed to reach 90% of the objects among the candidates, with labels standing in for a reviewer.

    python benchmarks/active_review.py ../shared/data/contacts/2018 --model MODEL

The model must not have been trained on these pictures. Frames repeat, and a verdict on one copy helps with
the next, so the replay is run again on one frame from each group.
"""

import argparse
import math
import time

import numpy as np

import leadline
from leadline.contacts.ranking import Ranker
from leadline.evaluation.labelled import read_labelled
from leadline.evaluation.picture_scores import boxes_hit
from leadline.survey.detection import contact_search
from leadline.survey.review.queue import question

SHARE, DRAWS = 0.9, 15


def replay(contacts, hits, learning):
    """The candidates viewed, in order; the last ranking; and the seconds that each ranking took."""
    ranker, verdicts, found, seconds = Ranker(contacts), {}, set(), []
    wanted, ranking = math.ceil(SHARE * len(set().union(*hits))), ranker.rank({})
    fixed = iter(ranking.likeliest)
    while len(found) < wanted:
        number = question(ranking, len(verdicts)) if learning else int(next(fixed))
        number = int(ranking.likeliest[0]) if number is None else number
        verdicts[number] = bool(hits[number])
        found |= hits[number]
        if learning:
            began = time.process_time()
            ranking = ranker.rank(verdicts)
            seconds.append(time.process_time() - began)
    return list(verdicts), ranking, seconds


def candidates_on(pictures, contacts):
    """Those of these pictures, and the labelled objects that each one hits."""
    by_name = {picture.path.name: picture for picture in pictures}
    kept = [contact for contact in contacts if contact.source in by_name]
    inside = (boxes_hit([(one.row, one.column)], by_name[one.source])[0] for one in kept)
    return kept, [
        {(one.source, box) for box in np.flatnonzero(boxes)} for one, boxes in zip(kept, inside, strict=True)
    ]


def on_all_frames(pictures, contacts):
    contacts, hits = candidates_on(pictures, contacts)
    objects, labelled = len(set().union(*hits)), sum(len(picture.kinds) for picture in pictures)
    print(f"{len(pictures)} frames, {len(contacts)} candidates, {objects} of {labelled} objects among them")
    fixed = replay(contacts, hits, False)[0]
    active, last, seconds = replay(contacts, hits, True)
    print(f"All frames: fixed {len(fixed)}, learning {len(active)}: {len(fixed) / len(active):.2f}x fewer")
    print(f"  A perfect ranking would be {len(fixed) / math.ceil(SHARE * objects):.2f}x fewer")
    left = sum(bool(hits[number]) for number in last.likeliest)
    print(f"  Real candidates then unseen: {left}; estimated {last.remaining:.0f} {last.remaining_range}")
    print(f"  Ranking again: median {np.median(seconds) * 1e3:.1f} ms, longest {max(seconds) * 1e3:.1f} ms")
    group = {picture.path.name: picture.group for picture in pictures}
    wasted = [[group[contacts[one].source] for one in order if not hits[one]] for order in (fixed, active)]
    gains = np.sign([wasted[0].count(name) - wasted[1].count(name) for name in set(group.values())])
    print(
        f"  Groups with fewer, as many and more false items: {np.bincount(1 - gains, minlength=3).tolist()}"
    )


def on_one_frame_a_group(pictures, contacts):
    ratios = []
    for seed in range(DRAWS):
        chosen = {
            pictures[n].group: pictures[n] for n in np.random.default_rng(seed).permutation(len(pictures))
        }
        some = candidates_on(chosen.values(), contacts)
        fixed, active = (len(replay(*some, learning)[0]) for learning in (False, True))
        ratios.append(fixed / active)
    print(
        f"One frame from each of {len(chosen)} groups: median {np.median(ratios):.2f}x fewer "
        f"({min(ratios):.2f} to {max(ratios):.2f} over {DRAWS} draws)"
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", nargs="+", help="labelled pictures")
    parser.add_argument("--model", help="default: the one that ships")
    parser.add_argument("--min-score", type=float, default=0.05, help="of a candidate; default: as in review")
    options = parser.parse_args()
    pictures = read_labelled(options.paths)
    seen = set(contact_search(options.model).model.card.get("trained_on", ()))
    if count := sum(picture.digest in seen for picture in pictures):
        parser.error(f"the model was trained on {count} of these pictures; give one that was not")
    contacts = leadline.detect(
        [one.path for one in pictures], min_score=options.min_score, model=options.model
    )
    on_all_frames(pictures, contacts)
    on_one_frame_a_group(pictures, contacts)


if __name__ == "__main__":
    main()
