"""The patches and features that every learning method shares, after Zeyde, Elad and Protter 2010.

A patch is 3 by 3 coarse cells, and there is one on every cell. Its features are first and second differences
of the bicubic surface, reduced to their principal components. A method maps them to the detail that
interpolation lacks, and the nine patches over a cell are averaged.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from leadline.model.soundings import Array
from leadline.upscaling.holes import extended
from leadline.upscaling.interpolation import bicubic, block_means, cubic_weights, mean_preserving

PATCH = 3
#: Coarse cells along the window on which a patch's features rest.
WINDOW = 9
#: Cosines along a patch. They hold all its detail up to a factor of 4; finer detail cannot be told.
_COSINES = 12
#: Patches that are mapped at once.
_BATCH = 4096


class Rule(Protocol):
    """What a method has learnt: a named tuple of arrays."""

    def __call__(self, features: Array, /) -> Array:
        """From features of unit length to detail on the same scale, both by patch."""

    def _asdict(self) -> Mapping[str, Array]: ...


@dataclass(frozen=True, eq=False)
class PatchUpscaler:
    rule: Rule
    #: From a window's depths to its features.
    projection: Array
    factor: int
    #: Whether it learnt from block means, which it then keeps.
    means: bool
    reach = WINDOW // 2 + PATCH // 2

    def __call__(self, coarse: Array, /) -> Array:
        (height, width), factor, basis = coarse.shape, self.factor, cosines(self.factor)
        # Patches also lie on a ring around the grid, so that nine cover every cell.
        windows = windows_of(extended(coarse, self.reach))
        total = np.zeros((height + 4, factor, width + 4, factor), "f4")
        rows = max(_BATCH // width, 1)
        for top in range(0, height + 2, rows):
            features, lengths = unit_length(relative(windows[top : top + rows]) @ self.projection)
            detail = (self.rule(features) * lengths).astype("f4").reshape(-1, len(basis), len(basis))
            patches = (basis.T @ detail @ basis).reshape(-1, width + 2, PATCH, factor, PATCH, factor)
            for down, across in np.ndindex(PATCH, PATCH):
                over = total[top + down : top + down + len(patches), :, across : across + width + 2]
                over += patches[:, :, down, :, across].swapaxes(1, 2)
        detail = total[2:-2, :, 2:-2] / PATCH**2
        if self.means:
            detail -= block_means(detail.reshape(height * factor, -1), factor)[:, None, :, None]
        return np.asarray(interpolated(coarse, factor, self.means) + detail.reshape(height * factor, -1))

    def arrays(self) -> dict[str, Array]:
        return {"projection": self.projection, "means": np.array(self.means), **self.rule._asdict()}


def interpolated(coarse: Array, factor: int, means: bool) -> Array:
    """What the detail is added to."""
    return (mean_preserving if means else bicubic)(coarse, factor)


def windows_of(padded: Array) -> Array:
    return sliding_window_view(padded, (WINDOW, WINDOW))


def relative(windows: Array) -> Array:
    """A row for each window. Less its middle depth, so that single precision is enough at any depth."""
    flat = windows.reshape(-1, WINDOW**2)
    return np.asarray(flat - flat[:, WINDOW**2 // 2, None])


def unit_length(features: Array) -> tuple[Array, Array]:
    lengths = np.linalg.norm(features, axis=1, keepdims=True)
    return features / np.maximum(lengths, np.float32(1e-12)), lengths


@cache
def cosines(factor: int) -> Array:
    """Orthonormal, by frequency and by fine cell along a patch."""
    from scipy.fft import dct

    return np.asarray(dct(np.eye(PATCH * factor), norm="ortho", axis=0)[:_COSINES], "f4")


def difference_filters(factor: int) -> Array:
    """From a window's depths to the differences, over one coarse cell, at every fine cell of its patch."""
    # Bicubic weights along one axis, for the patch and a cell more on each side.
    line = np.zeros((PATCH + 2, factor, WINDOW))
    for cell, weights in enumerate(line):
        weights[:, cell : cell + 5] = cubic_weights(factor)
    before, middle, after = (line[cell : cell + PATCH].reshape(-1, WINDOW) for cell in range(3))
    first, second = (after - before) / 2, (after - 2 * middle + before) / 2
    pairs = (first, middle), (middle, first), (second, middle), (middle, second)
    return np.vstack([np.kron(down, across) for down, across in pairs]).T / factor
