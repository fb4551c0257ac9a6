"""Sightings from all runs and lines, sorted into the objects that they are of."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from leadline.contacts.echoes import SURE
from leadline.contacts.gathering import APART
from leadline.contacts.sightings import Seen, Sighting
from leadline.model.soundings import Array

#: Metres. Beyond this, two passes are not taken for one object however poor the navigation.
_FARTHEST = 8.0
#: A pass that shows something like an object this near to it may only be misplaced, and has not missed it.
_MISPLACED = 15.0
#: Fainter sightings keep no objects apart.
_COUNTS = 0.2
_SQUARE = 50.0


class Neighbourhood:
    """Finds the numbers of the sightings that were put near a place."""

    def __init__(self) -> None:
        self._squares: dict[tuple[str, int, int], list[int]] = defaultdict(list)

    def put(self, sighting: Sighting, number: int) -> None:
        for square in self._under(sighting, 0):
            self._squares[square].append(number)

    def near(self, sighting: Sighting, within: float) -> list[int]:
        return sorted({n for square in self._under(sighting, within) for n in self._squares.get(square, ())})

    @staticmethod
    def _under(sighting: Sighting, margin: float) -> Iterator[tuple[str, int, int]]:
        reach = sighting.footprint.sides[0] + margin
        xs, ys = (
            range(int((v - reach) // _SQUARE), int((v + reach) // _SQUARE) + 1)
            for v in sighting.footprint.centre
        )
        return (("" if sighting.placed else sighting.source, x, y) for x in xs for y in ys)


def merge(sightings: Iterable[Sighting]) -> list[list[Sighting]]:
    """For each object, its sighting on each pass, surest first. The pairs that fit best are joined first."""
    ordered = sorted(sightings, key=lambda one: (-one.score, one.source, one.row, one.column, one.side))
    index, pairs = Neighbourhood(), []
    for number, sighting in enumerate(ordered):
        for other in index.near(sighting, _FARTHEST):
            if (misfit := _misfit(sighting, ordered[other])) < 1:
                pairs.append((misfit - 0.5 * sighting.score, other, number))
        index.put(sighting, number)
    objects, owner = [[number] for number in range(len(ordered))], list(range(len(ordered)))
    for _, *pair in sorted(pairs):
        kept, other = sorted(owner[number] for number in pair)
        one, two = (ordered[number] for number in pair)
        # What one pass saw apart stays apart, unless a view of a structure spans it.
        spanned = (
            one.footprint.gap(two.footprint)
            < (-np.inf, APART[1], np.inf)[_is_structure(one) + _is_structure(two)]
        )
        met = ((ordered[a], ordered[b]) for a, b in product(objects[kept], objects[other]))
        apart = (_same_pass(a, b) and min(a.score, b.score) > _COUNTS and _misfit(a, b) >= 1 for a, b in met)
        if kept != other and (spanned or not any(apart)):
            for number in objects[other]:
                owner[number] = kept
            objects[kept], objects[other] = objects[kept] + objects[other], []
    return [_by_pass([ordered[number] for number in sorted(numbers)]) for numbers in objects if numbers]


def _is_structure(sighting: Sighting) -> bool:
    return sighting.structure and sighting.score >= SURE


def _same_pass(one: Sighting, other: Sighting) -> bool:
    """A long file can pass a place twice. A second pass is many more pings away than any wreck is long."""
    return one.source == other.source and (one.side is None or abs(one.row - other.row) < 1500)


def _misfit(one: Sighting, other: Sighting) -> float:
    """Under 1 where they may be one object."""
    gap = max(one.footprint.gap(other.footprint), 0)
    apart = APART[_is_structure(one) + _is_structure(other)]
    if _same_pass(one, other):
        if one.side != other.side:
            # Which side of the track a thing lies on is least sure near nadir.
            return gap / (0.3 * (one.altitude or 0) + apart)
        return gap / (apart + (one.side is None))
    if not (one.placed and other.placed):
        return np.inf
    allowed = min(1 + float(np.hypot(one.position_uncertainty, other.position_uncertainty)), _FARTHEST)
    allowed = max(allowed / (1 if one.structure == other.structure else 2), apart)
    return max(gap / allowed, min(math.dist(one.footprint.centre, other.footprint.centre) / 30, 0.6))


def _by_pass(sightings: list[Sighting]) -> list[Sighting]:
    """One for each pass, from sightings that are surest first."""
    passes: list[Sighting] = []
    for sighting in sightings:
        n = next((n for n, other in enumerate(passes) if _same_pass(sighting, other)), None)
        if n is None:
            passes.append(sighting)
        elif sighting.score >= SURE and (sighting.structure or passes[n].structure):
            both = passes[n], sighting
            tallest = max(both, key=lambda one: one.height or 0)
            passes[n] = replace(
                max(both, key=lambda one: one.footprint.sides[0]),
                score=passes[n].score,
                footprint=passes[n].footprint | sighting.footprint,
                height=tallest.height,
                height_is_minimum=tallest.height_is_minimum,
                structure=True,
            )
    return passes


def evidence(objects: Sequence[list[Sighting]], seen: Sequence[Seen]) -> dict[str, Array]:
    """What the referee reads: how sure an object's passes are, how they agree, and how many missed it."""
    best = [passes[0] for passes in objects]
    second = [passes[1] if len(passes) > 1 else None for passes in objects]
    pairs = list(zip(best, second, strict=True))

    def odds(sighting: Sighting | None) -> float:
        score = np.clip(sighting.score, 1e-3, 1 - 1e-4) if sighting else 1e-3
        return float(np.log(score / (1 - score)))

    def ratio(one: float | None, other: float | None) -> float:
        return 3 * abs(float(np.log((one + 0.1) / (other + 0.1)))) if one and other else 0.0

    apart = [np.hypot(*np.subtract(a.footprint.centre, b.footprint.centre)) if b else 0 for a, b in pairs]
    return {
        "best": np.array([odds(one) for one in best]),
        "second": np.array([odds(one) - odds(None) for one in second]),
        "passes": np.array([len(passes) - 1 for passes in objects]),
        "missed": _missed(objects, seen),
        "apart": np.array(apart),
        "heights differ": np.array([ratio(a.height, b.height) if b else 0 for a, b in pairs]),
        "lengths differ": np.array(
            [ratio(a.footprint.sides[0], b.footprint.sides[0]) if b else 0 for a, b in pairs]
        ),
        "support": np.array([3 * one.support[0] for one in best]),
        "on coarse cells": np.array([3 * one.support[1] for one in best]),
        "structure": np.array([2.0 * one.structure for one in best]),
        "shadow": np.array([2.0 * one.casts_shadow for one in best]),
        "doubtful ones near": _crowding(objects),
        "length": np.array([one.footprint.sides[0] for one in best]),
        "height": np.array([one.height or 0 for one in best]),
        "in the water column": np.array([one.in_water_column * 1.0 for one in best]),
    }


