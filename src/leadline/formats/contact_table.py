"""The columns of a contact list, which every format shares."""

import io
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from leadline.formats.crs import WGS84, transformed
from leadline.model.contacts import Contact

Row = dict[str, Any]

#: In order, with their types. Any may be empty.
COLUMNS: dict[str, type] = {
    "rank": int,
    "source": str,
    "row": int,
    "column": int,
    "side": str,
    "score": float,
    "label": str,
    "mine_like": float,
    "longitude": float,
    "latitude": float,
    "easting": float,
    "northing": float,
    "position_uncertainty": float,
    "length": float,
    "width": float,
    "height": float,
    "height_is_minimum": bool,
    "depth": float,
    "significant": bool,
    "seen_in": str,
}
#: Others are given to the centimetre.
_DECIMALS = {"longitude": 8, "latitude": 8, "score": 6, "mine_like": 4}
#: A file's name may hold control codes, which XML forbids, or bytes that are not UTF-8.
_UNWRITABLE = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def contact_rows(contacts: Sequence[Contact], crs: str | None) -> list[Row]:
    """Plain Python values, with None for what is unknown."""
    east, north = np.array([(one.easting, one.northing) for one in contacts], "f8").reshape(-1, 2).T
    degrees = transformed(east, north, crs, WGS84) if crs and contacts else (east * np.nan,) * 2
    rows = []
    for rank, (contact, longitude, latitude) in enumerate(zip(contacts, *degrees, strict=True), 1):
        values = vars(contact) | {"rank": rank, "longitude": longitude, "latitude": latitude}
        values["seen_in"] = "; ".join(contact.seen_in)
        rows.append({name: _plain(name, values[name]) for name in COLUMNS})
    return rows


def _plain(name: str, value: Any) -> Any:
    if value is None:
        return None
    if COLUMNS[name] is float:
        return round(float(value), _DECIMALS.get(name, 2)) if math.isfinite(value) else None
    if COLUMNS[name] is str:
        return _UNWRITABLE.sub("\ufffd", value)
    return COLUMNS[name](value)


def png(contact: Contact) -> bytes | None:
    from PIL import Image

    if not contact.picture.size:
        return None
    file = io.BytesIO()
    Image.fromarray(contact.picture).save(file, "PNG", compress_level=1)
    return file.getvalue()
