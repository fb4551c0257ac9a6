"""How a cleaning compares with the truth of a simulated survey."""

from dataclasses import dataclass

import numpy as np

from leadline.model.soundings import Array
from leadline.model.truth import Truth


@dataclass(frozen=True)
class CleaningScore:
    soundings: int
    outliers: int
    outliers_kept: int
    good_rejected: int
    doubtful: int
    object_soundings: int
    object_soundings_lost: int
    #: Objects with five soundings or more, and those whose top was cut by more than Special Order allows.
    objects: int
    least_depths_lost: int

    @property
    def errors(self) -> int:
        return self.outliers_kept + self.good_rejected


def score_cleaning(truth: Truth, depth: Array, rejected: Array, doubtful: Array) -> CleaningScore:
    """A doubtful sounding counts as kept."""
    false, true = truth.scored & (truth.fault > 0), truth.scored & (truth.fault == 0)
    hits = np.flatnonzero(true & (truth.object > 0))
    objects = [
        own for number in np.unique(truth.object[hits]) if len(own := hits[truth.object[hits] == number]) >= 5
    ]
    cuts = [(depth[own].min(), depth[own].min(where=~rejected[own], initial=np.inf)) for own in objects]
    return CleaningScore(
        soundings=len(depth),
        outliers=int(false.sum()),
        outliers_kept=int((false & ~rejected).sum()),
        good_rejected=int((true & rejected).sum()),
        doubtful=int(doubtful.sum()),
        object_soundings=len(hits),
        object_soundings_lost=int(rejected[hits].sum()),
        objects=len(objects),
        least_depths_lost=sum(bool(kept - least > np.hypot(0.25, 0.0075 * least)) for least, kept in cuts),
    )
