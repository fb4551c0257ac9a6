"""Depth grids as cloud-optimised GeoTIFF.

GDAL encodes the georeferencing and metadata, but the tiles are laid out here. Its own COG driver visits every
empty tile of a sparse survey, and has no overview rule that keeps shoals.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from leadline.formats.tiled_tiff import PackedTile, Tags, read_tags, write_pyramid
from leadline.model.box import Box
from leadline.model.grid import TILE, Grid, Window
from leadline.model.soundings import Array

SUFFIXES = (".tif", ".tiff")

_UNITS = {"elevation": "m", "uncertainty": "m"}
_CONVENTIONS = {
    "POSITIVE": "up",
    "ELEVATION": "Metres, positive up: the depth with its sign reversed",
    "UNCERTAINTY": "Vertical, in metres at 95%",
    "OVERVIEWS": "Each cell has the values of the shoalest node under it",
}
#: Pixel scale, tie point, the three of GeoTIFF's keys, and GDAL's metadata and no-data value.
_GEOGRAPHIC_TAGS = (33550, 33922, 34735, 34736, 34737, 42112, 42113)

#: Level (0 is the full grid), row and column.
_Place = tuple[int, int, int]


def write_geotiff(
    path: Path,
    window: Window,
    crs: str | None,
    band_names: tuple[str, ...],
    tiles: Iterable[Grid],
    metadata: Mapping[str, str],
    mapper: Callable[[Any, Any], Iterable[PackedTile]] = map,
) -> None:
    """Write tiles that come in the order of `in_quadrants`; those left out take no room.

    `mapper` may spread the compression over threads.
    """
    sizes = [(window.width, window.height)]
    while max(sizes[-1]) > TILE:
        sizes.append((-(-sizes[-1][0] // 2), -(-sizes[-1][1] // 2)))
    pyramid: Iterator[tuple[_Place, Array]] = (_full_size(tile, window) for tile in tiles)
    for level in range(1, len(sizes)):
        pyramid = _with_overview(pyramid, level)
    tags = _georeferencing(window, crs, ("elevation", *band_names[1:]), metadata)
    write_pyramid(path, sizes, TILE, len(band_names), tags, mapper(_packed, pyramid))


class Overview(NamedTuple):
    """A grid at a size fit for a picture."""

    box: Box
    #: In metres.
    cell: float
    depth: Array
    uncertainty: Array


def read_overview(path: Path, longest: int) -> Overview:
    """The finest level of a grid written here whose sides are at most `longest` cells (256 or more)."""
    import rasterio

    with rasterio.open(path) as full:
        halvings = (-(-max(full.shape) // longest) - 1).bit_length()
        cell, west, north = full.res[0] * 2**halvings, full.bounds.left, full.bounds.top
    with rasterio.open(path, **({"overview_level": halvings - 1} if halvings else {})) as level:
        elevation, uncertainty = level.read((1, 2))
    height, width = elevation.shape
    return Overview(
        Box(west, north - height * cell, west + width * cell, north), cell, -elevation, uncertainty
    )


def _full_size(tile: Grid, window: Window) -> tuple[_Place, Array]:
    """A tile by row, column and band, padded, with elevation for depth."""
    values = np.full((TILE, TILE, len(tile.values)), np.nan, "<f4")
    for band, layer in enumerate(tile.values):
        values[: tile.window.height, : tile.window.width, band] = layer if band else 0 - layer
    return (0, (window.north - tile.window.north) // TILE, (tile.window.west - window.west) // TILE), values


def _with_overview(tiles: Iterator[tuple[_Place, Array]], level: int) -> Iterator[tuple[_Place, Array]]:
    """Pass on every tile, adding those of one more level. Only one of them is unfinished at a time."""
    parent: tuple[_Place, Array] | None = None
    half = TILE // 2
    for (its_level, row, column), values in tiles:
        yield (its_level, row, column), values
        if its_level != level - 1:
            continue
        place = level, row // 2, column // 2
        if parent is None or parent[0] != place:
            yield from [parent] if parent else []
            parent = place, np.full_like(values, np.nan)
        top, left = row % 2 * half, column % 2 * half
        parent[1][top : top + half, left : left + half] = _shoalest_of_four(values)
    yield from [parent] if parent else []


_FIRST_OF_FOUR = np.arange(TILE * TILE).reshape(TILE, TILE)[::2, ::2].copy()


def _shoalest_of_four(values: Array) -> Array:
    elevation = np.fmax(values[:, :, 0], -np.inf)
    highest, chosen = elevation[::2, ::2], np.zeros_like(_FIRST_OF_FOUR)
    for down, across in (0, 1), (1, 0), (1, 1):
        other = elevation[down::2, across::2]
        chosen, highest = (
            np.maximum(chosen, (other > highest) * (down * TILE + across)),
            np.maximum(highest, other),
        )
    return values.reshape(TILE * TILE, -1).take(_FIRST_OF_FOUR + chosen, axis=0)


def _packed(tile: tuple[_Place, Array]) -> PackedTile:
    place, values = tile
    return PackedTile(*place, zlib.compress(values.data, 1))


def _georeferencing(
    window: Window, crs: str | None, names: tuple[str, ...], metadata: Mapping[str, str]
) -> Tags:
    """The tags that GDAL gives to a grid of one cell in the window's corner."""
    from rasterio.io import MemoryFile
    from rasterio.transform import Affine

    transform = Affine(window.cell, 0, window.box.west, 0, -window.cell, window.box.north)
    layout = {"width": 1, "height": 1, "count": len(names), "dtype": "float32", "endianness": "little"}
    with MemoryFile() as memory:
        with memory.open(driver="GTiff", crs=crs, transform=transform, nodata=np.nan, **layout) as corner:
            corner.descriptions = names
            corner.units = [_UNITS.get(name, "") for name in names]
            corner.update_tags(**_CONVENTIONS, **metadata)
        tags = read_tags(memory.read())
    return {number: tags[number] for number in _GEOGRAPHIC_TAGS if number in tags}
