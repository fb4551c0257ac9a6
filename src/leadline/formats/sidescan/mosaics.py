"""Finished mosaics in GeoTIFF, read a window at a time."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from leadline.formats.crs import reference, transformed
from leadline.formats.sidescan.pictures import Picture, brightness
from leadline.formats.sidescan.source import Imagery
from leadline.model.errors import InputError
from leadline.model.soundings import Array


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import rasterio

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
            raster = rasterio.open(path.absolute(), driver="GTiff")
        with raster:
            yield raster
    except (rasterio.errors.RasterioError, rasterio.errors.CRSError, UnicodeError) as error:
        raise InputError(f"{path}: the TIFF is cut or corrupt; copy or export it again") from error


def open_tiff(path: Path) -> Imagery:
    """A mosaic if it has a place on a map, and otherwise a waterfall picture."""
    with _opened(path) as raster:
        return Picture(path) if raster.transform.is_identity else Mosaic(path, raster)


class Mosaic(Imagery):
    """The first band, or the brightness of a coloured one."""

    format = "GeoTIFF mosaic"

    def __init__(self, path: Path, raster: Any) -> None:
        super().__init__(path)
        self.shape: tuple[int, int] = raster.shape
        self._transform, self._tags = raster.transform, raster.tags()
        self._bands = [kind.name for kind in raster.colorinterp]
        if "ELEVATION" in self._tags or raster.descriptions[0] in ("elevation", "depth"):
            raise InputError(f"{path}: is a grid of depths, not side-scan; give a mosaic or the raw lines")
        try:
            self._stated_crs = reference(raster.crs.to_wkt()).name if raster.crs else None
        except ValueError:  # An engineering CRS, which is GDAL's name for an unnamed system.
            self._stated_crs = None

    def native_crs(self) -> str | None:
        return self._stated_crs or self._assumed_projection()

    def position(self) -> tuple[float, float]:
        x, y = self._transform * (self.shape[1] / 2, self.shape[0] / 2)
        return float(x), float(y)

    def by_leadline(self) -> bool:
        return any("leadline" in f"{name} {value}".lower() for name, value in self._tags.items())

    @property
    def spacing(self) -> tuple[float, float]:
        """Metres from row to row, and from column to column. They differ in a mosaic in degrees."""
        row, column = self.shape[0] // 2, self.shape[1] // 2
        x, y = self._located(np.array([row, row + 1, row]), np.array([column, column, column + 1]))
        down, across = np.hypot(x[1:] - x[0], y[1:] - y[0])
        return float(down), float(across)

    @property
    def cell(self) -> float:
        """The side of a square with a pixel's area, in metres."""
        return float(np.sqrt(np.prod(self.spacing)))

    def place(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """Eastings and northings of pixels' centres; NaN for a mosaic with no CRS among inputs with one."""
        x, y = self._located(np.asarray(rows), np.asarray(columns))
        return (x * np.nan, y * np.nan) if self.crs and not self.native_crs() else (x, y)

    def _located(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        x, y = self._transform * (columns + 0.5, rows + 0.5)
        native = self.native_crs()
        return transformed(x, y, native, self.crs) if native and self.crs and native != self.crs else (x, y)

    def read(self, rows: slice, columns: slice) -> Array:
        """As float32, with NaN where there is no data. The window is cut to the raster. Safe on threads."""
        window = tuple(
            (min(max(span.start or 0, 0), size), size if span.stop is None else min(max(span.stop, 0), size))
            for span, size in zip((rows, columns), self.shape, strict=True)
        )
        with _opened(self.path) as raster:
            if self._bands[:3] == ["red", "green", "blue"]:
                values = brightness(*raster.read((1, 2, 3), window=window))
                known = raster.dataset_mask(window=window)
            else:
                values, known = raster.read(1, window=window), raster.read_masks(1, window=window)
            if self._bands[0] == "palette":
                colours = np.array([colour for _, colour in sorted(raster.colormap(1).items())])
                values = brightness(*colours.T[:3]).take(values, mode="clip")
        values = values.astype("f4")
        values[(known == 0) | ~np.isfinite(values)] = np.nan
        return np.asarray(values)
