"""Joining linked things into groups (union-find), and sums over those groups."""

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array


@kernel
def _root(parents: Array, member: int) -> int:
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@kernel
def join(parents: Array, one: int, other: int) -> None:
    """`parents` starts as 0, 1, 2... as 32-bit integers. A parent never comes after its child."""
    one, other = _root(parents, one), _root(parents, other)
    parents[max(one, other)] = min(one, other)


@kernel
def number_groups(parents: Array) -> int:
    """Replace each parent by the number of its group, and return how many groups there are."""
    count = 0
    for member in range(len(parents)):
        if parents[member] == member:
            parents[member] = count
            count += 1
        else:
            parents[member] = parents[parents[member]]
    return count


@kernel
def _totals(groups: Array, count: int, values: Array) -> Array:
    """For each member: its group's size, then the group's mean, least and greatest of each column."""
    width = values.shape[1]
    totals = np.zeros((count, 1 + 3 * width), np.float32)
    for member in range(len(groups)):
        group = groups[member]
        first = totals[group, 0] == 0
        totals[group, 0] += 1
        for column in range(width):
            value, low, high = values[member, column], 1 + width + column, 1 + 2 * width + column
            totals[group, 1 + column] += (value - totals[group, 1 + column]) / totals[group, 0]
            totals[group, low] = value if first else min(value, totals[group, low])
            totals[group, high] = value if first else max(value, totals[group, high])
    return totals


def over_groups(groups: Array, *columns: Array) -> tuple[Array, Array, Array, Array]:
    """The size of each member's group, and its mean, least and greatest of each column, as rows."""
    values = np.column_stack(columns).astype(np.float32, copy=False)
    totals = _totals(groups, int(groups.max(initial=-1)) + 1, values).take(groups, axis=0).T
    mean, least, greatest = np.split(totals[1:], 3)
    return totals[0], mean, least, greatest


def link_neighbours(neighbours: Array, linked: Array) -> Array:
    """The group of each row, when it joins those of its neighbours (-1 for none) that are `linked`."""
    groups = np.arange(len(neighbours), dtype=np.int32)
    _link(np.where(linked, neighbours, np.int32(-1)), groups)
    return groups


@kernel
def _link(neighbours: Array, groups: Array) -> None:
    for member in range(len(neighbours)):
        for slot in range(neighbours.shape[1]):
            other = neighbours[member, slot]
            if other >= 0 and groups[other] != groups[member]:
                join(groups, member, other)
    number_groups(groups)
