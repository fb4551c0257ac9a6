"""How a text file of soundings is laid out, judged from its first lines."""

import csv
import re
from dataclasses import dataclass, replace
from functools import cache
from statistics import median_low

from leadline.formats.column_names import POSITION, Columns, is_unit, not_among, recognise
from leadline.formats.source import GREATEST_DEPTH

_COMMENT_MARKS = "#%!/>*"
#: A spreadsheet's #N/A or #VALUE! is a cell, not a comment.
_COMMENT = rf"[ \t]*(?!#N/A|#[A-Z/0]+[!?])(?!/[^/*])[{_COMMENT_MARKS}].*"
#: Lines of titles and comments that may come before the soundings.
_LONGEST_PREAMBLE = 2000


@cache
def _number_pattern(decimal: str) -> re.Pattern[str]:
    """Matches a number; its group is the whole part of one written with marks between thousands."""
    mark, other = re.escape(decimal), re.escape("," if decimal == "." else ".")
    grouped = rf"([1-9]\d{{0,2}}(?:[{other} '’\xa0\u202f]\d{{3}})+)(?:{mark}\d*)?"
    return re.compile(
        rf"[-+−]?(?:(?:\d+(?:{mark}\d*)?|{mark}\d+)(?:e[-+]?\d+)?|{grouped}|nan|inf)", re.I | re.A
    )


@dataclass(frozen=True)
class Dialect:
    #: A space stands for any run of spaces and tabs.
    separator: str
    decimal: str = "."

    def split(self, line: str) -> list[str]:
        if self.separator == " ":
            if '"' not in line:
                return line.split()
            line = line.strip().replace("\t", " ")
        if '"' not in line:
            return [cell.strip() for cell in line.split(self.separator)]
        cells = next(
            csv.reader([line[: csv.field_size_limit()]], delimiter=self.separator, skipinitialspace=True)
        )
        return [cell.strip() for cell in cells]

    def number(self, cell: str) -> str | None:
        """The cell as a plain number with a decimal point; None if it is no number."""
        if not _number_pattern(self.decimal).fullmatch(cell):
            return None
        plain = cell.replace("," if self.decimal == "." else ".", "").replace(self.decimal, ".")
        return re.sub("[ '’\xa0\u202f+]", "", plain).replace("−", "-")

    def numeric(self, cells: list[str]) -> list[int]:
        return [column for column, cell in enumerate(cells) if _number_pattern(self.decimal).fullmatch(cell)]


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    #: Lines before the first sounding.
    skip: int
    #: Cells in a row.
    width: int
    columns: Columns
    assumptions: tuple[str, ...] = ()


class NotSoundings(ValueError):
    """The text is something else."""


def find_layout(lines: list[str]) -> Layout | None:
    """None for a header with no rows. Raises ValueError, with the cause, if the text cannot be read."""
    numbered = [(n, line) for n, line in enumerate(lines[: _LONGEST_PREAMBLE + 200]) if _may_be_row(line)]
    dialect = _dialect([line for _, line in numbered[-100:]])
    if dialect is None:
        if not numbered and (not "".join(lines).strip() or _header(lines[:50], Dialect(","), None).complete):
            return None
        example = f", but such as {numbered[-1][1].strip()[:60]!r}" if numbered else ""
        raise NotSoundings(
            f"no rows of three plain numbers{example}; give position (decimal degrees or projected) and depth"
        )
    rows = [(n, dialect.split(line)) for n, line in numbered]
    rows = [(n, cells) for n, cells in rows if len(dialect.numeric(cells)) >= 3]
    width = median_low(len(cells) for _, cells in rows)
    usual = [cells for _, cells in rows if len(cells) == width]
    numeric = [
        c for c in range(width) if 2 * len(dialect.numeric([cells[c] for cells in usual])) > len(usual)
    ]
    first = next((n for n, cells in rows if set(numeric[:3]) <= set(dialect.numeric(cells))), rows[0][0])
    # The first soundings may have gaps, and are soundings still.
    while first and _has_gaps(lines[first - 1], dialect, width):
        first -= 1
    columns = _columns(lines[:first], dialect, width)
    layout = Layout(dialect, first, width, columns)
    if columns.complete:
        return layout
    if not columns.index:
        return _by_position(layout, usual, numeric)
    # Of three columns, those that the names leave over must be the rest of x, y and z.
    spare = iter(sorted({0, 1, 2} - set(columns.index.values())))
    index = {name: columns.index[name] if name in columns.index else next(spare) for name in POSITION}
    return replace(
        layout, columns=replace(columns, index=index), assumptions=(_taken_as(list(index.values())),)
    )


