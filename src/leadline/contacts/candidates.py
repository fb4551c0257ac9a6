"""Everything that might be an object on a pair of strips, outlined, measured and described."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from leadline.contacts.cfar import Scores, find_seeds, score_strip
from leadline.contacts.features import Bank, first_features, further_features
from leadline.contacts.geometry import Solids, solve_solids
from leadline.contacts.outlines import REACH, Outlines, trace_outlines
from leadline.contacts.strip import Strip
from leadline.contacts.windows import detection_windows
from leadline.model.soundings import Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Candidates:
    side: str
    strip: Strip
    outlines: Outlines
    solids: Solids
    bank: Bank
    #: Round the start of each one's shadow.
    windows: Array


def coarsened(strips: Mapping[str, Strip]) -> dict[str, Strip]:
    return {side: strip.coarser() for side, strip in strips.items()}


def find_candidates(
    sizes: Iterable[Mapping[str, Strip]],
    screen: Callable[[Bank], Array],
    scores_of: Callable[[Strip], Scores] = score_strip,
) -> Iterator[Candidates]:
    """Each of `sizes` has one side of a run or both, by name, on cells of one size.

    `screen` says from the cheaper features which candidates are worth the others.
    """
    for scaled in sizes:
        scored = {side: scores_of(strip) for side, strip in scaled.items()}
        for side, scores in scored.items():
            strip = scaled[side]
            outlines = trace_outlines(scores, *find_seeds(strip, scores))
            if not len(outlines):
                continue
            solids = solve_solids(strip, outlines, scores.shadow[outlines.seeds[:, 0], outlines.seeds[:, 2]])
            bank = first_features(strip, scores, outlines, solids)
            if not (kept := screen(bank)).any():
                continue
            outlines, solids, bank = outlines[kept], solids[kept], {name: bank[name][kept] for name in bank}
            others = [other.contrast for other in scored.values() if other is not scores]
            bank |= further_features(
                scores, outlines, solids, others[0] if others else np.zeros((1, 1), "f4")
            )
            windows = detection_windows(scores.contrast, outlines.seeds[:, 0], solids.shadow_start[:, REACH])
            yield Candidates(
                side=side, strip=strip, outlines=outlines, solids=solids, bank=bank, windows=windows
            )
