"""What every GeoTIFF written here shares: its overviews and its georeferencing.

GDAL encodes the georeferencing and metadata, but the tiles are laid out here. Its own COG driver visits every
empty tile of a sparse survey, and has no overview rule that keeps shoals.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from leadline.formats.tiled_tiff import Pixels, Tags, read_tags
from leadline.model.box import Box
from leadline.model.grid import TILE, Window
from leadline.model.soundings import Array

#: Software, pixel scale, tie point, the three of GeoTIFF's keys, and GDAL's metadata and no-data value.
_GEOGRAPHIC_TAGS = (305, 33550, 33922, 34735, 34736, 34737, 42112, 42113)

#: Level (0 is the full grid), row and column; then values by row, column and band.
PlacedTile = tuple[tuple[int, int, int], Array]


def level_sizes(window: Window) -> list[tuple[int, int]]:
    """The width and height of each level, down to a single tile."""
    sizes = [(window.width, window.height)]
    while max(sizes[-1]) > TILE:
        sizes.append((-(-sizes[-1][0] // 2), -(-sizes[-1][1] // 2)))
    return sizes


def with_overviews(
    tiles: Iterator[PlacedTile], levels: int, halved: Callable[[Array], Array], nodata: float
) -> Iterator[PlacedTile]:
    """Pass on tiles that come in the order of `in_quadrants`, adding those of the coarser levels."""
    for level in range(1, levels):
        tiles = _with_overview(tiles, level, halved, nodata)
    return tiles


def _with_overview(
    tiles: Iterator[PlacedTile], level: int, halved: Callable[[Array], Array], nodata: float
) -> Iterator[PlacedTile]:
    """Only one tile of the new level is unfinished at a time."""
    parent: PlacedTile | None = None
    half = TILE // 2
    for (its_level, row, column), values in tiles:
        yield (its_level, row, column), values
        if its_level != level - 1:
            continue
        place = level, row // 2, column // 2
        if parent is None or parent[0] != place:
            yield from [parent] if parent else []
            parent = place, np.full_like(values, nodata)
        top, left = row % 2 * half, column % 2 * half
        parent[1][top : top + half, left : left + half] = halved(values)
    yield from [parent] if parent else []


def georeferencing(
    window: Window,
    crs: str | None,
    pixels: Pixels,
    nodata: float,
    names: Sequence[str],
    units: Sequence[str],
    metadata: Mapping[str, str],
) -> Tags:
    """The tags that GDAL gives to a raster of one cell in the window's corner."""
    from rasterio.io import MemoryFile
    from rasterio.transform import Affine

    transform = Affine(*window.transform)
    layout = {"width": 1, "height": 1, "count": pixels.bands, "dtype": pixels.dtype, "endianness": "little"}
    if pixels.colour:
        layout |= {"photometric": "rgb", "alpha": "unspecified"}
    with MemoryFile() as memory:
        with memory.open(driver="GTiff", crs=crs, transform=transform, nodata=nodata, **layout) as corner:
            corner.descriptions = names
            corner.units = units
            corner.update_tags(**metadata)
        tags = read_tags(memory.read())
    return {number: tags[number] for number in _GEOGRAPHIC_TAGS if number in tags}


def read_level(path: Path, longest: int, bands: tuple[int, ...]) -> tuple[Box, float, Array]:
    """The box, cell and bands of the finest level whose sides are at most `longest` cells (256 or more)."""
    import rasterio

    with rasterio.open(path) as full:
        halvings = (-(-max(full.shape) // longest) - 1).bit_length()
        cell, west, north = full.res[0] * 2**halvings, full.bounds.left, full.bounds.top
    with rasterio.open(path, **({"overview_level": halvings - 1} if halvings else {})) as level:
        values = level.read(bands)
    _, height, width = values.shape
    return Box(west, north - height * cell, west + width * cell, north), cell, values
