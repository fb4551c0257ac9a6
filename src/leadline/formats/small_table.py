"""A small table of text with named columns, as people type it or a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path

from leadline.formats.small_text import read_text
from leadline.model.errors import InputError

#: Rows in which the names of the columns are looked for.
_TOP = 50
#: Not a colour such as #d55e00.
_COMMENT = re.compile("#(?![0-9a-fA-F]{3,8}$)")


def read_table(path: Path, is_header: Callable[[list[str]], bool], remedy: str) -> dict[str, list[str]]:
    """Columns by name. Titles above the names, comments and empty rows are passed over."""
    text = read_text(path)
    try:
        for separator in "\t;,| ":
            lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
            rows = ([cell.strip() for cell in row] for row in lines)
            for _, names in zip(range(_TOP), rows, strict=False):
                if len(names) > 1 and is_header(names):
                    body = [row for row in rows if any(row) and not _COMMENT.match(row[0]) and row != names]
                    return _columns(path, names, body)
    except csv.Error as error:
        raise InputError(f"{path}: is not a table of text ({error}); save it as CSV") from error
    raise InputError(f"{path}: {remedy}")


def _columns(path: Path, names: list[str], body: list[list[str]]) -> dict[str, list[str]]:
    for row in body:
        if any(row[len(names) :]):
            raise InputError(
                f"{path}: the row '{' '.join(row)[:60]}' has more cells than there are columns; "
                "put quotes round any that holds the separator"
            )
    return {name: [row[at] if at < len(row) else "" for row in body] for at, name in enumerate(names) if name}


def number(text: str) -> float:
    """With a decimal point or comma; NaN for anything else."""
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return float("nan")
