"""Gives each block the pings that come just before and after it on its line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from leadline.model.soundings import Soundings, concatenate
from leadline.survey.point_index import BlockKey


@dataclass(frozen=True)
class Run:
    key: BlockKey
    block: Soundings
    before: Soundings | None
    after: Soundings | None

    def with_halo(self) -> tuple[Soundings, slice]:
        """All the pings, and the rows among them that are the block."""
        parts = [part for part in (self.before, self.block, self.after) if part is not None]
        start = len(self.before or ())
        return concatenate(parts) if len(parts) > 1 else self.block, slice(start, start + len(self.block))


def runs(blocks: Iterable[tuple[BlockKey, Soundings]], halo_pings: int) -> Iterator[Run]:
    last, before = None, None
    for key, block in blocks:
        if last is not None:
            joined = last[0][0] == key[0] and _carries_on(last[1], block)
            yield Run(*last, before, _end(block, halo_pings, first=True) if joined else None)
            before = _end(last[1], halo_pings, first=False) if joined else None
        last = key, block
    if last is not None:
        yield Run(*last, before, None)


def _carries_on(one: Soundings, other: Soundings) -> bool:
    if not (len(one) and len(other) and one.in_ping_order and other.in_ping_order):
        return False
    same_line = one.line_names[one.line[-1]] == other.line_names[other.line[0]]
    return same_line and bool(one.columns()["ping"][-1] < other.columns()["ping"][0])


def _end(block: Soundings, pings: int, first: bool) -> Soundings:
    ping = block.columns()["ping"]
    if first:
        return block[: np.searchsorted(ping, ping[0] + pings)]
    return block[np.searchsorted(ping, ping[-1] - pings, "right") :]
