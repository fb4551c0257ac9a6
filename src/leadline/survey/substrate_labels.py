"""Several files of labels as one map of classes, and the parts of it that a split sets aside."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from leadline.formats.class_table import Merge, default_colour, read_class_table
from leadline.formats.map_labels import MOST_CLASSES, NONE, Label, as_code, open_labels
from leadline.formats.raster_tiff import MapClass
from leadline.formats.shapes import Painter, read_shapes
from leadline.model.errors import InputError
from leadline.model.grid import Window
from leadline.model.soundings import Array
from leadline.survey.input_files import first_and_more
from leadline.survey.substrate_ground import GridsLike, Ground, listed

#: Which cells of a part of the map are wanted.
Region = Callable[[Window], Array]

_ROLES = {"train": 0, "training": 0, "val": 0, "validation": 0, "test": 1, "testing": 1}


def everywhere(part: Window) -> Array:
    return np.ones((part.height, part.width), bool)


class Labels:
    """`originals` are the classes as the files have them, and `classes` those left after merging."""

    def __init__(
        self,
        given: GridsLike,
        ground: Ground,
        table: str | os.PathLike[str] | None = None,
        field: str | None = None,
    ) -> None:
        self.files = [open_labels(each, ground.window, ground.crs, field) for each in listed(given)]
        if not self.files:
            raise InputError("no labels were given; name a map with --labels")
        self.paths = [
            Path(path)
            for path in (*(file.path for file in self.files), table)
            if path and os.path.isfile(path)
        ]
        self.originals, places = _united([label for file in self.files for label in file.labels], str(self))
        self._extents = [
            ground.extent_of(file.raster, ground.window) if file.raster else ground.window
            for file in self.files
        ]
        ends = np.cumsum([len(file.labels) for file in self.files])
        # A last entry serves NONE, which is -1.
        self._places = [np.append(part, NONE).astype("i1") for part in np.split(places, ends[:-1])]
        self.classes, merged = _merged(self.originals, Path(table) if table else None)
        #: For each original, and last for NONE, its place in `classes`, or NONE.
        self.merged = np.append(merged, NONE).astype("i1")

    def __str__(self) -> str:
        return first_and_more([file.path for file in self.files])

    def read(self, part: Window) -> Array:
        """Places in `originals`. Where files overlap, the first by name counts."""
        values = np.full((part.height, part.width), NONE, "i1")
        for file, places, extent in zip(self.files, self._places, self._extents, strict=True):
            if shared := part.shared_with(extent):
                within = values[part.place_of(shared)[1:]]
                np.copyto(within, places[file.read(shared)], where=within == NONE)
        return values


def read_split(path: Path, ground: Ground) -> tuple[Region, Region]:
    """The training and test parts, from polygons with those roles. A cell in both is for testing."""
    geometries, fields = read_shapes(path, ground.window, ground.crs)
    texts = next((each for each in fields.values() if all(text.lower() in _ROLES for text in each)), None)
    if texts is None:
        raise InputError(f"{path}: is not a split; give each polygon an attribute role that is train or test")
    roles = np.array([_ROLES[text.lower()] for text in texts])
    training, test = (Painter(geometries[roles == role], roles[roles == role]) for role in (0, 1))

    def tested(part: Window) -> Array:
        return np.asarray(test.paint(part, NONE) != NONE)

    return lambda part: (training.paint(part, NONE) != NONE) & ~tested(part), tested


def _united(labels: Sequence[Label], source: str) -> tuple[list[Label], Array]:
    """One label for each code or name, in order of code, and where each that was given went."""
    codes = {label.name.casefold(): label.code for label in labels if label.name and label.code is not None}
    names: dict[int, str] = {}
    for label in labels:
        if label.code is not None and label.name:
            name = names.setdefault(label.code, label.name)
            if name.casefold() != label.name.casefold() or codes[name.casefold()] != label.code:
                raise InputError(
                    f"{source}: {label.name} does not have one code of its own in all files; recode them"
                )
    taken = {label.code for label in labels}
    free = (code for code in range(1, len(labels) * 2 + 2) if code not in taken)
    for label in sorted(labels, key=lambda label: (label.name.casefold(), label.name)):
        if label.code is None and label.name.casefold() not in codes:
            codes[label.name.casefold()] = code = next(free)
            names[code] = label.name
    given = [codes[label.name.casefold()] if label.code is None else label.code for label in labels]
    distinct, places = np.unique(np.array(given, int), return_inverse=True)
    if len(distinct) > MOST_CLASSES:
        raise InputError(
            f"{source}: {len(distinct)} classes are too many; merge them to {MOST_CLASSES} or fewer"
        )
    return [Label(int(code), names.get(code, "")) for code in distinct], places


def _merged(originals: Sequence[Label], table: Path | None) -> tuple[tuple[MapClass, ...], Array]:
    if table is None:
        merges = [Merge(str(label.code), label.name, None) for label in originals]
    else:
        rows = read_class_table(table)
        found = [rows.get(label.name.casefold() or "\0") or rows.get(str(label.code)) for label in originals]
        if missing := [str(label) for label, merge in zip(originals, found, strict=True) if merge is None]:
            raise InputError(f"{table}: has no row for {', '.join(missing)}; give each a class, or 'ignore'")
        merges = list(filter(None, found))
    kept = [merge for merge in merges if merge.to]
    targets = [Label(code := as_code(merge.to), merge.to if code is None else "") for merge in kept]
    united, places = _united(targets, str(table))
    classes = []
    for place, (code, name) in enumerate(united):
        own = [merge for merge, at in zip(kept, places, strict=True) if at == place]
        name = next((merge.name for merge in own if merge.name), name or f"class {code}")
        colour = next((merge.colour for merge in own if merge.colour), default_colour(place))
        classes.append(MapClass(code or 0, name, colour))
    merged = np.full(len(merges), NONE)
    merged[np.array([bool(merge.to) for merge in merges], bool)] = places
    return tuple(classes), merged
