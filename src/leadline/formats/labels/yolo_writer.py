"""A set of pictures with boxes, laid out as YOLO tools expect it."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from leadline.model.labels import KINDS
from leadline.model.soundings import Array

IMAGES, LABELS = "images", "labels"


def write_boxes(path: Path, boxes: Array, kinds: Sequence[str], shape: tuple[int, int]) -> None:
    """Boxes are top, left, bottom and right in pixels, and are cut to the picture."""
    shares = np.clip(boxes.reshape(-1, 4) / (shape * 2), 0, 1)
    table = np.hstack(
        [(shares[:, 2:] + shares[:, :2])[:, ::-1] / 2, (shares[:, 2:] - shares[:, :2])[:, ::-1]]
    )
    rows = map("{} {:.6f} {:.6f} {:.6f} {:.6f}\n".format, map(KINDS.index, kinds), *table.T)
    path.write_text("".join(rows), "utf-8")


def write_settings(path: Path, folder: Path, train: Sequence[Path], test: Sequence[Path]) -> None:
    """`folder` will stand beside `path`. Every name is relative, so the two can be moved together."""
    lines = []
    for part, pictures in (("train", train), ("val", test)):
        (folder / f"{part}.txt").write_text("".join(f"./{IMAGES}/{one.name}\n" for one in pictures), "utf-8")
        lines.append(f"{part}: {json.dumps(f'{folder.name}/{part}.txt', ensure_ascii=False)}")
    lines += ["names:", *(f"  {code}: {kind}" for code, kind in enumerate(KINDS))]
    path.write_text("\n".join(lines) + "\n", "utf-8", "replace")
