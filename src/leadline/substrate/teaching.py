"""Trains the U-Net on patches. It needs the extra `train`."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch.nn import functional

from leadline.learning.training import as_onnx, best_device, fit_for
from leadline.model.progress import Progress
from leadline.model.soundings import Array
from leadline.substrate.features import Recipe
from leadline.substrate.inputs import CONTEXT_BLOCK
from leadline.substrate.model import Network
from leadline.substrate.patches import Patches
from leadline.substrate.unet import UNet

#: Standard deviations by which a patch's levels and context are shifted, so that no site is learned by heart.
_LEVEL_SHIFT, _CONTEXT_SHIFT = 0.15, 0.8


def new_unet(recipe: Recipe, classes: int, weights: Mapping[str, Array]) -> Any:
    """Parts that `weights` lacks start at random."""
    unet = UNet(recipe.network_measures + 1, recipe.context_size, classes)
    unet.load_state_dict({name: torch.tensor(values) for name, values in weights.items()}, strict=False)
    return unet.eval()


def teach(
    recipe: Recipe,
    classes: int,
    weights: Mapping[str, Array],
    patches: Patches,
    seconds: float,
    most_steps: int,
    rate: float,
    checkpoint: Callable[[Network], None],
    progress: Progress,
    seed: int,
) -> tuple[Network, int]:
    """The trained network, and the number of steps that it took."""
    device = best_device()
    torch.manual_seed(seed)
    unet = new_unet(recipe, classes, weights).to(device, memory_format=torch.channels_last)

    def loss() -> Any:
        measures, context, truth = (torch.from_numpy(values).to(device) for values in patches.batch())
        measures, context = measures.float(), context.float()
        levels = measures[:, : len(recipe.layers)]
        levels.addcmul_(torch.randn_like(levels[:, :, :1, :1]), measures[:, -1:], value=_LEVEL_SHIFT)
        context += _CONTEXT_SHIFT * torch.randn_like(context[:, :, :1, :1])
        measures, context = (
            each.contiguous(memory_format=torch.channels_last) for each in (measures, context)
        )
        return overlap_loss(unet(measures, context).float().contiguous(), truth.long())

    def save() -> None:
        checkpoint(_finished(recipe, classes, unet))

    steps = fit_for(unet, loss, seconds, rate, save, progress, most_steps=most_steps)
    return _finished(recipe, classes, unet), steps


def overlap_loss(logits: Any, truth: Any) -> Any:
    """Cross-entropy, and the Dice loss of the classes present. Unlabelled cells count in neither."""
    wanted = (truth[:, None] == torch.arange(logits.shape[1], device=truth.device)[:, None, None]).float()
    logarithms = functional.log_softmax(logits, 1)
    stated = logarithms.exp() * wanted.sum(1, keepdim=True)
    cells, shared, claimed = (values.sum((2, 3)).sum(0) for values in (wanted, wanted * stated, stated))
    dice = (2 * shared / (cells + claimed + 1e-6))[cells > 0].mean()
    return -(wanted * logarithms).sum() / cells.sum() + 0.5 * (1 - dice)


def _finished(recipe: Recipe, classes: int, unet: Any) -> Network:
    weights = {name: values.cpu().numpy().copy() for name, values in unet.state_dict().items()}
    with torch.random.fork_rng([]):
        copy = new_unet(recipe, classes, weights)
    examples = {
        "measures": torch.zeros(1, recipe.network_measures + 1, 32, 32),
        "context": torch.zeros(1, recipe.context_size, 32 // CONTEXT_BLOCK, 32 // CONTEXT_BLOCK),
    }
    free = dict.fromkeys([*examples, "logits"], (2, 3))
    return Network(as_onnx(copy, examples, ["logits"], free), weights)
