"""Labels on a map, from a raster of codes or from shapes, read on the cells of a grid."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leadline.formats.grids.opening import GridLike, open_raster
from leadline.formats.grids.source import GridSource
from leadline.formats.shapes import SUFFIXES, Painter, read_shapes
from leadline.model.errors import InputError
from leadline.model.grid import Window
from leadline.model.soundings import Array

NONE = -1
#: A GeoTIFF's colour table has room for no higher code.
HIGHEST_CODE = 65_534
MOST_CLASSES = 120
#: Names of the attribute that holds the class, likeliest first.
_FIELDS = (
    "class label substrate classname classcode habitat sediment seabed folk type category "
    "gridcode code value dn name"
)


class Label(NamedTuple):
    """A class as a file has it, with a code, a name or both."""

    code: int | None
    name: str

    def __str__(self) -> str:
        return self.name or str(self.code)


class LabelFile(NamedTuple):
    path: Path
    labels: list[Label]
    #: For a part of the grid, each cell's place in `labels`, or `NONE`.
    read: Callable[[Window], Array]
    raster: GridSource | None = None


def open_labels(given: GridLike, window: Window, crs: str | None, field: str | None) -> LabelFile:
    """`window` and `crs` are the grid's, and `field` is the attribute of shapes that holds their class."""
    if isinstance(given, Path) and given.suffix.lower() in SUFFIXES:
        return _from_shapes(given, window, crs, field)
    return _from_raster(open_raster(given, crs), crs)


def as_code(text: str) -> int | None:
    return int(text) if text.isdecimal() and int(text[:9]) <= HIGHEST_CODE else None


def _from_raster(source: GridSource, crs: str | None) -> LabelFile:
    found: set[float] = set()
    for part in source.window.blocks(1024):
        values = source.read(part).ravel()
        # Only where a run begins, which spares sorting every cell.
        starts = values[np.append(True, values[1:] != values[:-1])]
        found.update(np.unique(starts[~np.isnan(starts)])[: MOST_CLASSES + 1].tolist())
        if len(found) > MOST_CLASSES or not all(code.is_integer() for code in found):
            raise InputError(f"{source.path}: holds measurements, not class codes; give a map of classes")
    source.close()
    if odd := [code for code in found if not 0 <= code <= HIGHEST_CODE]:
        raise InputError(
            f"{source.path}: has the code {odd[0]:.0f}; mark it as no-data, or use 0 to {HIGHEST_CODE}"
        )
    codes = sorted(map(int, found))
    places = np.full(HIGHEST_CODE + 2, NONE, "i4")
    places[codes] = range(len(codes))

    def read(part: Window) -> Array:
        return np.asarray(
            places[np.nan_to_num(source.read_onto(part, crs, nearest=True), nan=-1).astype("i4")]
        )

    labels = [Label(code, source.metadata.get(f"CLASS_{code}", "")) for code in codes]
    return LabelFile(source.path, labels, read, source)


def _from_shapes(path: Path, window: Window, crs: str | None, field: str | None) -> LabelFile:
    geometries, fields = read_shapes(path, window, crs)
    field = _class_field(path, fields, field)
    texts = fields[field]
    kinds = {text.casefold(): text for text in sorted(set(texts) - {""}, reverse=True)}
    if len(kinds) > MOST_CLASSES:
        raise InputError(
            f"{path}: {field} has {len(kinds):,} values; name the attribute of classes with --field"
        )
    partner = _partner(fields, field)
    labels = []
    for key, text in kinds.items():
        code = as_code(text)
        other = partner.get(key, "")
        labels.append(Label(as_code(other), text) if code is None else Label(code, other))
    places = {key: place for place, key in enumerate(kinds)}
    values = np.array([places.get(text.casefold(), NONE) for text in texts])
    painter = Painter(geometries[values != NONE], values[values != NONE])
    return LabelFile(path, labels, lambda part: painter.paint(part, NONE))


def _class_field(path: Path, fields: Mapping[str, list[str]], wanted: str | None) -> str:
    plain = {re.sub(r"[\W_]", "", name.lower()): name for name in fields}
    names = [re.sub(r"[\W_]", "", wanted.lower())] if wanted else _FIELDS.split()
    if known := [plain[name] for name in names if name in plain]:
        return known[0]
    others = [
        name for key, name in plain.items() if not re.fullmatch("f?id|objectid|.*(area|leng|length)", key)
    ]
    if not wanted and len(others or fields) == 1:
        return next(iter(others or fields))
    if not fields:
        raise InputError(f"{path}: has no attribute of classes; add one named class")
    cause = f"has no attribute {wanted}" if wanted else "it is not clear which attribute is the class"
    raise InputError(f"{path}: {cause}; give --field with one of {', '.join(fields)[:200]}")


def _partner(fields: Mapping[str, list[str]], field: str) -> dict[str, str]:
    """Names that go one to one with the field's codes, or codes that go with its names."""
    keys = [text.casefold() for text in fields[field]]
    coded = all(as_code(key) is not None for key in keys if key)
    for name, texts in fields.items():
        pairs = {(key, text) for key, text in zip(keys, texts, strict=True) if key}
        matched = len(pairs) == len(dict(pairs)) == len({text for _, text in pairs})
        # With one shape to a class, any attribute would match.
        meant = len(pairs) < len(keys) or name.lower() in _FIELDS.split()
        if matched and meant and all(text and (as_code(text) is None) == coded for _, text in pairs):
            return dict(pairs)
    return {}
