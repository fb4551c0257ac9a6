"""The rows of a contact list in a map format. A row's place is its geometry, which a GIS may have moved."""

import sqlite3
import struct
import warnings
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from leadline.formats.contact_table import Row
from leadline.model.errors import InputError

_LAYERS = """
SELECT table_name, column_name, organization, organization_coordsys_id, definition
FROM gpkg_geometry_columns JOIN gpkg_spatial_ref_sys USING (srs_id) ORDER BY table_name != 'contacts'
"""
#: Bytes of a GeoPackage geometry's envelope, by the code in its flags.
_ENVELOPES = (0, 32, 48, 48, 64)


class Layer(NamedTuple):
    rows: list[Row]
    places: list[tuple[float, float] | None]
    crs: str | None


def read_geopackage(path: Path) -> Layer:
    """By SQLite, which starts a second sooner than GDAL."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as file:
            file.row_factory = sqlite3.Row
            layers = file.execute(_LAYERS).fetchall()
            table, geometry, authority, code, definition = layers[0]
            if len(layers) > 1 and table != "contacts":
                raise InputError(f"{path}: has {len(layers)} layers; name the right one 'contacts'")
            quoted = table.replace('"', '""')
            rows = [dict(row) for row in file.execute(f'SELECT * FROM "{quoted}"')]
        shapes = [row.pop(geometry) for row in rows]
        places = [shape and _place(shape[8 + _ENVELOPES[shape[3] >> 1 & 7] :]) for shape in shapes]
    except (sqlite3.Error, LookupError, struct.error, TypeError) as error:
        raise InputError(f"{path}: is damaged, or is no GeoPackage of points; export it again") from error
    crs = f"EPSG:{code}" if authority.upper() == "EPSG" else definition
    return Layer(rows, places, None if code in (-1, 0) or crs.startswith(("ENGCRS", "LOCAL_CS")) else crs)


def read_layer(path: Path) -> Layer:
    """GeoJSON, KML or a shapefile. Each folder of a KML file is a layer."""
    import pyogrio

    rows, places, crs = [], [], None
    try:
        with warnings.catch_warnings(action="ignore"):
            for name, _ in pyogrio.list_layers(path.absolute()):
                about, table = pyogrio.read_arrow(path.absolute(), layer=name)
                crs = about["crs"]
                for row in table.to_pylist():
                    shape = row.pop(about["geometry_name"] or "wkb_geometry", None)
                    places.append(shape and _place(shape))
                    rows.append(row)
    except (RuntimeError, ValueError, OSError) as error:
        raise InputError(f"{path}: is damaged, or is not what its name says; export it again") from error
    return Layer(rows, places, crs)


def _place(shape: bytes) -> tuple[float, float] | None:
    """A well-known binary point, or the middle of any other shape."""
    if shape[:5] == b"\1\1\0\0\0":
        return struct.unpack_from("<dd", shape, 5)
    import shapely

    middle = shapely.centroid(shapely.from_wkb(shape, on_invalid="ignore"))
    return (middle.x, middle.y) if middle else None
