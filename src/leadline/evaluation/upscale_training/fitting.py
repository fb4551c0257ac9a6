"""Trains the network on pairs, and turns it into what a model file holds."""

import copy
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from leadline.evaluation.upscale_training.lessons import patches_of
from leadline.evaluation.upscale_training.network import Network
from leadline.learning.quantising import quantised
from leadline.learning.training import as_onnx, best_device, fit_for
from leadline.model.errors import OptionError
from leadline.model.progress import Progress, silent
from leadline.model.soundings import Array
from leadline.upscaling.method import Pair
from leadline.upscaling.model import WEIGHT, Model
from leadline.upscaling.network import COVERAGE, Layers

BATCH = 7


def fit_network(
    network: Network,
    pairs: Sequence[Pair],
    seconds: float,
    steps: float,
    rate: float,
    seed: int = 0,
    progress: Progress = silent,
    before_step: Callable[[int], None] = lambda step: None,
) -> int:
    """Until the time or the steps run out; returns the steps taken."""
    device, patches, count = best_device(), patches_of(pairs, np.random.default_rng(seed)), itertools.count()
    network.to(device)

    def loss() -> Any:
        before_step(next(count))
        batch = zip(*itertools.islice(patches, BATCH), strict=True)
        features, truth, weights = (torch.from_numpy(np.stack(each)).to(device) for each in batch)
        residuals, bands = network(features.contiguous(memory_format=torch.channels_last))
        # At a patch's rim the layers see nothing of the other side.
        residuals, bands, truth, weights = (
            each[..., 1:-1, 1:-1].float() for each in (residuals, bands, truth, weights)
        )
        errors = residuals - residuals.mean(1, keepdim=True) * (1 - features[:, -1:, :1, :1]) - truth
        # The quantile loss, on logarithms so that smooth ground is covered as well as rough.
        over = (errors.detach().abs() + 1e-4).log() - bands
        misfit = torch.maximum(COVERAGE * over, (COVERAGE - 1) * over)
        return (errors**2 * weights + misfit * (weights > 0)).mean()

    return fit_for(network, loss, seconds, rate, progress=progress, most_steps=steps)


def weights_of(network: Network) -> dict[str, Array]:
    return {name: values.cpu().numpy().copy() for name, values in network.state_dict().items()}


def network_with(weights: Mapping[str, Array]) -> Network:
    network = Network()
    network.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
    return network


def network_of(model: Model) -> Network:
    named = model.arrays.items()
    try:
        return network_with(
            {name.removeprefix(WEIGHT): each for name, each in named if name.startswith(WEIGHT)}
        )
    except RuntimeError as error:
        raise OptionError(
            "the model holds no weights that can be trained on from; leave out --model"
        ) from error


def eager_layers(network: Network) -> Layers:
    """A snapshot, run by PyTorch in full precision."""
    plain = copy.deepcopy(network).cpu().untie()

    def layers(features: Array) -> list[Array]:
        with torch.inference_mode(), torch.autocast("cpu", enabled=False):
            return [each.numpy() for each in plain(torch.from_numpy(features))]

    return layers


def arrays_of(network: Network, pairs: Sequence[Pair]) -> dict[str, Array]:
    """The graph in 8 bits, and the weights. `pairs` show the range of values that each layer must hold."""
    examples = [
        patch.features for patch in itertools.islice(patches_of(pairs, np.random.default_rng(0)), 150)
    ]
    outputs = ["residual", "band"]
    free = dict.fromkeys(["features", *outputs], (2, 3))
    graph = as_onnx(
        copy.deepcopy(network).cpu().untie(), {"features": torch.tensor(examples[0][None])}, outputs, free
    )
    weights = {WEIGHT + name: values for name, values in weights_of(network).items()}
    return {"graph": np.frombuffer(quantised(graph, "features", examples), "u1"), **weights}
