"""Terrain layers by name, from an array of depths."""

import re
from collections.abc import Sequence

import numpy as np

from leadline.bathymetry.terrain import neighbours
from leadline.bathymetry.terrain.squares import about_planes, ranges
from leadline.model.errors import OptionError
from leadline.model.grid import Spacing
from leadline.model.soundings import Array

#: The unit of each kind of layer.
UNITS = {
    "slope": "degree",
    "hillshade": "",
    "aspect": "degree",
    "curvature": "1/(100 m)",
    "ruggedness": "m",
    "roughness": "m",
    "position": "m",
    "residual": "m",
}
#: Kinds that are named with the side of their square, as in "position_9".
SCALED = ("roughness", "position", "residual")
DEFAULT_KINDS = tuple(kind for kind in UNITS if kind != "residual")
#: In cells.
DEFAULT_SCALES, WIDEST = (3, 9, 27), 1001
_MOST_LAYERS = 64


def layer_names(kinds: Sequence[str] = DEFAULT_KINDS, scales: Sequence[int] = DEFAULT_SCALES) -> list[str]:
    """A scaled kind with no side of its own gives a layer for each of the `scales`."""
    names: list[str] = []
    for asked in kinds:
        found = re.fullmatch(r"([a-z]+)(?:[_ -]?(\d{1,9}))?", asked.strip().lower())
        if not found or found[1] not in (SCALED if found[2] else UNITS):
            raise OptionError(f"there is no layer {asked!r}; choose from {', '.join(UNITS)}")
        sides = [int(found[2])] if found[2] else scales
        for side in sides:
            if side % 2 != 1 or not 3 <= side <= WIDEST:
                raise OptionError(
                    f"a scale of {side} has no use; give an odd number of cells from 3 to {WIDEST}"
                )
        names += [f"{found[1]}_{side:.0f}" for side in sides] if found[1] in SCALED else [found[1]]
    names = list(dict.fromkeys(names))
    if not 0 < len(names) <= _MOST_LAYERS:
        raise OptionError(f"{len(names)} layers were asked for; choose from 1 to {_MOST_LAYERS}")
    return names


def unit_of(name: str) -> str:
    return UNITS[_parsed(name)[0]]


def reach(names: Sequence[str]) -> int:
    """The halo that makes a tile's layers the same as those of the whole grid."""
    return max((_parsed(name)[1] // 2 for name in names), default=0)


def terrain_layers(depth: Array, spacing: Spacing | float, names: Sequence[str], halo: int = 0) -> Array:
    """By layer, row and column, without the `halo`. `spacing` is in metres, for every row of `depth`.

    Depths are positive down, with NaN in holes. A layer is empty there, and where too few cells are near.
    """
    height, width = (size - 2 * halo for size in depth.shape)
    across, down = (
        np.broadcast_to(each, len(depth))[halo : halo + height].astype("f8")
        for each in (spacing if isinstance(spacing, tuple) else (spacing, spacing))
    )
    depth = np.require(depth, "f4", ["C", "W"])
    if reach(names) > halo:
        depth, halo = np.pad(depth, reach(names) - halo, constant_values=np.nan), reach(names)
    out = np.empty((len(names), height, width), "f4")
    bands = np.array([names.index(name) if name in names else -1 for name in neighbours.NAMES])
    if bands.max() >= 0:
        neighbours.neighbour_layers(depth, halo, Spacing(across, down), bands, out)
    squares = [(*_parsed(name), out[band]) for band, name in enumerate(names) if name not in neighbours.NAMES]
    ranges(depth, halo, {side: layer for kind, side, layer in squares if kind == "roughness"})
    for kind, side, layer in squares:
        if kind != "roughness":
            about_planes(depth, halo, side, {"position": False, "residual": True}[kind], layer)
    return out


def _parsed(name: str) -> tuple[str, int]:
    kind, _, side = name.partition("_")
    return kind, int(side or 3)
