"""Side-scan pictures in which a person has boxed the objects."""

from dataclasses import dataclass
from pathlib import Path

from leadline.model.soundings import Array

KINDS = ("mine_like", "object", "wreck")


@dataclass(frozen=True, kw_only=True, eq=False)
class LabelledPicture:
    path: Path
    #: Rows and columns.
    shape: tuple[int, int]
    #: A row for each object: top, left, bottom and right, in pixels from the picture's corner.
    boxes: Array
    #: For each box, one of `KINDS`.
    kinds: tuple[str, ...]
    #: The folder that it came in. Pictures of one survey share a sonar, its settings and a seabed.
    survey: str
    #: Pictures of one group show the same ground, so they must stay on one side of any split.
    group: str
    #: The first 12 hex digits of the file's SHA-256, by which a model's card lists what it was trained on.
    digest: str
    #: The file that holds its labels.
    labels: Path | None = None