def is_comment(line: str) -> bool:
    return bool(re.match(_COMMENT, line))


def without_comments(piece: bytes) -> bytes:
    if not any(mark in piece for mark in _COMMENT_MARKS.encode()):
        return piece
    return re.sub(f"\n{_COMMENT}".encode(), b"", b"\n" + piece)


def _may_be_row(line: str) -> bool:
    return bool(re.search(r"\d", line)) and not is_comment(line)


def _dialect(lines: list[str]) -> Dialect | None:
    """The first separator that gives most lines three numbers, with the decimal mark that fits best."""
    for least_share in (0.5, 0.2):  # In a file of a few rows, titles may outnumber them.
        for separator in ";|\t, ":
            rows = [Dialect(separator).split(line) for line in lines]
            dialect = dialect_of(separator, rows)
            rows = [cells for cells in rows if len(dialect.numeric(cells)) >= 3]
            # Tabs that only line the columns up come in runs of any length.
            aligned = (
                separator == "\t"
                and len({(len(cells), not cells[0]) for cells in rows if "" in cells[:-1]}) > 1
            )
            if len(rows) > least_share * len(lines) and not aligned:
                return dialect
    return None


def dialect_of(separator: str, rows: list[list[str]]) -> Dialect:
    """With the decimal mark that fits these cells best."""
    return max((Dialect(separator, mark) for mark in ".,"), key=lambda each: _fit(each, rows))


def _fit(dialect: Dialect, rows: list[list[str]]) -> float:
    """12,345 is more likely a decimal than thousands, unless other numbers have a decimal point."""
    matches = [_number_pattern(dialect.decimal).fullmatch(cell) for cells in rows for cell in cells]
    return sum(0.9 if match[1] else 1.0 for match in matches if match)


def _columns(above: list[str], dialect: Dialect, width: int) -> Columns:
    """Those that a header names: position and depth, or one of them in a table of three, or else none."""
    columns = _header(above, dialect, width)
    if columns.complete or (
        width == 3 and (columns.index.keys() == {"easting", "northing"} or columns.index == {"depth": 2})
    ):
        return columns
    elsewhere = _header(above, dialect, None)
    if elsewhere.complete and (width > 3 or max(elsewhere.index.values()) >= width):
        raise ValueError(
            f"the header does not have the {width} columns that the rows have; "
            "use one separator throughout, and no comma as both separator and decimal mark"
        )
    if elsewhere.complete:
        return elsewhere
    last = next((line for line in reversed(above) if line.strip(" \t,;|")), "")
    names = dialect.split(last)
    may_be_title = dialect.separator == " " or is_comment(last) or not all(names)
    if len(names) == width and (columns.index.keys() & set(POSITION) or not may_be_title):
        raise NotSoundings(not_among(names))
    return Columns()


def _has_gaps(line: str, dialect: Dialect, width: int) -> bool:
    cells = dialect.split(line)
    numbers = len(dialect.numeric(cells))
    return not is_comment(line) and numbers >= 2 and len(cells) in (width, numbers)


