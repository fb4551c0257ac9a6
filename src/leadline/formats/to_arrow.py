"""Soundings as the table that Leadline writes. Built from buffers, since `pyarrow.array` imports pandas."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from leadline.formats.table_plan import NEVER_UNKNOWN, unknown
from leadline.model.reasons import Reason
from leadline.model.soundings import COLUMNS, Array, Soundings

_LABELS = [reason.label for reason in Reason]
_LABEL_NUMBERS = np.zeros(256, "i4")
_LABEL_NUMBERS[list(Reason)] = range(len(Reason))


def strings(values: Sequence[str]) -> pa.Array:
    encoded = [value.encode(errors="replace") for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype="i4")
    return pa.Array.from_buffers(
        pa.string(), len(values), [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    )


def arrow_type(name: str) -> pa.DataType:
    if name in ("line", "reason"):
        return pa.dictionary(pa.int32(), pa.string())
    return pa.timestamp("us", "UTC") if name == "time" else pa.from_numpy_dtype(COLUMNS[name])


def arrow_column(rows: Soundings, name: str) -> pa.Array:
    """Null where a value is unknown."""
    values: Array | None = getattr(rows, name)
    if name == "line":
        return labelled(rows.line, rows.line_names)
    if name == "reason":
        return labelled(_LABEL_NUMBERS[rows.reason], _LABELS)
    if name == "doubtful" and values is None:
        values = np.zeros(len(rows), bool)
    if values is None:
        return pa.nulls(len(rows), arrow_type(name))
    values = np.ascontiguousarray(values, COLUMNS[name])
    known = None
    if name not in NEVER_UNKNOWN and (gaps := unknown(name, values)).any():
        known = _bits(~gaps)
    data = _bits(values) if values.dtype == bool else pa.py_buffer(values.view("u1"))
    return pa.Array.from_buffers(arrow_type(name), len(values), [known, data])


def labelled(numbers: Array, labels: Sequence[str]) -> pa.Array:
    data = pa.py_buffer(np.ascontiguousarray(numbers, "i4"))
    return pa.DictionaryArray.from_buffers(arrow_type("line"), len(numbers), [None, data], strings(labels))


def _bits(values: Array) -> pa.Buffer:
    return pa.py_buffer(np.packbits(values, bitorder="little"))
