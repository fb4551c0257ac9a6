"""A trained way of upscaling, and its file."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from leadline.learning.model_file import reading_model, write_model
from leadline.learning.runtime import Graph
from leadline.model.errors import OptionError
from leadline.model.soundings import Array
from leadline.upscaling.conditions import Conditions
from leadline.upscaling.method import FACTORS, Upscaler
from leadline.upscaling.methods import METHODS, NETWORK, Learner
from leadline.upscaling.network import NetworkUpscaler

SHIPPED = Path(__file__).with_name("upscale.npz")
#: Before the names of the network's weights, which are kept for training to go on from.
WEIGHT = "weight."


def interpolation_for(means: bool) -> str:
    return "mean-preserving" if means else "bicubic"


@dataclass(frozen=True, eq=False)
class Model:
    #: The data, licence, split, scores and command.
    card: Mapping[str, Any]
    method: str
    #: What it was trained for. The network also serves other factors, and the other kind of cells.
    factor: int
    means: bool
    conditions: Conditions
    #: The network's hold its "graph" and "noise", and by kind of cells (another sensor's, then means) its
    #: "trust" and, for each factor, its "widening".
    arrays: Mapping[str, Array]

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self.arrays["graph"].tobytes())

    def network(self, factor: int, means: bool) -> NetworkUpscaler:
        trust, widening = self.arrays["trust"][int(means)], self.arrays["widening"][int(means)]
        return NetworkUpscaler(
            lambda features: self._graph(features=features),
            factor,
            means,
            float(trust),
            float(widening[FACTORS.index(factor)]),
            float(self.arrays["noise"]),
        )

    def upscaler(self, factor: int, means: bool) -> Upscaler:
        if self.method == NETWORK:
            return self.network(factor, means)
        method = METHODS[self.method]
        if not isinstance(method, Learner):
            return METHODS[interpolation_for(means)].fit([], factor)
        if (factor, means) != (self.factor, self.means):
            raise OptionError(
                f"this {self.method} model serves only --factor {self.factor} with "
                f"{'--means' if self.means else '--no-means'}; give those, or train another"
            )
        return method.stored(self.arrays, factor)

    def interpolates(self, means: bool) -> bool:
        """Whether training showed no gain, so that the depths are only interpolated."""
        if self.method == NETWORK:
            return not self.arrays["trust"][int(means)]
        return not METHODS[self.method].learns


def save_model(path: Path, model: Model) -> None:
    about = {name: getattr(model, name) for name in ("card", "method", "factor", "means", "conditions")}
    write_model(path, {"format": "leadline upscale 1", **about}, model.arrays)


def read_model(path: Path | None = None) -> Model:
    """By default, the one that ships."""
    with reading_model(path or SHIPPED, "upscale", 1) as (about, stored):
        arrays = {name: stored[name] for name in stored if name != "about"}
        conditions = Conditions(*map(float, about["conditions"]))
        model = Model(
            dict(about["card"]), about["method"], about["factor"], about["means"], conditions, arrays
        )
        if not all(np.isfinite(values).all() for values in arrays.values()):
            raise ValueError("it holds values that are not numbers")
        if model.method == NETWORK and arrays["widening"].shape != (2, len(FACTORS)):
            raise ValueError("its band is not calibrated")
        try:
            model.upscaler(model.factor, model.means)(np.zeros((1, 1), "f4"))
        except Exception as error:  # Those of ONNX Runtime share no narrower class.
            raise ValueError("its parts do not fit one another") from error
        return model
