"""Points on disk that can be fetched by place, so that memory follows the tile and not the survey."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from leadline.bathymetry.z_order import Frame, z_order
from leadline.model.box import Box
from leadline.model.soundings import Array

#: Points that lie together on disk and share one bounding box.
PARCEL = 512

#: Orders the blocks, whatever order they were added in: (line or file name, block number).
BlockKey = tuple[str, int]


@dataclass(frozen=True)
class _Block:
    path: Path
    count: int
    #: West, south, east and north of each parcel, as four rows.
    parcels: Array
    bounds: Box
    sample: Array


#: A block, with the first and past-the-last record of each run to be read from it.
_Runs = tuple[_Block, Array]


class PointIndex:
    """Records of any NumPy record type with finite `easting` and `northing`. Safe to share among threads."""

    def __init__(self, folder: Path, dtype: np.dtype[Any]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._dtype = dtype
        self._blocks: dict[BlockKey, _Block] = {}
        self._numbers = itertools.count()

    def __len__(self) -> int:
        return sum(block.count for block in self._blocks.values())

    def add(self, key: BlockKey, records: Array, frame: Frame | None = None) -> None:
        """Records that are given the same `frame` keep their order, whichever others come with them."""
        if not len(records):
            return
        records = records.take(z_order(records["easting"], records["northing"], frame)[0])
        starts = np.arange(0, len(records), PARCEL)
        parcels = _enclose(_corners(records), starts)
        path = self._folder / f"{next(self._numbers)}.points"
        path.write_bytes(records.view(np.uint8).data)
        bounds = Box(*parcels[:2].min(axis=1).tolist(), *parcels[2:].max(axis=1).tolist())
        sample = records[(starts + np.minimum(starts + PARCEL, len(records))) // 2]
        self._blocks[key] = _Block(path, len(records), parcels, bounds, sample)

    def sample(self) -> Array:
        """One record in every `PARCEL`, spread as the points are."""
        return np.concatenate([np.empty(0, self._dtype), *(block.sample for block in self._in_order())])

    def within(self, box: Box) -> Array:
        """The records in a box, in an order that depends only on the blocks and their keys."""
        records = self.near(box)
        return records.compress(box.holds(records["easting"], records["northing"]))

    def near(self, box: Box) -> Array:
        """As `within`, but with some records from outside the box too, which saves a copy."""
        return self._read(self._runs_near(box))

    def near_by_block(self, box: Box) -> Iterator[Array]:
        """As `near`, a block at a time, for a box that may hold more than memory does."""
        return (self._read([runs]) for runs in self._runs_near(box))

    def count_near(self, box: Box) -> int:
        """How many records `near` would give. Nothing is read."""
        return _count(self._runs_near(box))

    def clusters(self, side: float) -> tuple[Array, Array]:
        """Tight boxes of at most twice this side that hold every point, and how many each stands for.

        The boxes are four rows: west, south, east and north, all inclusive.
        """
        found = []
        for block in self._in_order():
            wide = (block.parcels[2:] - block.parcels[:2]).max(axis=0) > side
            sizes = np.diff(np.arange(0, block.count, PARCEL), append=block.count)
            found.append((block.parcels[:, ~wide], sizes[~wide]))
            if wide.any():
                records = self._read([(block, _runs(block, wide))])
                found.append(_gather(_corners(records), np.ones(len(records), int), side))
        return _gather(np.hstack([boxes for boxes, _ in found]), np.hstack([n for _, n in found]), side)

    def _in_order(self) -> list[_Block]:
        return [self._blocks[key] for key in sorted(self._blocks)]

    def _runs_near(self, box: Box) -> list[_Runs]:
        blocks = (block for block in self._in_order() if box.touches(block.bounds))
        found = ((block, box.touches(block.parcels)) for block in blocks)
        return [(block, _runs(block, parcels)) for block, parcels in found if parcels.any()]

    def _read(self, wanted: list[_Runs]) -> Array:
        records = np.empty(_count(wanted), self._dtype)
        free, size = records.view(np.uint8).data, self._dtype.itemsize
        for block, runs in wanted:
            with block.path.open("rb") as file:
                for start, stop in runs.tolist():
                    file.seek(start * size)
                    free = free[file.readinto(free[: (stop - start) * size]) :]
        return records


def _runs(block: _Block, parcels: Array) -> Array:
    padded = np.concatenate([[False], parcels, [False]])
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    return np.minimum(edges * PARCEL, block.count).reshape(-1, 2)


def _count(wanted: list[_Runs]) -> int:
    return sum(int((runs[:, 1] - runs[:, 0]).sum()) for _, runs in wanted)


def _corners(records: Array) -> list[Array]:
    return [records["easting"], records["northing"]] * 2


def _enclose(boxes: Array | list[Array], starts: Array) -> Array:
    """The box round each run of boxes."""
    extremes = np.minimum, np.minimum, np.maximum, np.maximum
    return np.array([extreme.reduceat(edge, starts) for extreme, edge in zip(extremes, boxes, strict=True)])


def _gather(boxes: Array | list[Array], counts: Array, side: float) -> tuple[Array, Array]:
    """Join the boxes whose south-west corners share a square of this side."""
    # A complex number sorts as a pair, and no position is too wild for it.
    squares = np.floor(boxes[0] / side) + 1j * np.floor(boxes[1] / side)
    order = np.argsort(squares, kind="stable")
    starts = np.flatnonzero(np.diff(squares[order], prepend=np.nan) != 0)
    return _enclose([edge[order] for edge in boxes], starts), np.add.reduceat(counts[order], starts)
