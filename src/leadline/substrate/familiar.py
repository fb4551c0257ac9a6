"""The kinds of ground that a model learned from, to tell where a map shows another."""

from typing import NamedTuple

import numpy as np

from leadline.model.soundings import Array
from leadline.substrate.features import Recipe, View
from leadline.substrate.planes import resampled

_KINDS = 48


class Familiar(NamedTuple):
    """Typical examples of the context's middle scale. A distance of 1 from the nearest is the limit."""

    centre: Array
    spread: Array
    examples: Array

    def distance(self, view: View) -> Array:
        """One plane, on the view's cells."""
        planes = view.context[_middle(view.recipe)]
        distances = self._distances(planes.reshape(len(planes), -1).T).reshape(1, *planes.shape[1:])
        rows, columns = (
            np.arange(size) + by for size, by in zip(view.ground.shape, view.margin, strict=True)
        )
        return resampled(distances, view.recipe.block, rows, columns)

    def _distances(self, values: Array) -> Array:
        scaled = np.nan_to_num((values - self.centre) / self.spread)
        nearest = ((self.examples**2).sum(1)[:, None] - 2 * self.examples @ scaled.T).min(0)
        return np.asarray(np.sqrt(np.maximum(nearest + (scaled**2).sum(1), 0)))


def familiar_ground(recipe: Recipe, features: Array) -> Familiar:
    """From the forest's features at labelled places."""
    from sklearn.cluster import kmeans_plusplus

    values = features[:, -recipe.context_size :][:, _middle(recipe)]
    centre, spread = centre_and_spread(values)
    scaled = np.nan_to_num((values - centre) / spread)
    examples = kmeans_plusplus(scaled, min(_KINDS, len(scaled) // 4 + 1), random_state=0)[0]
    limit = max(1.5 * float(np.quantile(Familiar(centre, spread, examples)._distances(values), 0.995)), 1.5)
    return Familiar(centre, spread * limit, examples / limit)


def centre_and_spread(values: Array) -> tuple[Array, Array]:
    """Of each column, holes aside. One that never varies is given a small spread, so a change shows."""
    known = np.ma.masked_invalid(values.astype("f8"))
    spread = known.std(0).filled(0)
    return known.mean(0).filled(0).astype("f4"), np.where(spread > 1e-6, spread, 0.2).astype("f4")


def _middle(recipe: Recipe) -> slice:
    return slice(len(recipe.unsigned), 2 * len(recipe.unsigned))