def _crowding(objects: Sequence[list[Sighting]]) -> Array:
    index = Neighbourhood()
    for number, passes in enumerate(objects):
        if passes[0].score < SURE:
            index.put(passes[0], number)
    return np.array([len(index.near(passes[0], 25)) / 3 for passes in objects])


def _missed(objects: Sequence[list[Sighting]], seen: Sequence[Seen]) -> Array:
    """How many other lines searched each place and showed nothing like it there."""
    places = np.array(
        [passes[0].footprint.centre if passes[0].placed else (np.nan,) * 2 for passes in objects]
    )
    searched: list[set[str]] = [set() for _ in objects]
    for piece in (piece for piece in seen if len(piece.track)):
        east, north, heading, *limits = piece.track.T
        reach = piece.track[:, 3:].max()
        inside = (places > piece.track[:, :2].min(axis=0) - reach) & (
            places < piece.track[:, :2].max(axis=0) + reach
        )
        for n in np.flatnonzero(inside.all(axis=1)):
            x, y = places[n, 0] - east, places[n, 1] - north
            ahead, out = x * np.sin(heading) + y * np.cos(heading), x * np.cos(heading) - y * np.sin(heading)
            within = ((-out > limits[0]) & (-out < limits[1])) | ((out > limits[2]) & (out < limits[3]))
            if (within & (np.abs(ahead) < 1)).any():
                searched[n].add(piece.source)
    index = Neighbourhood()
    for number, passes in enumerate(objects):
        index.put(passes[0], number)
    for passes, lines in zip(objects, searched, strict=True):
        lines -= {one.source for one in passes}
        for number in index.near(passes[0], _MISPLACED) if lines else ():
            (other, *more) = objects[number]
            if not more and other.score >= SURE and other.footprint.gap(passes[0].footprint) < _MISPLACED:
                lines.discard(other.source)
    return np.array([len(lines) for lines in searched])
