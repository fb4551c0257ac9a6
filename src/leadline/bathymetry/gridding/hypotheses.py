"""The depth hypotheses of one node: each a Kalman filter, watched by West and Harrison's monitor."""

import math

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array

#: Columns of the table of hypotheses. Depths in it are counted from any reference near the node's depth.
#: WEIGHT is the inverse of the posterior variance, and EVIDENCE the log of the cumulative Bayes factor.
COUNT, WEIGHT, MOMENT, SQUARES, MEAN, EVIDENCE, RUN = range(7)
MOST_HYPOTHESES = 32

ESTIMATE_OFFSET = 4.0
BAYES_FACTOR = 0.135
RUN_LENGTH = 5
#: A sounding this many standard deviations from a forecast speaks neither for it nor against it.
_NEUTRAL = ESTIMATE_OFFSET / 2
_LEAST_EVIDENCE = math.log(BAYES_FACTOR)

#: This many soundings that agree are not a flier.
SUPPORT = 3


@kernel
def track(depths: Array, variances: Array, count: int, table: Array) -> int:
    """Feed soundings to the hypotheses that suit them, opening more as needed; return how many there are."""
    held = min(count, 0)  # A plain 0 would have Numba compile `_assign` twice.
    for at in range(count):
        depth, variance, best = depths[at], variances[at], np.uint64(0)
        # Most soundings speak for the first hypothesis, which leaves its monitor as it is.
        error = depth * table[0, WEIGHT] - table[0, MOMENT]
        room = _NEUTRAL**2 * table[0, WEIGHT] * (1 + variance * table[0, WEIGHT])
        if not held or error * error > room or table[0, EVIDENCE] < 0:
            best = np.uint64(_assign(depth, variance, held, table))
            held += int(np.int64(best) == held)
        weight = 1 / variance
        table[best, COUNT] += 1
        table[best, WEIGHT] += weight
        table[best, MOMENT] += weight * depth
        table[best, SQUARES] += weight * depth * depth
    for one in range(held):
        table[one, MEAN] = table[one, MOMENT] / table[one, WEIGHT]
    return held


@kernel
def _assign(depth: float, variance: float, held: int, table: Array) -> int:
    """The hypothesis that best forecasts a sounding or, if its monitor objects, a new and empty one."""
    best, misfit = 0, math.inf
    for one in range(held):
        weight = table[one, WEIGHT]
        trial = (depth * weight - table[one, MOMENT]) ** 2 / (weight * (1 + variance * weight))
        if trial < misfit:
            best, misfit = one, trial
    earlier = table[best, EVIDENCE]
    evidence = ESTIMATE_OFFSET * (_NEUTRAL - math.sqrt(misfit)) + (earlier if earlier < 0 else 0.0)
    run = table[best, RUN] + 1 if earlier < 0 else 1.0
    if evidence >= _LEAST_EVIDENCE and run <= RUN_LENGTH:
        table[best, EVIDENCE], table[best, RUN] = evidence, run
        return best
    table[best, EVIDENCE] = table[best, RUN] = 0.0
    best = held
    if held == MOST_HYPOTHESES:
        best = 0
        for one in range(held):
            best = one if table[one, COUNT] < table[best, COUNT] else best
    for column in range(table.shape[1]):
        table[best, column] = 0.0
    return best


@kernel
def merge(table: Array, held: int, noise: float) -> int:
    """Join hypotheses that are one surface split by its noise; return how many are left.

    The monitor opens a hypothesis for every sounding in the tail, so among hundreds of soundings several
    would share the seabed between them, each to one side of it.
    """
    one = 0
    while one < held:
        other = one + 1
        while other < held and abs(table[other, MEAN] - table[one, MEAN]) > 4 * noise:
            other += 1
        if other == held:
            one += 1
            continue
        held -= 1
        for column in range(MEAN):
            table[one, column] += table[other, column]
        for column in range(MEAN + 1):
            table[other, column] = table[held, column]
        table[one, MEAN] = table[one, MOMENT] / table[one, WEIGHT]
    return held


@kernel
def choose(table: Array, held: int, predicted: float, clearance: float, needed: float) -> int:
    """The hypothesis to believe.

    The most soundings win, or if none has many, the nearest to the predicted depth. Then the shoalest one
    more than `clearance` above that takes its place, if it has the support `needed`.
    """
    seabed = 0
    for one in range(1, held):
        if table[one, COUNT] > table[seabed, COUNT]:
            seabed = one
    if table[seabed, COUNT] < SUPPORT:
        for one in range(held):
            if abs(table[one, MEAN] - predicted) < abs(table[seabed, MEAN] - predicted):
                seabed = one
    chosen, limit = seabed, table[seabed, MEAN] - clearance
    for one in range(held):
        if table[one, MEAN] < limit:
            # Nothing lies over the top of a pile, but more always lies over a knot in a cloud of noise.
            support = table[one, COUNT]
            for other in range(held):
                support -= (
                    table[other, COUNT] / 2 if table[other, MEAN] < table[one, MEAN] - clearance else 0.0
                )
            if support >= needed:
                chosen, limit = one, table[one, MEAN]
    return chosen
