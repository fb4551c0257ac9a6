"""COCO JSON: a set's labels, or the list of results that a detector writes."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from leadline.formats.labels.boxes import Mark, Marks, between
from leadline.model.errors import InputError

DAMAGE = (LookupError, TypeError, ValueError, AttributeError, OverflowError)


def is_coco(content: Any) -> bool:
    return isinstance(content, dict) and {"images", "annotations"} <= content.keys()


def coco_labels(path: Path, content: Any, results: Any = None) -> list[Marks]:
    """One for each image, boxed or not. `results` takes the place of the set's own annotations."""
    try:
        names = {
            str(entry["id"]): str(entry["name"] or entry["id"]) for entry in content.get("categories") or []
        }
        marks = defaultdict(list)
        for entry in content["annotations"] if results is None else results:
            code = str(entry["category_id"])
            marks[str(entry["image_id"])].append(_mark(names.get(code, code), entry))
        labels = [
            Marks(
                path,
                image["file_name"].replace("\\", "/"),
                marks.pop(str(image["id"]), []),
                shape=_shape(image),
            )
            for image in content["images"]
        ]
    except DAMAGE as error:
        lacks = f" (an entry lacks {error})" if isinstance(error, KeyError) else ""
        raise InputError(f"{path}: is not in COCO form{lacks}; export it again") from error
    if marks:
        raise InputError(
            f"{path}: has boxes on image {next(iter(marks))[:40]}, which is not among the set's images; "
            "check that the files are of one set"
        )
    return labels


def _mark(name: str, entry: Any) -> Mark:
    if entry.get("bbox"):
        left, top, width, height = map(float, entry["bbox"])
        mark = Mark(name, left + width / 2, top + height / 2, width, height)
    else:
        outline = [float(value) for part in entry["segmentation"] for value in part]
        mark = between(name, min(outline[::2]), min(outline[1::2]), max(outline[::2]), max(outline[1::2]))
    return mark if entry.get("score") is None else mark._replace(score=float(entry["score"]))


def _shape(image: Any) -> tuple[int, int] | None:
    return (int(image["height"]), int(image["width"])) if image.get("height") and image.get("width") else None
