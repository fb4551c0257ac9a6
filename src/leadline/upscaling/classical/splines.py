"""Three splines in tension, each through the centres of the coarse cells.

A spline is a sum of its Green's function over the data. On a regular grid the same weights serve every cell,
so they are solved for once. Lengths are in coarse cells, which gives one surface at every factor.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from leadline.model.soundings import Array
from leadline.upscaling.holes import extended

#: From rows and columns of separation, and the factor.
Green = Callable[[Array, Array, int], Array]

#: GMT's advice for steep topography.
TENSION = 0.35
#: Mitasova and Mitas's phi.
_REGULARIZED_TENSION = 3.0
_PERIOD = 32


def finite_difference(rows: Array, columns: Array, factor: int) -> Array:
    """Smith and Wessel 1990, GMT's `surface`: (1 - T) del^4 z - T del^2 z = 0 in finite differences.

    The equations are solved exactly, by Fourier transform, and not by relaxation.
    """
    # With an even factor, only a lattice twice as fine has nodes on both kinds of centre.
    nodes = factor * (2 - factor % 2)
    side = _PERIOD * nodes
    along = (2 - 2 * np.cos(2 * np.pi * np.arange(side) / side)) * nodes**2
    laplacian = along[:, None] + along[: side // 2 + 1]
    laplacian[0, 0] = np.inf
    response = np.fft.irfft2(1 / ((1 - TENSION) * laplacian**2 + TENSION * laplacian)) * nodes**2
    return np.asarray(response[np.rint(rows * nodes).astype(int), np.rint(columns * nodes).astype(int)])


def regularized(rows: Array, columns: Array, factor: int) -> Array:
    """Mitasova and Mitas 1993, GRASS's `v.surf.rst`: every derivative is smooth."""
    from scipy.special import exp1

    squared = np.maximum((_REGULARIZED_TENSION * np.hypot(rows, columns) / 2) ** 2, 1e-12)
    return np.asarray(-(np.log(squared) + exp1(squared) + np.euler_gamma))


def continuous(rows: Array, columns: Array, factor: int) -> Array:
    """Wessel and Bercovici 1998, GMT's `greenspline`: the closed form K0(pr) + ln(pr)."""
    from scipy.special import k0

    scaled = np.maximum(np.sqrt(TENSION / (1 - TENSION)) * np.hypot(rows, columns), 1e-9)
    return np.asarray(k0(scaled) + np.log(scaled))


@dataclass(frozen=True)
class Spline:
    green: Green
    factor: int
    reach = 5

    def __call__(self, coarse: Array, /) -> Array:
        side, factor = 2 * self.reach + 1, self.factor
        windows = sliding_window_view(extended(coarse, self.reach), (side, side))
        fine = np.empty((len(coarse), factor, coarse.shape[1], factor), "f4")
        for row, around in zip(fine, windows, strict=True):
            row[:] = (around.reshape(-1, side**2) @ self._weights).reshape(-1, factor, factor).swapaxes(0, 1)
        return fine.reshape(len(coarse) * factor, -1)

    @cached_property
    def _weights(self) -> Array:
        """By coarse cell of the window, and by fine cell of its middle one. A plane is kept exactly."""
        side = 2 * self.reach + 1
        data = np.indices((side, side)).reshape(2, -1) - self.reach
        wanted = (np.indices((self.factor, self.factor)).reshape(2, -1) + 0.5) / self.factor - 0.5
        places = np.hstack([data, wanted])
        rows, columns = data[:, :, None] - places[:, None]
        terms = np.vstack([self.green(rows, columns, self.factor), np.ones(places.shape[1]), places])
        own, right = np.split(terms, [side**2], axis=1)
        system = np.hstack([own, np.vstack([own[side**2 :].T, np.zeros((3, 3))])])
        return np.asarray(np.linalg.solve(system, right)[: side**2])
