"""Fits a `WindowNetwork` to classes and numbers at once. It needs PyTorch (the extra `train`)."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import nn

from leadline.learning.fitting import as_matrix, fold_scaling
from leadline.learning.network import squash
from leadline.learning.window_network import STRIDES, WindowNetwork
from leadline.model.soundings import Array

_BATCH = 256
_CHANNELS = (1, 16, 32, 48, 48)
_SUMMARY, _HIDDEN = 96, 128
#: Windows hold bytes.
_UNIT = 32


def fit_window_network(
    batch: Callable[[int], tuple[Array, Array, Array, Array]], classes: int, examples: int
) -> WindowNetwork:
    """`batch` draws so many windows, features, labels and numbers. A number that is NaN is not learned.

    The outputs are the logits of the classes, and then the numbers.
    """
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    windows, features, _, numbers = batch(20_000)
    centre, spread = squash(features).mean(axis=0), squash(features).std(axis=0) + 0.05
    convolutions = [
        nn.Sequential(
            nn.Conv2d(*sizes, 3, stride, 1, bias=False), nn.BatchNorm2d(sizes[1]), nn.ReLU(inplace=True)
        )
        for sizes, stride in zip(pairwise(_CHANNELS), STRIDES, strict=True)
    ]
    eye = nn.Sequential(*convolutions).to(memory_format=torch.channels_last)
    dense = [
        nn.Linear(eye(torch.zeros(2, 1, *windows.shape[1:]))[0].numel(), _SUMMARY),
        nn.Linear(features.shape[1], _SUMMARY),
        nn.Linear(2 * _SUMMARY, _HIDDEN),
        nn.Linear(_HIDDEN, classes + numbers.shape[1]),
    ]
    parameters = [parameter for part in (eye, *dense) for parameter in part.parameters()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.1, fused=True)
    steps = max(examples // _BATCH, 20)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.15)
    for _ in range(steps):
        windows, features, labels, numbers = batch(_BATCH)
        with torch.autocast("cpu", torch.bfloat16):
            seen = eye(
                torch.from_numpy(windows[:, None].astype("f4") / _UNIT).to(memory_format=torch.channels_last)
            )
            seen = dense[0](seen.permute(0, 2, 3, 1).flatten(1)).float()
        told = dense[1](nn.functional.dropout(torch.from_numpy((squash(features) - centre) / spread), 0.05))
        outputs = dense[3](dense[2](nn.functional.dropout(torch.cat([seen, told], 1).relu(), 0.1)).relu())
        wanted = torch.from_numpy(numbers.astype("f4"))
        misses = (outputs[:, classes:] - wanted.nan_to_num()).abs() * wanted.isfinite()
        loss = nn.functional.cross_entropy(outputs[:, :classes], torch.from_numpy(labels.astype("i8")))
        optimiser.zero_grad()
        (loss + 2 * misses.mean()).backward()
        optimiser.step()
        schedule.step()
    layers = [_folded(*part[:2]) for part in convolutions]
    layers += [as_matrix(layer) for layer in dense]
    layers[0][:-1] /= _UNIT
    fold_scaling(layers[len(STRIDES) + 1], centre, spread)
    return WindowNetwork(tuple(np.ascontiguousarray(layer, "f4") for layer in layers))


def _folded(convolution: Any, norm: Any) -> Array:
    """A convolution and its normalisation as one matrix."""
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    weights = convolution.weight.permute(2, 3, 1, 0).flatten(0, 2) * scale
    return np.asarray(torch.vstack([weights, norm.bias - norm.running_mean * scale]).detach())
