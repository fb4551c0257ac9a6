"""Polygons, lines and points with their attributes: GeoPackage, shapefile, GeoJSON, or a table of places."""

import logging
import unicodedata
import warnings
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np

from leadline.formats.column_names import recognise
from leadline.formats.crs import WGS84, reference, transformed
from leadline.formats.small_table import number, read_table
from leadline.model.errors import InputError
from leadline.model.grid import Window
from leadline.model.soundings import Array

_TABLES = ".csv", ".tsv", ".txt"
SUFFIXES = ".gpkg", ".shp", ".geojson", ".json", ".fgb", *_TABLES
#: rasterio changes the warning filters while it paints, which two threads must not do at once.
_PAINTING = Lock()


class Shapes(NamedTuple):
    #: Shapely's, in the CRS asked for.
    geometries: Array
    #: As text, which is empty where there is no value.
    fields: dict[str, list[str]]


def read_shapes(path: Path, window: Window, crs: str | None) -> Shapes:
    """In the CRS of a grid, which is also that of a file which states none and is not in degrees."""
    import shapely

    geometries, fields, own = _table(path) if path.suffix.lower() in _TABLES else _layer(path)
    places = shapely.get_coordinates(geometries)
    if not len(places):
        raise InputError(f"{path}: holds no polygons or points; check how it was exported")
    in_degrees = bool((np.abs(places) <= (360, 90)).all())
    # GeoJSON that names no CRS counts as degrees, whatever it holds.
    if own is None or (own == WGS84 and not in_degrees):
        own = WGS84 if in_degrees and crs and not window.box.holds(*places.T).any() else crs
    if crs is None and own is not None and not window.box.holds(*places.T).any():
        raise InputError(f"{path}: has a CRS, but the grid states none; give the grid's with --crs")
    if crs and own and own != crs:
        # A long edge that is straight in one CRS is curved in another.
        geometries = shapely.segmentize(geometries, max(np.ptp(places, axis=0).max() / 200, 1e-6))
        geometries = shapely.transform(
            geometries, lambda xy: np.column_stack(transformed(xy[:, 0], xy[:, 1], own, crs))
        )
    if crs and reference(crs).unit is None:
        turns = np.round((shapely.bounds(geometries)[:, 0] - window.x.mean()) / 360)
        places, owners = shapely.get_coordinates(geometries, return_index=True)
        places[:, 0] -= 360 * turns[owners]
        geometries = shapely.set_coordinates(geometries, places)
    geometries[~np.isfinite(shapely.bounds(geometries)).all(1)] = None
    if (invalid := ~shapely.is_valid(geometries) & ~shapely.is_missing(geometries)).any():
        logging.getLogger("leadline").warning("%s: invalid polygons were repaired: %d", path, invalid.sum())
        geometries[invalid] = shapely.make_valid(geometries[invalid])
    return Shapes(geometries, fields)


class Painter:
    """Gives each cell the value of the shape over its centre, or of the point or line in it."""

    def __init__(self, geometries: Array, values: Array) -> None:
        import shapely

        parts, owners = shapely.get_parts(geometries, return_index=True)
        # Repair can leave slivers of line beside a polygon.
        areas = shapely.area(geometries)[owners]
        wanted = (areas == 0) | (shapely.area(parts) > 0)
        # Small shapes are painted last, so that a large one never hides them.
        order = np.lexsort((values[owners], -shapely.area(parts)))
        order = order[wanted[order]]
        self._parts, self._values = parts[order], values[owners][order]
        self._tree = shapely.STRtree(self._parts)

    def paint(self, part: Window, fill: int) -> Array:
        import shapely
        from rasterio import Affine
        from rasterio.features import rasterize

        painted = np.full((part.height, part.width), fill, "i4")
        box = part.grown(1).box
        near = np.sort(self._tree.query(shapely.box(*box)))
        clipped = shapely.clip_by_rect(self._parts[near], *box)
        pairs = [(each, int(value)) for each, value in zip(clipped, self._values[near], strict=True) if each]
        if pairs:
            with _PAINTING:
                rasterize(pairs, out=painted, transform=Affine(*part.transform))
        return painted


def as_text(value: object) -> str:
    """So that 3, 3.0 and " 3" are one class."""
    spaced = "" if value is None else " ".join(str(value).split())
    text = unicodedata.normalize("NFC", "".join(filter(str.isprintable, spaced)))
    if text.lower() in ("nan", "nat", "na", "n/a", "null"):
        return ""
    return str(int(amount)) if (amount := number(text)).is_integer() and "," not in text else text


def _layer(path: Path) -> tuple[Array, dict[str, list[str]], str | None]:
    import pyogrio
    import shapely

    try:
        with warnings.catch_warnings(action="ignore"):
            layers = [name for name, geometry in pyogrio.list_layers(path) if geometry]
            if len(layers) > 1:
                raise InputError(
                    f"{path}: has the layers {', '.join(layers)}; export the one with the labels"
                )
            about, _, shapes, columns = pyogrio.raw.read(path, layer=(layers or [None])[0], force_2d=True)
            geometries = shapely.from_wkb([] if shapes is None else shapes, on_invalid="fix")
        crs = reference(about["crs"]).name if about["crs"] else None
    except (RuntimeError, ValueError, shapely.errors.ShapelyError) as error:
        cause = str(error).splitlines()[0][:120]
        raise InputError(
            f"{path}: cannot be read as a map ({cause}); export it again as a GeoPackage"
        ) from error
    fields = zip(about["fields"], columns, strict=True)
    return geometries, {name: [as_text(value) for value in column] for name, column in fields}, crs


def _table(path: Path) -> tuple[Array, dict[str, list[str]], str | None]:
    import shapely

    axes = "easting", "northing"
    table = read_table(
        path,
        lambda names: set(axes) <= recognise(names).index.keys(),
        "has no columns of position; name them x, y or longitude, latitude",
    )
    names = list(table)
    columns = recognise(names)
    x, y = (np.array([number(cell) for cell in table.pop(names[columns.index[axis]])]) for axis in axes)
    if (placeless := ~np.isfinite(x + y)).any():
        logging.getLogger("leadline").warning("%s: rows with no position left out: %d", path, placeless.sum())
    points = shapely.points(x, y)
    points[placeless] = None
    fields = {name: [as_text(cell) for cell in cells] for name, cells in table.items()}
    return points, fields, WGS84 if columns.degrees else None
