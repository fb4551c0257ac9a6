"""Predictions on overlapping windows, faded into each other so that no seam shows."""

from collections.abc import Callable
from concurrent.futures import Future

import numpy as np

from leadline.model.soundings import Array

#: Cells that neighbouring windows share.
_OVERLAP = 64
#: The outermost cells of a window, where a network knows least, count for nothing.
_RIM = 16
#: A block waits only for those above it and to its left, so the whole fade lies inside it.
_BEFORE, _AFTER = _RIM, _OVERLAP - _RIM
_RAMP = np.clip((np.arange(_OVERLAP, dtype="f4") + 0.5 - _RIM) / (_OVERLAP - 2 * _RIM), 0, 1)
_FADE = np.sin(np.pi / 2 * _RAMP) ** 2

#: From a window's row, column, height and width: values by band, row and column, or None if it is empty.
Predictor = Callable[[int, int, int, int], Array | None]


class Blender:
    """Gives a map block by block. Only the strips that blocks share are kept, so memory follows the block.

    Threads may share one. Each block must be asked for once, and after those above it and to its left.
    """

    def __init__(self, predict: Predictor, height: int, width: int, side: int) -> None:
        self._predict, self._height, self._width, self._side = predict, height, width, side
        self._strips: dict[tuple[int, int, int], Future[Array | None]] = {}

    def block(self, row: int, column: int) -> Array | None:
        """The block whose first cell is at this row and column, both multiples of the side."""
        height, width = min(self._side, self._height - row), min(self._side, self._width - column)
        owed = {
            2: self._strip(row, column + width, 2) if column + width < self._width else None,
            1: self._strip(row + height, column, 1) if row + height < self._height else None,
        }
        try:
            values = self._predict(row - _BEFORE, column - _BEFORE, height + _OVERLAP, width + _OVERLAP)
            for axis, first in (2, column), (1, row):
                lines = None if values is None else values.swapaxes(axis, 2)
                if (strip := owed.pop(axis)) is not None:
                    strip.set_result(None if lines is None else lines[:, :, -_OVERLAP:].copy())
                if first:
                    earlier = self._strip(row, column, axis).result()
                    del self._strips[row, column, axis]
                    if lines is not None and earlier is not None:
                        lines[:, :, :_OVERLAP] = earlier + _FADE * (lines[:, :, :_OVERLAP] - earlier)
        except BaseException as error:
            # Else the neighbours would wait for ever.
            for strip in filter(None, owed.values()):
                strip.set_exception(error)
            raise
        return None if values is None else values[:, _BEFORE:-_AFTER, _BEFORE:-_AFTER]

    def _strip(self, row: int, column: int, axis: int) -> Future[Array | None]:
        return self._strips.setdefault((row, column, axis), Future())
