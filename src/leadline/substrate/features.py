"""What models are shown: measures of each cell, and their means over ever wider ground."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from leadline.bathymetry.terrain.layers import terrain_layers
from leadline.model.grid import Spacing
from leadline.model.soundings import Array
from leadline.substrate.planes import block_means, sampled, smoothed

LAYERS = "depth", "slope", "hillshade", "backscatter"
GRAINS = 1, 2, 4, 8
#: Windows begin and end on multiples of this, which every grain's blocks divide.
ALIGNMENT = 32
#: Cells that the measures of a cell reach over.
MARGIN = 16

#: Sides of the squares, in cells, whose successive means part each layer into bands of detail.
_SQUARES = {"depth": (3, 9, 27), "slope": (3, 9), "hillshade": (3, 9), "backscatter": (3, 9)}
#: Detail is taken on a logarithmic scale above this. That of depth is a share of the cell size.
_FAINTEST = {"depth": 0.001, "slope": 0.05, "hillshade": 0.05, "backscatter": 0.1}
#: Of the Gaussian means that make the context, in blocks.
_SIGMAS = 0.6, 2.2, 6.0
_STRIP = 128


class Recipe(NamedTuple):
    """The layers that a model reads, and the scale at which it reads them."""

    layers: tuple[str, ...]
    #: Cells to a side of the smallest detail in the labels. The context widens with it.
    grain: int

    @property
    def block(self) -> int:
        """Cells to a side of the context's blocks."""
        return 4 * self.grain

    @property
    def halo(self) -> int:
        """Cells that the context reaches over."""
        return 16 * self.block

    @property
    def measures(self) -> list[str]:
        """Levels, then signed detail, which the network reads; then the detail's sizes."""
        levels = [*self.layers, *["covered"] * ("backscatter" in self.layers)]
        bands = [f"{layer} {side}" for layer in self.layers for side in _SQUARES[layer]]
        return levels + [f"{kind} {band}" for kind in ("detail", "size") for band in bands]

    @property
    def unsigned(self) -> list[int]:
        """The measures whose wide means say something."""
        return [index for index, name in enumerate(self.measures) if not name.startswith("detail")]

    @property
    def network_measures(self) -> int:
        return sum(not name.startswith("size") for name in self.measures)

    @property
    def context_size(self) -> int:
        return len(_SIGMAS) * len(self.unsigned) + (len(_SIGMAS) - 1) * len(self.layers)

    @property
    def feature_count(self) -> int:
        return 2 * len(self.measures) + self.context_size


class View(NamedTuple):
    """A window of the map, as models see it. Holes are NaN."""

    recipe: Recipe
    #: As the grid holds it: depth, or else slope.
    ground: Array
    measures: Array
    #: Planes of blocks, which begin `margin` cells above and to the left of the window.
    context: Array
    margin: tuple[int, int]

    def local(self) -> Array:
        """The measures' means over each grain, and over its neighbours."""
        grains = block_means(self.measures, self.recipe.grain)
        return np.concatenate([grains, smoothed(grains, 1.0)])

    def features(self, local: Array, rows: Array, columns: Array) -> Array:
        """The forest's, by place and feature, for the grains that hold these cells."""
        grain = self.recipe.grain
        rows, columns = rows // grain, columns // grain
        centres = (
            at * grain + (grain - 1) / 2 + by for at, by in zip((rows, columns), self.margin, strict=True)
        )
        return np.hstack([local[:, rows, columns].T, sampled(self.context, self.recipe.block, *centres)])


