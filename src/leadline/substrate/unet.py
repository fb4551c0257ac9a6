"""The light U-Net. It needs the extra `train`."""

from itertools import pairwise
from typing import Any

import torch
from torch import nn
from torch.nn import functional

#: Channels at a half, a quarter, an eighth and a sixteenth of the cells.
_WIDTHS = 16, 32, 48, 64


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> Any:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class UNet(nn.Module):  # type: ignore[misc]
    """Reads cells in pairs and writes them in pairs, which spares the costliest level of a U-Net.

    `context` tells of the ground far beyond the patch, and joins at an eighth of the cells.
    """

    def __init__(self, measures: int, context: int, classes: int) -> None:
        super().__init__()
        half, quarter, eighth, sixteenth = _WIDTHS
        self.down = nn.ModuleList(
            [
                nn.Sequential(_layer(measures, half, 4, 2), _layer(half, half)),
                nn.Sequential(_layer(half, quarter, 3, 2), _layer(quarter, quarter)),
                nn.Sequential(_layer(quarter, eighth, 3, 2), _layer(eighth, eighth)),
                nn.Sequential(_layer(eighth, sixteenth, 3, 2), *(_layer(sixteenth, sixteenth) for _ in "12")),
            ]
        )
        self.context = nn.Sequential(nn.Dropout2d(0.1), _layer(context, eighth, 1), _layer(eighth, eighth, 1))
        self.narrow = nn.ModuleList(_layer(wide, width, 1) for width, wide in pairwise(_WIDTHS))
        self.up = nn.ModuleList(_layer(width, width) for width in _WIDTHS[:-1])
        self.head = nn.Conv2d(half, 4 * classes, 1)
        # The four cells of a pair start alike, or a short training would leave a chequered map.
        with torch.no_grad():
            for values in self.head.parameters():
                values.copy_(values[::4].repeat_interleave(4, 0))

    def forward(self, measures: Any, context: Any) -> Any:
        """Logits by patch, class, row and column. Sides must be multiples of 16."""
        levels = [measures]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        values = levels.pop()
        levels[-1] = levels[-1] + self.context(context)
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            values = up(functional.interpolate(narrow(values), scale_factor=2.0) + levels.pop())
        return functional.pixel_shuffle(self.head(values), 2)
