"""The rows of a contact list that was typed, or saved from a spreadsheet or another program."""

import csv
import io
import re
from pathlib import Path

from leadline.formats.column_names import is_unit, plain_name, recognise
from leadline.formats.contact_table import Row
from leadline.formats.from_arrow import FORMULA_STARTS
from leadline.formats.small_text import read_text
from leadline.formats.text_layout import Dialect, dialect_of
from leadline.model.errors import InputError

#: Lines of titles that may come before the header.
_LONGEST_PREAMBLE = 100
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_ANGLE = re.compile(
    rf"([-+NSEW]?)\s*{_NUMBER}(?:[\s°ºd:-]+{_NUMBER})?(?:[\s'′’:-]+{_NUMBER})?[\s°º'′’\"″”]*([NSEW]?)"
)


def read_csv_rows(path: Path) -> tuple[dict[int, Row], Dialect]:
    """Text cells by their columns' names, for each row by its line's number."""
    lines = io.StringIO(read_text(path), newline=None).readlines()
    try:
        start, separator, names = _header(path, lines[:_LONGEST_PREAMBLE])
        body = (line.replace("\t", " ").strip() if separator == " " else line for line in lines[start:])
        reader = csv.reader(body, delimiter=separator, skipinitialspace=True)
        rows = {}
        for cells in reader:
            rows[start + reader.line_num] = [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{path}: is not a table ({error}); check its quotation marks") from error
    rows = {line: cells for line, cells in rows.items() if _is_row(cells) and cells != names}
    first = next(iter(rows), 0)
    if any(map(is_unit, rows.get(first, []))) and not re.search(r"\d", "".join(rows[first])):
        names = [f"{name} {unit}".strip() for name, unit in zip(names, rows.pop(first) + names, strict=False)]
    for line, cells in rows.items():
        if any(cells[len(names) :]):
            raise InputError(
                f"{path}: line {line} has more cells than the header; "
                "quote any text that holds the separator, and use no comma as both separator and decimal mark"
            )
    table = {
        line: dict.fromkeys(names, "") | dict(zip(names, map(_text, cells), strict=False))
        for line, cells in rows.items()
    }
    return table, dialect_of(separator, list(rows.values())[:200])


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    for separators in (",;\t|", " "):  # A title may well have "east" and "north" among its words.
        for number, line in enumerate(lines, 1):
            for separator in separators:
                names = Dialect(separator).split(line.lstrip("#").strip("\n"))
                plain = {plain_name(name)[0] for name in names}
                placed = recognise(names).index
                if {"source", "row", "column"} <= plain or (
                    {"easting", "northing"} <= placed.keys() and placed["easting"] != placed["northing"]
                ):
                    return number, separator, names
    raise InputError(
        f"{path}: has no header that names a position; name the columns longitude and latitude, "
        "or easting and northing"
    )


def _is_row(cells: list[str]) -> bool:
    """Not a blank, a rule, a comment or a sum."""
    if not re.search(r"\w", "".join(cells)) or cells[0].lower() in ("total", "sum"):
        return False
    return not (cells[0].startswith("#") and sum(map(bool, cells)) < 3)


def _text(cell: str) -> str:
    """Without the mark that kept a spreadsheet from taking it for a formula."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def degrees(text: str) -> float | None:
    """From degrees, minutes and seconds, or degrees and minutes, with a sign or a hemisphere."""
    match = _ANGLE.fullmatch(text.strip().upper().replace("D", "d").replace("−", "-"))
    if not match or (match[1] and match[5]):
        return None
    whole, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.group(2, 3, 4))
    if max(minutes, seconds) >= 60 or (match[3] and whole % 1):
        return None
    return (whole + minutes / 60 + seconds / 3600) * (-1 if match[1] + match[5] in ("-", "S", "W") else 1)
