"""Summing up a stream of blocks, whatever the sensor."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from leadline.model.soundings import Array


class Extremes:
    """The least and greatest known value of each of some columns."""

    def __init__(self) -> None:
        self._ends: dict[str, Array] = {}

    def widen(self, name: str, values: Array) -> None:
        values = values[np.isfinite(values)]
        if len(values):
            ends = np.array([values.min(), values.max(), *self._ends.get(name, ())])
            self._ends[name] = np.array([ends.min(), ends.max()])

    def of(self, name: str) -> tuple[Any, Any] | None:
        return tuple(self._ends[name].tolist()) if name in self._ends else None

    def bounds(self) -> tuple[float, ...] | None:
        """West, south, east and north."""
        across, up = self.of("easting"), self.of("northing")
        return (across[0], up[0], across[1], up[1]) if across and up else None

    def period(self) -> tuple[str | None, str | None]:
        """The first and last time, in ISO 8601."""
        if "time" not in self._ends:
            return None, None
        start, end = np.datetime_as_string(self._ends["time"], "s")
        return f"{start}Z", f"{end}Z"


def place_and_time_rows(
    crs: str, bounds: tuple[float, ...] | None, start: str | None, end: str | None
) -> dict[str, str]:
    rows = {}
    if bounds:
        rows["CRS"] = crs
        rows["Easting"] = f"{bounds[0]:.1f} to {bounds[2]:.1f} m"
        rows["Northing"] = f"{bounds[1]:.1f} to {bounds[3]:.1f} m"
    if start:
        rows["Time"] = f"{start} to {end}"
    return rows


def as_table(rows: Mapping[str, str]) -> str:
    return "\n".join(f"{name:<10} {value}" for name, value in rows.items())
