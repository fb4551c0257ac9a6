"""A trained model of seabed classes, its probabilities, and its file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from leadline.formats.raster_tiff import MapClass
from leadline.learning.forest import Forest, stored_forest
from leadline.learning.model_file import reading_model, write_model
from leadline.learning.runtime import Graph
from leadline.model.soundings import Array
from leadline.substrate.familiar import Familiar
from leadline.substrate.features import GRAINS, Recipe, View
from leadline.substrate.inputs import Scaling
from leadline.substrate.planes import resampled, smoothed

#: The models that come with Leadline, by name.
SHIPPED = {"bedrock": Path(__file__).with_name("bedrock.npz")}
_FORMAT = 1
_PLACES_AT_ONCE = 1 << 16


class Network:
    """The U-Net as an ONNX graph, and its weights by name for training on."""

    def __init__(self, onnx: bytes, weights: Mapping[str, Array]) -> None:
        self.onnx, self.weights, self._graph = onnx, weights, Graph(onnx)

    def probabilities(self, measures: Array, context: Array) -> Array:
        values = self._graph(measures=measures[None], context=context[None])[0][0]
        values -= values.max(0)
        np.exp(values, out=values)
        values /= values.sum(0)
        return np.asarray(values)


@dataclass(frozen=True, eq=False)
class SubstrateModel:
    recipe: Recipe
    #: What its grids held: "depth" or "slope".
    holds: str
    #: The least and greatest cell size that it learned from, in metres.
    cells: tuple[float, float]
    classes: tuple[MapClass, ...]
    scaling: Scaling
    #: Their probabilities are averaged. A file keeps the weights of the first only.
    networks: tuple[Network, ...]
    forest: Forest
    #: The network's share of the probabilities; the forest has the rest.
    share: float
    familiar: Familiar
    #: Two baselines for scores: a forest that knows only the grid's value, and the commonest class.
    depth_alone: Forest
    majority: int
    card: Mapping[str, Any]

    def probabilities(self, view: View) -> Array:
        """By class, row and column. Those in holes mean nothing."""
        if self.share in (0, 1):
            return self.by_network(view) if self.share else self.by_forest(view)
        return self.share * self.by_network(view) + (1 - self.share) * self.by_forest(view)

    def by_network(self, view: View) -> Array:
        inputs = self.scaling.for_network(view)
        total = self.networks[0].probabilities(*inputs)
        for count, network in enumerate(self.networks[1:], 2):
            total += (network.probabilities(*inputs) - total) / count
        return total

    def by_forest(self, view: View) -> Array:
        """Judged grain by grain, then smoothed, since a forest knows nothing of its neighbours' verdicts."""
        local, grain = view.local(), self.recipe.grain
        planes = np.full((len(self.classes), *local.shape[1:]), np.nan, "f4")
        filled = np.argwhere(np.isfinite(local[: len(self.recipe.measures)]).any(0))
        for start in range(0, len(filled), _PLACES_AT_ONCE):
            rows, columns = filled[start : start + _PLACES_AT_ONCE].T
            features = self.scaling.for_forest(view.features(local, rows * grain, columns * grain))
            planes[:, rows, columns] = self.forest.probabilities(features).T
        planes = np.nan_to_num(smoothed(planes, 1.0), copy=False, nan=1 / len(planes))
        return resampled(planes, grain, *(np.arange(size) for size in view.ground.shape))


def save_model(path: Path, model: SubstrateModel) -> None:
    about = {
        "format": f"leadline substrate {_FORMAT}",
        **model.recipe._asdict(),
        **{name: getattr(model, name) for name in ("holds", "cells", "classes", "share", "majority", "card")},
    }
    arrays = {
        **{f"network{at}": np.frombuffer(each.onnx, "u1") for at, each in enumerate(model.networks)},
        **{f"weights.{name}": values for name, values in model.networks[0].weights.items()},
        **{f"scaling.{name}": values for name, values in model.scaling._asdict().items()},
        **{f"familiar.{name}": values for name, values in model.familiar._asdict().items()},
        **model.forest.arrays("forest."),
        **model.depth_alone.arrays("depth_alone."),
    }
    write_model(path, about, arrays)


def model_path(given: str | os.PathLike[str]) -> Path:
    """A file, or else the name of a shipped model."""
    return Path(given) if Path(given).is_file() else SHIPPED.get(str(given).lower(), Path(given))


def load_model(path: Path) -> SubstrateModel:
    with reading_model(path, "substrate", _FORMAT) as (about, arrays):
        recipe = Recipe(tuple(about["layers"]), GRAINS[GRAINS.index(about["grain"])])
        classes = tuple(
            MapClass(int(code), str(name), tuple(colour)) for code, name, colour in about["classes"]
        )
        scaled, described = recipe.network_measures + recipe.feature_count, len(recipe.unsigned)
        weights = {name.partition(".")[2]: arrays[name] for name in arrays if name.startswith("weights.")}
        graphs = [name for name in arrays if name.startswith("network")]
        low, high = map(float, about["cells"])
        model = SubstrateModel(
            recipe,
            about["holds"],
            (low, high),
            classes,
            Scaling(*(arrays[f"scaling.{name}"].astype("f4").reshape(scaled) for name in Scaling._fields)),
            tuple(Network(arrays[name].tobytes(), weights) for name in sorted({"network0", *graphs})),
            stored_forest(arrays, "forest.", recipe.feature_count, len(classes)),
            float(about["share"]),
            Familiar(
                *(arrays[f"familiar.{name}"].astype("f4").reshape(-1, described) for name in Familiar._fields)
            ),
            stored_forest(arrays, "depth_alone.", 1, len(classes)),
            range(len(classes))[about["majority"]],
            dict(about["card"]),
        )
    return model
