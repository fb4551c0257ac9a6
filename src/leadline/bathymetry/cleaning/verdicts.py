"""From probabilities to verdicts. A real hazard lost costs far more than a false sounding kept."""

import numpy as np

from leadline.bathymetry.cleaning.records import FAULTS, VERDICT, Kind
from leadline.bathymetry.cleaning.tile import Case
from leadline.model.reasons import Reason
from leadline.model.soundings import Array, Soundings

#: What rejecting a true sounding costs, where keeping a false one costs 1: of the seabed, an object, its summit.
COSTS = np.array([1.0, 8.0, 400.0], np.float32)
#: A shoal that is kept goes to a person when it is more likely than this to be false.
DOUBT = 0.2
#: Faults whose mark in the swath no real thing makes.
_UNMISTAKABLE = Reason.BAD_PING, Reason.SIDE_LOBE, Reason.NOISE


def rejections(rows: Array, chances: Array) -> Array:
    """`VERDICT`s that reject each sounding for its likeliest fault."""
    verdicts, faults = np.empty(len(rows), VERDICT), chances[len(Kind) :]
    verdicts["row"], verdicts["score"] = rows, np.clip(faults.sum(axis=0), 0, 1)
    verdicts["reason"] = np.array(FAULTS)[faults.argmax(axis=0)]
    return verdicts


def is_settled(chances: Array, height: Array, tolerance: Array) -> Array:
    """False beyond doubt from its swath alone. A shoal that a real thing could make waits for the other lines."""
    unmistakable = chances[[len(Kind) + FAULTS.index(fault) for fault in _UNMISTAKABLE]].sum(axis=0) > 0.8
    return np.asarray(
        (COSTS @ chances[: len(Kind)] < 0.02) & (np.abs(height) > tolerance) & (unmistakable | (height < 0))
    )


def decide(case: Case, chances: Array, sign_assumed: bool) -> Array:
    verdicts, true, height = (
        rejections(case.records["row"], chances),
        chances[: len(Kind)],
        case.evidence.height,
    )
    slight = np.abs(height) < case.tolerance
    verdicts["score"][slight] = 0
    score = verdicts["score"]
    condemned = ~slight & (score > COSTS @ true)
    kept = ~condemned | case.records["protected"]
    doubtful = (sign_assumed | (height > 0)) & (score > DOUBT) & (COSTS[1:] @ true[1:] > true[Kind.SEABED])
    real = ~slight & (true[Kind.OBJECT] + true[Kind.SUMMIT] > 0.5)
    verdicts["reason"][kept] = np.select(
        [doubtful | condemned, real], [Reason.POSSIBLE_OBJECT, Reason.OBJECT]
    )[kept]
    return verdicts


def apply_verdicts(soundings: Soundings, verdicts: Array) -> Soundings:
    """Earlier rejections stand, with a score of 1. Soundings that passed the screen score 0."""
    rejected, score = soundings.rejected.copy(), soundings.rejected.astype("f4")
    # Doubt is judged afresh, but an object stays one: a person may have designated it.
    reason = soundings.reason * (soundings.reason != Reason.POSSIBLE_OBJECT)
    rows, reasons = verdicts["row"], verdicts["reason"]
    rejected[rows], score[rows] = np.isin(reasons, FAULTS), verdicts["score"]
    reason[rows] = np.where(reasons > 0, reasons, reason[rows])
    return soundings.with_columns(
        rejected=rejected, reason=reason, score=score, doubtful=reason == Reason.POSSIBLE_OBJECT
    )
