"""netCDF grids: those with coordinates along their axes, and GMT's older layout with none."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import xarray

from leadline.formats.column_names import vertical_of
from leadline.formats.frame import Stated
from leadline.formats.grids.labelled import LabelledGrid, axes_of
from leadline.formats.grids.source import GridSource, Layout, cut_or_corrupt
from leadline.model.soundings import Array

#: The library serves one thread at a time.
_ONE_READER = Lock()


def open_netcdf(path: Path) -> GridSource:
    with _reading(path):
        dataset = xarray.open_dataset(
            path.absolute(), engine="netcdf4", decode_times=False, decode_timedelta=False, cache=False
        )
        try:
            _check_length(path)
            older = {"x_range", "y_range", "dimension", "z"} <= dataset.variables.keys()
            return OlderGmtGrid(path, dataset) if older else NetcdfGrid(path, dataset)
        finally:
            dataset.close()


class NetcdfGrid(LabelledGrid):
    format = "netcdf"
    on_disk = True

    def __init__(self, path: Path, dataset: Any) -> None:
        super().__init__(dataset, path)
        self._dataset = dataset

    def stored(self, rows: slice, columns: slice) -> Array:
        with _reading(self.path), self._dataset:  # xarray opens it again when asked for values.
            return super().stored(rows, columns)


class OlderGmtGrid(GridSource):
    """The ranges of x and y, and one long run of z, row by row from the north-west."""

    format = "gmt"

    def __init__(self, path: Path, dataset: Any) -> None:
        self._dataset, z = dataset, dataset["z"]
        width, height = map(int, dataset["dimension"].values)
        (west, east), (south, north) = (map(float, dataset[name].values) for name in ("x_range", "y_range"))
        # In gridline registration the ranges run from node to node, and otherwise from edge to edge.
        gridline = not int(z.attrs.get("node_offset", dataset.attrs.get("node_offset", 0)))
        if z.shape != (width * height,) or min(width, height) <= gridline:
            raise cut_or_corrupt(path)
        across, down = (east - west) / (width - gridline), (south - north) / (height - gridline)
        corner = west - gridline * across / 2, north - gridline * down / 2
        units = [str(dataset.get(f"{axis}_range", z).attrs.get("units", "")) for axis in "xyz"]
        degrees, unit = axes_of(*units[:2])
        stated = Stated(replace(vertical_of(units[2], ""), degrees=degrees, unit=unit))
        super().__init__(path, Layout(height, width, corner, (across, down), stated))

    def stored(self, rows: slice, columns: slice) -> Array:
        width = self.window.width
        with _reading(self.path), self._dataset:
            run = self._dataset["z"][rows.start * width : rows.stop * width].values
        return np.array(run.reshape(-1, width)[:, columns], "f4")


def _check_length(path: Path) -> None:
    """The library gives zeros for what a classic file has lost, where SciPy raises ValueError."""
    with path.open("rb") as file:
        if file.read(4) in (b"CDF\x01", b"CDF\x02"):
            from scipy.io import netcdf_file

            file.seek(0)
            netcdf_file(file, mmap=True).close()


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with _ONE_READER:
            yield
    except (OSError, RuntimeError, ValueError, TypeError, IndexError, AttributeError) as error:
        raise cut_or_corrupt(path) from error
