"""The rectangle that holds an object in plan."""

from dataclasses import dataclass
from functools import cached_property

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

    @cached_property
    def centre(self) -> tuple[float, float]:
        x, y = _DIRECTIONS @ (self.least + self.most) / len(_TURNS)
        return float(x), float(y)

    @cached_property
    def sides(self) -> tuple[float, float]:
        """The length and width of the smallest rectangle round it."""
        spans = self.most - self.least
        turn = int(np.argmin(spans[:_SQUARE] * spans[_SQUARE:]))
        width, length = sorted([float(spans[turn]), float(spans[turn + _SQUARE])])
        return length, width


def rectangle(x_extent: float, y_extent: float, skew: float) -> tuple[Array, Array]:
    """The corners of the rectangle, centred on 0, round an ellipse with these extents and correlation."""
    both = np.clip(skew, -0.95, 0.95) * x_extent * y_extent
    squares, axes = np.linalg.eigh([[x_extent**2, both], [both, y_extent**2]])
    x, y = axes * np.sqrt(squares) / 2 @ np.array([[1, 1, -1, -1], [1, -1, -1, 1]])
    return x, y
