"""Windows round each candidate, elliptical or following its outline, and the statistics inside them.

A window is held as outlines are: by candidate, then first column and the column past the last, then row.
"""

from dataclasses import dataclass

import numpy as np

from leadline.contacts.outlines import REACH
from leadline.model.compiled import kernel
from leadline.model.soundings import Array

STATISTICS = ("mean", "spread", "skewness", "kurtosis", "least", "most", "grain across", "grain along")
STEPS = np.arange(-REACH, REACH + 1, dtype="f4")
#: Edges of a detection window's boxes, whose rows are symmetric.
_WINDOW_ROWS = np.cumsum([-31, 6, 5, 4, 3, 2, 2, *[1] * 19, 2, 2, 3, 4, 5, 6])
_WINDOW_COLUMNS = np.cumsum([-70, *[10] * 4, *[3] * 4, *[1] * 38, *[2] * 10, *[4] * 8, *[12] * 8])
WINDOW_STEP = 1 / 40


@dataclass(frozen=True)
class Ellipses:
    """With the area, centre and second moments of each outline. Rows count from the seed's."""

    area: Array
    row: Array
    column: Array
    #: Variances along and across the track, and their covariance.
    along: Array
    across: Array
    both: Array

    def spans(self, grown: float = 0.0) -> Array:
        """`grown` cells are added to each radius."""
        reach = 2 * np.sqrt(self.along) + grown
        lean = self.both / self.along
        radius = 2 * np.sqrt(np.maximum(self.across - lean * self.both, 1 / 12)) + grown
        offset = STEPS - self.row[:, None]
        half = radius[:, None] * np.sqrt(np.maximum(1 - (offset / reach[:, None]) ** 2, 0))
        middle = self.column[:, None] + lean[:, None] * offset
        return spans_between(middle - half, middle + half, half > 0)


def fit_ellipses(spans: Array, seed_column: Array) -> Ellipses:
    """An empty outline gets one cell at its seed."""
    length = (spans[:, 1] - spans[:, 0]).astype("f4")
    middle = np.where(length > 0, spans.mean(axis=1, dtype="f4"), seed_column[:, None].astype("f4") + 0.5)
    area = length.sum(axis=1)
    weight = np.where(area[:, None] > 0, length, STEPS == 0) / np.maximum(area, 1)[:, None]
    row, column = weight @ STEPS, (weight * middle).sum(axis=1)
    down, over = STEPS - row[:, None], middle - column[:, None]
    return Ellipses(
        area,
        row,
        column,
        (weight * down**2).sum(axis=1) + 1 / 12,
        (weight * (over**2 + np.maximum(length, 1) ** 2 / 12)).sum(axis=1),
        (weight * down * over).sum(axis=1),
    )


def spans_between(near: Array, far: Array, rows: Array) -> Array:
    return np.stack([np.rint(near) * rows, np.rint(far) * rows], axis=1).astype("i4")


def statistics(image: Array, seed_rows: Array, spans: Array) -> Array:
    """`STATISTICS` by candidate, all 0 for a window that is empty or off the image."""
    sums = np.zeros((9, len(spans)))
    _accumulate(np.ascontiguousarray(image, "f4"), np.ascontiguousarray(seed_rows), spans, sums)
    mean, second, third, fourth, across, along = sums[1:7] / np.maximum(sums[0], 1)
    variance = np.maximum(second - mean**2, 0)
    third_central = third - 3 * mean * second + 2 * mean**3
    fourth_central = fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4
    shape = third_central / (variance + 1e-3) ** 1.5, fourth_central / (variance + 1e-3) ** 2
    return np.array([mean, np.sqrt(variance), *shape, sums[7], sums[8], across, along])


@kernel
def _accumulate(image: Array, seed_rows: Array, spans: Array, sums: Array) -> None:
    rows, columns = image.shape
    for n in range(len(spans)):
        count, first, second, third, fourth, across, along = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
        least, most = 99.0, -99.0
        for step in range(spans.shape[2]):
            row = seed_rows[n] + step - REACH
            if not 0 <= row < rows:
                continue
            for column in range(max(spans[n, 0, step], 0), min(spans[n, 1, step], columns)):
                value = np.float64(image[row, column])
                count, first, second = count + 1, first + value, second + value * value
                third, fourth = third + value * value * value, fourth + value * value * value * value
                least, most = min(least, value), max(most, value)
                across += abs(value - image[row, max(column - 1, 0)])
                along += abs(value - image[max(row - 1, 0), column])
        if count:
            sums[0, n], sums[1, n], sums[2, n], sums[3, n], sums[4, n] = count, first, second, third, fourth
            sums[5, n], sums[6, n], sums[7, n], sums[8, n] = across, along, least, most


def detection_windows(image: Array, rows: Array, columns: Array) -> Array:
    """The contrast round each place, in `WINDOW_STEP`s, on a grid that is coarser away from it."""
    windows = np.zeros((len(rows), len(_WINDOW_ROWS) - 1, len(_WINDOW_COLUMNS) - 1), "i1")
    places = np.column_stack([rows, columns]).astype("i8")
    _cut(np.ascontiguousarray(image, "f4"), places, _WINDOW_ROWS, _WINDOW_COLUMNS, windows)
    return windows


@kernel
def _cut(image: Array, places: Array, down: Array, across: Array, windows: Array) -> None:
    rows = len(image)
    sums = np.zeros(across[-1] - across[0], np.float32)
    for n in range(len(places)):
        left = places[n, 1] + across[0]
        for band in range(len(down) - 1):
            for step in range(len(sums)):
                sums[step] = 0
            for row in range(max(places[n, 0] + down[band], 0), min(places[n, 0] + down[band + 1], rows)):
                line, part = image[row, max(left, 0) : left + len(sums)], sums[max(-left, 0) :]
                for step in range(len(line)):
                    part[step] += line[step]
            for box in range(len(across) - 1):
                total = np.float32(0)
                for step in range(across[box] - across[0], across[box + 1] - across[0]):
                    total += sums[step]
                cells = (down[band + 1] - down[band]) * (across[box + 1] - across[box])
                windows[n, band, box] = np.rint(min(max(total / (cells * WINDOW_STEP), -127), 127))
