"""Pascal VOC labels: an XML file a picture."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from leadline.formats.labels.boxes import Marks, between
from leadline.formats.small_text import read_text
from leadline.model.errors import InputError


def looks_like_voc(path: Path) -> bool:
    return "<annotation" in read_text(path)[:2000]


def read_voc(path: Path) -> Marks:
    try:
        root = fromstring(read_text(path).lstrip())
        marks = [
            between(
                (thing.findtext("name") or "").strip() or "object",
                *(_number(thing, f"bndbox/{edge}") for edge in ("xmin", "ymin", "xmax", "ymax")),
            )
            for thing in root.findall("object")
        ]
        rows, columns = (int(_number(root, f"size/{side}", "0")) for side in ("height", "width"))
    except (ParseError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: is not whole Pascal VOC ({error}); export it again") from error
    picture = (root.findtext("filename") or path.stem).strip().replace("\\", "/")
    return Marks(path, picture, marks, shape=(rows, columns) if rows and columns else None)


def _number(parent: Element, name: str, default: str = "") -> float:
    text = parent.findtext(name) or default
    if not text:
        raise ValueError(f"an object has no {name}")
    return float(text.replace(",", "."))
