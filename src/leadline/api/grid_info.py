"""What a grid holds."""

import math
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from leadline.formats.crs import reference, title
from leadline.formats.grids.opening import GridLike, open_grid, open_raster
from leadline.formats.grids.source import GridSource
from leadline.formats.registry import Kind, kind_of, open_grid_file
from leadline.model.errors import InputError
from leadline.model.grid import Grid
from leadline.model.progress import Progress
from leadline.survey.input_files import reading
from leadline.survey.rasters import BLOCK
from leadline.survey.tally import Extremes, as_table, place_and_time_rows


@dataclass(frozen=True)
class GridInfo:
    """Depths are in metres, positive down. A map made from a grid has none."""

    format: str
    #: Grids have none.
    pings: None
    width: int
    height: int
    #: In true metres at the middle of the grid: from west to east, and from south to north.
    cell: tuple[float, float]
    #: Cells that have a value.
    nodes: int
    depth_min: float | None
    depth_mean: float | None
    depth_max: float | None
    #: Which way the file's own values are positive: "up" or "down".
    positive: str | None
    sign_assumed: bool
    #: The grid's own; None for metres in an unnamed system.
    crs: str | None
    #: West, south, east and north edges in that CRS.
    bounds: tuple[float, ...]
    #: As the file names them.
    bands: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        cell = " by ".join(dict.fromkeys(f"{float(f'{side:.4g}'):,g}" for side in self.cell))
        rows = {
            "Format": f"{self.format} (grid)",
            "Size": f"{self.width:,} columns by {self.height:,} rows, in cells of {cell} m",
            "Nodes": f"{self.nodes:,} with a value ({self.nodes / (self.width * self.height):.0%})",
        }
        if self.depth_mean is not None:
            rows["Depth"] = f"{self.depth_min:.2f} to {self.depth_max:.2f} m, mean {self.depth_mean:.2f} m"
            rows["Stored as"] = "elevation, positive up" if self.positive == "up" else "depth, positive down"
        if any(self.bands):
            rows["Bands"] = ", ".join(name or "unnamed" for name in self.bands)
        unit = reference(self.crs).unit if self.crs else 1.0
        if unit:
            bounds = tuple(edge * unit for edge in self.bounds)
            return as_table(rows | place_and_time_rows(title(self.crs), bounds, None, None))
        west, south, east, north = (f"{edge:.5f}°" for edge in self.bounds)
        place = {"CRS": title(self.crs), "Longitude": f"{west} to {east}", "Latitude": f"{south} to {north}"}
        return as_table(rows | place)


def grid_info(given: Any, crs: str | None, positive: str | None, progress: Progress) -> GridInfo | None:
    """None if it is no grid."""
    depths = _holds_depths(given)
    if depths is None:
        return None
    with open_grid(given, crs, positive) if depths else open_raster(given, crs) as source:
        return _described(source, depths, progress)


def _holds_depths(given: GridLike) -> bool | None:
    """False for a map made from a grid, and None for what is no grid."""
    if not isinstance(given, str | os.PathLike):
        return True if isinstance(given, Grid) or hasattr(given, "coords") else None
    path = Path(os.path.expanduser(given))
    with reading(path):
        kind = kind_of(path) if os.path.isfile(path) and path.stat().st_size else None
        if kind is not Kind.PICTURE:
            return True if kind is Kind.GRID else None
        try:
            source = open_grid_file(path)
        except InputError:  # A waterfall, or a mosaic that is turned.
            return None
    return None if source.may_be_mosaic else not source.not_depths


def _described(source: GridSource, depths: bool, progress: Progress) -> GridInfo:
    extremes, nodes, sums = Extremes(), 0, []
    parts, window = source.blocks(BLOCK), source.window
    for done, part in enumerate(parts, 1):
        values = source.read(part)
        values = values[~np.isnan(values)]
        extremes.widen("depth", values)
        nodes += len(values)
        sums.append(values.sum(dtype="f8"))
        progress("Reading", done / len(parts))
    ends = extremes.of("depth") if depths else None
    across, down = source.spacing(window.part(window.height // 2, 0, 1, 1))
    return GridInfo(
        format=source.format,
        pings=None,
        width=window.width,
        height=window.height,
        cell=(float(across[0]), float(down[0])),
        nodes=nodes,
        depth_min=round(ends[0], 4) + 0 if ends else None,
        depth_mean=math.fsum(sums) / nodes if ends else None,
        depth_max=round(ends[1], 4) + 0 if ends else None,
        positive=("up" if source.meaning.scale < 0 else "down") if ends else None,
        sign_assumed=source.meaning.sign_assumed,
        crs=source.crs,
        bounds=tuple(window.box),
        bands=source.band_names,
    )
