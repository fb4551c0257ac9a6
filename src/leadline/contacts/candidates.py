"""Everything that might be an object on a pair of strips, outlined, measured and described."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from leadline.contacts.cfar import find_seeds, score_strip
from leadline.contacts.features import feature_bank
from leadline.contacts.geometry import Solids, solve_solids
from leadline.contacts.outlines import Outlines, trace_outlines
from leadline.contacts.strip import Strip
from leadline.model.soundings import Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Candidates:
    side: str
    strip: Strip
    outlines: Outlines
    solids: Solids
    bank: dict[str, Array]


def find_candidates(strips: Mapping[str, Strip]) -> Iterator[Candidates]:
    """On fine cells and then on coarse ones. `strips` has one side of a run or both, by name."""
    for scaled in (strips, {side: strip.coarser() for side, strip in strips.items()}):
        scored = {side: score_strip(strip) for side, strip in scaled.items()}
        for side, scores in scored.items():
            outlines = trace_outlines(scores, *find_seeds(scaled[side], scores))
            if not len(outlines):
                continue
            row, _, start = outlines.seeds.T
            solids = solve_solids(scaled[side], outlines, scores.shadow[row, start])
            others = [other.contrast for other in scored.values() if other is not scores]
            opposite = others[0] if others else np.zeros((1, 1), "f4")
            bank = feature_bank(scaled[side], scores, outlines, solids, opposite)
            yield Candidates(side=side, strip=scaled[side], outlines=outlines, solids=solids, bank=bank)
