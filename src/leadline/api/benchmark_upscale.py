"""Score ways of upscaling on ground that they never learnt from."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from leadline.evaluation.upscale_benchmark import Results, external_test, internal_test, region_splits
from leadline.evaluation.upscale_entrants import TUNED, chosen_methods, entrants_of
from leadline.evaluation.upscale_scores import summary_table
from leadline.formats.grids.opening import open_grid
from leadline.formats.outputs import check_output
from leadline.learning.extras import checked_seconds, require_training
from leadline.model.errors import OptionError
from leadline.model.progress import Progress, silent
from leadline.reporting.benchmark_files import benchmark_outputs, write_benchmark
from leadline.reporting.upscale_benchmark import write_upscale_page
from leadline.survey.substrate_ground import GridsLike, listed
from leadline.survey.upscale_pairs import read_regions
from leadline.upscaling.blocks import FOLDS
from leadline.upscaling.methods import NETWORK
from leadline.upscaling.model import read_model
from leadline.upscaling.pairs import FEWEST_CELLS, Masking, Region, require_cells

_TITLES = {"internal": "Within a region, in five folds", "external": "Across regions"}


@dataclass(frozen=True)
class UpscaleBenchmark:
    #: As in the JSON file.
    figures: dict[str, Any]
    outputs: tuple[Path, ...]

    def __str__(self) -> str:
        parts = ["\n".join(region["text"] for region in self.figures["regions"])]
        for key, test in self.figures["tests"].items():
            heading = f"{_TITLES[key]}: the mean gain of {len(test['regions'])}, and in how many p < 0.05"
            parts.append(f"{heading}\n{summary_table(test)}")
        if self.outputs:
            parts.append(f"Wrote {' and '.join(map(str, self.outputs))}")
        return "\n\n".join(parts)


def benchmark_upscale(
    fine: GridsLike,
    output: str | os.PathLike[str] | None = None,
    *,
    coarse: GridsLike | None = None,
    factor: int | None = None,
    methods: Sequence[str] | str | None = None,
    model: str | os.PathLike[str] | None = None,
    minutes: float = 5.0,
    test: str | None = None,
    pairwise: bool = False,
    least_depth: float = 0.0,
    keep_filler: bool = False,
    crs: str | None = None,
    positive: str | None = None,
    progress: Progress = silent,
) -> UpscaleBenchmark:
    """Each fine grid is a region, paired with the `coarse` grid that overlaps it or with its own block means.

    `test` is "internal" or "external"; by default both. `minutes` are for all tuning of the network together.
    """
    names, seconds, outputs = chosen_methods(methods), checked_seconds(minutes), benchmark_outputs(output)
    if test not in (None, *_TITLES):
        raise OptionError(f"--test is {test!r}; give internal or external, or leave it out for both")
    if TUNED in names:
        require_training()
    start = read_model(None if model is None else Path(model)) if {NETWORK, TUNED} & set(names) else None
    fines, coarses = ([open_grid(each, crs, positive) for each in listed(given)] for given in (fine, coarse))
    if not fines:
        raise OptionError("no fine grid was given; name at least one")
    inputs = [source.path for source in (*fines, *coarses) if source.on_disk]
    for path in outputs:
        check_output(path, [*inputs, *([Path(model)] if model else [])])
    regions = read_regions(fines, coarses, factor, Masking(least_depth, not keep_filler))
    for name in dict.fromkeys(region.name for region in regions):
        require_cells([region for region in regions if region.name == name])
    warnings = _seen_before(start.card, regions) if start else []
    regions = _shortly_named(regions)
    splits = [] if test == "internal" else region_splits(regions, pairwise)
    if not splits and (test == "external" or pairwise):
        raise OptionError("the test across regions needs two fine grids or more, and not --test internal")
    within = [] if test == "external" else [each for each in regions if each.coarse_cells >= FEWEST_CELLS]
    entrants = entrants_of(names, start, seconds / max(FOLDS * len(within) + len(splits), 1))
    for line in warnings:
        logging.getLogger("leadline").warning("%s", line)
    results: dict[str, Results] = {}
    if within:
        results["internal"] = internal_test(within, entrants, progress)
    if splits:
        results["external"] = external_test(splits, entrants, progress)
    figures = {
        "factor": regions[0].pair.factor,
        "regions": [_described(region) for region in regions],
        "warnings": warnings,
        "tests": {key: each.figures() for key, each in results.items()},
    }
    views = {key: each.views for key, each in results.items()}
    write_benchmark(outputs, figures, lambda page: write_upscale_page(page, figures, regions, views))
    return UpscaleBenchmark(figures, outputs)


def _seen_before(card: Mapping[str, Any], regions: Sequence[Region]) -> list[str]:
    """Grids are compared by their names and, where the card gives them, their folders."""
    learnt = [Path(name).parts[-2:] for name in card.get("grids", ())]
    return [
        f"{name}: the network may have learnt from this grid, which flatters it; test it on another"
        for name in dict.fromkeys(region.name for region in regions)
        if any(set(parts) <= set(Path(name).absolute().parts[-2:]) for parts in learnt)
    ]


def _shortly_named(regions: Sequence[Region]) -> list[Region]:
    """Without the folders that all share."""
    levels = zip(*(Path(region.name).parts[:-1] for region in regions), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return [replace(region, name=str(Path(*Path(region.name).parts[shared:]))) for region in regions]


def _described(region: Region) -> dict[str, Any]:
    return {
        "name": region.title,
        "text": str(region),
        "coarse_cell": region.cell,
        "cells": region.cells,
        "masked": dict(region.masked),
        "offset": region.offset and {**region.offset._asdict(), "text": str(region.offset)},
    }
