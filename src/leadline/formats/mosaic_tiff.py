"""Side-scan mosaics as cloud-optimised GeoTIFF.

A GIS paints a file of two bands in red and green. So the grey is given as red, green and blue, which all
point to the same stored tiles, and the coverage count is a fourth band.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from leadline.formats.pyramid import PlacedTile, georeferencing, level_sizes, read_level, with_overviews
from leadline.formats.tiled_tiff import PackedTile, Pixels, write_pyramid
from leadline.model.box import Box
from leadline.model.errors import InputError
from leadline.model.grid import TILE, Window
from leadline.model.soundings import Array

PRODUCT = "Side-scan mosaic"
_PIXELS = Pixels(4, "uint8", planes=(0, 0, 0, 1), colour=True)
_NAMES = "backscatter", "backscatter", "backscatter", "coverage"
_CONVENTIONS = {
    "TIFFTAG_SOFTWARE": "Leadline",
    "PRODUCT": PRODUCT,
    "COVERAGE": "Passes that saw the cell (1 is 100%, 2 is 200%), without nadir gaps, turns and dropouts",
}


class MosaicOverview(NamedTuple):
    """A mosaic at a size fit for a picture."""

    box: Box
    #: In metres.
    cell: float
    #: 0 where there is no imagery.
    grey: Array
    coverage: Array


def write_mosaic(
    path: Path,
    window: Window,
    crs: str | None,
    tiles: Iterator[PlacedTile],
    metadata: Mapping[str, str],
    mapper: Callable[[Any, Any], Iterable[PackedTile]] = map,
) -> None:
    """Tiles hold grey and coverage as bytes, and come in the order of `in_quadrants`."""
    tags = georeferencing(window, crs, _PIXELS, 0, _NAMES, [""] * len(_NAMES), {**_CONVENTIONS, **metadata})
    sizes = level_sizes(window)
    write_pyramid(
        path, sizes, TILE, _PIXELS, tags, mapper(_packed, with_overviews(tiles, len(sizes), _halved, 0))
    )


def read_mosaic_overview(path: Path, longest: int) -> MosaicOverview:
    """The finest level of a mosaic written here whose sides are at most `longest` cells (256 or more)."""
    box, cell, (grey, coverage) = read_level(path, longest, (1, 4))
    return MosaicOverview(box, cell, grey, coverage)


def read_coverage(path: Path, easting: Array, northing: Array) -> Array:
    """The passes that saw each place, in a mosaic written here; 0 beyond its edges."""
    import rasterio

    passes = np.zeros(len(easting), "u1")
    try:
        with rasterio.open(path.absolute(), driver="GTiff") as raster:
            inside = np.flatnonzero(Box(*raster.bounds).holds(easting, northing))
            places = zip(easting[inside], northing[inside], strict=True)
            passes[inside] = [values[0] for values in raster.sample(places, len(_NAMES))]
    except (rasterio.errors.RasterioError, IndexError) as error:
        raise InputError(f"{path}: is damaged, or has no coverage band; process the survey again") from error
    return passes


def _halved(values: Array) -> Array:
    """The mean grey of the cells that have one, and the coverage of the first."""
    grey = values[:, :, 0]
    total, count = (_sums_of_four(layer.astype(np.uint16)) for layer in (grey, grey > 0))
    mean = (total + np.float32(0.5) * count) / np.maximum(count, 1)
    return np.stack([mean.astype(np.uint8), values[::2, ::2, 1]], axis=-1)


def _sums_of_four(layer: Array) -> Array:
    pairs = layer[::2] + layer[1::2]
    return np.asarray(pairs[:, ::2] + pairs[:, 1::2])


def _packed(tile: PlacedTile) -> PackedTile:
    place, values = tile
    planes = []
    for band in range(2):
        # Speckle never repeats, so looking for anything but runs is time lost.
        packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
        planes.append(packer.compress(np.ascontiguousarray(values[:, :, band]).data) + packer.flush())
    return PackedTile(*place, tuple(planes))
