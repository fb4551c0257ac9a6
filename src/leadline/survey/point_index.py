"""Points on disk that can be fetched by place, so that memory follows the tile and not the survey."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from leadline.bathymetry.z_order import z_order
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

    def add(self, key: BlockKey, records: Array) -> None:
        if not len(records):
            return
        records = records.take(z_order(records["easting"], records["northing"])[0])
        starts = np.arange(0, len(records), PARCEL)
        parcels = np.array(
            [
                extreme.reduceat(records[axis], starts)
                for extreme in (np.minimum, np.maximum)
                for axis in ("easting", "northing")
            ]
        )
        path = self._folder / f"{next(self._numbers)}.points"
        path.write_bytes(records.view(np.uint8).data)
        bounds = Box(*parcels[:2].min(axis=1), *parcels[2:].max(axis=1))
        sample = records[(starts + np.minimum(starts + PARCEL, len(records))) // 2]
        self._blocks[key] = _Block(path, len(records), parcels, bounds, sample)

    def _in_order(self) -> list[_Block]:
        return [self._blocks[key] for key in sorted(self._blocks)]

    def sample(self) -> Array:
        """One record in every `PARCEL`, spread as the points are."""
        return np.concatenate([np.empty(0, self._dtype), *(block.sample for block in self._in_order())])

    def within(self, box: Box) -> Array:
        """The records in a box, in an order that depends only on the blocks and their keys."""
        spans = [
            (block, _spans(block, box)) for block in self._in_order() if _touches(block.bounds, box)
        ]
        records = np.empty(sum(int(np.diff(runs).sum()) for _, runs in spans), self._dtype)
        free, size = records.view(np.uint8).data, self._dtype.itemsize
        for block, runs in spans:
            with block.path.open("rb") as file:
                for start, stop in runs.tolist():
                    file.seek(start * size)
                    free = free[file.readinto(free[: (stop - start) * size]) :]
        return records.compress(box.holds(records["easting"], records["northing"]))


def _touches(bounds: Any, box: Box) -> Any:
    west, south, east, north = bounds
    return (west < box.east) & (east >= box.west) & (south < box.north) & (north >= box.south)


def _spans(block: _Block, box: Box) -> Array:
    """First and past-the-last record of each run of parcels that touch the box."""
    edges = np.flatnonzero(np.diff(_touches(block.parcels, box), prepend=False, append=False))
    return np.minimum(edges * PARCEL, block.count).reshape(-1, 2)
