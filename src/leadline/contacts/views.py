"""A strip as the image networks see it, in training and in use."""

import numpy as np

from leadline.contacts.strip import FLOOR
from leadline.model.soundings import Array

#: What the classifier tells apart.
CLASSES = ("clutter", "mine_like", "object", "wreck")
CLUTTER, MINE_LIKE, OBJECT, WRECK = range(4)
#: Cells a side of one pixel of the spotter's heat map, and the multiple that its image must be of.
STRIDE, MULTIPLE = 4, 16
#: The rows and columns of the classifier's window, and the place in it of the candidate.
WINDOW, ANCHOR = (64, 96), (32, 36)
#: Cells in which the classifier gives the edges of a box.
BOX_UNIT = 16.0
#: Cells that people leave round an object when they draw its box.
MARGIN = 2.5
#: An object is pointed at no further than this behind its first echo, however long its shadow.
_BEHIND = 10.0


def view_of(amplitude: Array, bottom: Array, first_column: float = 0.0) -> Array:
    """Two channels: the echo's logarithm, and the sine of the grazing angle, which passes 1 in the water.

    `bottom` is the altitude in cells; where it is 0, so is the second channel.
    """
    view = np.empty((2, *amplitude.shape), "f4")
    np.log((np.clip(amplitude, 0, 6) + np.float32(FLOOR)) / np.float32(1 + FLOOR), out=view[0])
    slant = np.maximum(np.arange(amplitude.shape[1], dtype="f4") + np.float32(first_column + 0.5), 0.5)
    np.minimum(bottom.astype("f4")[:, None] / slant, 1.25, out=view[1])
    return view


def anchors_of(boxes: Array) -> Array:
    """The row and column to point at, for boxes of top, left, bottom and right round highlight and shadow."""
    top, left, bottom, right = boxes.T
    return np.column_stack([(top + bottom) / 2, left + np.minimum((right - left) / 2, _BEHIND)])


def windows_at(view: Array, places: Array) -> Array:
    """The classifier's window round each whole row and column. Off the image, it holds plain seabed."""
    windows = np.zeros((len(places), len(view), *WINDOW), "f4")
    for window, (top, left) in zip(windows, (places - ANCHOR).tolist(), strict=True):
        part = view[:, max(top, 0) : top + WINDOW[0], max(left, 0) : left + WINDOW[1]]
        window[:, max(-top, 0) :, max(-left, 0) :][:, : part.shape[1], : part.shape[2]] = part
    return windows


def peaks_of(heat: Array, least: float) -> tuple[Array, Array]:
    """The row and column in cells of each maximum of a heat map, hottest first, and its heat."""
    padded = np.pad(heat, 1, constant_values=-np.inf)
    rows, columns = np.nonzero(heat > least)
    around = np.array([[padded[rows + down, columns + out] for out in range(3)] for down in range(3)])
    order = np.flatnonzero(around[1, 1] >= around.max(axis=(0, 1), initial=-np.inf))
    order = order[np.argsort(-around[1, 1, order], kind="stable")]
    weights = np.exp(around[..., order] - around[1, 1, order])
    shifts = np.array([(weights[2] - weights[0]).sum(axis=0), (weights[:, 2] - weights[:, 0]).sum(axis=0)])
    places = (np.array([rows[order], columns[order]]) + shifts / weights.sum(axis=(0, 1)) + 0.5) * STRIDE
    return np.rint(places.T).astype(int), around[1, 1, order]
