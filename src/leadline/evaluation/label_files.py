"""Finds the label files among the paths that a user gives, and the picture that each one is of."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from leadline.formats.labels.boxes import Marks
from leadline.formats.labels.coco import coco_labels, is_coco
from leadline.formats.labels.voc import looks_like_voc, read_voc
from leadline.formats.labels.yolo import SETTINGS, class_names, looks_like_yolo, read_settings, read_yolo
from leadline.formats.small_text import read_json
from leadline.model.errors import InputError
from leadline.survey.input_files import expand, files_in, pass_over

PathsLike = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

PICTURES = (".jpg", ".jpeg", ".png", ".tif", ".tiff")
#: What sets call the folders of their two halves.
PICTURE_FOLDERS = ("images", "JPEGImages", "Images", "image", "img")
LABEL_FOLDERS = ("labels", "Annotations", "annotations", "Labels", "label", "ann")
_LABELS = (".txt", ".xml")


def as_paths(paths: PathsLike) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def labels_by_picture(paths: PathsLike) -> dict[Path, Marks]:
    given = as_paths(paths)
    finder = _Finder()
    for path in (match for entry in given for match in expand(entry)):
        finder.add(path)
    labels = finder.labels()
    if not labels:
        raise InputError(
            f"{given[0] if given else 'no path was given'}: no labelled pictures here; "
            "give PNG, JPEG or TIFF pictures with their YOLO, COCO or Pascal VOC labels"
        )
    return dict(sorted(labels.items()))


class _Finder:
    def __init__(self) -> None:
        self._files: dict[Path, None] = {}
        self._named: set[Path] = set()
        self._by_stem = cache(_by_stem)
        self._class_names = cache(class_names)
        #: The classes of the pictures that a data.yaml listed.
        self._classes: dict[Path, dict[int, str]] = {}

    def add(self, path: Path, classes: dict[int, str] | None = None) -> None:
        if path.suffix.lower() in SETTINGS and classes is None:
            places, classes = read_settings(path)
            for place in places or [path.parent]:
                self.add(expand(place)[0], classes)
            return
        if not path.is_dir():
            self._named.add(_plain(path))
        for file in map(_plain, files_in(path) if path.is_dir() else [path]):
            self._files[file] = None
            if classes:
                self._classes[file] = classes

    def labels(self) -> dict[Path, Marks]:
        pictures = [file for file in self._files if file.suffix.lower() in PICTURES]
        stems = defaultdict(list)
        for picture in pictures:
            stems[picture.stem.lower()].append(picture)
        labels: dict[Path, Marks] = {}
        for file in self._files:
            for picture, marks in self._read(file, stems):
                labels.setdefault(picture, marks)  # Sets often come in two forms at once.
        for picture in pictures:
            if picture not in labels and (beside := self._partner(picture, LABEL_FOLDERS, _LABELS)):
                labels[picture] = self._of_one(beside, picture)
        if labels:
            cause = "it has no labels (an empty .txt would say that it shows nothing)"
            pass_over(InputError(f"{picture}: {cause}") for picture in pictures if picture not in labels)
        return labels

    def _read(self, file: Path, stems: dict[str, list[Path]]) -> Iterator[tuple[Path, Marks]]:
        suffix, named = file.suffix.lower(), file in self._named
        if suffix == ".json":
            content = read_json(file)
            for marks in coco_labels(file, content) if named or is_coco(content) else []:
                yield self._picture_of(marks, stems), marks
        elif suffix == ".txt" or (suffix == ".xml" and (named or looks_like_voc(file))):
            picture = self._partner(file, PICTURE_FOLDERS, PICTURES) or _only(stems, file.stem)
            if picture or named or suffix == ".xml" or looks_like_yolo(file):
                marks = self._of_one(file, picture)
                yield picture or self._picture_of(marks, stems), marks
        elif named and suffix not in PICTURES:
            raise InputError(f"{file}: is neither a picture nor labels; give YOLO, COCO or Pascal VOC files")

    def _of_one(self, file: Path, picture: Path | None) -> Marks:
        if file.suffix.lower() == ".xml":
            return read_voc(file)
        return read_yolo(file, self._classes.get(picture or file) or self._class_names(file.parent))

    def _partner(self, file: Path, folders: Sequence[str], suffixes: Sequence[str]) -> Path | None:
        """The file of the same stem: beside it, or in the other half of a tree of images and labels."""
        parts = file.parent.parts
        halves = [at for at, part in enumerate(parts) if part in PICTURE_FOLDERS + LABEL_FOLDERS]
        places = [Path(*parts[:at], name, *parts[at + 1 :]) for at in halves[-1:] for name in folders]
        return self._first([file.parent, *places], file.stem, suffixes)

    def _first(self, folders: Sequence[Path], stem: str, suffixes: Sequence[str]) -> Path | None:
        files = (file for folder in folders for file in self._by_stem(folder).get(stem.lower(), []))
        return next((file for file in files if file.suffix.lower() in suffixes), None)

    def _picture_of(self, marks: Marks, stems: dict[str, list[Path]]) -> Path:
        name, folder = Path(marks.picture), marks.file.parent
        stem = name.stem if name.suffix.lower() in (*PICTURES, ".bmp") else name.name
        # COCO keeps the labels of train2017/ in annotations/instances_train2017.json.
        within = "", marks.file.stem.rpartition("_")[2]
        roots = [
            top / half / part
            for top in (folder, folder.parent)
            for half in ("", *PICTURE_FOLDERS)
            for part in within
        ]
        places = [root / below for below in (name.parent, Path()) for root in roots]
        picture = self._first(places, stem, PICTURES) or _only(stems, stem)
        if picture is None:
            raise InputError(
                f"{marks.file}: its picture {name.name} was not found; put it, as PNG, JPEG or TIFF, "
                "beside the labels or in a folder 'images', or remove these labels"
            )
        return _plain(picture)


def _plain(path: Path) -> Path:
    """Links are not followed: a linked picture's labels lie beside the link."""
    return Path(os.path.abspath(path))


def _only(stems: dict[str, list[Path]], stem: str) -> Path | None:
    found = stems.get(stem.lower(), [])
    return found[0] if len(found) == 1 else None


def _by_stem(folder: Path) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for file in sorted(folder.glob("*")):
        files[file.stem.lower()].append(file)
    return files
