"""Which contacts of two surveys are the same object, and what became of the others."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leadline.fusion.navigation_shift import Places, common_shift, pairs_within
from leadline.model.contacts import Contact
from leadline.model.soundings import Array

#: In the order of the output.
CHANGES = ("new", "moved", "not_surveyed_before", "gone", "not_surveyed_again", "no_position", "unchanged")

#: Standard deviations that hold 95% and 99% of errors in the plane.
_RADIUS, _GATE = 2.448, 3.035
#: No position is known better, in metres at 95%.
_BEST_KNOWN = 0.5
#: The largest ratio of sizes, each with a metre added, at which two contacts are one object: in one place,
#: where a wreck may have been seen only in part, and in two.
_ALIKE_IN_PLACE, _ALIKE_MOVED = 4.0, 1.6


@dataclass(frozen=True)
class Side:
    """One of the two surveys, in the CRS of the comparison."""

    contacts: Sequence[Contact]
    #: Whether it saw each of these places, given as rows of easting and northing; None if that is not known.
    covers: Callable[[Array], Array] | None = None


class Change(NamedTuple):
    #: One of `CHANGES`.
    change: str
    #: The contact's number in each list.
    before: int | None
    after: int | None
    #: East and north from the earlier place to the later, in metres, without the shifts.
    step: tuple[float, float] | None = None


class Shift(NamedTuple):
    """What navigation added to the later survey's positions, or to one line's, against the other survey."""

    east: float
    north: float
    #: Contacts that bear it out.
    support: int
    line: str | None = None


def find_changes(
    before: Side, after: Side, uncertainty: float = 5.0, max_shift: float = 50.0, max_move: float = 30.0
) -> tuple[list[Change], list[Shift]]:
    """`uncertainty` is the 95% radius of a contact that has none of its own."""
    old, new = (_Placed(side, uncertainty) for side in (before, after))
    shifts = list(_align(old, new, max_shift))
    reach = _GATE * np.sqrt(old.places.variance + new.places.variance.max(initial=0))
    first, second = pairs_within(old.places, new.places, reach)
    variance = old.places.variance[first] + new.places.variance[second]
    misfit = _distance(old, new, first, second) ** 2 / variance / _GATE**2
    unlike = _unlikeness(old, new, first, second) / math.log(_ALIKE_IN_PLACE)
    same = _assigned(first, second, np.where((misfit <= 1) & (unlike <= 1), misfit + unlike, np.inf))
    # Absence is evidence only where the other survey looked.
    gone, come = old.seen_by(new), new.seen_by(old)
    gone[same[0]] = come[same[1]] = False
    first, second = pairs_within(old.places, new.places, max_move)
    unlike = _unlikeness(old, new, first, second) / math.log(_ALIKE_MOVED)
    cost = _distance(old, new, first, second) / max(max_move, 1e-9) + unlike
    moved = _assigned(first, second, np.where(gone[first] & come[second] & (unlike <= 1), cost, np.inf))

    changes = [
        Change(name, old.numbers[one], new.numbers[other], tuple((new.at[other] - old.at[one]).tolist()))
        for name, pairs in (("unchanged", same), ("moved", moved))
        for one, other in zip(*pairs, strict=True)
    ]
    left = old.others({change.before for change in changes}, gone, "gone", "not_surveyed_again")
    changes += [Change(name, number, None) for number, name in left]
    left = new.others({change.after for change in changes}, come, "new", "not_surveyed_before")
    changes += [Change(name, None, number) for number, name in left]
    return sorted(
        changes, key=lambda one: (CHANGES.index(one.change), one.after or 0, one.before or 0)
    ), shifts


class _Placed:
    """The contacts of one side that have a position, in an order that is not the file's."""

    def __init__(self, side: Side, uncertainty: float) -> None:
        self.side = side
        table = np.array(
            [
                (one.easting, one.northing, one.position_uncertainty, one.length, one.height)
                for one in side.contacts
            ],
            "f8",
        ).reshape(-1, 5)
        order = np.lexsort(table.T)
        order = order[np.isfinite(table[order, :2]).all(axis=1)]
        self.numbers: list[int] = order.tolist()
        self.at, radius, self.sizes = table[order, :2], table[order, 2], table[order, 3:]
        self.radius = np.maximum(np.where(radius > 0, radius, uncertainty), _BEST_KNOWN)
        #: `at` is shifted in place.
        self.places = Places(self.at, (self.radius / _RADIUS) ** 2)
        self.lines = np.array([side.contacts[number].source for number in self.numbers], str)
        #: What the survey as a whole was shifted by.
        self.shift = np.zeros(2)

    def seen_by(self, other: "_Placed") -> Array:
        """Whether the other survey covered each place, and the ground round it where the object could be."""
        if other.side.covers is None or not self.numbers:
            return np.ones(len(self.numbers), bool)
        ring = np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)]) / 2
        points = self.at[:, None] + other.shift + self.radius[:, None, None] * ring
        return np.asarray(other.side.covers(points.reshape(-1, 2)).reshape(-1, len(ring)).all(axis=1))

    def others(self, paired: set[int | None], seen: Array, sure: str, unsure: str) -> list[tuple[int, str]]:
        names = dict.fromkeys(range(len(self.side.contacts)), "no_position")
        names |= {number: sure if seen[one] else unsure for one, number in enumerate(self.numbers)}
        return [(number, name) for number, name in names.items() if number not in paired]


def _align(old: _Placed, new: _Placed, largest: float) -> Iterator[Shift]:
    """The whole survey first, and then each line, since a wrong layback shifts opposite lines apart."""
    new.shift, support = common_shift(old.places, new.places, largest)
    if support:
        new.at -= new.shift
        yield Shift(float(new.shift[0]), float(new.shift[1]), support)
    for moving, fixed in ((new, old), (old, new)):
        lines = np.unique(moving.lines)
        for line in lines.tolist() if len(lines) > 1 else ():
            back, support = common_shift(moving.places.some(moving.lines == line), fixed.places, largest)
            if support:
                moving.at[moving.lines == line] += back
                yield Shift(-float(back[0]), -float(back[1]), support, line)


def _distance(old: _Placed, new: _Placed, first: Array, second: Array) -> Array:
    return np.asarray(np.hypot(*(new.at[second] - old.at[first]).T))


def _unlikeness(old: _Placed, new: _Placed, first: Array, second: Array) -> Array:
    """The log ratio of lengths or of heights, whichever is larger; 0 where neither is known."""
    ratios = np.log((np.abs(old.sizes[first]) + 1) / (np.abs(new.sizes[second]) + 1))
    return np.asarray(np.nan_to_num(np.abs(ratios)).max(axis=1))


def _assigned(first: Array, second: Array, cost: Array) -> tuple[Array, Array]:
    """The pairs of least total cost, with no contact in two. Costs run from 0 to 2, or are infinite."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    allowed = np.isfinite(cost)
    if not allowed.any():
        return first[allowed], second[allowed]
    # Each earlier contact may take a column of its own, and so stay single.
    single, width = np.arange(first.max() + 1), second.max() + 1
    places = np.append(first[allowed], single), np.append(second[allowed], width + single)
    weights = np.append(1 + cost[allowed], np.full(len(single), 3.001))
    rows, columns = min_weight_full_bipartite_matching(csr_matrix((weights, places)))
    return rows[columns < width], columns[columns < width]
