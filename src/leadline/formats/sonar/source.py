"""The part of reading a multibeam file that does not depend on its format."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from leadline.formats.sonar.framing import Framing
from leadline.formats.sonar.navigation import Track, believable
from leadline.formats.sonar.pings import PING, Pings, regroup
from leadline.formats.sonar.placing import place
from leadline.formats.sonar.projection import WGS84, projection_to
from leadline.formats.sonar.records import Damage, Records, bounds_of, read_records
from leadline.formats.source import BLOCK_SOUNDINGS, Source
from leadline.model.soundings import Array, Soundings

#: Enough pings to outvote a run of wild fixes.
_PINGS_FOR_POSITION = 300


class SonarSource(Source):
    """A format gives its framing and decodes records into `Pings`; the rest is done here."""

    @abstractmethod
    def _find_framing(self) -> Framing: ...

    @cached_property
    def _framing(self) -> Framing:
        return self._find_framing()

    @abstractmethod
    def _decode(self, pieces: Iterator[Records]) -> Iterator[Pings]:
        """The pings in the pieces, in file order, sharing no memory with them."""

    def _heads(self, pings: Pings, *, first: bool) -> Array | None:
        """The head of each ping. None for the first block means that the line has one head."""
        return None if first and not pings.table["head"].any() else pings.table["head"]

    def native_crs(self) -> str | None:
        return WGS84

    def position(self) -> tuple[float, float] | None:
        table = np.empty(0, PING)
        for pings in self._decode(read_records(self.path, self._framing, Damage())):
            table = np.append(table, pings.table[pings.table["count"] > 0])
            table = table[believable(table["time"], table["longitude"], table["latitude"])]
            if len(table) >= _PINGS_FOR_POSITION:
                break
        return Track.through(table["time"], table["longitude"], table["latitude"]).middle()

    def pings(self) -> Iterator[Pings]:
        """The blocks before they are placed on a map: the ship's positions, and beams in its frame."""
        return self._navigated(regroup(self._decode(self._pieces()), BLOCK_SOUNDINGS))

    def blocks(self, crs: str | None) -> Iterator[Soundings]:
        crs = crs or WGS84
        first_ping = unplaced = 0
        two_heads = True
        for pings in self.pings():
            table, counts = pings.table, pings.table["count"]
            heads = self._heads(pings, first=first_ping == 0) if two_heads else None
            two_heads = heads is not None
            columns = place(pings, projection_to(crs))
            if "beam" not in columns:
                columns["beam"] = np.arange(len(pings), dtype="i4")
                columns["beam"] -= np.repeat(bounds_of(counts)[:-1].astype("i4"), counts)
            yield Soundings(
                line_names=(self.name,),
                crs=crs,
                sign_assumed=False,
                in_ping_order=True,
                line=np.zeros(len(pings), "i4"),
                ping=np.repeat(np.arange(first_ping, first_ping + len(table), dtype="i4"), counts),
                time=np.repeat(table["time"], counts).view("M8[us]"),
                head=None if heads is None else np.repeat(heads.astype("u1"), counts),
                **columns,
            )
            first_ping += len(table)
            unplaced += int(np.isnan(table["longitude"] + table["heading"])[counts > 0].sum())
        if unplaced:
            self._warn(f"pings with no position or heading are rejected: {unplaced:,}")

    def _pieces(self) -> Iterator[Records]:
        damage, size = Damage(), 0
        for records in read_records(self.path, self._framing, damage):
            yield records
            size = records.offset + len(records.data)
            self.share_read = size / max(self.path.stat().st_size, size, 1)
        if damage.lost:
            self._warn(self._describe(damage, size))

    def _describe(self, damage: Damage, size: int) -> str:
        return damage.describe(size)

    def _navigated(self, runs: Iterator[Pings]) -> Iterator[Pings]:
        """Replace the wild and missing positions of pings, judging each run with those on either side."""
        before, repaired = np.empty(0, PING), 0
        for pings, following in pairwise(chain(runs, [Pings(before, {})])):
            table = pings.table
            around = np.concatenate([before, table, following.table], dtype=PING)
            good = around["count"] > 0
            good[good] = believable(*(around[name][good] for name in ("time", "longitude", "latitude")))
            bad = ~good[len(before) : len(before) + len(table)]
            before = table.copy()
            if bad.any():
                track = Track.through(*(around[name][good] for name in ("time", "longitude", "latitude")))
                table["longitude"][bad], table["latitude"][bad] = track.at(table["time"][bad])
                repaired += int((bad & np.isfinite(table["longitude"]) & (table["count"] > 0)).sum())
            yield pings
        if repaired:
            self._warn(f"pings with a wild or missing position were placed by their neighbours: {repaired:,}")
