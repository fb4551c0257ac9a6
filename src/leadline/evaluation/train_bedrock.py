"""Trains the bedrock starter model on simulated ground: python -m leadline.evaluation.train_bedrock"""

import math
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from leadline.evaluation.substrate_course import Course
from leadline.evaluation.substrate_training import Trainer
from leadline.formats.raster_tiff import MapClass
from leadline.model.grid import Grid, Window
from leadline.simulation.bedrock import BEDROCK, SIDE, rocky_ground
from leadline.substrate.model import SHIPPED, SubstrateModel, save_model
from leadline.survey.substrate_ground import Ground
from leadline.survey.substrate_labels import Labels, everywhere
from leadline.survey.substrate_lessons import gather

#: The first number of each scene's seed. Scenes for tests and benchmarks use others.
TRAINING_SEED = 1
CLASSES = MapClass(0, "not bedrock", (226, 212, 170)), MapClass(1, "bedrock", (178, 54, 40))
#: In metres. Relief is simulated and measured as a share of the cell, so one size stands for the range.
CELL, _CELLS = 2.0, (0.5, 10.0)
_SCENES, _STEPS = 1000, 15_000
#: Cells from one scene to the next, which leaves too wide a gap for either to show in the other's context.
_PITCH = 512


def laid_out(seeds: Iterable[tuple[int, int]]) -> tuple[list[Grid], list[Grid], list[Grid]]:
    """Scenes side by side on one map: their depths, backscatter and kinds of ground."""
    layers: tuple[list[Grid], list[Grid], list[Grid]] = [], [], []
    for index, seed in enumerate(seeds):
        row, column = divmod(index, 32)
        window = Window(CELL, column * _PITCH, -row * _PITCH, SIDE, SIDE)
        for grids, values in zip(layers, rocky_ground(np.random.default_rng(seed), CELL), strict=True):
            grids.append(Grid(window, None, ("depth",), values[None]))
    return layers


def bedrock_model(scenes: int = _SCENES, steps: int = _STEPS) -> SubstrateModel:
    depths, _, kinds = laid_out((TRAINING_SEED, scene) for scene in range(scenes))
    ground = Ground(depths, crs="local")
    labels = Labels([replace(each, values=each.values == BEDROCK) for each in kinds], ground)
    labelled = replace(
        gather(ground, labels, everywhere, most_cells=scenes * _PITCH**2), classes=CLASSES, grain=1
    )
    card = {
        "data": "simulated rock only, so check its map against real ground",
        "classes": [each.name for each in CLASSES],
        "licence": "MIT",
        "scenes": scenes,
        "command": "python -m leadline.evaluation.train_bedrock",
    }
    return replace(
        Trainer(labelled, Course(("depth",), math.inf, steps=steps, folds=1)).model(card), cells=_CELLS
    )


if __name__ == "__main__":
    save_model(Path(sys.argv[1]) if sys.argv[1:] else SHIPPED["bedrock"], bedrock_model())
