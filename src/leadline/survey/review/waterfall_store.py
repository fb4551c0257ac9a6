"""Keeps each side-scan line as grey rows with their navigation, so that a review needs no raw file."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from leadline.contacts.lines import scale_of
from leadline.contacts.sightings import as_grey
from leadline.model.compiled import kernel
from leadline.model.contacts import Contact
from leadline.model.soundings import Array
from leadline.sidescan.prepared import SIGNS, PingState, PreparedRun
from leadline.survey.review.findings import Findings
from leadline.survey.review.items import Extent, Mark
from leadline.survey.review.snapshots import Snapshot
from leadline.survey.review.waterfalls import PING

#: Pings that are stored, and so read, together.
_PIECE = 256
#: Longer pings are averaged down to between this many columns a side and twice as many.
_COLUMNS = 1024
#: Steps of the table of greys to an amplitude of 1.
_STEPS = 128
_GREYS = as_grey((np.arange(64 * _STEPS) + 0.5) / _STEPS)


@dataclass(frozen=True, eq=False)
class GreyRun:
    line: str
    pings: Array
    #: By ping, from far to port to far to starboard.
    grey: Array
    #: Metres of slant range to a column.
    cell: float


def grey_run(run: PreparedRun) -> GreyRun:
    """Of the run's core. A pure function, safe on threads."""
    size, along = scale_of(run)
    pings = np.empty(len(run), PING)
    for name in "ping", "easting", "northing", "heading", "sensor_depth":
        pings[name] = getattr(run, name)
    pings["easting"][run.state == PingState.NO_POSITION] = np.nan
    pings["altitude"] = np.where(run.bottom_found, run.altitude, np.nan)
    pings["sample_size"], pings["slant_range"] = size, size * run.samples
    pings["step"] = np.diff(along, append=2 * along[-1] - along[-2] if len(run) > 1 else size)
    pings["uncertainty"] = run.position_uncertainty(np.arange(len(run)), size * run.samples / 2)
    pings["scaled"] = np.isfinite(run.sample_size)
    pings, step = pings[run.core], max(run.samples // _COLUMNS, 1)
    columns = run.samples // step
    grey = np.zeros((len(pings), 2 * columns), "u1")
    for side, image in run.slant.items():
        _to_grey(image[run.core], step, _GREYS, columns - (side == "port"), SIGNS[side], grey)
    return GreyRun(run.source, pings, grey, size * step)


class WaterfallStore:
    """Give it each run in order, and then call `finish`."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._pings: dict[str, list[Array]] = defaultdict(list)
        self._pieces: dict[str, list[tuple[int, int, float]]] = defaultdict(list)

    def add(self, run: GreyRun) -> None:
        pieces, first_row = self._pieces[run.line], sum(map(len, self._pings[run.line]))
        for start in range(0, len(run.pings), _PIECE):
            name, grey = f"grey/{len(self._pieces) - 1}/{len(pieces)}", run.grey[start : start + _PIECE]
            self._findings.put_array(name, grey)
            pieces.append((first_row + start, len(grey), run.cell))
        self._pings[run.line].append(run.pings)

    def finish(self, candidates: list[Contact]) -> None:
        lines = {name: np.concatenate(parts) for name, parts in self._pings.items()}
        for number, pings in enumerate(lines.values()):
            self._findings.put_array(f"pings/{number}", pings)
        self._findings.put_note("waterfalls", self._pieces)
        # One at a time, since their pictures as text would fill the memory.
        self._findings.put_note("candidates", len(candidates))
        for number, contact in enumerate(candidates):
            self._findings.put_note(f"candidate/{number}", _snapshot(contact, lines).packed())


def _snapshot(contact: Contact, lines: dict[str, Array]) -> Snapshot:
    marks = []
    for view in contact.views:
        pings = lines[view.source]
        row = min(int(np.searchsorted(pings["ping"], view.ping)), len(pings) - 1)
        size = SIGNS[view.side] * float(pings["sample_size"][row])
        shadow = view.shadow and _extent(*view.shadow, size)
        marks.append(Mark(view.source, _extent(*view.highlight, size), shadow))
    return Snapshot(contact, tuple(marks))


def _extent(first_ping: int, last_ping: int, first_sample: int, last_sample: int, size: float) -> Extent:
    return Extent(first_ping, last_ping + 1, *sorted([first_sample * size, (last_sample + 1) * size]))


@kernel
def _to_grey(image: Array, step: int, greys: Array, start: int, way: int, grey: Array) -> None:
    scale, last = np.float32(_STEPS / step), np.float32(len(greys) - 1)
    for row in range(len(image)):
        for column in range(grey.shape[1] // 2):
            total = np.float32(0)
            for sample in range(column * step, (column + 1) * step):
                total += image[row, np.uint32(sample)]
            level = total * scale
            shade = np.uint32(min(level, last) if level > 0 else 0)
            grey[row, np.uint32(start + way * column)] = greys[shade]
