"""Fits the image networks to sheets, within a time budget."""

from collections.abc import Callable, Sequence

import torch

from leadline.contacts.spotting import ImageNetworks
from leadline.evaluation.contact_training.losses import TILES, loss_on
from leadline.evaluation.contact_training.networks import Networks
from leadline.evaluation.contact_training.packing import graphs_of
from leadline.evaluation.contact_training.sheets import Sheet
from leadline.evaluation.contact_training.tiles import Tiles
from leadline.learning.training import best_device, fit_for
from leadline.model.progress import Progress, silent

#: Learning rates: for new networks, and for those that should keep what they know.
FRESH, TUNING = 1.5e-3, 4e-4


def new_networks(seed: int) -> Networks:
    torch.manual_seed(seed)
    return Networks()


def fit_networks(
    networks: Networks,
    real: Sequence[Sheet],
    simulated: Sequence[Sheet],
    seconds: float,
    rate: float,
    seed: int = 0,
    checkpoint: Callable[[ImageNetworks], None] = lambda _: None,
    progress: Progress = silent,
) -> tuple[ImageNetworks, int]:
    """`networks` are changed in place. Returns their graphs, and the number of steps taken."""
    tiles = Tiles(real, simulated, seed)
    typical = [tiles.draw() for _ in range(128)]
    networks.to(best_device(), memory_format=torch.channels_last)
    steps = fit_for(
        networks,
        lambda: loss_on(networks, [tiles.draw() for _ in range(TILES)], tiles.random),
        seconds,
        rate,
        lambda: checkpoint(graphs_of(networks, typical)),
        progress,
    )
    return graphs_of(networks, typical), steps
