"""The residual network at work: what it is shown, and how its answer becomes depths and a band.

It always predicts 4 by 4 parts of each coarse cell. Finer detail cannot be told from coarse cells, so every
other factor comes from those parts by interpolation that keeps their means.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from leadline.model.soundings import Array
from leadline.upscaling import interpolation
from leadline.upscaling.holes import extended
from leadline.upscaling.interpolation import cubic_weights, preserving_weights, regrouping_weights, resampled

PARTS = 4
#: The share of errors that the band holds.
COVERAGE = 0.95
#: Coarse cells that are read on each side: for a cell's features, and by the layers.
FEATURE_REACH, LAYER_REACH = 9, 11
#: One more, since a fine cell is interpolated from the parts around it.
REACH = FEATURE_REACH + LAYER_REACH + 1
#: Metres of curvature below which the ground is simply level.
_LEVEL = 1e-3
_BELL = np.exp(-0.5 * (np.arange(1 - FEATURE_REACH, FEATURE_REACH) / 4) ** 2, dtype="f4")[None]
_BELL /= _BELL.sum()

#: From features (1, 9, row, column) to residuals and logarithms of the band, each (1, 16, row, column).
Layers = Callable[[Array], list[Array]]


def features_of(coarse: Array, means: bool) -> tuple[Array, Array]:
    """Curvatures and slopes in units of the curvature nearby, and that unit. `FEATURE_REACH` is lost.

    So neither the depth nor the height of the relief matters, and 8 bits serve plains and ridges alike.
    """
    height, width = coarse.shape

    def rise(down: int, across: int) -> Array:
        return coarse[1 + down : height - 1 + down, 1 + across : width - 1 + across] - coarse[1:-1, 1:-1]

    east, west, south, north = rise(0, 1), rise(0, -1), rise(1, 0), rise(-1, 0)
    across, down = east + west, south + north
    falling, rising = rise(1, 1) + rise(-1, -1), rise(1, -1) + rise(-1, 1)
    energy = across**2 + down**2 + (falling - rising) ** 2 / 8 + _LEVEL**2
    unit = np.sqrt(resampled(energy, _BELL))
    shown = across, down, falling - across - down, rising - across - down, east - west, south - north
    features = np.empty((9, *unit.shape), "f4")
    for feature, values in zip(features, shown, strict=False):
        np.divide(trimmed(values, FEATURE_REACH - 1), unit, out=feature)
    # A slope can be hundreds of times the curvature.
    steepness = np.sqrt(features[4] ** 2 + features[5] ** 2) / 2 + 1e-6
    features[4:6] *= np.arcsinh(steepness) / steepness / 4
    features[6:8], features[8] = -features[4:6], not means
    return features, unit


def interpolated(coarse: Array, factor: int, means: bool, margin: int) -> Array:
    """What the residual is added to. The `margin` is lost."""
    weights = preserving_weights(factor) if means else cubic_weights(factor)
    return resampled(trimmed(coarse, margin - weights.shape[1] // 2), weights)


def trimmed(values: Array, margin: int) -> Array:
    return values[..., margin : values.shape[-2] - margin, margin : values.shape[-1] - margin]


@dataclass(frozen=True)
class NetworkUpscaler:
    layers: Layers
    factor: int
    #: Whether the coarse cells are means of the fine ones, which are then kept.
    means: bool
    #: The share of the residual that is used. At 0, the depths are interpolated.
    trust: float = 1.0
    #: What the band is multiplied by, to hold 95% of errors.
    widening: float = 1.0
    #: The least band as a share of the depth, for a survey's noise, which block means do not show.
    noise: float = 0.0
    reach = REACH

    def __call__(self, coarse: Array, /) -> Array:
        return self.with_band(coarse)[0]

    def with_band(self, coarse: Array) -> tuple[Array, Array]:
        """Depths, and the half-width of their 95% band."""
        return self.inside(extended(coarse, REACH))

    def inside(self, coarse: Array) -> tuple[Array, Array]:
        """The same for a tile with no holes, less its halo."""
        features, unit = features_of(coarse, self.means)
        residual, band = (trimmed(each[0], LAYER_REACH) for each in self.layers(features[None]))
        unit = trimmed(unit, LAYER_REACH)
        if self.means:
            residual = residual - residual.mean(0)
        depth = interpolated(coarse, self.factor, self.means, REACH)
        depth += self._on_fine_cells(residual * (unit * self.trust), smooth=True)
        # On ground unlike any that it has met, the logarithm can run away.
        band = np.minimum(band, 6)
        least = self.noise * trimmed(coarse, REACH - 1)
        return depth, self._on_fine_cells(
            np.sqrt((np.exp(band) * unit) ** 2 + least**2) * self.widening, False
        )

    def _on_fine_cells(self, parts: Array, smooth: bool) -> Array:
        whole = np.empty((parts.shape[1] * PARTS, parts.shape[2] * PARTS), "f4")
        for number, part in enumerate(parts):
            whole[number // PARTS :: PARTS, number % PARTS :: PARTS] = part
        if self.factor == PARTS:
            return trimmed(whole, PARTS)
        weights = regrouping_weights(PARTS, self.factor, smooth)
        return resampled(trimmed(whole, PARTS - interpolation.REACH), weights, PARTS)
