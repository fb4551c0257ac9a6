"""The table that merges, names and colours classes, and the colours of those that it leaves out."""

import colorsys
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from leadline.formats.shapes import as_text
from leadline.formats.small_table import read_table
from leadline.model.errors import InputError

Colour = tuple[int, int, int]

_COLUMNS = {
    "from": ("from", "original", "old", "label", "source"),
    "to": ("to", "class", "new", "merged", "target"),
    "name": ("name",),
    "colour": ("colour", "color"),
}
_IGNORED = "-", "ignore", "ignored", "none", "nodata"
#: Told apart with most kinds of colour blindness (after Okabe and Ito).
_COLOURS = "56b4e9", "d55e00", "f0e442", "009e73", "cc79a7", "0072b2", "e69f00", "777777"


class Merge(NamedTuple):
    #: The class that a label becomes, as a code or a name; empty if it is to be ignored.
    to: str
    name: str
    colour: Colour | None


def read_class_table(path: Path) -> dict[str, Merge]:
    """By label: a code, or a name in lower case."""
    table = read_table(
        path,
        lambda names: {"from", "to"} <= _roles(names).keys(),
        "is not a table of classes; give it the columns from, to, and if you like name and colour",
    )
    roles = _roles(list(table))
    rows = len(table[roles["from"]])
    columns = [table[roles[role]] if role in roles else [""] * rows for role in _COLUMNS]
    merges: dict[str, Merge] = {}
    for label, to, name, colour in zip(*columns, strict=True):
        if not to:
            continue
        to = "" if to.lower() in _IGNORED else as_text(to)
        merge = Merge(to, as_text(name), _colour(path, colour) if colour else None)
        if merges.setdefault(as_text(label).casefold(), merge).to.casefold() != to.casefold():
            raise InputError(f"{path}: sends {label} to two classes; keep one of its rows")
    return merges


def default_colour(index: int) -> Colour:
    if index < len(_COLOURS):
        red, green, blue = bytes.fromhex(_COLOURS[index])
    else:
        shades = colorsys.hsv_to_rgb(index * 0.618 % 1, 0.45 + 0.2 * (index % 3), 0.9 - 0.25 * (index % 2))
        red, green, blue = (round(255 * shade) for shade in shades)
    return red, green, blue


def _roles(names: Sequence[str]) -> dict[str, str]:
    """A column is known by its first word, as in "from code"."""
    words = {re.split(r"[\W_]+", name.lower().lstrip("# "))[0]: name for name in reversed(names)}
    return {
        role: words[word] for role, known in _COLUMNS.items() for word in reversed(known) if word in words
    }


def _colour(path: Path, text: str) -> Colour:
    from PIL import ImageColor

    try:
        red, green, blue, *_ = ImageColor.getrgb(f"#{text}" if re.fullmatch("[0-9a-fA-F]{6}", text) else text)
    except ValueError as error:
        raise InputError(f"{path}: {text!r} is not a colour; give one such as #d55e00 or brown") from error
    return red, green, blue
