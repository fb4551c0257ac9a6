"""A perceptron that also reads a small image, through a few convolutions. It runs on NumPy alone."""

from dataclasses import dataclass

import numpy as np

from leadline.learning.network import squash
from leadline.model.compiled import kernel
from leadline.model.soundings import Array

#: Of the convolutions, which are all three cells a side.
STRIDES = (2, 2, 2, 1)
_BATCH = 32


@dataclass(frozen=True)
class WindowNetwork:
    """Each layer is a matrix whose last row is the bias: the convolutions, one that sums them up, one that
    sums up the features, and those that read both."""

    layers: tuple[Array, ...]

    def __call__(self, windows: Array, features: Array) -> Array:
        """The last layer's outputs. In all three, a row is a case."""
        of_window, of_features, *hidden, last = self.layers[len(STRIDES) :]
        summary = np.empty((len(windows), of_window.shape[1]), "f4")
        for start in range(0, len(windows), _BATCH):
            values = windows[start : start + _BATCH, :, :, None].astype("f4")
            for layer, stride in zip(self.layers, STRIDES, strict=False):
                count, rows, columns, channels = values.shape
                cases = np.zeros((count, -(-rows // stride), -(-columns // stride), 9 * channels), "f4")
                _neighbourhoods(values.reshape(count, rows, -1), channels, stride, cases)
                values = _through(layer, cases.reshape(-1, 9 * channels)).reshape(*cases.shape[:3], -1)
            summary[start : start + _BATCH] = _through(of_window, values.reshape(len(values), -1))
        values = np.hstack([summary, _through(of_features, squash(features))])
        for layer in hidden:
            values = _through(layer, values)
        return np.asarray(values @ last[:-1] + last[-1])


@kernel
def _neighbourhoods(values: Array, channels: int, stride: int, cases: Array) -> None:
    """The three rows of three cells round every `stride`th cell. Those off the edge are left as they are."""
    for n in range(len(values)):
        for row in range(cases.shape[1]):
            for down in range(3):
                if 0 <= row * stride + down - 1 < values.shape[1]:
                    line = values[n, row * stride + down - 1]
                    for column in range(cases.shape[2]):
                        first = (column * stride - 1) * channels
                        given = line[max(first, 0) : first + 3 * channels]
                        taken = cases[n, row, column, 3 * channels * down + max(-first, 0) :]
                        for step in range(len(given)):
                            taken[step] = given[step]


def _through(layer: Array, values: Array) -> Array:
    values = values @ layer[:-1]
    values += layer[-1]
    return np.asarray(np.maximum(values, 0, out=values))
