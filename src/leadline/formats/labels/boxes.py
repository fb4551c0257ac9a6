"""What every label format comes down to, and the kind of object that a class's name stands for."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leadline.model.errors import InputError
from leadline.model.soundings import Array

#: The first that fits a name decides. None is for boxes of no object, which are left out.
_WORDS = {
    r"(clutter|background|negative|false( alarm)?|none|sea ?(bed|floor)|(sand )?ripple|shadow)": None,
    r".*\b(nombo|(non?|not)( a)? ?(mine\w*|milco|mlo))\b.*": "object",
    r".*\b(milco|milec|mlo|mine|minelike|uxo|ordnance|munition|torpedo|manta|rockan|0)s?\b.*": "mine_like",
    r".*\b(\w*wreck(age)?|ship|boat|vessel|barge|hull|submarine|\w*plane|aircraft|structure)s?\b.*": "wreck",
}
#: A box may pass the picture's edge by this share of the picture, as tools let it.
_OVERHANG = 0.05


class Mark(NamedTuple):
    #: The class's name or, if it has none, its number.
    name: str
    #: The middle and the size: in pixels, or in shares of the picture.
    x: float
    y: float
    width: float
    height: float
    #: A detector's confidence.
    score: float | None = None


@dataclass(frozen=True)
class Marks:
    """What one label file says of one picture."""

    file: Path
    #: The picture's name, as the file gives it.
    picture: str
    marks: list[Mark]
    in_shares: bool = False
    #: Rows and columns, if the file states them.
    shape: tuple[int, int] | None = None

    def boxes(self, picture: Path, shape: tuple[int, int]) -> Array:
        """Top, left, bottom and right in pixels. Refuses labels that were not drawn on this picture."""
        size = f"{shape[1]} × {shape[0]} pixels"
        if self.shape and self.shape != shape:
            raise InputError(
                f"{self.file}: was drawn on a picture of {self.shape[1]} × {self.shape[0]}, but "
                f"{picture.name} has {size}; give the picture that was labelled, or export the labels again"
            )
        table = np.array([(one.y, one.x, one.height, one.width) for one in self.marks], "f8").reshape(-1, 4)
        middles, sizes = np.split(table * (shape * 2 if self.in_shares else 1), 2, axis=1)
        boxes = np.hstack([middles - sizes / 2, middles + sizes / 2])
        slack = _OVERHANG * np.array(shape)
        inside = (boxes[:, :2] >= -slack) & (boxes[:, 2:] <= shape + slack)
        inside &= (middles >= 0) & (middles <= shape) & (sizes >= 0)
        if not inside.all():
            form = "shares of the picture, from 0 to 1" if self.in_shares else "its pixels"
            raise InputError(
                f"{self.file}: box {inside.all(axis=1).argmin() + 1} does not lie within {picture.name} "
                f"({size}); check that the labels are this picture's, and in {form}"
            )
        return boxes


def between(name: str, left: float, top: float, right: float, bottom: float) -> Mark:
    return Mark(name, (left + right) / 2, (top + bottom) / 2, abs(right - left), abs(bottom - top))


def kind_of(name: str) -> str | None:
    """One of `KINDS`, or None. An unnamed class 0 is mine-like, and an unknown name is an object."""
    words = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())) or name
    return next((kind for pattern, kind in _WORDS.items() if re.fullmatch(f"{pattern}s?", words)), "object")
