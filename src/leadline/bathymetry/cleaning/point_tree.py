"""Nearest neighbours among the soundings of chosen lines.

SciPy's tree cannot pass over a line, and takes several times as long to build as this one, which is
read off the Z-order curve.
"""

from typing import NamedTuple

import numpy as np

from leadline.bathymetry.z_order import z_order
from leadline.model.compiled import kernel
from leadline.model.soundings import Array

LEAF = 24
EVERY_LINE = -1


def line_bit(line: Array) -> Array:
    """Lines, numbered from 0 within a tile, as bits of a mask. Past 63 they share bits, and count as one."""
    return np.asarray(np.int64(1) << (line % 63))


class Neighbours(NamedTuple):
    """For each query, nearest first. Where there are too few, the row is -1 and the distance is the reach."""

    rows: Array
    distances: Array


class PointTree:
    def __init__(self, points: Array, lines: Array) -> None:
        """`points` are rows of (east, north, depth), and `lines` their bits."""
        self.order, places = z_order(points[:, 0], points[:, 1])
        nodes = np.empty((2 * len(points) + 1, 3), np.int32)
        #: First point, past-the-last point and first of two children (0 for a leaf) of each node.
        self._nodes = nodes[: _split(places, nodes)].copy()
        self.update(points, lines)

    def update(self, points: Array, lines: Array) -> None:
        """The same points, moved a little; a point whose line is 0 is no longer found."""
        self._points, self._lines = points.take(self.order, axis=0), lines.take(self.order)
        self._boxes, self._masks = np.empty((len(self._nodes), 6)), np.empty(len(self._nodes), np.int64)
        _bound(self._nodes, self._points, self._lines, self._boxes, self._masks)

    def nearest(
        self, queries: Array, count: int, lines: Array | int, reach: Array | float, *, in_space: bool
    ) -> Neighbours:
        """Neighbours on the map, or in space, within `reach` and on the `lines` of a mask."""
        found = Neighbours(
            np.full((len(queries), count), -1, np.int32), np.empty((len(queries), count), np.float32)
        )
        wanted, reach = np.full(len(queries), lines, np.int64), np.full(len(queries), reach, np.float64)
        tree = self._nodes, self._boxes, self._masks, self._points, self._lines, self.order
        _search(*tree, np.ascontiguousarray(queries), wanted, reach, float(in_space), *found)
        return found

    def cells(self, most: int) -> Array:
        """Where each of the largest nodes with up to `most` points starts in `order`, and then the end."""
        first, last, child = self._nodes.T
        parents = child[(last - first > most) & (child > 0)]
        return np.unique(np.r_[0, first[parents + 1], last[0]])


@kernel
def _split(places: Array, nodes: Array) -> int:
    """Halve each node at the highest bit in which its points' places differ."""
    nodes[0, 0], nodes[0, 1] = 0, len(places)
    node, count = 0, 1
    while node < count:
        first, last = np.int64(nodes[node, 0]), np.int64(nodes[node, 1])
        nodes[node, 2] = 0
        if last - first > LEAF:
            differing = places[first] ^ places[last - 1]
            low, high = first, last - 1
            while high - low > 1 and differing:
                middle = (low + high) // 2
                if (places[middle] ^ places[first]) > (places[middle] ^ places[last - 1]):
                    high = middle
                else:
                    low = middle
            cut = high if differing else (first + last) // 2
            nodes[node, 2] = count
            nodes[count, 0], nodes[count, 1], nodes[count + 1, 0], nodes[count + 1, 1] = first, cut, cut, last
            count += 2
        node += 1
    return count


@kernel
def _bound(nodes: Array, points: Array, lines: Array, boxes: Array, masks: Array) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        child = nodes[node, 2]
        if child:
            masks[node] = masks[child] | masks[child + 1]
            for axis in range(3):
                boxes[node, axis] = min(boxes[child, axis], boxes[child + 1, axis])
                boxes[node, axis + 3] = max(boxes[child, axis + 3], boxes[child + 1, axis + 3])
            continue
        west, south, top, east, north, bottom, mask = 1e30, 1e30, 1e30, -1e30, -1e30, -1e30, 0
        for point in range(nodes[node, 0], nodes[node, 1]):
            if lines[point]:
                x, y, z = points[point, 0], points[point, 1], points[point, 2]
                west, south, top = min(west, x), min(south, y), min(top, z)
                east, north, bottom = max(east, x), max(north, y), max(bottom, z)
                mask |= lines[point]
        boxes[node, 0], boxes[node, 1], boxes[node, 2], masks[node] = west, south, top, mask
        boxes[node, 3], boxes[node, 4], boxes[node, 5] = east, north, bottom


@kernel
def _search(
    nodes: Array,
    boxes: Array,
    masks: Array,
    points: Array,
    lines: Array,
    order: Array,
    queries: Array,
    wanted: Array,
    reach: Array,
    upright: float,
    rows: Array,
    distances: Array,
) -> None:
    last = rows.shape[1] - 1
    # A tree is no deeper than the bits of a place, and the halvings of points that share one.
    waiting, gaps = np.empty(128, np.int32), np.empty(128)
    best, found = np.empty(last + 1), np.empty(last + 1, np.int64)
    for query in range(len(queries)):
        x, y, z, mask = queries[query, 0], queries[query, 1], queries[query, 2], wanted[query]
        worst, have, top = reach[query] ** 2, 0, 1
        waiting[0], gaps[0] = 0, 0.0
        while top:
            top -= 1
            node = waiting[top]
            if gaps[top] >= worst or not masks[node] & mask:
                continue
            child = nodes[node, 2]
            if child:
                for n in range(2):
                    box = child + n
                    dx = max(boxes[box, 0] - x, x - boxes[box, 3], 0.0)
                    dy = max(boxes[box, 1] - y, y - boxes[box, 4], 0.0)
                    dz = max(boxes[box, 2] - z, z - boxes[box, 5], 0.0)
                    gaps[top + n] = dx * dx + dy * dy + upright * dz * dz
                swap = gaps[top] < gaps[top + 1]
                gaps[top], gaps[top + 1] = max(gaps[top], gaps[top + 1]), min(gaps[top], gaps[top + 1])
                waiting[top], waiting[top + 1] = child + swap, child + 1 - swap
                top += 2
                continue
            for point in range(nodes[node, 0], nodes[node, 1]):
                gap = (
                    (points[point, 0] - x) ** 2
                    + (points[point, 1] - y) ** 2
                    + upright * (points[point, 2] - z) ** 2
                )
                if gap < worst and lines[point] & mask:
                    slot = min(have, last)
                    while slot and best[slot - 1] > gap:
                        best[slot], found[slot] = best[slot - 1], found[slot - 1]
                        slot -= 1
                    best[slot], found[slot] = gap, point
                    have = min(have + 1, last + 1)
                    if have > last:
                        worst = best[last]
        for slot in range(last + 1):
            distances[query, slot] = np.sqrt(best[slot]) if slot < have else reach[query]
            if slot < have:
                rows[query, slot] = order[found[slot]]
