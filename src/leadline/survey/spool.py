"""Blocks of soundings that wait on disk for their verdicts."""

import threading
from pathlib import Path

import numpy as np

from leadline.bathymetry.cleaning.records import VERDICT
from leadline.model.soundings import COLUMNS, TABLE_COLUMNS, Array, Soundings

_RAYS = dict.fromkeys(COLUMNS.keys() - TABLE_COLUMNS)


class Spool:
    """Blocks are known by number. Safe to share among threads."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self._folder = folder
        self._lock = threading.Lock()
        #: For each, no rows but all else that says what it is, and how many values each column stores.
        self._blocks: dict[int, tuple[Soundings, int, dict[str, int]]] = {}

    def put(self, number: int, soundings: Soundings) -> None:
        """Keeps the columns of a table. Many hold one value a ping, or one in all, and are stored as runs."""
        soundings, stored = soundings.with_columns(**_RAYS), {}
        with (self._folder / f"{number}.soundings").open("wb") as file:
            for name, values in soundings.columns().items():
                # As bits, so that a run of NaN is a run.
                bits = np.ascontiguousarray(values, COLUMNS[name]).view(f"u{COLUMNS[name].itemsize}")
                changes = bits[1:] != bits[:-1]
                if np.count_nonzero(changes) < len(bits) // 16:
                    starts = np.r_[0, np.flatnonzero(changes) + 1]
                    bits = bits[starts]
                    file.write(np.diff(starts, append=len(values)).astype("i8").data)
                file.write(bits.data)
                stored[name] = len(bits)
        (self._folder / f"{number}.verdicts").touch()
        self._blocks[number] = soundings[np.arange(0)], len(soundings), stored

    def add_verdicts(self, number: int, verdicts: Array) -> None:
        with self._lock, (self._folder / f"{number}.verdicts").open("ab") as file:
            file.write(verdicts.tobytes())

    def get(self, number: int) -> tuple[Soundings, Array]:
        (empty, count, stored), columns = self._blocks[number], {}
        with (self._folder / f"{number}.soundings").open("rb") as file:
            for name, size in stored.items():
                runs = np.fromfile(file, "i8", size) if size < count else None
                values = np.fromfile(file, COLUMNS[name], size)
                columns[name] = values if runs is None else values.repeat(runs)
        return empty.with_columns(**columns), np.fromfile(self._folder / f"{number}.verdicts", VERDICT)
