"""How a grid's bare values become metres, positive down."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from leadline.formats.crs import Reference
from leadline.formats.frame import Stated, settle_vertical
from leadline.formats.source import GREATEST_DEPTH, Positive
from leadline.model.soundings import Array

#: Metres. Nothing that a sonar sees dries this high, so such negative values lie under water.
_SURELY_UNDER_WATER = 20.0
#: Programs mark holes with these, and often forget to say so.
_CUSTOMARY_HOLES = (-9999.0, 9999.0, -999.0)


class Meaning(NamedTuple):
    """By default, values are left as they are."""

    #: To metres, positive down.
    scale: float = 1.0
    sign_assumed: bool = False
    #: Stored values further from zero than this, or among `holes`, mark cells with no value.
    limit: float = 1e30
    holes: tuple[float, ...] = ()

    def applied(self, values: Array) -> Array:
        """In place."""
        if max(np.fmax.reduce(values, None), -np.fmin.reduce(values, None)) > self.limit:
            values[np.abs(values) > self.limit] = np.nan
        for hole in self.holes:
            values[values == hole] = np.nan
        if self.scale != 1:
            values *= np.float32(self.scale)
        return values


def settle_meaning(
    stated: Stated, known: Reference | None, sample: Array, positive: Positive | None, notes: list[str]
) -> Meaning:
    """The rules are those for tables of soundings. Raises ValueError if the values cannot be depths."""
    if not len(sample):
        return Meaning()
    holes = tuple(hole for hole in _CUSTOMARY_HOLES if _stands_apart(sample, hole))
    notes += [f"{hole:g} was taken to mark empty cells, though the file does not say so" for hole in holes]
    sample = sample[~np.isin(sample, holes)]
    unit = abs(settle_vertical(stated, known, np.ones(1), "down", [])[0])
    possible = np.abs(sample) * unit <= GREATEST_DEPTH
    if len(beyond := np.unique(sample[~possible])) > max(possible.sum() // 20, 3):
        raise ValueError(
            f"values such as {beyond[0]:g} are not depths in metres; state their unit in the file"
        )
    sample = sample[possible]
    unsaid = not (positive or stated.positive or stated.columns.positive or (known and known.positive))
    if unsaid and 0.01 * len(sample) < np.sum(sample * unit < -_SURELY_UNDER_WATER) and np.median(sample) > 0:
        notes.append("values were taken as elevations of land and sea; give --positive down for depths")
        stated = replace(stated, positive="up")
    scale, _, assumed = settle_vertical(stated, known, sample, positive, notes)
    return Meaning(scale, assumed, GREATEST_DEPTH / unit, holes)


def _stands_apart(sample: Array, value: float) -> bool:
    """A seabed that really reaches the value comes near it elsewhere."""
    gaps = np.abs(sample - value)
    return bool((gaps == 0).any() and not ((gaps > 0) & (gaps < 0.4 * abs(value))).any())
