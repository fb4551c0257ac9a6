"""Pieces of text to columns. PyArrow parses; text that it would refuse is tidied for it first."""

import csv
import io
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.csv

from leadline.formats.column_names import POSITION
from leadline.formats.text_layout import COMMENT_STARTS, Dialect, Layout

_LABELS = ("line", "reason", "rejected", "doubtful", "crs", "sign_assumed")
_MISSING = {"", "-", "na", "n/a", "#n/a", "null", "none"}
_SPACE, _NEWLINE = b" \n"


class RowParser:
    """Parses the pieces of one file in order, and remembers what in them was not a sounding."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._skip = layout.skip
        self._spaces_run = False
        #: Lines passed so far.
        self.lines = 0
        #: How many lines held something unreadable, and the number and text of the first.
        self.odd_lines = 0
        self.first_odd = (0, "")

    def parse(self, piece: bytes) -> dict[str, pa.Array]:
        if self._skip:
            *skipped, piece = piece.split(b"\n", self._skip)
            self._skip -= len(skipped)
            self.lines += len(skipped)
        columns = self._as_it_is(piece) or _parse(self._tidied(piece), self._tidy_layout())
        self.lines += int(np.count_nonzero(np.frombuffer(piece, "u1") == _NEWLINE))
        return columns

    def _as_it_is(self, piece: bytes) -> dict[str, pa.Array] | None:
        # A row that is commented out would parse, if its first column is text or unused.
        starts_with_number = 0 in (self._layout.columns.index[name] for name in POSITION)
        if not starts_with_number and any(
            mark[0] in piece and (b"\n" + mark in piece or piece.startswith(mark))
            for mark in map(str.encode, COMMENT_STARTS)
        ):
            return None
        if not self._spaces_run:
            with suppress(pa.ArrowInvalid):
                return _parse(piece, self._layout)
        if self._layout.dialect.separator == " ":
            self._spaces_run = True
            with suppress(pa.ArrowInvalid):
                return _parse(_single_spaced(piece), self._layout)
        return None

    def _tidy_layout(self) -> Layout:
        index = self._layout.columns.index
        columns = replace(self._layout.columns, index={role: place for place, role in enumerate(index)})
        return Layout(Dialect(","), 0, len(index), columns)

    def _tidied(self, piece: bytes) -> bytes:
        """The wanted cells of each sounding as plain CSV, without comments, titles and empty rows."""
        dialect, index = self._layout.dialect, self._layout.columns.index
        tidy = io.StringIO()
        write = csv.writer(tidy, lineterminator="\n").writerow
        for number, line in enumerate(piece.decode().split("\n"), self.lines + 1):
            cells = (
                [] if line.lstrip().startswith(COMMENT_STARTS) else dialect.split(line.strip("\x1a\0\ufeff"))
            )
            if not any(cells):
                continue
            row = {role: cells[column] if column < len(cells) else "" for role, column in index.items()}
            numbers = {name: dialect.number(row[name]) for name in POSITION}
            unread = [name for name in POSITION if not numbers[name] and row[name].lower() not in _MISSING]
            if self._is_ragged(cells):
                numbers["depth"] = None
            if unread or self._is_ragged(cells):
                self.odd_lines += 1
                self.first_odd = self.first_odd if self.first_odd[0] else (number, line.strip()[:60])
            if not unread or sum(map(bool, numbers.values())) > 1:
                row |= {role: dialect.number(row[role]) or row[role] for role in row if role not in _LABELS}
                write((row | {name: value or "nan" for name, value in numbers.items()}).values())
        return tidy.getvalue().encode()

    def _is_ragged(self, cells: list[str]) -> bool:
        """Between spaces a missing cell leaves no gap, and two rows run together look like one."""
        width, dialect = self._layout.width, self._layout.dialect
        if len(cells) < width:
            return dialect.separator == " " and max(self._layout.columns.index.values()) >= len(cells)
        return dialect.separator == "," and len(dialect.numeric(cells[width:])) > 1


def _parse(piece: bytes, layout: Layout) -> dict[str, pa.Array]:
    dialect, index = layout.dialect, layout.columns.index
    types = {str(column): _type(role) for role, column in index.items()}
    table = pyarrow.csv.read_csv(
        pa.py_buffer(piece or b"\n"),
        pyarrow.csv.ReadOptions(
            column_names=[str(column) for column in range(layout.width)], block_size=1 << 21
        ),
        pyarrow.csv.ParseOptions(delimiter=dialect.separator),
        pyarrow.csv.ConvertOptions(
            column_types=types,
            include_columns=list(types),
            null_values=[""],
            strings_can_be_null=True,
            decimal_point=dialect.decimal,
        ),
    )
    columns = {role: table[str(column)].combine_chunks() for role, column in index.items()}
    if any(columns[name].null_count for name in POSITION):
        raise pa.ArrowInvalid("an empty cell may be an empty row or a run of spaces")
    return {
        role: _plain(column, dialect) if column.type == pa.string() else column
        for role, column in columns.items()
    }


def _type(role: str) -> pa.DataType:
    if role in POSITION:
        return pa.float32() if role == "depth" else pa.float64()
    return pa.dictionary(pa.int32(), pa.string()) if role in _LABELS else pa.string()


def _plain(column: pa.Array, dialect: Dialect) -> pa.Array:
    """Optional columns come as text, since one that is not what its name suggests must not stop the file."""
    import pyarrow.compute as pc

    column = pc.ascii_trim_whitespace(column)
    return pc.replace_substring(column, ",", ".") if dialect.decimal == "," else column


def _single_spaced(piece: bytes) -> bytes:
    """One space between cells, and none at either end of a line."""
    text = np.frombuffer(b"\n" + piece.replace(b"\t", b" ") + b"\n", "u1")
    text = text[1:][(text[1:] != _SPACE) | (text[:-1] > _SPACE)]
    return bytes(text[:-1][(text[:-1] != _SPACE) | (text[1:] != _NEWLINE)])
