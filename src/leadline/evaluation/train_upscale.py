"""Makes the upscaling model that ships, or one that is tested on regions that it never saw.

python -m leadline.evaluation.train_upscale GRIDS -o MODEL [--fold N]

GRIDS is the folder of the nine regions. The default fold leaves out the two whose data states no licence,
and is the only one that may ship.
"""

import argparse
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch

from leadline.evaluation import upscale_regions as regions
from leadline.evaluation.upscale_training.fitting import arrays_of, fit_network
from leadline.evaluation.upscale_training.network import Network
from leadline.formats.crs import WGS84
from leadline.formats.grids.opening import open_grid
from leadline.model.soundings import Array
from leadline.upscaling.conditions import conditions_of
from leadline.upscaling.interpolation import block_means
from leadline.upscaling.judging import best_trust, judged, needed_widening, split
from leadline.upscaling.method import FACTORS, Pair
from leadline.upscaling.methods import NETWORK
from leadline.upscaling.model import Model, save_model
from leadline.upscaling.network import PARTS

STEPS, _RATE, _SHIPPED_FOLD = 6000, 2.5e-3, 2
#: As a share of the depth at 95%. It is set, not fitted: the grids that may ship are smoothed compilations.
_NOISE = 0.001
#: GMRT and GEBCO grids that belong to no region.
_OTHER_GRIDS = ("formats/gmt3_xrange_1d_hayes.nc", "filler/gebco15s_swaths_over_altimetry.tif")
_CREDIT = {
    "data": "The GMRT Synthesis (Ryan et al. 2009, CC BY 4.0), the GEBCO grids at 15 arc seconds (public "
    "domain) and NOAA's ETOPO1",
    "licence": "MIT. Keep the credit for the data.",
    "use": "Its depths are predictions, and not for navigation.",
}


def _with_means(fine: Array, factor: int, least_depth: float = -math.inf) -> Pair:
    coarse = block_means(fine, factor)
    fine = fine[: len(coarse) * factor, : coarse.shape[1] * factor]
    under = np.isfinite(coarse).repeat(factor, 0).repeat(factor, 1)
    return Pair(coarse, np.where(under & (fine > least_depth), fine, np.nan), True)


class Course:
    def __init__(self, folder: Path, fold: int) -> None:
        self.fold, self.names = fold, [name for name in regions.REGIONS if name not in regions.FOLDS[fold]]
        self.paths = [next((folder / name).glob("fine_*")).relative_to(folder) for name in self.names]
        self.paths += map(Path, _OTHER_GRIDS)
        self.fines = [open_grid(folder / path, WGS84, "up").read() for path in self.paths]
        real = [regions.real_region(folder, name).pair for name in self.names if name in regions.PARTNERED]
        learnt, self.held = split(real)
        # Land is learnt from too: its valleys are much like canyons.
        self.pairs = [_with_means(fine, PARTS) for fine in self.fines] + learnt
        seas = [regions.means_region(folder, name, PARTS) for name in self.names]
        self.conditions = conditions_of((each.pair, each.cell) for each in seas)

    def model_of(self, network: Network, steps: int) -> Model:
        """So few weights learn little by heart that the band for means is set on the training regions."""
        card: dict[str, Any] = {
            **(_CREDIT if self.fold == _SHIPPED_FOLD else {"licence": "For tests only."}),
            "grids": [path.as_posix() for path in self.paths],
            "split": f"It has not seen {', '.join(regions.FOLDS[self.fold])}, nor a fifth of each real pair.",
            "command": f"python -m leadline.evaluation.train_upscale --fold {self.fold} --steps {steps}",
        }
        trust, widening = np.ones(2), np.ones((2, len(FACTORS)))
        arrays = arrays_of(network, self.pairs) | {
            "trust": trust,
            "widening": widening,
            "noise": np.array(_NOISE),
        }
        model = Model(card, NETWORK, PARTS, True, self.conditions, arrays)
        for number, factor in enumerate(FACTORS):
            named = zip(self.fines, self.names, strict=False)
            pairs = [_with_means(fine, factor, regions.least_depth(name)) for fine, name in named]
            widening[1, number] = needed_widening(model.network(factor, True), pairs, by_region=True)
        held = [pair for pair in self.held if pair.factor == PARTS]
        trust[0] = best_trust(model.network(PARTS, False), held)[0]
        scores = {"another sensor, on the held-out fifth": judged(model.network(PARTS, False), held)}
        trust[0] *= all(each["gains"] for each in scores.values())
        widening[0] = needed_widening(model.network(PARTS, False), held, by_region=True)
        card["scores"] = scores
        return model


def unseen_scores(model: Model, folder: Path, fold: int) -> dict[str, object]:
    pairs = {name: regions.means_region(folder, name, PARTS).pair for name in regions.FOLDS[fold]}
    return {
        f"{name}, from block means": judged(model.network(PARTS, True), [pair])
        for name, pair in pairs.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("grids", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--fold", type=int, choices=range(len(regions.FOLDS)), default=_SHIPPED_FOLD)
    parser.add_argument("--steps", type=int, default=STEPS)
    options = parser.parse_args()
    course = Course(options.grids, options.fold)
    torch.manual_seed(0)
    fit_network(network := Network(), course.pairs, math.inf, options.steps, _RATE)
    model = course.model_of(network, options.steps)
    model.card["scores"].update(unseen_scores(model, options.grids, options.fold))
    save_model(options.output, model)


if __name__ == "__main__":
    main()
