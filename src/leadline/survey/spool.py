"""Blocks of soundings that wait on disk for their verdicts."""

import threading
from pathlib import Path

import numpy as np

from leadline.bathymetry.cleaning.records import VERDICT
from leadline.model.soundings import COLUMNS, Array, Soundings


class Spool:
    """Blocks are known by number. Safe to share among threads."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self._folder = folder
        self._lock = threading.Lock()
        self._blocks: dict[int, tuple[Soundings, int]] = {}

    def put(self, number: int, soundings: Soundings) -> None:
        with (self._folder / f"{number}.soundings").open("wb") as file:
            for name, values in soundings.columns().items():
                file.write(np.ascontiguousarray(values, COLUMNS[name]).view(np.uint8).data)
        (self._folder / f"{number}.verdicts").touch()
        # No rows, and so no hold on the block's memory, but all else that says what it is.
        self._blocks[number] = soundings[np.arange(0)], len(soundings)

    def add_verdicts(self, number: int, verdicts: Array) -> None:
        with self._lock, (self._folder / f"{number}.verdicts").open("ab") as file:
            file.write(verdicts.tobytes())

    def get(self, number: int) -> tuple[Soundings, Array]:
        empty, count = self._blocks[number]
        with (self._folder / f"{number}.soundings").open("rb") as file:
            columns = {name: np.fromfile(file, COLUMNS[name], count) for name in empty.columns()}
        return empty.with_columns(**columns), np.fromfile(self._folder / f"{number}.verdicts", VERDICT)
