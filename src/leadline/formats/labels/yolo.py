"""YOLO labels: a text file a picture, with a row a box, and the names of the classes in a file apart."""

import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from leadline.formats.labels.boxes import Mark, Marks, between
from leadline.formats.small_text import read_text
from leadline.model.errors import InputError

SETTINGS = (".yaml", ".yml")
_NAME_FILES = ("classes.txt", "labels.txt", "_darknet.labels")
#: Folders above the labels in which their names are sought, as from labels/train to the set's own.
_LEVELS = 3


def read_yolo(path: Path, names: Mapping[int, str], scored: bool = False) -> Marks:
    """Boxes, outlines and oriented boxes. With `scored`, each row must end in a confidence."""
    marks = []
    for number, line, values in _rows(path):
        where = f"{path}: line {number} ({line[:40]!r})"
        if values is None or len(values) < 5 or values[0] < 0 or values[0] % 1:
            raise InputError(f"{where} is no YOLO box; give a class number, x, y, width and height")
        code, *place = values
        score = place.pop() if len(place) % 2 else None
        if scored and score is None:
            raise InputError(f"{where} has no confidence; predict again with save_conf=True")
        if names and code not in names:
            raise InputError(f"{where} has class {code:.0f}, which has no name; add it to the list of names")
        name = names.get(int(code), f"{code:.0f}")
        if len(place) == 4:
            marks.append(Mark(name, place[0], place[1], place[2], place[3], score))
        else:
            x, y = place[::2], place[1::2]
            marks.append(between(name, min(x), min(y), max(x), max(y))._replace(score=score))
    return Marks(path, path.stem, marks, in_shares=True)


def looks_like_yolo(path: Path) -> bool:
    """Tells labels from notes and lists of files."""
    values = next((values for _, _, values in _rows(path)), None)
    return values is not None and len(values) >= 5 and not values[0] % 1 and max(values[1:]) <= 1


def _rows(path: Path) -> Iterator[tuple[int, str, list[float] | None]]:
    for number, line in enumerate(read_text(path).splitlines(), 1):
        row = line.partition("#")[0].strip(" \t,;\x1a\xa0")
        # Where something else parts the numbers, a comma within one is a decimal mark.
        cells = re.split(r",?[\s;]+", row) if re.search(r"[^,][\s;]", row) else row.split(",")
        try:
            values = [float(cell.strip('"').replace(",", ".")) for cell in cells]
        except ValueError:
            values = [math.nan]
        if row:
            yield number, line, values if all(map(math.isfinite, values)) else None


def class_names(folder: Path) -> dict[int, str]:
    """From the nearest classes.txt, .names or data.yaml in or above the folder; empty if there is none."""
    folder = folder.absolute()
    for level, above in enumerate((folder, *folder.parents)[:_LEVELS]):
        for file in sorted(above.glob("*")):
            if file.name.lower() in _NAME_FILES or file.suffix.lower() == ".names":
                return dict(enumerate(filter(None, map(str.strip, read_text(file).splitlines()))))
            if file.suffix.lower() in SETTINGS and re.search(r"^\W?names\W?\s*:", read_text(file), re.M):
                # A folder higher up may hold the settings of many sets.
                sets, names = read_settings(file)
                if level == 0 or file.stem.lower() in ("data", "dataset") or _beside(folder, above, sets):
                    return names
    return {}


def _beside(labels: Path, top: Path, pictures: list[Path]) -> bool:
    first = labels.relative_to(top).parts[0]
    return first.lower() == "labels" or any(path.absolute().is_relative_to(top / first) for path in pictures)


def read_settings(path: Path) -> tuple[list[Path], dict[int, str]]:
    """The folders and pictures that a data.yaml lists, and its classes."""
    import yaml

    try:
        settings = yaml.load(read_text(path), yaml.BaseLoader)  # All as text: a class may be called "no".
        names = settings.get("names") or {}
        pairs = names.items() if isinstance(names, dict) else enumerate(_listed(names))
        classes = {int(code): name.strip() for code, name in pairs}
        entries = [entry for part in ("train", "val", "test") for entry in _listed(settings.get(part))]
        places = [_place(entry, path.parent, settings.get("path") or "") for entry in entries]
    except (yaml.YAMLError, AttributeError, TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"{path}: is not a YOLO data.yaml; it needs 'names', and 'train' or 'val'"
        ) from error
    return [picture for place in places if place for picture in _pictures(place)], classes


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _place(entry: str, folder: Path, root: str) -> Path | None:
    """Sets are moved without their `path`, and Roboflow starts each entry with a "../" too many."""
    entry = entry.replace("\\", "/")
    places = folder / root / entry, folder / entry, folder / entry.removeprefix("../")
    return next(filter(Path.exists, places), None)


def _pictures(place: Path) -> list[Path]:
    if place.suffix.lower() != ".txt":
        return [place]
    return [place.parent / line.strip() for line in read_text(place).splitlines() if line.strip()]
