"""Contacts as a GeoPackage 1.2 point layer, each with its picture."""

import errno
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

from leadline.formats.contact_table import Row, Table, png
from leadline.formats.crs import WGS84
from leadline.model.contacts import Contact

_TYPES = {int: "INTEGER", float: "REAL", str: "TEXT", bool: "BOOLEAN"}
#: The standard's number for plain metres, and ours for a CRS that has no EPSG code.
_UNNAMED, _CUSTOM = -1, 100_000
# The file is moved into place whole, so it needs no journal.
_SCHEMA = f"""
PRAGMA journal_mode = OFF;
PRAGMA application_id = {int.from_bytes(b"GPKG", "big")};
PRAGMA user_version = 10200;
BEGIN;
CREATE TABLE gpkg_spatial_ref_sys (
    srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY, organization TEXT NOT NULL,
    organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT);
CREATE TABLE gpkg_contents (
    table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE,
    description TEXT DEFAULT '',
    last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
    min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE,
    srs_id INTEGER REFERENCES gpkg_spatial_ref_sys(srs_id));
CREATE TABLE gpkg_geometry_columns (
    table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents(table_name), column_name TEXT NOT NULL,
    geometry_type_name TEXT NOT NULL, srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys(srs_id),
    z TINYINT NOT NULL, m TINYINT NOT NULL, PRIMARY KEY (table_name, column_name));
INSERT INTO gpkg_spatial_ref_sys VALUES
    ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),
    ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL);
"""
_CONTACTS = """
CREATE TABLE contacts (
    fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, geom POINT, {},
    picture BLOB, features BLOB, detector TEXT)
"""
_CONTENTS = """
INSERT INTO gpkg_contents (table_name, data_type, identifier, description, min_x, min_y, max_x, max_y, srs_id)
SELECT 'contacts', 'features', 'contacts', 'Side-scan contacts from Leadline',
    min(easting), min(northing), max(easting), max(northing), ? FROM contacts
"""


def write_geopackage(path: Path, table: Table) -> None:
    try:
        with closing(sqlite3.connect(path)) as file:
            file.executescript(_SCHEMA)
            _declare(file, WGS84)  # The standard asks for it in every file.
            system = _declare(file, table.crs) if table.crs else _UNNAMED
            fields = (f'"{name}" {_TYPES[kind]}' for name, kind in table.columns.items())
            file.execute(_CONTACTS.format(", ".join(fields)))
            rows = zip(table.rows, table.contacts, strict=True)
            file.executemany(
                f"INSERT INTO contacts VALUES (NULL, ?{', ?' * len(table.columns)}, ?, ?, ?)",
                ((_point(row, system), *row.values(), *_evidence(contact)) for row, contact in rows),
            )
            file.execute(_CONTENTS, [system])
            file.execute(
                "INSERT INTO gpkg_geometry_columns VALUES ('contacts', 'geom', 'POINT', ?, 0, 0)", [system]
            )
            file.commit()
    except sqlite3.OperationalError as error:
        full = error.sqlite_errorcode == sqlite3.SQLITE_FULL
        raise OSError(errno.ENOSPC if full else errno.EIO, str(error)) from error


def _evidence(contact: Contact) -> tuple[bytes | None, bytes | None, str | None]:
    return png(contact), contact.features.astype("<f4").tobytes() or None, contact.detector or None


def _declare(file: sqlite3.Connection, crs: str) -> int:
    from pyproj import CRS

    system = CRS.from_user_input(crs)
    authority, code = ("EPSG", int(crs[5:])) if crs.startswith("EPSG:") else ("NONE", _CUSTOM)
    entry = system.name, code, authority, code, system.to_wkt("WKT1_GDAL")
    file.execute("INSERT OR IGNORE INTO gpkg_spatial_ref_sys VALUES (?, ?, ?, ?, ?, NULL)", entry)
    return code


def _point(row: Row, system: int) -> bytes | None:
    """A little-endian header with no envelope, and then a well-known binary point."""
    if row["easting"] is None or row["northing"] is None:
        return None
    return struct.pack("<2sBBiBIdd", b"GP", 0, 1, system, 1, 1, row["easting"], row["northing"])
