"""Opens a set of labelled pictures, and splits it so that no ground is on both sides."""

import hashlib
import logging
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from leadline.evaluation.label_files import PICTURE_FOLDERS, PathsLike, labels_by_picture
from leadline.evaluation.picture_groups import group_names
from leadline.formats.labels.boxes import Marks, kind_of
from leadline.formats.sidescan.pictures import read_brightness
from leadline.model.errors import InputError
from leadline.model.labels import LabelledPicture
from leadline.model.progress import Progress, silent
from leadline.survey.input_files import reading

#: Folders that are named for a split or for what they hold, and so are no survey.
_NO_SURVEY = re.compile("|".join([*PICTURE_FOLDERS, r"(train|val|valid|validation|test)\d*"]), re.I)


def read_labelled(paths: PathsLike, progress: Progress = silent) -> list[LabelledPicture]:
    """From YOLO, COCO and Pascal VOC files or folders, in order of path."""
    labels = labels_by_picture(paths)
    folders = {path: _survey_folder(path) for path in labels}
    top = Path(os.path.commonpath([folder.parent for folder in folders.values()]))
    pictures = []
    for number, (path, marks) in enumerate(labels.items()):
        progress("Reading the labels", number / len(labels))
        pictures.append(_labelled(path, marks, folders[path].relative_to(top).as_posix()))
    tell_classes([mark.name for marks in labels.values() for mark in marks.marks])
    groups = group_names(pictures, progress)
    return [replace(picture, group=group) for picture, group in zip(pictures, groups, strict=True)]


def _labelled(path: Path, marks: Marks, survey: str) -> LabelledPicture:
    with reading(path):
        digest = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    rows, columns = read_brightness(path).shape
    kinds = [kind_of(mark.name) for mark in marks.marks]
    return LabelledPicture(
        path=path,
        shape=(rows, columns),
        boxes=marks.boxes(path, (rows, columns))[[kind is not None for kind in kinds]],
        kinds=tuple(filter(None, kinds)),
        survey=survey,
        group=digest,
        digest=digest,
        labels=marks.file,
    )


def _survey_folder(picture: Path) -> Path:
    return next(
        (folder for folder in picture.parents if not _NO_SURVEY.fullmatch(folder.name)), picture.parent
    )


def tell_classes(names: Sequence[str], whose: str = "the labels'") -> None:
    """Say what each class was taken for, unless its name says so itself."""
    counts = Counter(name for name in names if kind_of(name) != name)
    taken = [
        f"{name[:40]!r} as {(kind_of(name) or 'no object').replace('_', '-')} ({count:,})"
        for name, count in sorted(counts.items())
    ]
    if taken:
        logging.getLogger("leadline").warning(
            f"{whose} classes were taken so: {', '.join(taken)}; "
            "to change that, name them mine_like, object, wreck or clutter"
        )


def split_labelled(
    pictures: Sequence[LabelledPicture], share: float = 0.25, seed: int = 0
) -> tuple[list[LabelledPicture], list[LabelledPicture], str]:
    """Those to train on, about `share` to test on, and whether they were split by "survey" or by "group".

    A whole survey is the harder test. It is taken where there is one, or several, of about the right size.
    """
    for unit in ("survey", "group"):
        held = _about(share, [getattr(picture, unit) for picture in pictures], pictures, seed)
        groups = {picture.group for picture in pictures if getattr(picture, unit) in held}
        train = [picture for picture in pictures if picture.group not in groups]
        test = [picture for picture in pictures if picture.group in groups]
        fits = unit == "group" or share / 2 <= len(test) / len(pictures) <= share * 1.5
        if fits and all(any(picture.kinds for picture in side) for side in (train, test)):
            return train, test, unit
    raise InputError(
        f"{pictures[0].survey}: all the labelled objects are on one piece of ground, so none can be "
        "kept for a test; also give labelled pictures, or a reviewed survey, of another place"
    )


def _about(share: float, units: list[str], pictures: Sequence[LabelledPicture], seed: int) -> set[str]:
    """Units that hold about this share of the objects, and of the empty pictures."""
    weights: Counter[str] = Counter()
    for unit, picture in zip(units, pictures, strict=True):
        weights[unit] += len(picture.kinds)
    sizes = Counter(units)
    held = set()
    for amounts in (+weights, {unit: size for unit, size in sizes.items() if not weights[unit]}):
        wanted = share * sum(amounts.values())
        for unit in map(str, np.random.default_rng(seed).permutation(sorted(amounts))):
            if amounts[unit] < 2 * wanted:
                held.add(unit)
                wanted -= amounts[unit]
    if +weights and not held & set(+weights):
        held.add(min(sorted(+weights), key=weights.__getitem__))
    return held
