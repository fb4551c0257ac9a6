"""Fits perceptrons to tens of thousands of cases, which the loop in `fitting` would learn by heart.

Inputs and hidden units are dropped at random. It needs PyTorch (the extra `train`).
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from leadline.learning.network import Network, squash
from leadline.model.soundings import Array

_BATCH = 512


def fit_classes(features: Array, labels: Array, weights: Array, hidden: Sequence[int], passes: int) -> Network:
    """Two classes. A row is drawn in proportion to its weight."""
    loss = torch.nn.functional.cross_entropy
    return _fit(features, labels.astype("i8"), weights, [*hidden, 2], passes, loss)


def fit_numbers(features: Array, targets: Array, weights: Array, hidden: Sequence[int], passes: int) -> Network:
    """By least absolute error, so that it gives medians and wild cases do not pull it."""
    loss = torch.nn.functional.l1_loss
    return _fit(features, targets.astype("f4"), weights, [*hidden, targets.shape[1]], passes, loss)


def _fit(
    features: Array, targets: Array, weights: Array, sizes: list[int], passes: int, loss: Callable[..., Any]
) -> Network:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    random, inputs = np.random.default_rng(0), squash(features)
    centre, spread = inputs.mean(axis=0, dtype="f8").astype("f4"), inputs[::5].std(axis=0) + 0.05
    inputs -= centre
    inputs /= spread
    linear = [torch.nn.Linear(*pair) for pair in pairwise([features.shape[1], *sizes])]
    steps = max(passes * len(inputs) // _BATCH, 400)
    parameters = [parameter for layer in linear for parameter in layer.parameters()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    # Only a wide layer can spare units. Masks are cut from one long draw, which is much the cheaper.
    masks = [
        torch.from_numpy(((random.random((16 * _BATCH, size)) >= rate) / (1 - rate)).astype("f4"))
        for size in (layer.in_features for layer in linear)
        for rate in [DROPPED * (size > 40)]
    ]
    for rows in random.choice(len(inputs), (steps, _BATCH), p=weights / weights.sum()):
        values = torch.from_numpy(inputs[rows])
        for n, (layer, mask) in enumerate(zip(linear, masks, strict=True)):
            first = int(random.integers(15 * _BATCH))
            values = layer((values.relu() if n else values) * mask[first : first + _BATCH])
        optimiser.zero_grad()
        loss(values, torch.from_numpy(targets[rows])).backward()
        optimiser.step()
        schedule.step()
    layers = [np.vstack([layer.weight.detach().numpy().T, layer.bias.detach().numpy()]) for layer in linear]
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= centre @ layers[0][:-1]
    return Network(tuple(np.ascontiguousarray(layer, "f4") for layer in layers))
DECAY, DROPPED = 0.3, 0.15
