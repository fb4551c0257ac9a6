"""What a side-scan file holds."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from leadline.formats.crs import title
from leadline.formats.sidescan.pictures import Picture
from leadline.formats.sidescan.raw_line import RawLine
from leadline.formats.sidescan.source import Line
from leadline.model.progress import Progress
from leadline.model.waterfall import Waterfall
from leadline.survey.sidescan_inputs import SidescanInputs
from leadline.survey.tally import Extremes, as_table, place_and_time_rows


@dataclass(frozen=True)
class SidescanInfo:
    """Lengths are in metres. A pair is the least and the greatest; what the input lacks is None."""

    format: str
    lines: int
    #: The rows of a picture count as pings. A mosaic has none.
    pings: int | None
    pings_with_position: int
    sides: tuple[str, ...]
    #: In a side of a ping.
    samples: tuple[int, int] | None
    #: Kilohertz: those that were read, and all that were logged.
    frequencies_used: tuple[float, ...]
    frequencies: tuple[float, ...]
    slant_range: tuple[float, float] | None
    #: As logged.
    altitude: tuple[float, float] | None
    layback: tuple[float, float] | None
    #: Rows and columns of a lone picture or mosaic, and a lone mosaic's cell.
    shape: tuple[int, int] | None
    cell: float | None
    #: The working CRS; None for metres in an unnamed system.
    crs: str | None
    #: West, south, east and north of the track or the mosaic, in that CRS.
    bounds: tuple[float, ...] | None
    #: UTC, in ISO 8601.
    start: str | None
    end: str | None

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        rows = {"Format": f"{self.format} (side-scan)", "Files": f"{self.lines:,}"}
        if self.shape:
            rows["Size"] = f"{self.shape[1]:,} columns by {self.shape[0]:,} rows"
            rows["Size"] += f", in cells of {self.cell:.3g} m" if self.cell else ", with no scale"
        if self.pings is not None:
            rows["Pings"] = f"{self.pings:,}, of which {self.pings_with_position:,} have a position"
            rows["Samples"] = f"{_span(self.samples, ',')} a ping to {' and to '.join(self.sides)}"
        if self.frequencies:
            rows["Frequency"] = ", ".join(
                f"{each:g} kHz{' (not used)' * (each not in self.frequencies_used)}"
                for each in self.frequencies
            )
        if self.slant_range:
            rows["Range"] = f"{_span(self.slant_range)} m"
            rows["Altitude"] = f"{_span(self.altitude)} m" if self.altitude else "not logged"
        if self.layback and any(self.layback):
            rows["Layback"] = f"{_span(self.layback)} m"
        return as_table(rows | place_and_time_rows(title(self.crs), self.bounds, self.start, self.end))


def _span(ends: tuple[float, float] | None, style: str = ".1f") -> str:
    return " to ".join(dict.fromkeys(f"{end:{style}}" for end in ends or ()))


def sidescan_info(inputs: SidescanInputs, progress: Progress) -> SidescanInfo:
    extremes, pings, placed = Extremes(), 0, 0
    sides: set[str] = set()
    used: set[float] = set()
    waterfalls: list[Line | Picture] = [*inputs.lines, *inputs.pictures]
    for number, source in enumerate(waterfalls):
        for block in source.blocks():
            progress("Reading", (number + source.share_read) / len(inputs.sources))
            _widen(extremes, block)
            pings, placed = pings + len(block), placed + int(np.isfinite(block.easting).sum())
            sides.update(side for side in ("port", "starboard") if getattr(block, side) is not None)
            used.update([block.frequency] if block.frequency else [])
    for mosaic in inputs.mosaics:
        rows, columns = np.meshgrid(*([-0.5, size - 0.5] for size in mosaic.shape))
        for name, values in zip(
            ("easting", "northing"), mosaic.place(rows.ravel(), columns.ravel()), strict=True
        ):
            extremes.widen(name, values)
    raw = [line for line in inputs.lines if isinstance(line, RawLine)]
    logged = used | {band.frequency for line in raw for band in line.bands if band.frequency}
    shapes = [each.shape for each in inputs.pictures] + [each.shape for each in inputs.mosaics]
    lone = bool(shapes) and len(inputs.sources) == 1
    start, end = extremes.period()
    return SidescanInfo(
        format=", ".join(sorted({source.format for source in inputs.sources})),
        lines=len(inputs.sources),
        pings=pings or None,
        pings_with_position=placed,
        sides=tuple(sorted(sides)),
        samples=extremes.of("samples"),
        frequencies_used=tuple(sorted(hertz / 1000 for hertz in used)),
        frequencies=tuple(sorted(hertz / 1000 for hertz in logged)),
        slant_range=extremes.of("slant_range"),
        altitude=extremes.of("altitude"),
        layback=extremes.of("layback"),
        shape=shapes[0] if lone else None,
        cell=inputs.mosaics[0].cell if lone and inputs.mosaics else None,
        crs=inputs.crs,
        bounds=extremes.bounds(),
        start=start,
        end=end,
    )


def _widen(extremes: Extremes, block: Waterfall) -> None:
    extremes.widen("samples", np.array([block.sides()[0].shape[1]]))
    for name in ("easting", "northing", "time", "slant_range", "altitude", "layback"):
        extremes.widen(name, getattr(block, name))
