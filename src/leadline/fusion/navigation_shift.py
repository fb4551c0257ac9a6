"""The navigation error that many contacts share, from the pattern that two lists have in common."""

import math
from typing import NamedTuple

import numpy as np

from leadline.model.soundings import Array

#: Shares of one list's contacts that the other may hold. The one that fits best is taken.
_REPEATED = np.array([0.03, 0.1, 0.3, 0.6, 0.9])
#: Fewer contacts that moved alike could truly have moved.
_FEWEST = 3
#: The odds, as a logarithm, by which a shift must beat none.
_EVIDENCE = math.log(200)
#: Shifts that are tried, and contacts that judge them.
_MOST_TRIED, _MOST_JUDGES = 500, 400


class Places(NamedTuple):
    #: Eastings and northings, a row a contact.
    at: Array
    #: Of each coordinate, in square metres.
    variance: Array

    def some(self, which: Array) -> "Places":
        return Places(self.at[which], self.variance[which])


def pairs_within(before: Places, after: Places, reach: Array | float) -> tuple[Array, Array]:
    """The numbers of each earlier contact and each later one within reach of it."""
    from scipy.spatial import KDTree

    near = KDTree(after.at).query_ball_point(before.at, reach, return_sorted=True)
    first = np.repeat(np.arange(len(near)), [len(found) for found in near])
    return first, np.array([number for found in near for number in found], "i8")


def common_shift(before: Places, after: Places, largest: float) -> tuple[Array, int]:
    """What the later positions have had added, and how many contacts bear it out; zeros if none is proven.

    Each nearby pair proposes its offset. An offset is weighed by how much likelier it makes the other pairs
    than chance does, so new, gone and moved contacts have no pull on it.
    """
    none = np.zeros(2), 0
    if min(len(before.at), len(after.at)) < _FEWEST or largest <= 0:
        return none
    reach = largest + 3 * math.sqrt(np.median(before.variance) + np.median(after.variance))
    judges = np.unique(pairs_within(before, after, reach)[0])
    if len(judges) < _FEWEST:
        return none
    before = before.some(judges[:: len(judges) // _MOST_JUDGES + 1])
    first, second = pairs_within(before, after, reach)
    offsets, variance = after.at[second] - before.at[first], before.variance[first] + after.variance[second]
    crowding = np.bincount(first)[first] / (math.pi * reach**2)

    def weigh(shift: Array) -> tuple[float, Array]:
        """The log odds against chance, and the probability that each pair is one object."""
        nearness = np.exp(-np.sum((offsets - shift) ** 2, axis=1) / (2 * variance)) / (2 * math.pi * variance)
        odds = nearness / crowding
        totals = 1 + np.outer(_REPEATED, np.bincount(first, odds) - 1)
        evidence = np.log(totals).sum(axis=1)
        best = evidence.argmax()
        return float(evidence[best]), _REPEATED[best] * odds / totals[best, first]

    proposed = offsets[np.hypot(*offsets.T) <= largest]
    tried = [np.zeros(2), *proposed[:: len(proposed) // _MOST_TRIED + 1]]
    # In a row of moorings, a whole step fits nearly as well as none: the smaller shift is the likelier.
    shift = max(tried, key=lambda shift: weigh(shift)[0] - 2 * math.hypot(*shift) / largest)
    for _ in range(10):
        weights = weigh(shift)[1] / variance + 1e-300
        shift = weights @ offsets / weights.sum()
    evidence, same = weigh(shift)
    support = round(float(same.sum()))
    # Of so many shifts that could be told apart, one will fit by luck.
    luck = math.log(max(largest**2 / (2 * np.median(variance)), 1))
    proven = support >= _FEWEST and evidence - max(weigh(np.zeros(2))[0], 0) > luck + _EVIDENCE
    return (shift, support) if proven else none
