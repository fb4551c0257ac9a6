"""From probabilities to verdicts. A real hazard lost costs far more than a false sounding kept."""

from dataclasses import dataclass

import numpy as np

from leadline.bathymetry.cleaning.records import FAULTS, Kind
from leadline.bathymetry.cleaning.tile import Case
from leadline.model.reasons import Reason
from leadline.model.soundings import Array, Soundings

#: What rejecting a true sounding costs, where keeping a false one costs 1: of the seabed, an object, its summit.
COSTS = np.array([1.0, 8.0, 400.0], np.float32)
#: A shoal that is kept goes to a person when it is more likely than this to be false.
DOUBT = 0.2


@dataclass(frozen=True)
class Verdicts:
    #: The probability that a sounding is false.
    score: Array
    reason: Array

    @property
    def rejected(self) -> Array:
        return np.asarray((self.reason >= Reason.SPIKE) & (self.reason < Reason.OBJECT))

    @property
    def doubtful(self) -> Array:
        return np.asarray(self.reason == Reason.POSSIBLE_OBJECT)


def decide(case: Case, chances: Array, sign_assumed: bool) -> Verdicts:
    true, faults = chances[:, : len(Kind)], chances[:, len(Kind) :]
    score, real = faults.sum(axis=1), true[:, Kind.OBJECT] + true[:, Kind.SUMMIT]
    shoal = sign_assumed | (case.evidence.height > 0)
    rejected = score > true @ COSTS
    doubtful = ~rejected & shoal & (score > DOUBT) & (true[:, 1:] @ COSTS[1:] > true[:, Kind.SEABED])
    reason = np.select(
        [rejected, doubtful, real > 0.5],
        [np.array(FAULTS)[faults.argmax(axis=1)], Reason.POSSIBLE_OBJECT, Reason.OBJECT],
    )
    return Verdicts(np.clip(score, 0, 1), reason.astype("u1"))


def apply_verdicts(soundings: Soundings, rows: Array, verdicts: Verdicts) -> Soundings:
    """Earlier rejections stand, with a score of 1. Soundings that passed the screen score 0."""
    rejected, reason, score = (
        soundings.rejected.copy(),
        soundings.reason.copy(),
        soundings.rejected.astype("f4"),
    )
    rejected[rows], reason[rows], score[rows] = verdicts.rejected, verdicts.reason, verdicts.score
    return soundings.with_columns(
        rejected=rejected, reason=reason, score=score, doubtful=reason == Reason.POSSIBLE_OBJECT
    )
