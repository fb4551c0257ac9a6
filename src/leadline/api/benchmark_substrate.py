"""Score a seabed map on ground that its model never saw."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from leadline.evaluation.substrate_benchmark import Benchmark
from leadline.evaluation.substrate_course import Course, checked_layers
from leadline.evaluation.substrate_scores import score_table
from leadline.evaluation.substrate_trial import KEPT
from leadline.formats.outputs import check_output
from leadline.learning.extras import checked_seconds, require_training
from leadline.learning.splits import FOLDS
from leadline.model.errors import OptionError
from leadline.model.progress import Progress, silent
from leadline.reporting.benchmark_files import benchmark_outputs, write_benchmark
from leadline.reporting.substrate_benchmark import write_substrate_page
from leadline.substrate.model import load_model, model_path
from leadline.survey.substrate_ground import GridsLike, Ground
from leadline.survey.substrate_labels import Labels, everywhere, read_split
from leadline.survey.substrate_mapping import check_suits


@dataclass(frozen=True)
class SubstrateBenchmark:
    #: As in the JSON file.
    figures: dict[str, Any]
    outputs: tuple[Path, ...]

    def __str__(self) -> str:
        figures, overall = self.figures, ("dice", "accuracy", "kappa")
        scores = figures["methods"][KEPT]["by_class"]
        by_class = {
            each["name"]: {name: scores[name][at] for name in scores}
            for at, each in enumerate(figures["classes"])
        }
        parts = [
            f"{figures['test_cells']:,} test cells: {figures['test']}",
            score_table("Method", figures["methods"], overall),
            score_table("Class, by the kept model", by_class, list(scores)),
            score_table("Inputs of a U-Net", figures["inputs"], overall) if figures["inputs"] else "",
            f"Wrote {' and '.join(map(str, self.outputs))}" if self.outputs else "",
        ]
        return "\n\n".join(filter(None, parts))


def benchmark_substrate(
    grids: GridsLike,
    output: str | os.PathLike[str] | None = None,
    *,
    labels: GridsLike,
    backscatter: GridsLike | None = None,
    split: str | os.PathLike[str] | None = None,
    folds: int = 1,
    model: str | os.PathLike[str] | None = None,
    minutes: float = 20.0,
    compare_inputs: bool = True,
    classes: str | os.PathLike[str] | None = None,
    field: str | None = None,
    layers: Sequence[str] | None = None,
    holds: str | None = None,
    cell: float | None = None,
    crs: str | None = None,
    positive: str | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> SubstrateBenchmark:
    """Train on one part of the labels and score on another, beside simple baselines and the forest.

    The parts are those of a `split`, or else blocks, of which a fifth are held out in each of the `folds`.
    A `model` is scored as it is, on the split's test part or on all the labels. `minutes` are in all.
    """
    seconds, outputs = checked_seconds(minutes), benchmark_outputs(output)
    if not 1 <= folds <= FOLDS or (folds > 1 and (split or model)):
        raise OptionError(f"--folds is {folds}; give 1 to {FOLDS}, and only without --split and --model")
    trained = None if model is None else load_model(model_path(model))
    if not trained:
        require_training()
    ground = Ground(grids, backscatter, holds or (trained.holds if trained else "depth"), cell, crs, positive)
    opened = Labels(labels, ground, classes, field)
    training, test = read_split(Path(split), ground) if split else (everywhere, everywhere)
    others = [*([Path(split)] if split else []), *([model_path(model)] if model else [])]
    for path in outputs:
        check_output(path, [*ground.paths, *opened.paths, *others])
    course = Course(checked_layers(layers, ground), seconds / folds, threads=threads, progress=progress)
    benchmark = Benchmark(ground, opened, course)
    tested = f"the test part of {Path(split).name}" if split else "all the labels"
    if model is not None and trained:
        check_suits(trained, Path(model), ground)
        known = {each.name for each in opened.paths} & set(trained.card.get("labels", ()))
        if known and not (split and trained.card.get("split_file") == Path(split).name):
            logging.getLogger("leadline").warning(
                "%s learned from %s, so its scores may be too good; test it on other labels",
                model,
                min(known),
            )
        benchmark.score(trained, test)
    elif split:
        benchmark.train_and_score(training, test, compare_inputs)
    else:
        buffers = []
        for training, test, blocks in benchmark.folds(folds):
            benchmark.train_and_score(training, test, compare_inputs)
            buffers.append(blocks.buffer)
        tested = f"blocks of {blocks.side:,.0f} m, at least {min(buffers):,.0f} m from the training labels"
    figures = {"grids": str(ground), "labels": str(opened), "test": tested, **benchmark.figures()}
    pictures = [(each.ground, each.maps, each.window) for each in benchmark.tally.pictures]
    colours = [each.colour for each in benchmark.classes]
    write_benchmark(
        outputs, figures, lambda page: write_substrate_page(page, figures, colours, pictures, ground.cell)
    )
    return SubstrateBenchmark(figures, outputs)
