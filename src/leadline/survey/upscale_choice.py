"""From the options of `upscale` to the upscaler that they ask for."""

import os
from pathlib import Path
from typing import NamedTuple

from leadline.formats.grids.source import GridSource
from leadline.model.errors import InputError, OptionError
from leadline.survey.upscale_pairs import USUAL_FACTOR, read_regions
from leadline.upscaling.conditions import Conditions
from leadline.upscaling.judging import classical_model
from leadline.upscaling.method import Upscaler
from leadline.upscaling.methods import METHODS, NETWORK, method_named
from leadline.upscaling.model import Model, interpolation_for, read_model


class Choice(NamedTuple):
    method: str
    #: None for interpolation, and for a classical method that is yet to be taught.
    model: Model | None

    @staticmethod
    def of(method: str | None, path: str | os.PathLike[str] | None) -> "Choice":
        name = None if method is None else method_named(method)
        if path is None and name not in (None, NETWORK):
            return Choice(str(name), None)
        model = read_model(None if path is None else Path(path))
        if name not in (None, model.method, model.card.get("method")):
            raise OptionError(
                f"{path}: is a model for {model.method}, not {name}; leave out --method or --model"
            )
        return Choice(model.method, model)

    @property
    def usual_factor(self) -> int:
        return self.model.factor if self.model else USUAL_FACTOR

    @property
    def has_band(self) -> bool:
        return self.method == NETWORK

    def made_for(
        self, coarse: GridSource, measured: GridSource | None, factor: int, means: bool | None
    ) -> tuple[Upscaler, Conditions | None, str]:
        """The upscaler, the conditions of its training, and what it is in words."""
        if not self.model and not METHODS[self.method].learns:
            if means is not None:
                raise OptionError(
                    f"--method {self.method} takes neither --means nor --no-means; leave it out"
                )
            return METHODS[self.method].fit([], factor), None, METHODS[self.method].about
        model = self.model or self._taught(coarse, measured, factor)
        means = model.means if means is None else means
        upscaler = model.upscaler(factor, means)
        if model.interpolates(means):
            about = METHODS[interpolation_for(means)].about
            return upscaler, None, f"{about}, since the model showed no gain over it on held-out ground"
        about = "Residual network" if model.method == NETWORK else METHODS[model.method].about
        cells = "keeping each coarse cell's mean" if means else "for coarse cells from another sensor"
        return upscaler, model.conditions, f"{about}, {cells}"

    def _taught(self, coarse: GridSource, measured: GridSource | None, factor: int) -> Model:
        """With nothing measured, the grid teaches itself: seabed looks much alike at every scale."""
        try:
            regions = (
                read_regions([measured], [coarse], factor) if measured else read_regions([coarse], (), factor)
            )
        except InputError as error:
            raise InputError(f"{error} (--method {self.method} must learn; the default need not)") from error
        return classical_model(self.method, regions)
