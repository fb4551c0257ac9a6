"""A view as the network and the forest take it: scaled, and with its holes filled."""

from typing import NamedTuple

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array
from leadline.substrate.features import View
from leadline.substrate.planes import resampled

#: Cells to a side of the blocks at which the network takes its context.
CONTEXT_BLOCK = 8
#: Standard deviations past which the network sees no more.
_MOST = 6.0


class Scaling(NamedTuple):
    """Of the measures that the network reads, then of the forest's features, which end with the context."""

    centre: Array
    spread: Array

    def for_network(self, view: View) -> tuple[Array, Array]:
        """The measures and a plane that is 1 where there is ground; the context."""
        count = view.recipe.network_measures
        measures = np.empty((count + 1, *view.ground.shape), "f4")
        _scale(view.measures[:count], self.centre, self.spread, measures)
        measures[count] = np.isfinite(view.ground)
        rows, columns = (
            np.arange(0, size, CONTEXT_BLOCK) + (CONTEXT_BLOCK - 1) / 2 + margin
            for size, margin in zip(view.ground.shape, view.margin, strict=True)
        )
        context = resampled(view.context, view.recipe.block, rows, columns)
        _scale(context, self.centre[-len(context) :], self.spread[-len(context) :], context)
        return measures, context

    def for_forest(self, features: Array) -> Array:
        return np.where(np.isnan(features), self.centre[-features.shape[1] :], features)


@kernel
def _scale(planes: Array, centre: Array, spread: Array, scaled: Array) -> None:
    for plane in range(len(planes)):
        middle, gain, most = centre[plane], np.float32(1) / spread[plane], np.float32(_MOST)
        for row in range(planes.shape[1]):
            for column in range(planes.shape[2]):
                value = (planes[plane, row, column] - middle) * gain
                scaled[plane, row, column] = min(max(value, -most), most) if value == value else np.float32(0)
