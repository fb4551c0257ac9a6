"""A perceptron that also reads a small image, through a few convolutions. It runs on NumPy alone."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from leadline.learning.network import squash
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
                padded = np.pad(values, ((0, 0), (1, 1), (1, 1), (0, 0)))
                views = sliding_window_view(padded, (3, 3), axis=(1, 2))[:, ::stride, ::stride]
                cases = views.transpose(0, 1, 2, 4, 5, 3).reshape(-1, len(layer) - 1)
                values = _through(layer, cases).reshape(*views.shape[:3], -1)
            summary[start : start + _BATCH] = _through(of_window, values.reshape(len(values), -1))
        values = np.hstack([summary, _through(of_features, squash(features))])
        for layer in hidden:
            values = _through(layer, values)
        return np.asarray(values @ last[:-1] + last[-1])


def _through(layer: Array, values: Array) -> Array:
    values = values @ layer[:-1]
    values += layer[-1]
    return np.asarray(np.maximum(values, 0, out=values))
