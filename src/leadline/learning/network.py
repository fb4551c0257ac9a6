"""Small perceptrons that run on NumPy alone, and the files that hold them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from leadline.model.soundings import Array

#: Rows at a time, so that a layer's output is still in the cache for the next.
_BATCH = 2048


def squash(features: Array) -> Array:
    """Near log2(1 + |x|), with x's sign: features span many orders of magnitude.

    The bits of a float are a piecewise-linear logarithm of it, at a tenth of the cost of the true one.
    """
    size = np.fmin(np.abs(features), np.float32(1e5))
    size += 1
    logarithm = (size.view(np.int32) - (127 << 23)).astype(np.float32)
    logarithm *= 2.0**-23
    return np.asarray(np.copysign(logarithm, features, out=logarithm))


@dataclass(frozen=True)
class Network:
    """Each layer is a matrix of weights whose last row is the bias."""

    layers: tuple[Array, ...]

    def __call__(self, features: Array) -> tuple[Array, Array]:
        """The last hidden layer, which sums up each row for a later network, and the class probabilities."""
        *hidden, last = self.layers
        summary = np.empty((len(features), len(last) - 1), np.float32)
        for start in range(0, len(features), _BATCH):
            values = squash(features[start : start + _BATCH])
            for layer in hidden:
                values = values @ layer[:-1]
                values += layer[-1]
                np.maximum(values, 0, out=values)
            summary[start : start + _BATCH] = values
        logits = last[:-1].T @ summary.T + last[-1][:, None]
        odds = np.exp(logits - logits.max(axis=0))
        return summary, np.ascontiguousarray((odds / odds.sum(axis=0)).T)


def save_networks(path: Path, networks: Mapping[str, Network]) -> None:
    arrays = {f"{name}.{n}": layer for name, net in networks.items() for n, layer in enumerate(net.layers)}
    np.savez_compressed(path, allow_pickle=False, **arrays)


def load_networks(path: Path) -> dict[str, Network]:
    layers: dict[str, list[Array]] = {}
    with np.load(path, allow_pickle=False) as arrays:
        for key in arrays.files:
            layers.setdefault(key.rpartition(".")[0], []).append(arrays[key])
    return {name: Network(tuple(weights)) for name, weights in layers.items()}
