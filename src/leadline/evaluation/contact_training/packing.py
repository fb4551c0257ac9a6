"""From trained networks to what a model file holds, and back. Both forms have 8-bit weights."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from leadline.contacts.spotting import ImageNetworks
from leadline.contacts.views import anchors_of, windows_at
from leadline.evaluation.contact_training.networks import Networks
from leadline.evaluation.contact_training.tiles import SHAPE, Tile
from leadline.learning.quantising import quantised
from leadline.learning.training import as_onnx
from leadline.model.soundings import Array

_SCALE = ".scale"


def weights_of(networks: Networks) -> dict[str, Array]:
    """For training to go on from."""
    weights = {}
    for name, tensor in networks.state_dict().items():
        values = tensor.cpu().numpy()
        if values.ndim > 1:
            scale = np.abs(values).max(axis=tuple(range(1, values.ndim)), keepdims=True) / 127 + 1e-12
            weights[name + _SCALE], values = scale, np.rint(values / scale).astype("i1")
        weights[name] = values
    return weights


def restore(networks: Networks, weights: Mapping[str, Array]) -> None:
    own = networks.state_dict()
    networks.load_state_dict(
        {name: torch.tensor(weights[name] * weights.get(name + _SCALE, 1)) for name in own}
    )


def graphs_of(networks: Networks, tiles: Sequence[Tile]) -> ImageNetworks:
    """`tiles` show the range of values that each layer must hold."""
    networks = copy.deepcopy(networks).cpu().to(memory_format=torch.contiguous_format).eval()
    views = np.array([tile.view for tile in tiles])
    places = [
        anchors_of(np.array(tile.boxes)[:, :4])[0] if tile.boxes else np.divide(SHAPE, 2) for tile in tiles
    ]
    windows = np.vstack(
        [
            windows_at(view, np.clip(place, 0, SHAPE).astype(int)[None])
            for view, place in zip(views, places, strict=True)
        ]
    )
    return ImageNetworks(
        _in_bytes(networks.spotter, "view", views, ["heat"], [0, 2, 3]),
        _in_bytes(networks.classifier, "windows", windows, ["logits", "edges", "summaries"], [0]),
    )


def _in_bytes(network: Any, name: str, examples: Array, outputs: list[str], free: list[int]) -> bytes:
    graph = as_onnx(
        network, {name: torch.tensor(examples[:1])}, outputs, dict.fromkeys([name, *outputs], free)
    )
    # Rounded scores would tie.
    return quantised(graph, name, examples, ["/heat/heat.1/Conv", "/verdict/Gemm"])
