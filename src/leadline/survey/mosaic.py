"""One mosaic of all the lines of a survey."""

import logging
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from leadline.formats.mosaic_tiff import write_mosaic
from leadline.formats.pyramid import PlacedTile
from leadline.model.errors import InputError, OptionError
from leadline.model.grid import TILE, Window, in_quadrants
from leadline.model.progress import Progress, silent
from leadline.model.soundings import Array
from leadline.sidescan.canvas import Canvas
from leadline.sidescan.prepared import PreparedRun
from leadline.sidescan.strips import GREY_SCALE, drawable, natural_cell, strip_of
from leadline.survey.gridding import check_cell
from leadline.survey.input_files import first_and_more
from leadline.survey.mosaic_strips import SpooledStrip, crossings, window_of
from leadline.survey.sidescan_lines import LineSummary
from leadline.survey.workers import in_order

log = logging.getLogger("leadline")

#: Cells along the side of the square that a worker draws: two tiles.
_SQUARE = 2 * TILE
#: A TIFF lists its empty tiles too, at 32 bytes each.
_MOST_TILES = 1_000_000
_MOST_VIEWABLE = 50_000_000
#: Cells drawn for each one that the data can tell apart.
_MOST_ENLARGED = 400


@dataclass(frozen=True)
class MosaicSummary:
    """Lengths are in metres and areas in square metres."""

    cell: float
    width: int
    height: int
    #: With imagery, nadir gaps and turns included.
    area: float
    #: Covered at least once, and at least twice.
    area_100: float
    area_200: float
    lines: tuple[LineSummary, ...]

    def __str__(self) -> str:
        once, twice = self.area_100 / self.area, self.area_200 / self.area
        return (
            f"{self.width:,} by {self.height:,} cells of {self.cell:g} m; {self.area / 1e4:,.2f} ha imaged, "
            f"{once:.0%} of it with 100% coverage and {twice:.0%} with 200%"
        )


