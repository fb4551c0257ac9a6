"""From a highlight and its shadow to the solid that made them, row by row, on a level seabed."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from leadline.contacts.outlines import REACH, Outlines
from leadline.contacts.strip import Strip, viewpoint
from leadline.model.soundings import Array

#: In cells: the top of a small object is no deeper than this from front to back.
_DEEPEST = 22
_COMPACT = slice(REACH - 6, REACH + 7)


@dataclass(frozen=True, kw_only=True, eq=False)
class Solids:
    """In cells. Arrays are by candidate and then row of its outline, or by candidate alone."""

    #: Which rows the object takes up.
    rows: Array
    #: Slant ranges: of its first echo, and of the start and end of its shadow.
    first_echo: Array
    shadow_start: Array
    shadow_end: Array
    #: Ground ranges of its near face and of the top edge that casts the shadow.
    near: Array
    far: Array
    heights: Array
    altitude: Array
    casts_shadow: Array
    #: The shadow leaves the record or, with none, the object may lie off to one side and stand higher.
    height_is_minimum: Array
    in_water_column: Array

    def __getitem__(self, chosen: Array) -> Self:
        return type(self)(**{field.name: getattr(self, field.name)[chosen] for field in fields(self)})

    @property
    def height(self) -> Array:
        return np.asarray(self.heights.max(axis=1, initial=0))

    @property
    def height_at_seed(self) -> Array:
        """Of a compact object, whose outline may have run on into something else."""
        return np.asarray(self.heights[:, _COMPACT].max(axis=1, initial=0))

    def mean(self, values: Array) -> Array:
        return np.asarray((values * self.rows).sum(axis=1) / self.rows.sum(axis=1))


def height_from_shadow(altitude: Array, top_range: Array, shadow_end: Array) -> Array:
    """The top, the end of its shadow and the sonar are on one line. Ranges are slant.

    >>> float(height_from_shadow(np.array(10.0), np.array(36.0), np.array(40.0)))
    1.0
    """
    return np.asarray(altitude * (shadow_end - top_range) / np.maximum(shadow_end, 1e-3))


def solve_solids(strip: Strip, outlines: Outlines, shadow_score: Array) -> Solids:
    bright_near, bright_far = outlines.highlight[:, 0].astype("f4"), outlines.highlight[:, 1].astype("f4")
    start, end = outlines.shadow[:, 0].astype("f4"), outlines.shadow[:, 1].astype("f4")
    bright, dark = bright_far > bright_near, end > start
    _, peak, begins = outlines.seeds.T
    # A small highlight well clear of its shadow is afloat. A shadow much wider than it is not its own.
    afloat = (begins - np.maximum(bright_far[:, REACH], peak) > _DEEPEST) & (bright.sum(axis=1) < _DEEPEST)
    casts_shadow = (shadow_score > 1.5) & dark.any(axis=1)
    casts_shadow &= ~afloat | (dark.sum(axis=1) < 2 * bright.sum(axis=1) + 6)
    dark &= casts_shadow[:, None]
    rows = np.where(casts_shadow[:, None], dark, bright)
    rows[:, REACH] = True
    seed = outlines.seeds[:, 1:2].astype("f4")
    bright_near, bright_far = np.where(bright, bright_near, seed), np.where(bright, bright_far, seed + 1)
    start, end = np.where(dark & ~afloat[:, None], start, bright_far), np.where(dark, end, bright_far)
    # Rows with no highlight of their own are taken to be as deep as those with one.
    both = bright & rows
    usual = ((start - bright_near) * both).sum(axis=1) / np.maximum(both.sum(axis=1), 1)
    first = np.clip(np.where(bright, bright_near, start - usual[:, None]), 0, start)

    altitude, shift = (values[:, None] for values in viewpoint(strip, outlines.seeds))
    echoes = first, start, end
    first, start, end = (ranges + shift for ranges in echoes)
    least, most = height_from_shadow(altitude, start, end), height_from_shadow(altitude, first, end)
    # A shadow begins at the object's top, unless the foot of its face is further off than that: then the
    # face's height is in the layover of its echo.
    tall = np.hypot(_leg(first, altitude - least), altitude) > start
    heights = np.where(tall, np.clip(altitude - _leg(first, _leg(start, altitude)), least, most), least)
    heights = np.where(dark, heights, np.maximum(altitude - first, 0)) * rows
    near = _leg(first, altitude - heights)
    far = np.where(dark, _leg(end, altitude) * (1 - heights / altitude), _leg(end, altitude - heights))
    first, start, end = echoes
    # Where the viewpoint is only assumed, the image is taken to be in ground range already.
    near, far = np.where(shift != 0, first, near), np.where(shift != 0, start, far)
    return Solids(
        rows=rows,
        first_echo=first,
        shadow_start=start,
        shadow_end=end,
        near=np.minimum(near, far),
        far=far,
        heights=heights,
        altitude=altitude[:, 0],
        casts_shadow=casts_shadow,
        height_is_minimum=~casts_shadow | (dark & (end >= strip.amplitude.shape[1] - 2)).any(axis=1),
        in_water_column=outlines.seeds[:, 1] < strip.bottom[outlines.seeds[:, 0]] - 2,
    )


def _leg(hypotenuse: Array, other: Array) -> Array:
    return np.asarray(np.sqrt(np.maximum(hypotenuse**2 - other**2, 0)))