def view_of(recipe: Recipe, rasters: Mapping[str, Array], spacing: Array, inner: tuple[slice, slice]) -> View:
    """`rasters` hold "depth" or "slope", and maybe "backscatter", with the halo and `MARGIN` round `inner`.

    `inner` is counted from inside the margin, and `spacing` is each row's metres across and down.
    """
    ground = next(iter(rasters.values()))[MARGIN:-MARGIN, MARGIN:-MARGIN]
    count, block, (rows, columns) = len(recipe.measures), recipe.block, inner
    measures = np.full((count, *ground[inner].shape), np.nan, "f4")
    means = np.full((count, len(ground) // block, ground.shape[1] // block), np.nan, "f4")
    # In strips, which stay in the cache, and only where they hold anything.
    for top in range(0, len(ground), _STRIP):
        bottom = min(top + _STRIP, len(ground))
        filled = np.flatnonzero(np.isfinite(ground[top:bottom]).any(0)) // block
        if not len(filled):
            continue
        left, right = filled[0] * block, (filled[-1] + 1) * block
        wide = np.s_[top : bottom + 2 * MARGIN, left : right + 2 * MARGIN]
        strip = _measures(
            recipe, {name: values[wide] for name, values in rasters.items()}, spacing[:, wide[0]]
        )
        means[:, top // block : bottom // block, left // block : right // block] = block_means(strip, block)
        (from_rows, to_rows), (from_columns, to_columns) = (
            _shared(top, bottom, rows),
            _shared(left, right, columns),
        )
        measures[:, to_rows, to_columns] = strip[:, from_rows, from_columns]
    context = _context(recipe, means[recipe.unsigned], float(spacing.mean()))
    return View(recipe, ground[inner], measures, context, (rows.start, columns.start))


def _shared(start: int, stop: int, other: slice) -> tuple[slice, slice]:
    """Where two spans meet, counted from the start of each."""
    first = max(start, other.start)
    last = max(first, min(stop, other.stop))
    return slice(first - start, last - start), slice(first - other.start, last - other.start)


def _measures(recipe: Recipe, rasters: Mapping[str, Array], spacing: Array) -> Array:
    inside = np.s_[MARGIN:-MARGIN, MARGIN:-MARGIN]
    ground, names = next(iter(rasters.values())), recipe.measures
    planes = np.empty((len(names), *ground[inside].shape), "f4")
    for layer in recipe.layers:
        values = _layer(layer, rasters, spacing)
        planes[names.index(layer)] = values[inside]
        if layer == "backscatter":
            planes[names.index("covered")] = np.isfinite(values[inside]) + 0 * ground[inside]
        scale = 1 / (
            _FAINTEST[layer] * (spacing[:, MARGIN:-MARGIN].mean(0)[:, None] if layer == "depth" else 1)
        )
        sides = _SQUARES[layer]
        positions = terrain_layers(values, 1.0, [f"position_{side}" for side in sides], MARGIN)
        for band, side in enumerate(sides):
            detail, size = (planes[names.index(f"{kind} {layer} {side}")] for kind in ("detail", "size"))
            np.subtract(positions[band], positions[band - 1] if band else 0, out=detail)
            np.abs(detail, out=size)
            size *= np.asarray(scale, "f4")
            size += 1
            np.copysign(np.log(size, out=size), detail, out=detail)
    return planes


def _layer(name: str, rasters: Mapping[str, Array], spacing: Array) -> Array:
    """On a scale where like changes matter alike."""
    ground = next(iter(rasters.values()))
    values = rasters[name] if name in rasters else terrain_layers(ground, Spacing(*spacing), [name])[0]
    if name == "slope":
        return np.asarray(np.log(values + 0.1))
    if name == "hillshade":
        return np.asarray(np.arcsinh((values - 180) / 2))  # Level ground is lit to 180.
    return np.asarray(values + 0 * ground) if name == "backscatter" else values


def _context(recipe: Recipe, means: Array, cell: float) -> Array:
    """Means at three scales, then how far each layer stands above its wider means."""
    scales = [smoothed(means, sigma) for sigma in _SIGMAS]
    heights = [scales[0][: len(recipe.layers)] - wider[: len(recipe.layers)] for wider in scales[1:]]
    if "depth" in recipe.layers:
        depth = recipe.layers.index("depth")
        for height in heights:
            height[depth] = np.arcsinh(height[depth] / (0.01 * cell * recipe.block))
    return np.concatenate(scales + heights)
