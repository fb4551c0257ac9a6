"""The trained networks that judge and measure candidates, and the file that holds them."""

import json
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from leadline.learning.network import Network
from leadline.learning.selection import BetaFit
from leadline.model.soundings import Array

SHIPPED = Path(__file__).with_name("contacts.npz")
FORMAT = "leadline contacts 1"
Bank = Mapping[str, Array]


@dataclass(frozen=True)
class Perceptron:
    """A network, with the names of the features that it reads."""

    features: tuple[str, ...]
    network: Network

    def activations(self, bank: Bank, chosen: Array | slice = slice(None)) -> Array:
        return np.asarray(self.network(self._inputs(bank, chosen))[1][1])

    def numbers(self, bank: Bank) -> Array:
        """The outputs of one that was fitted to numbers: a row for each."""
        last = self.network.layers[-1]
        return np.asarray(last[:-1].T @ self.network(self._inputs(bank, slice(None)))[0] + last[-1][:, None])

    def _inputs(self, bank: Bank, chosen: Array | slice) -> Array:
        return np.array([bank[name][chosen] for name in self.features], "f4")


@dataclass(frozen=True)
class Stage:
    perceptron: Perceptron
    betas: BetaFit

    def confidence(self, bank: Bank, chosen: Array | slice = slice(None)) -> Array:
        return self.betas.confidence(self.perceptron.activations(bank, chosen))


@dataclass(frozen=True)
class ContactModel:
    stages: tuple[Stage, ...]
    #: A stage sets aside what it is this sure is clutter, and passes on the rest.
    level: float
    #: Corrects the size that geometry gives, for what a shadow hides.
    sizer: Perceptron
    #: Weighs what the other lines saw. None while it is being trained.
    referee: Perceptron | None
    #: Data, licence, split, scores and command.
    card: dict[str, Any]

    def judge(self, bank: Bank) -> Array:
        """The N-stage network's confidence that each candidate is an object."""
        belief = self.stages[0].confidence(bank)
        unsure = np.arange(len(belief))
        for stage in self.stages[1:]:
            unsure = unsure[belief[unsure] > 1 - self.level]
            belief[unsure] = stage.confidence(bank, unsure)
        return belief


def save_model(path: Path, model: ContactModel) -> None:
    named = {f"stage {n}": stage.perceptron for n, stage in enumerate(model.stages)} | {"sizer": model.sizer}
    named |= {"referee": model.referee} if model.referee else {}
    about = {
        "format": FORMAT,
        "card": model.card,
        "level": model.level,
        "features": {name: one.features for name, one in named.items()},
        "stages": [astuple(stage.betas) for stage in model.stages],
    }
    arrays = {f"{name}.{n}": layer for name, one in named.items() for n, layer in enumerate(one.network.layers)}
    with path.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, about=np.array(json.dumps(about)), **arrays)


def load_model(path: Path) -> ContactModel:
    """Raises whatever NumPy and JSON do for a file that is something else."""
    with np.load(path, allow_pickle=False) as arrays:
        about = json.loads(str(arrays["about"]))
        if about["format"] != FORMAT:
            raise ValueError(about["format"])
        named = {
            name: Perceptron(
                tuple(features), Network(tuple(arrays[key] for key in arrays if key.startswith(f"{name}.")))
            )
            for name, features in about["features"].items()
        }
    stages = tuple(
        Stage(named[f"stage {n}"], BetaFit(*fit)) for n, fit in enumerate(about["stages"])
    )
    return ContactModel(stages, about["level"], named["sizer"], named.get("referee"), about["card"])


@cache
def shipped_model() -> ContactModel:
    return load_model(SHIPPED)
