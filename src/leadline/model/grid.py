"""A depth grid, and the part of the map that it covers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leadline.model.box import Box
from leadline.model.soundings import Array

#: Nodes along the side of the tiles in which grids are made and stored.
TILE = 256


class Window(NamedTuple):
    """A block of square cells. Their edges lie on multiples of `cell`, and a node is a cell's centre."""

    #: In metres.
    cell: float
    #: The west and north edges, counted in cells from the origin of the CRS.
    west: int
    north: int
    width: int
    height: int

    @property
    def box(self) -> Box:
        edges = self.west, self.north - self.height, self.west + self.width, self.north
        return Box(*(edge * self.cell for edge in edges))

    def grown(self, cells: int) -> "Window":
        return self.part(-cells, -cells, self.height + 2 * cells, self.width + 2 * cells)

    def part(self, row: int, column: int, height: int, width: int) -> "Window":
        return Window(self.cell, self.west + column, self.north - row, width, height)

    def tile(self, row: int, column: int) -> "Window":
        """Counted in tiles from the north-west corner; those on the far edges are cut short."""
        row, column = row * TILE, column * TILE
        return self.part(row, column, min(TILE, self.height - row), min(TILE, self.width - column))

    def quarters(self) -> Iterator["Window"]:
        """Four parts, or fewer where a side is a single cell."""
        down, across = self.height // 2, self.width // 2
        for row, height in (0, down), (down, self.height - down):
            for column, width in (0, across), (across, self.width - across):
                if height and width:
                    yield self.part(row, column, height, width)

    def place_of(self, part: "Window") -> tuple[slice, slice, slice]:
        """Where a part lies in this window's (band, row, column) array."""
        row, column = self.north - part.north, part.west - self.west
        return np.s_[:, row : row + part.height, column : column + part.width]

    def blank(self, bands: int) -> Array:
        return np.full((bands, self.height, self.width), np.nan, "f4")


def in_quadrants(tiles: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Rows and columns of tiles, so ordered that each block of 2 by 2, 4 by 4 and so on comes together."""
    # Binary digits read in base four leave a gap after each, for those of the other number.
    return sorted(tiles, key=lambda tile: 2 * int(f"{tile[0]:b}", 4) + int(f"{tile[1]:b}", 4))


@dataclass(frozen=True, eq=False)
class Grid:
    """Values at nodes, with the first row to the north and NaN in every band where there is no depth."""

    window: Window
    #: As in `Soundings`.
    crs: str | None
    #: Begins with "depth", "uncertainty" and "density".
    band_names: tuple[str, ...]
    #: By band, row and column.
    values: Array

    def __getitem__(self, band: str) -> Array:
        return np.asarray(self.values[self.band_names.index(band)])

    @property
    def depth(self) -> Array:
        """In metres, positive down."""
        return self["depth"]

    @property
    def uncertainty(self) -> Array:
        """Vertical, in metres at 95%."""
        return self["uncertainty"]

    @property
    def density(self) -> Array:
        """The number of soundings behind each depth."""
        return self["density"]

    @property
    def cell(self) -> float:
        return self.window.cell

    @property
    def easting(self) -> Array:
        """Of each column's nodes."""
        return (self.window.west + 0.5 + np.arange(self.window.width)) * self.cell

    @property
    def northing(self) -> Array:
        """Of each row's nodes."""
        return (self.window.north - 0.5 - np.arange(self.window.height)) * self.cell
