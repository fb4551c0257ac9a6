"""Whether what was learnt beats interpolation on ground that was held out, and how wide its band must be."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from leadline.model.errors import InputError
from leadline.model.soundings import Array
from leadline.upscaling.blocks import block_rms, p_value, spatial_folds
from leadline.upscaling.conditions import conditions_of
from leadline.upscaling.holes import bridged
from leadline.upscaling.interpolation import Bicubic, MeanPreserving
from leadline.upscaling.method import Pair, Upscaler
from leadline.upscaling.methods import METHODS, Learner
from leadline.upscaling.model import Model, interpolation_for
from leadline.upscaling.network import COVERAGE, NetworkUpscaler
from leadline.upscaling.pairs import Region

#: Two-sided, so a model that is no better passes one time in twenty.
_SIGNIFICANT = 0.1
#: A smaller share is no gain, however steady.
_LEAST_GAIN = 0.002
SPLIT = "A fifth of each grid is held out in squares, and a strip around them is not learnt from."


def split(pairs: Sequence[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Pairs to learn from, and the same with only the held-out truth. All are of one kind of cells."""
    means, learnt, held = all(pair.means for pair in pairs), [], []
    for pair in pairs:
        training, cells = next(spatial_folds(pair._replace(means=means)))
        learnt.append(training)
        if cells.any():
            held.append(training._replace(fine=np.where(cells, pair.fine, np.nan)))
    return learnt, held


class Errors(NamedTuple):
    """By pair, with NaN where there is no truth."""

    grids: list[Array]
    factor: int

    @staticmethod
    def of(upscaler: Upscaler, pairs: Sequence[Pair]) -> "Errors":
        return Errors([upscaler(bridged(pair.coarse)) - pair.fine for pair in pairs], pairs[0].factor)

    @property
    def cells(self) -> Array:
        return np.concatenate([grid[np.isfinite(grid)] for grid in self.grids], dtype="f8")

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(self.cells**2)))

    @property
    def blocks(self) -> Array:
        return np.concatenate([block_rms(grid, self.factor) for grid in self.grids])


def judged(upscaler: Upscaler, held: Sequence[Pair]) -> dict[str, Any]:
    """RMSE in metres, and whether the gain over interpolation is real."""
    own, bicubic, preserving = (
        Errors.of(each, held) for each in (upscaler, Bicubic(held[0].factor), MeanPreserving(held[0].factor))
    )
    rival = preserving if held[0].means else bicubic
    p = p_value(own.blocks, rival.blocks)
    lower = own.rmse < (1 - _LEAST_GAIN) * rival.rmse and own.blocks.mean() < rival.blocks.mean()
    return {
        "rmse": {"bicubic": bicubic.rmse, "mean-preserving": preserving.rmse, "trained": own.rmse},
        "blocks": len(own.blocks),
        "p": p,
        "gains": bool(lower and p < _SIGNIFICANT),
    }


def best_trust(upscaler: NetworkUpscaler, held: Sequence[Pair]) -> tuple[float, float]:
    """The share of the network's residual that leaves the least error, and that RMSE."""
    plain = Errors.of((MeanPreserving if upscaler.means else Bicubic)(upscaler.factor), held).cells
    change = Errors.of(replace(upscaler, trust=1.0), held).cells - plain
    trust = float(np.clip(-(change @ plain) / (change @ change + 1e-12), 0, 1))
    return trust, float(np.sqrt(np.mean((plain + trust * change) ** 2)))


def needed_widening(upscaler: NetworkUpscaler, pairs: Sequence[Pair], by_region: bool = False) -> float:
    """The widening at which the band holds 95% of errors: of all cells, or in the middle one of the pairs."""
    ratios = []
    for pair in pairs:
        depth, band = upscaler.with_band(pair.coarse)
        ratios.append((np.abs(depth - pair.fine) / band)[np.isfinite(pair.fine)])
    needs = [np.quantile(each, COVERAGE) for each in (ratios if by_region else [np.concatenate(ratios)])]
    return upscaler.widening * float(np.median(needs))


def classical_model(name: str, regions: Sequence[Region]) -> Model:
    """Interpolation, if the method shows no gain."""
    learner, (learnt, held) = METHODS[name], split([region.pair for region in regions])
    assert isinstance(learner, Learner)
    factor, means = held[0].factor, held[0].means
    try:
        upscaler = learner.fit(learnt, factor)
    except InputError as error:
        raise InputError(f"{regions[0].name}: {error}") from error
    card = {"method": name, "split": SPLIT, "scores": (scores := judged(upscaler, held))}
    conditions = conditions_of((region.pair, region.cell) for region in regions)
    if scores["gains"]:
        return Model(card, name, factor, means, conditions, upscaler.arrays())
    return Model(card, interpolation_for(means), factor, means, conditions, {})