def _header(above: list[str], dialect: Dialect, width: int | None) -> Columns:
    """From the nearest line that names position and depth in `width` cells, or else from the last."""
    lines = [line.lstrip(_COMMENT_MARKS + " ") for line in above if line.strip(" \t,;|")][-50:]
    nearest = None
    for line, below in reversed(list(zip(lines, [*lines[1:], ""], strict=False))):
        for names, units in zip(_splits(line, dialect), _splits(below, dialect), strict=True):
            if len(units) == len(names) and sum(map(is_unit, units)) > 1:
                names = [f"{name} {unit}" for name, unit in zip(names, units, strict=True)]
            while width and len(names) > width and not names[-1]:
                names.pop()
            if width in (None, len(names)) or (dialect.separator != " " and _pads_to(names, width)):
                columns = recognise(names)
                if columns.complete:
                    return columns
                nearest = nearest or (columns if line is lines[-1] else None)
    return nearest or Columns()


def _pads_to(names: list[str], width: int | None) -> bool:
    """Rows often end in a separator that their header lacks."""
    return len(names) + 1 == width


def _splits(line: str, dialect: Dialect) -> list[list[str]]:
    """Ways to cut a header, which in a comment or above aligned columns follows its own rules."""
    line = re.sub(r"^(columns|fields|format)\s*[:=]\s*", "", line, flags=re.I)
    with_units = re.findall(r"[^\s(\[]+(?:\s*[(\[][^)\]]*[)\]])?", line)
    return [
        dialect.split(line),
        *(Dialect(s).split(line) for s in ",;\t"),
        re.split(r"\s{2,}", line.strip()),
        with_units,
    ]


def _by_position(layout: Layout, rows: list[list[str]], numeric: list[int]) -> Layout:
    """With no header, x, y and z are the first three numbers after any row number or time."""
    values = {c: [float(layout.dialect.number(cells[c]) or "nan") for cells in rows] for c in numeric}
    if len(numeric) < 3:
        raise NotSoundings("found no three columns of numbers; give position and depth in each row")
    if len(rows) > 4 and any(_is_sound_speed(values[numeric[0]], values[c]) for c in numeric[1:3]):
        raise NotSoundings("this looks like a sound speed profile; if it is soundings, add a header x y z")
    if (
        len(rows) > 4
        and set(values[numeric[0]]) <= set(range(1900, 2100))
        and set(values[numeric[1]]) <= set(range(1, 13))
    ):
        raise NotSoundings("this looks like a record by date, such as tides; if not, add a header x y z")
    if (
        layout.dialect.separator == ","
        and len(numeric) >= 5
        and not any("." in cell for row in rows for cell in row)
    ):
        raise ValueError("commas could be separators or decimal marks here; use semicolons, or add a header")
    counts = values[numeric[0]]
    if (
        len(numeric) > 3
        and len(rows) > 2
        and all(count == counts[0] + row for row, count in enumerate(counts))
    ):
        numeric = numeric[1:]
    # After a time, the third number is a northing; or the time is too large to be a position.
    usual = {column: median_low(map(abs, values[column])) for column in numeric}
    while len(numeric) > 3 and (usual[numeric[0]] > 1e8 or usual[numeric[2]] > GREATEST_DEPTH):
        numeric = numeric[1:]
    assumptions = (_taken_as(numeric[:3]),) if len(numeric) > 3 or numeric[0] else ()
    return replace(
        layout, columns=Columns(dict(zip(POSITION, numeric[:3], strict=True))), assumptions=assumptions
    )


def _taken_as(columns: list[int]) -> str:
    x, y, z = (column + 1 for column in columns)
    return f"columns {x}, {y} and {z} were taken as x, y and z; if they are not, name them in a header"


def _is_sound_speed(depths: list[float], speeds: list[float]) -> bool:
    casts_down = depths == sorted(set(depths)) and 0 <= depths[0] < 20
    return casts_down and all(1400 < speed < 1600 for speed in speeds) and len(set(speeds)) > 2
