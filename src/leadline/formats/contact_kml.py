"""Contacts as KML placemarks, each with its picture in its balloon."""

import base64
import html
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from leadline.formats.contact_table import Row, Table, png

_TYPES = {int: "int", float: "double", str: "string", bool: "bool"}


def write_kml(path: Path, table: Table) -> None:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    SubElement(document, "name").text = "contacts"
    schema = SubElement(document, "Schema", name="contacts", id="contacts")
    for name, kind in table.columns.items():
        SubElement(schema, "SimpleField", name=name, type=_TYPES[kind])
    for row, contact in zip(table.rows, table.contacts, strict=True):
        mark = SubElement(document, "Placemark")
        SubElement(mark, "name").text = _title(row)
        SubElement(mark, "description").text = _balloon(row, png(contact))
        data = SubElement(SubElement(mark, "ExtendedData"), "SchemaData", schemaUrl="#contacts")
        for name, value in row.items():
            if value is not None:
                SubElement(data, "SimpleData", name=name).text = str(
                    int(value) if table.columns[name] is bool else value
                )
        if row["longitude"] is not None:
            SubElement(
                SubElement(mark, "Point"), "coordinates"
            ).text = f"{row['longitude']:.8f},{row['latitude']:.8f}"
    indent(root)
    ElementTree(root).write(path, "UTF-8", xml_declaration=True)


def _title(row: Row) -> str:
    """With what a comparison or a review made of it, which the viewer would show only in the balloon."""
    title = f"{row['rank']} {row['label']}".replace("_", " ")
    verdict = row.get("change") or row["status"]
    return f"{title} ({verdict.replace('_', ' ')})" if verdict else title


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
