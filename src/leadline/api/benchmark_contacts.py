"""Score detectors on labelled pictures."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from leadline.evaluation.contact_benchmark import benchmark_figures
from leadline.evaluation.entrants import read_detections, run_detector
from leadline.evaluation.label_files import PathsLike, as_paths
from leadline.evaluation.reviewed_labels import opened_labels
from leadline.formats.outputs import check_output
from leadline.model.errors import InputError, OptionError
from leadline.model.progress import Progress, silent
from leadline.reporting.benchmark_files import benchmark_outputs, write_benchmark
from leadline.reporting.contact_benchmark import as_table, write_benchmark_page
from leadline.survey.detection import contact_search


@dataclass(frozen=True)
class ContactBenchmark:
    #: As in the JSON file.
    figures: dict[str, Any]
    outputs: tuple[Path, ...]

    def __str__(self) -> str:
        wrote = f"\nWrote {' and '.join(map(str, self.outputs))}" if self.outputs else ""
        return as_table(self.figures) + wrote


def benchmark_contacts(
    inputs: PathsLike,
    output: str | os.PathLike[str] | None = None,
    *,
    methods: str | Sequence[str] = (),
    models: PathsLike = (),
    detections: PathsLike = (),
    threads: int | None = None,
    progress: Progress = silent,
) -> ContactBenchmark:
    """Score our `methods`, model files and other detectors' `detections` on YOLO, COCO or Pascal VOC labels.

    With no method named, the default one takes part; with no entrant named at all, so does "cfar".
    An output ending in .html is a page with plots, and gets a .json beside it.
    """
    model_files, lists = as_paths(models), as_paths(detections)
    named = [methods] if isinstance(methods, str) else list(methods)
    named = named or ["default"] + ["cfar"] * (not model_files and not lists)
    ours: list[tuple[str, Path | None]] = [
        (method.lower(), None) for method in named if method.lower() != "none"
    ]
    ours += [("default", model) for model in model_files]
    if not ours and not lists:
        raise OptionError("there is nothing to score; give --method, --model or --detections")
    for method, model in ours:
        contact_search(model, method)  # So that a bad one is refused before the long work.
    outputs = benchmark_outputs(output)
    with opened_labels(inputs, progress) as pictures:
        if not any(picture.kinds for picture in pictures):
            raise InputError(f"{as_paths(inputs)[0]}: no picture has a labelled object; give some that do")
        read = {*model_files, *lists, *(one.labels for one in pictures if one.labels)}
        for path in outputs:
            check_output(path, filter(Path.exists, read))
        others = [read_detections(path, pictures) for path in lists]
        entrants = [run_detector(pictures, method, model, threads, progress) for method, model in ours]
    figures = benchmark_figures([*entrants, *others], pictures)
    for entrant in figures["entrants"]:
        if entrant["frames_trained_on"]:
            logging.getLogger("leadline").warning(
                f"{entrant['name']} was trained on the ground in {entrant['frames_trained_on']:,} of these "
                f"{len(pictures):,} pictures, so its scores are too good; test it on another survey"
            )
    write_benchmark(outputs, figures, lambda path: write_benchmark_page(path, figures))
    return ContactBenchmark(figures, outputs)
