"""Cuts a stream of table rows into blocks of whole pings, where the rows truly are in that order."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from leadline.formats.source import BLOCK_SOUNDINGS
from leadline.formats.table_plan import NEVER_UNKNOWN, unknown
from leadline.model.soundings import Soundings, concatenate

#: Longer than the rest, so that no line ends in a block of a few pings.
_LONGEST_BLOCK = BLOCK_SOUNDINGS * 5 // 4
#: Lines that change more often than this are mixed together, not one after another.
_SHORTEST_MEAN_RUN = 64
#: Ping and beam numbers that leave more of their ping-by-beam image empty are no swath.
_MOST_CELLS_A_SOUNDING = 32


def whole_pings(batches: Iterable[Soundings]) -> Iterator[Soundings]:
    """Regroup batches of any size. A column that is unknown throughout a block becomes None."""
    held: list[Soundings] = []
    for batch in batches:
        held.append(batch)
        if sum(map(len, held)) < _LONGEST_BLOCK:
            continue
        runs = _runs(concatenate(held) if len(held) > 1 else batch)
        # The last run may go on in the next batch.
        *blocks, rest = (block for run in runs for block in _cut(run))
        yield from map(_marked, blocks)
        held = [rest]
    if sum(map(len, held)):
        runs = _runs(concatenate(held) if len(held) > 1 else held[0])
        yield from (_marked(block) for run in runs for block in _cut(run))


def _cut(run: Soundings) -> Iterator[Soundings]:
    while len(run) >= _LONGEST_BLOCK:
        cut = _last_ping_start(run[: BLOCK_SOUNDINGS + 1]) or BLOCK_SOUNDINGS
        yield run[:cut]
        run = run[cut:]
    yield run


def _runs(rows: Soundings) -> list[Soundings]:
    starts = np.flatnonzero(rows.line[1:] != rows.line[:-1]) + 1
    if len(starts) > 8 + len(rows) // _SHORTEST_MEAN_RUN:
        return [rows]
    return [
        rows[start:stop].with_columns(
            line_names=(rows.line_names[rows.line[start]],), line=np.zeros(stop - start, "i4")
        )
        for start, stop in pairwise([0, *starts.tolist(), len(rows)])
    ]


def _last_ping_start(rows: Soundings) -> int:
    return int(np.searchsorted(rows.ping, rows.ping[-1])) if rows.ping is not None and _ordered(rows) else 0


def _marked(rows: Soundings) -> Soundings:
    absent = {
        name: None
        for name, values in rows.columns().items()
        if name not in NEVER_UNKNOWN and unknown(name, values[:1]).all() and unknown(name, values).all()
    }
    rows = rows.with_columns(**absent)
    if rows.score is None and rows.doubtful is not None and not rows.doubtful.any():
        rows = rows.with_columns(doubtful=None)
    return rows.with_columns(in_ping_order=_ordered(rows))


def _ordered(rows: Soundings) -> bool:
    if rows.ping is None or rows.beam is None or len(rows.line_names) > 1:
        return False
    step = np.diff(rows.ping)
    cells = (int(rows.ping[-1]) - int(rows.ping[0]) + 1) * (int(rows.beam.max()) + 1)
    return bool(
        rows.ping.min() >= 0
        and rows.beam.min() >= 0
        and cells <= _MOST_CELLS_A_SOUNDING * len(rows) + 4096
        and ((step > 0) | ((step == 0) & (np.diff(rows.beam) > 0))).all()
    )
