"""The rectangle that holds an object in plan."""

from dataclasses import dataclass

import numpy as np

from leadline.model.soundings import Array

_TURNS = np.radians(np.arange(0, 180, 5.0))
_DIRECTIONS = np.array([np.sin(_TURNS), np.cos(_TURNS)])
_SQUARE = len(_TURNS) // 2


@dataclass(frozen=True, eq=False)
class Footprint:
    """A convex outline, held as how far it reaches each way along a fan of directions."""

    least: Array
    most: Array

    @classmethod
    def of(cls, x: Array, y: Array) -> "Footprint":
        reach = np.column_stack([x, y]).astype("f8") @ _DIRECTIONS
        return cls(reach.min(axis=0), reach.max(axis=0))

    def __or__(self, other: "Footprint") -> "Footprint":
        return Footprint(np.minimum(self.least, other.least), np.maximum(self.most, other.most))

    def gap(self, other: "Footprint") -> float:
        """The clear distance between the two; negative where they overlap."""
        return float(np.maximum(self.least - other.most, other.least - self.most).max())

    @property
    def centre(self) -> tuple[float, float]:
        x, y = _DIRECTIONS @ (self.least + self.most) / len(_TURNS)
        return float(x), float(y)

    @property
    def sides(self) -> tuple[float, float]:
        """The length and width of the smallest rectangle round it."""
        spans = self.most - self.least
        turn = int(np.argmin(spans[:_SQUARE] * spans[_SQUARE:]))
        width, length = sorted([float(spans[turn]), float(spans[turn + _SQUARE])])
        return length, width
