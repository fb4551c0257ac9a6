"""Fine-tunes a model on a user's own pairs, and keeps only a gain that held-out ground confirms."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from leadline.evaluation.upscale_training import fitting
from leadline.evaluation.upscale_training.network import Network
from leadline.model.errors import InputError
from leadline.model.progress import Progress, silent
from leadline.upscaling.interpolation import block_means
from leadline.upscaling.judging import SPLIT, Errors, best_trust, judged, needed_widening, split
from leadline.upscaling.method import FACTORS, Pair
from leadline.upscaling.methods import NETWORK
from leadline.upscaling.model import Model, read_model
from leadline.upscaling.network import NetworkUpscaler

_RATE = 1e-3
#: Steps for each coarse cell of truth, past which a network only learns the cells by heart.
_STEPS_A_CELL, _FEWEST_STEPS = 0.1, 300
#: The first step at which the held-out ground is scored, and how the wait grows. Few looks flatter it little.
_FIRST_LOOK, _LATER = 25, 2


class _Best:
    """The weights that have done best on the held-out ground, with the share of their residual to use."""

    def __init__(self, held: Sequence[Pair]) -> None:
        self._held, self._rmse, self.trust, self.step = held, np.inf, 0.0, 0
        self.weights: dict[str, Any] = {}

    def consider(self, network: Network, step: int) -> None:
        upscaler = NetworkUpscaler(fitting.eager_layers(network), self._held[0].factor, self._held[0].means)
        trust, rmse = best_trust(upscaler, self._held)
        if rmse < self._rmse:
            self._rmse, self.trust, self.step, self.weights = rmse, trust, step, fitting.weights_of(network)


def tuned(
    pairs: Sequence[Pair],
    seconds: float,
    start: Model | None = None,
    most_steps: float | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """From `start` or the model that ships, whose conditions it keeps. The pairs have one factor."""
    began, start = time.monotonic(), start or read_model()
    learnt, held = split(pairs)
    cells = sum(int(np.isfinite(block_means(pair.fine, pair.factor) + pair.coarse).sum()) for pair in learnt)
    if cells < 50 or not held:
        raise InputError(
            f"only {cells} coarse cells are wholly measured, too few to learn from; "
            "fill the fine grid's small holes, or use a smaller factor"
        )
    factor, means = held[0].factor, held[0].means
    network, best = fitting.network_of(start), _Best(held)
    best.consider(network, 0)
    looks = {_FIRST_LOOK * _LATER**number for number in range(30)}

    def look(step: int) -> None:
        if step in looks:
            best.consider(network, step)

    # Packing and scoring afterwards take a few times as long as getting here did.
    left = max(seconds - 4 * (time.monotonic() - began), seconds / 2)
    most_steps = most_steps or max(cells * _STEPS_A_CELL, _FEWEST_STEPS)
    steps = fitting.fit_network(network, learnt, left, most_steps, _RATE, seed, progress, look)
    best.consider(network, steps)
    trust, widening = start.arrays["trust"].copy(), start.arrays["widening"].copy()
    # The other kind of cells was neither trained nor tested on this ground.
    trust[:], trust[int(means)] = 0, best.trust
    arrays = fitting.arrays_of(fitting.network_with(best.weights), learnt) | {
        "trust": trust,
        "widening": widening,
        "noise": np.zeros(()),
    }
    model = Model({}, NETWORK, factor, means, start.conditions, arrays)
    scores = judged(model.network(factor, means), held)
    # As it runs with no options, which is what the new model would replace.
    scores["rmse"]["before"] = Errors.of(start.network(factor, start.means), held).rmse
    trust *= scores["gains"]
    needed = needed_widening(model.network(factor, means), held)
    widening[int(means)] *= needed / widening[int(means), FACTORS.index(factor)]
    card = {"split": SPLIT, "scores": scores, "steps": steps, "best step": best.step}
    return replace(model, card=card | {"started from": dict(start.card)})
