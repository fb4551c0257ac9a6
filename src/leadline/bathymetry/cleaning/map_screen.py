"""The cheap first look at soundings that come in no order: planes at four scales, by place alone."""

from dataclasses import dataclass

import numpy as np

from leadline.bathymetry.cleaning.groups import link_neighbours
from leadline.bathymetry.cleaning.image_filters import resolution
from leadline.bathymetry.cleaning.planes import Planes, fit_planes, median_over
from leadline.bathymetry.cleaning.point_tree import EVERY_LINE, LEAF, Neighbours, PointTree
from leadline.model.soundings import Array
from leadline.model.tolerance import least_error

#: The most soundings in a cell at each scale.
SCALES = (LEAF, 6 * LEAF, 40 * LEAF)
_EVERYWHERE = 1e8


@dataclass(frozen=True)
class MapScreen:
    """What the screen measures, one value a sounding."""

    #: Above the plane of the sounding's own cell, and then above the plane round its cell at each scale.
    heights: tuple[Array, ...]
    #: The spread of each of those; the first is the noise.
    spreads: tuple[Array, ...]
    #: Each sounding's cell at the finest scale, and what is known of each such cell.
    cell: Array
    cell_spacing: Array
    cell_features: Array
    #: For each such cell, itself and the cells round it.
    cells_around: Array

    def odd(self) -> Array:
        """Where anything at all stands out. The rest is seabed without further thought."""
        sheets = self.cell_features[0]
        odd, off = (sheets < min(500, len(sheets) // 4)).take(self.cell), np.zeros(len(self.cell), bool)
        for height, spread in zip(self.heights, self.spreads, strict=True):
            size = np.abs(height)
            odd |= size > 2.4 * spread
            off |= size > least_error(0.0)
        return np.asarray(odd & off)

    def noise(self, rows: Array) -> Array:
        return self.spreads[0].take(rows)

    def spacing(self, rows: Array) -> Array:
        return self.cell_spacing.take(self.cell.take(rows))

    def share_around(self, rows: Array, marked: Array) -> Array:
        """For each of `rows`, the share of the soundings round it that are among the `marked` of them."""
        cell, sizes = self.cell.take(rows), self.cell_features[1]
        shares = np.append(np.bincount(cell[marked], minlength=len(sizes)) / sizes, 0)
        return np.asarray(shares.take(self.cells_around).mean(axis=1).take(cell))

    def features(self, rows: Array) -> Array:
        """Heights are turned so that the sounding stands above the seabed: which way is up may be unknown."""
        heights = np.array([height.take(rows) for height in self.heights])
        heights *= np.copysign(np.float32(1), heights.sum(axis=0))
        lengths = np.vstack(
            [heights, *(spread.take(rows) for spread in self.spreads[1:]), self.spacing(rows)]
        )
        noise = self.noise(rows)
        return np.vstack(
            [lengths / noise, least_error(0.0) / noise, self.cell_features.take(self.cell.take(rows), axis=1)]
        )


class _Cells:
    """The cells of one scale. Each is stood for by its sounding of median depth."""

    def __init__(self, points: Array, edges: Array) -> None:
        self.sizes = np.diff(edges)
        self.of_sounding = np.repeat(np.arange(len(self.sizes), dtype=np.int32), self.sizes)
        slots = np.arange(LEAF)
        spaced = slots * np.maximum(self.sizes, LEAF)[:, None] // LEAF
        #: All of a small cell's soundings, or some spread over a large one.
        self.members = np.where(slots < self.sizes[:, None], edges[:-1, None] + spaced, -1).astype(np.int32)
        self.middles = points[median_over(points[:, 2], self.members)]
        tree = PointTree(self.middles, np.ones(len(self.middles), np.int64))
        self.around: Neighbours = tree.nearest(self.middles, 11, EVERY_LINE, _EVERYWHERE, in_space=False)
        self.planes = fit_planes(self.middles, self.around.rows, self.middles, 3)
        self._offsets = [
            (points[:, axis] - np.repeat(self.middles[:, axis], self.sizes)).astype("f4") for axis in range(3)
        ]

    def heights(self, planes: Planes) -> Array:
        east, north, down = self._offsets
        level, east_slope, north_slope = (np.repeat(values, self.sizes) for values in planes[:3])
        return np.asarray(level + east_slope * east + north_slope * north - down)

    def spread(self, heights: Array) -> tuple[Array, Array]:
        """Of the heights in each cell, and in the cells round it."""
        sizes = np.abs(heights)
        own = np.float32(1.45) * sizes.take(median_over(sizes, self.members))
        return own, own[median_over(own, self.around.rows)]

    def spacing(self) -> Array:
        found = self.around.rows >= 0
        radius = np.where(found, self.around.distances, 0).max(axis=1)
        return np.asarray(radius * np.sqrt(np.pi / (self.sizes[self.around.rows] * found).sum(axis=1)), "f4")


def screen_map(points: Array, tree: PointTree) -> MapScreen:
    """`points` are those of the tree, in its order."""
    scales = [_Cells(points, tree.cells(most)) for most in SCALES]
    finest = scales[0]
    own = fit_planes(points, finest.members, finest.middles, 2)
    # A plane through a few soundings would fit the false ones as well as the true.
    own = Planes(*np.where(finest.sizes >= 8, own, finest.planes))
    heights = [finest.heights(own), *(cells.heights(cells.planes) for cells in scales)]
    spacing = np.minimum(
        finest.spacing(), 2 * scales[1].spacing()[scales[1].of_sounding[finest.members[:, 0]]]
    )
    spacing = np.maximum(spacing, np.float32(1e-3))
    floor = np.maximum(0.4 * resolution(points[:, 2]), 0.004 * spacing).astype("f4")
    own_noise, unrest = finest.spread(heights[0])
    broadest, first = scales[-1], finest.members[:, 0]

    def calmed(local: Array, height: Array) -> Array:
        """Held near the spread of the wider area: a dense fault must not pass for its own noise."""
        return np.asarray(
            np.minimum(local, np.float32(1.6) * broadest.spread(height)[1][broadest.of_sounding[first]])
        )

    noise = np.maximum(np.float32(1.2) * calmed(unrest, heights[0]), floor)
    spreads = [np.repeat(noise, finest.sizes)]
    for cells, height in zip(scales, heights[1:], strict=True):
        spread = calmed(cells.spread(height)[1][cells.of_sounding[first]], height)
        spreads.append(np.repeat(np.maximum(spread, noise), finest.sizes))
    planes = finest.planes
    features = [
        _sheet_sizes(finest, noise),
        finest.sizes,
        own_noise / noise,
        unrest / noise,
        np.abs(planes.height) / noise,
        planes.misfit / noise,
        4 * planes.lopsided,
        4 * np.hypot(planes.east_slope, planes.north_slope),
        4 * np.hypot(own.east_slope, own.north_slope),
    ]
    return MapScreen(
        tuple(heights),
        tuple(spreads),
        finest.of_sounding,
        spacing,
        np.array(features, "f4"),
        finest.around.rows[:, :5],
    )


def _sheet_sizes(cells: _Cells, noise: Array) -> Array:
    """How many cells can be reached from each without a jump."""
    rows, planes = np.ascontiguousarray(cells.around.rows[:, 1:7]), cells.planes
    east, north, down = (
        (cells.middles[:, axis].take(rows) - cells.middles[:, axis, None]) for axis in range(3)
    )
    jump = np.minimum(
        np.abs(down), np.abs(down - planes.east_slope[:, None] * east - planes.north_slope[:, None] * north)
    )
    sheets = link_neighbours(rows, jump < 2 * noise[:, None] + 0.1 * cells.around.distances[:, 1:7])
    return np.asarray(np.minimum(np.bincount(sheets), 2000)[sheets])