class Mosaic:
    """Takes prepared runs in any order and on any thread, and keeps them in `scratch` until it is written."""

    def __init__(self, scratch: Path, cell: float | None = None) -> None:
        check_cell(cell)
        self._scratch, self._cell = scratch, cell
        self._crs: str | None = None
        self._lock = threading.Lock()
        self._strips: list[SpooledStrip] = []
        self._runs: list[tuple[str, int, LineSummary]] = []

    def add(self, run: PreparedRun) -> None:
        first_ping, summary = int(run.ping[run.core.start]), LineSummary.of_run(run)
        with self._lock:
            self._runs.append((run.source, first_ping, summary))
            self._crs, path = run.crs, self._scratch / f"{len(self._runs)}.strip"
        usable = drawable(run)
        # Less track than two cells may pass between their centres, and draw nothing.
        if usable[run.core].any() and np.ptp(run.along[usable]) >= 2 * natural_cell(run):
            cell = self._cell or natural_cell(run)
            strip = SpooledStrip.write(path, strip_of(run, cell), run.source, first_ping, cell)
            if len(strip.pieces):
                self._strips.append(strip)

    @property
    def has_imagery(self) -> bool:
        return bool(self._strips)

    @property
    def lines(self) -> tuple[LineSummary, ...]:
        by_line = groupby(sorted(self._runs, key=lambda run: run[:2]), key=lambda run: run[0])
        return tuple(LineSummary.joined([summary for _, _, summary in runs]) for _, runs in by_line)

    def write(self, path: Path, threads: int | None = None, progress: Progress = silent) -> MosaicSummary:
        if not self.has_imagery:
            raise self._nothing_to_draw()
        strips = sorted(self._strips, key=lambda strip: (strip.line, strip.first_ping))
        window = self._window(strips)
        squares = crossings(strips, window, _SQUARE)
        numbers = {line.name: number for number, line in enumerate(self.lines)}
        counts = np.zeros(3, int)

        def drawn(square: tuple[int, int]) -> tuple[Array, list[int]]:
            canvas = Canvas(window.part(square[0] * _SQUARE, square[1] * _SQUARE, _SQUARE, _SQUARE))
            for strip, start, stop in squares[square]:
                canvas.draw(strip.read(start, stop), numbers[strip.line])
            values = canvas.finished()
            return values, [
                int(np.count_nonzero(values[:, :, band] > least)) for band, least in ((0, 0), (1, 0), (1, 1))
            ]

        def tiles() -> Iterator[PlacedTile]:
            # Picture viewers fail on a TIFF with tiles left out, so a mosaic small enough for them has all.
            whole = window.width * window.height <= _MOST_VIEWABLE
            every = np.ndindex(-(-window.height // _SQUARE), -(-window.width // _SQUARE))
            order = in_quadrants([(row, column) for row, column in every] if whole else squares)
            for done, (values, tally) in enumerate(in_order(drawn, order, threads)):
                progress("Drawing the mosaic", (done + 1) / len(order))
                counts[:] += tally
                for down, across in np.ndindex(2, 2):
                    tile = values[down * TILE : (down + 1) * TILE, across * TILE : (across + 1) * TILE]
                    row, column = 2 * order[done][0] + down, 2 * order[done][1] + across
                    if (whole and row * TILE < window.height and column * TILE < window.width) or tile.any():
                        yield (0, row, column), tile

        metadata = {"BACKSCATTER": GREY_SCALE}
        write_mosaic(path, window, self._crs, tiles(), metadata, partial(in_order, threads=threads))
        if not counts[0]:
            raise OptionError(
                f"cells of {window.cell:g} m are larger than the survey; give a smaller cell size"
            )
        area, once, twice = (counts * window.cell**2).tolist()
        return MosaicSummary(window.cell, window.width, window.height, area, once, twice, self.lines)

    def _window(self, strips: list[SpooledStrip]) -> Window:
        """At the cell that suits most of the data, unless the lines are too far apart for it."""
        cells, rows = np.array([(strip.cell, strip.rows * strip.cell) for strip in strips]).T
        wanted = float(np.quantile(cells, 0.5, weights=rows, method="inverted_cdf"))
        window = window_of(strips, wanted)
        while not _fits(window, strips):
            window = window_of(strips, 2 * window.cell)
        if window.cell != wanted:
            span = f"the lines span {max(window.width, window.height) * window.cell / 1000:,.1f} km"
            cause = f"{self._name()}: {span}, and cells of {wanted:g} m are too many for one mosaic"
            if self._cell:
                raise OptionError(f"{cause}; give {window.cell:g} m or more, or mosaic each area by itself")
            log.warning(
                "%s, so %g m was used; mosaic each area by itself for more detail", cause, window.cell
            )
        return window

    def _nothing_to_draw(self) -> InputError:
        lines = self.lines
        if any(line.no_bottom for line in lines):
            cause, remedy = "the bottom was not found", "check that the record shows the seabed"
        elif sum(line.dropouts for line in lines) > sum(line.pings for line in lines) / 2:
            cause, remedy = "the pings hold no echoes", "check that the sonar was transmitting"
        elif any(line.good + line.turning for line in lines):
            cause, remedy = "the track is too short", "give lines on which the sonar was under way"
        else:
            cause, remedy = "there is no usable navigation", "detect still lists contacts, by ping and sample"
        return InputError(f"{self._name()}: {cause}, so no mosaic can be made; {remedy}")

    def _name(self) -> str:
        return first_and_more([line.name for line in self.lines] or ["the input"])


def _fits(window: Window, strips: list[SpooledStrip]) -> bool:
    """The file's list of tiles must fit in memory, and the time to draw must follow the size of the data."""
    boxes = np.concatenate([strip.pieces[:, 2:] for strip in strips])
    crossed = np.prod(boxes[:, 2:] - boxes[:, :2], axis=1).sum() / window.cell**2
    tiles = (window.width // TILE + 1) * (window.height // TILE + 1)
    held = sum(strip.rows * strip.columns for strip in strips)
    return bool(tiles <= _MOST_TILES and crossed <= 1e9 + _MOST_ENLARGED * held)
