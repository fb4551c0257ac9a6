"""Contacts with their pictures, as a set that YOLO tools and `train contacts` read."""

import logging
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from leadline.evaluation.labelled import read_labelled, split_labelled
from leadline.formats.labels.yolo import SETTINGS
from leadline.formats.labels.yolo_writer import IMAGES, LABELS, write_boxes, write_settings
from leadline.formats.outputs import scratch_folder
from leadline.model.contacts import Contact
from leadline.model.errors import InputError, OutputError
from leadline.model.labels import KINDS
from leadline.model.progress import Progress, silent
from leadline.survey.contact_frames import Frame, contact_frames
from leadline.survey.sidescan_inputs import SidescanInputs


def is_yolo(path: Path) -> bool:
    return path.suffix.lower() in SETTINGS


def check_yolo_output(path: Path) -> None:
    """Nothing is replaced, since a person may have corrected the boxes of an earlier export."""
    for taken in filter(Path.exists, (path, path.with_suffix(""))):
        raise OutputError(
            f"{taken}: exists, and may hold corrected labels; remove it, or choose another output"
        )


def write_yolo(
    path: Path,
    contacts: Sequence[Contact],
    inputs: SidescanInputs,
    threads: int | None = None,
    progress: Progress = silent,
) -> None:
    """NAME.yaml, and beside it the folder NAME. A dismissed contact is shown with no box, as clutter."""
    check_yolo_output(path)
    with scratch_folder(path) as scratch:
        folder = scratch / path.stem
        count = write_frames(folder, contact_frames(contacts, inputs, threads, progress), contacts)
        write_settings(scratch / path.name, folder, *_split(folder, path, progress) if count else ([], []))
        folder.rename(path.with_suffix(""))
        (scratch / path.name).rename(path)


def write_frames(folder: Path, frames: Iterable[Frame], contacts: Sequence[Contact]) -> int:
    """Fill a new folder with pictures and labels, and count them."""
    for half in IMAGES, LABELS:
        (folder / half).mkdir(parents=True)
    shown: dict[str, set[int]] = {}
    taken: set[str] = set()
    for frame in frames:
        stem = re.sub(r"[^\w.-]", "_", frame.name).lstrip(".")
        while stem.lower() in taken:
            stem += "_"
        taken.add(stem.lower())
        shown[stem] = set() if isinstance(frame.picture, Path) else set(frame.boxes)
        _write_frame(folder, stem, frame, contacts)
    (folder / "classes.txt").write_text("".join(f"{kind}\n" for kind in KINDS), "utf-8")
    if groups := _groups(shown):
        (folder / "groups.tsv").write_text("frame\tgroup\n" + "".join(groups), "utf-8")
    return len(shown)


def _write_frame(folder: Path, stem: str, frame: Frame, contacts: Sequence[Contact]) -> None:
    from PIL import Image

    if isinstance(frame.picture, Path):
        shutil.copyfile(frame.picture, folder / IMAGES / f"{stem}{frame.picture.suffix}")
    else:
        Image.fromarray(frame.picture).save(folder / IMAGES / f"{stem}.png", compress_level=1)
    kept = [number for number in frame.boxes if contacts[number].status != "dismissed"]
    kinds = [label if (label := contacts[number].label) in KINDS else "object" for number in kept]
    write_boxes(
        folder / LABELS / f"{stem}.txt", np.array([frame.boxes[one] for one in kept]), kinds, frame.shape
    )


def _groups(shown: dict[str, set[int]]) -> list[str]:
    """Two lines' frames of one object share no speckle, so only this can keep them on one side of a split."""
    from scipy.cluster.hierarchy import DisjointSet

    groups, first = DisjointSet(shown), dict[int, str]()
    for stem, numbers in shown.items():
        for number in numbers:
            groups.merge(first.setdefault(number, stem), stem)
    return [f"{stem}.png\t{groups[stem]}\n" for stem, numbers in shown.items() if numbers]


def _split(folder: Path, path: Path, progress: Progress) -> tuple[list[Path], list[Path]]:
    pictures = read_labelled(folder, progress)
    try:
        train, test, _ = split_labelled(pictures)
    except InputError:
        train = test = pictures
        logging.getLogger("leadline").warning(
            f"{path}: too few places to keep some for a test, so 'train' and 'val' list the same pictures"
        )
    return [one.path for one in train], [one.path for one in test]
