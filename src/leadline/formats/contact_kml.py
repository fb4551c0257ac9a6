"""Contacts as KML placemarks, each with its picture in its balloon."""

import base64
import html
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from leadline.formats.contact_table import COLUMNS, Row, contact_rows, png
from leadline.model.contacts import Contact

_TYPES = {int: "int", float: "double", str: "string", bool: "bool"}


def write_kml(path: Path, contacts: Sequence[Contact], crs: str | None) -> None:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    SubElement(document, "name").text = "contacts"
    schema = SubElement(document, "Schema", name="contacts", id="contacts")
    for name, kind in COLUMNS.items():
        SubElement(schema, "SimpleField", name=name, type=_TYPES[kind])
    for row, contact in zip(contact_rows(contacts, crs), contacts, strict=True):
        mark = SubElement(document, "Placemark")
        SubElement(mark, "name").text = f"{row['rank']} {row['label'].replace('_', ' ')}"
        SubElement(mark, "description").text = _balloon(row, png(contact))
        data = SubElement(SubElement(mark, "ExtendedData"), "SchemaData", schemaUrl="#contacts")
        for name, value in row.items():
            if value is not None:
                SubElement(data, "SimpleData", name=name).text = str(
                    int(value) if COLUMNS[name] is bool else value
                )
        if row["longitude"] is not None:
            SubElement(
                SubElement(mark, "Point"), "coordinates"
            ).text = f"{row['longitude']:.8f},{row['latitude']:.8f}"
    indent(root)
    ElementTree(root).write(path, "UTF-8", xml_declaration=True)


def _balloon(row: Row, picture: bytes | None) -> str:
    """HTML, which the viewer renders: names are escaped here, and once more as XML."""
    image = (
        f'<img src="data:image/png;base64,{base64.b64encode(picture).decode()}" width="300"/>'
        if picture
        else ""
    )
    cells = "".join(
        f"<tr><td>{name.replace('_', ' ')}</td><td>{html.escape(str(value))}</td></tr>"
        for name, value in row.items()
        if value is not None
    )
    return f"{image}<table>{cells}</table>"
