"""The layers of the residual network, which answer alike however the map is turned or mirrored.

Weights that a turn or a mirror would swap are one weight. That makes scarce surveys go eight times as far,
and leaves the network no way to learn a shift between two products.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from leadline.model.soundings import Array
from leadline.upscaling.network import PARTS

_WIDTH, _BAND_WIDTH, _BLOCKS = 48, 16, 4


def _turned(pattern: Array) -> list[Array]:
    return [np.rot90(side, turns) for side in (pattern, pattern.T) for turns in range(4)]


def _swaps(patterns: Sequence[Array]) -> Array:
    """For each of the eight symmetries, which pattern each one becomes."""
    names = [pattern.tolist() for pattern in patterns]
    return np.array([[names.index(each.tolist()) for each in _turned(pattern)] for pattern in patterns]).T


def _cells(side: int) -> list[Array]:
    return list(np.eye(side**2).reshape(-1, side, side))


def _feature_swaps() -> Array:
    north_west, north, north_east, west, own, east, south_west, south, south_east = _cells(3)
    curvatures = [east + west, south + north, south_east + north_west, south_west + north_east]
    slopes = [east - west, south - north, west - east, north - south]
    return _swaps([*curvatures, *slopes, own])


def _hidden_swaps(width: int) -> Array:
    """Channels come in eights, one for each way to turn a pattern with no symmetry."""
    return np.hstack([_swaps(_turned(_cells(4)[1])) + first for first in range(0, width, 8)])


class _Symmetric(nn.Module):  # type: ignore[misc]
    """A convolution with no bias, so that level ground stays level."""

    def __init__(self, inputs: Array, outputs: Array, side: int, gain: float = 1.0) -> None:
        super().__init__()
        taps = _swaps(_cells(side))
        places = (outputs[:, :, None, None] * side**2 + taps[:, None, :, None]) * inputs.shape[1]
        shared, which = np.unique((places + inputs[:, None, None, :]).min(0), return_inverse=True)
        self.shape = outputs.shape[1], side, side, inputs.shape[1]
        self.register_buffer("which", torch.tensor(which.ravel()), persistent=False)
        spread = gain * (3 * side**2 * inputs.shape[1]) ** -0.5
        self.weight = nn.Parameter(torch.randn(1, len(shared)) * spread)

    def kernel(self) -> Any:
        return self.weight[0].index_select(0, self.get_buffer("which")).view(self.shape).permute(0, 3, 1, 2)

    def forward(self, values: Any) -> Any:
        return nn.functional.conv2d(values, self.kernel(), padding=self.shape[1] // 2)

    def plain(self) -> nn.Conv2d:
        layer = nn.Conv2d(self.shape[3], self.shape[0], self.shape[1], padding=self.shape[1] // 2, bias=False)
        layer.weight.data = self.kernel().detach().contiguous()
        return layer


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        hidden, few, parts = _hidden_swaps(_WIDTH), _hidden_swaps(_BAND_WIDTH), _swaps(_cells(PARTS))
        self.first = _Symmetric(_feature_swaps(), hidden, 5)
        self.blocks = nn.ModuleList(
            nn.Sequential(_Symmetric(hidden, hidden, 3), nn.ReLU(), _Symmetric(hidden, hidden, 3))
            for _ in range(_BLOCKS)
        )
        self.residual = _Symmetric(hidden, parts, 3, gain=0.1)
        self.band = nn.Sequential(_Symmetric(hidden, few, 1), nn.ReLU(), _Symmetric(few, parts, 3, gain=0.1))

    def forward(self, features: Any) -> tuple[Any, Any]:
        values = self.first(features)
        for block in self.blocks:
            values = values + block(values)
        # Residuals are about a tenth of the curvature. The band must not pull the depths its way.
        return self.residual(values) * 0.1, self.band(values.detach()) - 2.0

    def untie(self) -> "Network":
        """Turn into plain convolutions, which run faster and can no longer be trained."""
        for parent in list(self.modules()):
            for name, layer in parent.named_children():
                if isinstance(layer, _Symmetric):
                    setattr(parent, name, layer.plain())
        return self
