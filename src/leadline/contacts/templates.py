"""Features that need no outline, which speckle or a neighbour can spoil: plain boxes round the seed."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from leadline.model.soundings import Array

#: Edges of a grid that widens away from the start of the shadow, along the track and across it.
_ALONG = (2, 4, 7, 11, 17)
_ACROSS = (-24, -12, -6, -3, 0, 3, 7, 14, 28, 56)
#: Shadows and highlights to match: rows either side of the middle, and columns.
_HALF_WIDTHS, _LENGTHS, _DEPTHS = (2, 4, 7), (4, 10, 24, 60), (3, 8)


def template_features(image: Array, row: Array, start: Array) -> Iterator[tuple[str, Array]]:
    sums = np.zeros((image.shape[0] + 1, image.shape[1] + 1))
    np.cumsum(image, axis=1, dtype="f8", out=sums[1:, 1:])
    for n in range(1, len(sums)):
        sums[n] += sums[n - 1]

    def mean(first: int, past: int, near: int, far: int) -> Array:
        top, bottom = (np.minimum(np.maximum(row + step, 0), image.shape[0]) for step in (first, past))
        left, right = (np.minimum(np.maximum(start + step, 0), image.shape[1]) for step in (near, far))
        total = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        return np.asarray(4 * total / np.maximum((bottom - top) * (right - left), 1))

    def beside(least: int, past: int, near: int, far: int) -> tuple[Array, Array]:
        """The darker side first: which way the sonar was going tells nothing."""
        before, after = mean(1 - past, 1 - least, near, far), mean(least, past, near, far)
        return np.minimum(before, after), np.maximum(before, after)

    for near, far in pairwise(_ACROSS):
        yield f"grid {near}", mean(-1, 2, near, far)
        for least, past in pairwise(_ALONG):
            darker, brighter = beside(least, past, near, far)
            yield f"grid {near}, darker at {least}", darker
            yield f"grid {near}, brighter at {least}", brighter
    for half, length in product(_HALF_WIDTHS, _LENGTHS):
        darker = beside(half + 2, half + 7, 1, length)[0]
        yield f"shadow template {half} by {length}", darker - mean(-half, half + 1, 1, length)
    for half, depth in product(_HALF_WIDTHS, _DEPTHS):
        brighter = beside(half + 2, half + 7, -depth - 1, -1)[1]
        yield f"highlight template {half} by {depth}", mean(-half, half + 1, -depth - 1, -1) - brighter
