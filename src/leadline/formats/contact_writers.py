"""A contact list in the format that the output's extension names."""

import csv
import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from leadline.formats.contact_geopackage import write_geopackage
from leadline.formats.contact_kml import write_kml
from leadline.formats.contact_table import Extra, Row, Table, contact_table
from leadline.formats.csv_writer import as_text
from leadline.formats.outputs import whole_or_nothing
from leadline.model.contacts import Contact
from leadline.model.errors import OptionError

_log = logging.getLogger("leadline")


def _write_csv(path: Path, table: Table) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*table.columns, "crs"])
        writer.writerows([*map(_cell, row.values()), table.crs] for row in table.rows)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return as_text(value) if isinstance(value, str) else value


def _write_geojson(path: Path, table: Table) -> None:
    features = ",\n".join(json.dumps(_feature(row)) for row in table.rows)
    path.write_bytes(
        f'{{"type": "FeatureCollection", "name": "contacts", "features": [\n{features}\n]}}\n'.encode()
    )


def _feature(row: Row) -> Row:
    point = {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]}
    return {"type": "Feature", "geometry": None if row["longitude"] is None else point, "properties": row}


WRITERS: dict[str, Callable[[Path, Table], None]] = {
    ".gpkg": write_geopackage,
    ".geojson": _write_geojson,
    ".csv": _write_csv,
    ".kml": write_kml,
}
#: These hold positions in degrees only.
_IN_DEGREES = (".geojson", ".kml")


def check_contact_output(path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise OptionError(
            f"{path}: contacts cannot be written in this format; end the name in {', '.join(WRITERS)}"
        )


def write_contacts(
    path: Path, contacts: Sequence[Contact], crs: str | None, extra: Extra | None = None
) -> None:
    """Write them ranked in the order given. One with no position is listed all the same, with no geometry."""
    check_contact_output(path)
    if not crs and path.suffix.lower() in _IN_DEGREES and any(one.easting is not None for one in contacts):
        _log.warning(
            f"{path}: the positions are in no known CRS, so its contacts will not show on a map; "
            "name the CRS with --crs, or write .gpkg or .csv"
        )
    with whole_or_nothing(path) as partial:
        WRITERS[path.suffix.lower()](partial, contact_table(contacts, crs, extra or {}))
