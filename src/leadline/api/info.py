"""What a file of soundings holds."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from leadline.formats.crs import title
from leadline.model.progress import Progress, silent
from leadline.model.soundings import TABLE_COLUMNS, Array, Soundings
from leadline.survey.inputs import InputsLike, open_inputs


@dataclass(frozen=True)
class Info:
    """Depths, in metres and positive down, and bounds are those of the accepted soundings."""

    format: str
    lines: int
    #: None where the file does not number its pings.
    pings: int | None
    soundings: int
    rejected: int
    depth_min: float | None
    depth_mean: float | None
    depth_max: float | None
    sign_assumed: bool
    #: The working CRS; None for metres in an unnamed system.
    crs: str | None
    #: West, south, east and north in that CRS.
    bounds: tuple[float, ...] | None
    #: UTC, in ISO 8601.
    start: str | None
    end: str | None
    columns: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        rows = {
            "Format": self.format,
            "Lines": f"{self.lines:,}",
            "Pings": "not numbered" if self.pings is None else f"{self.pings:,}",
            "Soundings": f"{self.soundings:,}, of which {self.rejected:,} rejected",
        }
        if self.bounds:
            rows["Depth"] = f"{self.depth_min:.2f} to {self.depth_max:.2f} m, mean {self.depth_mean:.2f} m"
            rows["CRS"] = title(self.crs)
            rows["Easting"] = f"{self.bounds[0]:.1f} to {self.bounds[2]:.1f} m"
            rows["Northing"] = f"{self.bounds[1]:.1f} to {self.bounds[3]:.1f} m"
        if self.start:
            rows["Time"] = f"{self.start} to {self.end}"
        if self.columns:
            rows["Columns"] = ", ".join(self.columns)
        return "\n".join(f"{name:<10} {value}" for name, value in rows.items())


def info(
    path: InputsLike, *, crs: str | None = None, positive: str | None = None, progress: Progress = silent
) -> Info:
    """Read a file through, and count and measure its soundings."""
    inputs = open_inputs(path, crs=crs, positive=positive, keep_empty=True)
    tally = _Tally()
    for _, block in inputs.blocks(progress, "Reading"):
        tally.add(block)
    accepted = tally.soundings - tally.rejected
    (west, east), (south, north), (shoalest, deepest) = map(tally.extremes, ("easting", "northing", "depth"))
    start, end = (
        f"{np.datetime_as_string(time, 's')}Z" if time is not None else None
        for time in tally.extremes("time")
    )
    return Info(
        format=", ".join(sorted({source.format for source in inputs.sources})),
        lines=len(tally.pings),
        pings=sum(map(len, tally.pings.values())) if "ping" in tally.columns or not tally.soundings else None,
        soundings=tally.soundings,
        rejected=tally.rejected,
        depth_min=round(float(shoalest), 4) if accepted else None,
        depth_mean=tally.depth_sum / accepted if accepted else None,
        depth_max=round(float(deepest), 4) if accepted else None,
        sign_assumed=any(source.sign_assumed() for source in inputs.sources),
        crs=inputs.crs,
        bounds=tuple(map(float, (west, south, east, north))) if accepted else None,
        start=start,
        end=end,
        columns=tuple(name for name in TABLE_COLUMNS if name in tally.columns),
    )


class _Tally:
    def __init__(self) -> None:
        self.soundings = self.rejected = 0
        self.depth_sum = 0.0
        self.columns: set[str] = set()
        #: The ping numbers of each line.
        self.pings: defaultdict[str, set[int]] = defaultdict(set)
        self._ends: defaultdict[str, list[Any]] = defaultdict(list)

    def add(self, block: Soundings) -> None:
        accepted = ~block.rejected
        self.soundings += len(block)
        self.rejected += int(np.count_nonzero(block.rejected))
        self.depth_sum += float(block.depth[accepted].sum(dtype="f8"))
        self.columns.update(block.columns())
        for name in ("easting", "northing", "depth"):
            self._widen(name, getattr(block, name)[accepted])
        if block.time is not None:
            self._widen("time", block.time[~np.isnat(block.time)])
        ping = np.full(len(block), -1) if block.ping is None else block.ping
        starts = (np.diff(ping, prepend=-2) != 0) | (np.diff(block.line, prepend=-1) != 0)
        for line, number in zip(block.line[starts].tolist(), ping[starts].tolist(), strict=True):
            self.pings[block.line_names[line]].update([number] if number >= 0 else [])

    def _widen(self, name: str, values: Array) -> None:
        if len(values):
            self._ends[name] += [values.min(), values.max()]

    def extremes(self, name: str) -> tuple[Any, Any]:
        return min(self._ends[name], default=None), max(self._ends[name], default=None)
