"""Notes, as the sounding table is written, where its rows lie and what the cleaner said of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from leadline.formats.table_plan import group_rows
from leadline.model.places import DoubtfulPlace
from leadline.model.reasons import is_placed
from leadline.model.soundings import Array, Soundings
from leadline.survey.review.edits import NAMED, named
from leadline.survey.review.findings import Findings
from leadline.survey.review.table import track_points

#: Consecutive rows that share one bounding box.
PARCEL = 4096
#: Of a row group: the rows that have a reason or are rejected.
VERDICT = np.dtype([("row", "<u4"), ("reason", "u1"), ("rejected", "?")])
#: A doubtful sounding: its row in the table, and the number of its place.
MEMBER = np.dtype([("id", "<i8"), ("place", "<i4"), *NAMED.descr])


class TableIndexer:
    """Give it each block, in the order of the table, and then call `finish`."""

    def __init__(self, findings: Findings, places: Sequence[DoubtfulPlace], members: Array) -> None:
        """`members` are three rows: the block, the row in it and the place of each doubtful sounding."""
        self._findings, self._places, self._doubts = findings, places, members
        self._blocks = self._rows = 0
        self._groups: list[tuple[str, int, int]] = []
        self._lines: dict[str, int] = {}
        self._parcels, self._members = [np.empty((6, 0))], [np.empty(0, MEMBER)]
        self._tracks: dict[str, list[Array]] = defaultdict(list)

    def add(self, key: tuple[str, int], block: Soundings) -> None:
        self._blocks += 1
        if not len(block):
            return
        # As the table's reader gives them.
        names = [name.encode(errors="replace").decode().strip() for name in block.line_names]
        lines = np.array([self._lines.setdefault(name, len(self._lines)) for name in names])
        self._add_members(block, lines)
        if block.in_ping_order:
            self._tracks[names[block.line[0]]].append(_middles(block))
        for start in range(0, len(block), size := group_rows(len(block))):
            self._add_group(key, block[start : start + size])

    def finish(self) -> None:
        put_note, put_array = self._findings.put_note, self._findings.put_array
        put_note("table", {"rows": self._rows, "groups": self._groups, "lines": list(self._lines)})
        put_note("places", [asdict(place) for place in self._places])
        put_note(
            "tracks", {name: track_points(np.vstack(parts)).tolist() for name, parts in self._tracks.items()}
        )
        put_array("parcels", np.hstack(self._parcels))
        put_array("members", np.concatenate(self._members, dtype=MEMBER))

    def _add_group(self, key: tuple[str, int], group: Soundings) -> None:
        rows = np.flatnonzero(group.reason.astype(bool) | group.rejected)
        verdicts = np.empty(len(rows), VERDICT)
        verdicts["row"], verdicts["reason"], verdicts["rejected"] = (
            rows,
            group.reason[rows],
            group.rejected[rows],
        )
        self._findings.put_array(f"verdicts/{len(self._groups)}", verdicts)
        parcels = _boxes(group, rows[~is_placed(group.reason[rows])])
        sizes = np.diff(np.arange(0, len(group), PARCEL), append=len(group))
        self._parcels.append(np.vstack([parcels, np.full(len(sizes), len(self._groups)), sizes]))
        self._groups.append((*key, self._rows))
        self._rows += len(group)

    def _add_members(self, block: Soundings, lines: Array) -> None:
        _, rows, places = self._doubts[:, self._doubts[0] == self._blocks - 1]
        members = np.empty(len(rows), MEMBER)
        members[list(NAMED.names or ())] = named(block[rows])
        members["id"], members["place"], members["line"] = self._rows + rows, places, lines[members["line"]]
        self._members.append(members[np.argsort(rows)])


def _boxes(block: Soundings, unplaced: Array) -> Array:
    """West, south, east and north of each parcel, as four rows; NaN for one with no position."""
    axes, starts = [block.easting, block.northing], np.arange(0, len(block), PARCEL)
    if len(unplaced):
        axes = [axis.copy() for axis in axes]
        axes[0][unplaced] = axes[1][unplaced] = np.nan
    return np.array([extreme.reduceat(axis, starts) for extreme in (np.fmin, np.fmax) for axis in axes])


def _middles(block: Soundings) -> Array:
    """The middle of the swath now and then. Tables do not say where the ship was."""
    ping = block.columns()["ping"]
    chosen = np.unique(np.append(ping[::PARCEL], ping[-1]))
    rows = (np.searchsorted(ping, chosen) + np.searchsorted(ping, chosen, "right")) // 2
    rows = rows[~block.rejected[rows]]
    return np.column_stack([block.easting[rows], block.northing[rows]])
