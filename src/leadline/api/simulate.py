"""A survey whose truth is known."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from leadline.formats.gsf_writer import write_gsf
from leadline.formats.outputs import scratch_folder
from leadline.formats.truth import truth_writer
from leadline.model.errors import OptionError, OutputError
from leadline.model.progress import Progress, silent
from leadline.model.soundings import Soundings
from leadline.model.truth import Truth
from leadline.simulation.plans import named_plan
from leadline.simulation.scene import Scene, build_scene
from leadline.survey.workers import in_order

TRUTH = "truth.parquet"


@dataclass(frozen=True)
class Simulated:
    output: Path
    lines: list[Path]
    soundings: int
    objects: int

    @property
    def truth(self) -> Path:
        return self.output / TRUTH

    def __str__(self) -> str:
        return (
            f"Wrote {self.output}: {self.soundings:,} simulated soundings in {len(self.lines)} GSF lines, "
            f"over {self.objects:,} objects; their truth is in {TRUTH}"
        )


def simulate(
    scene: str,
    output: str | os.PathLike[str],
    *,
    seed: int = 1,
    soundings: int | None = None,
    progress: Progress = silent,
) -> Simulated:
    """Write a named scene to a folder: one GSF a line, and `truth.parquet`.

    The folder must be new, be empty, or hold only an earlier simulation, which is replaced.
    """
    if seed < 0:
        raise OptionError(f"the seed is {seed}; give 0 or more")
    output, plan = Path(output), named_plan(scene, soundings)
    with scratch_folder(output / TRUTH if os.path.isdir(output) else output) as scratch:
        earlier = _earlier_files(output, scratch)
        built = build_scene(plan, seed)
        names = [f"{track.name}.gsf" for track in built.tracks]
        with truth_writer(scratch / TRUTH) as write_truth:
            for number, name in enumerate(names):
                progress("Simulating", number / len(names))
                write_gsf(scratch / name, _line(built, number, write_truth))
        progress("Simulating", 1.0)
        output.mkdir(exist_ok=True)
        for path in earlier:
            path.unlink()
        for name in (*names, TRUTH):
            (scratch / name).replace(output / name)
    count = len(names) * plan.pings * plan.sonar.beams
    return Simulated(output, [output / name for name in names], count, len(plan.objects))


def _line(scene: Scene, number: int, write_truth: Callable[[Soundings, Truth], None]) -> Iterator[Soundings]:
    for soundings, truth in in_order(partial(scene.sound, number), scene.runs()):
        write_truth(soundings, truth)
        yield soundings


def _earlier_files(output: Path, scratch: Path) -> list[Path]:
    files = [path for path in output.iterdir() if path.name != scratch.name] if output.is_dir() else []
    ours = all(path.name == TRUTH or path.match("line_[0-9][0-9][0-9][0-9].gsf") for path in files)
    if output.is_file() or (files and not (ours and (output / TRUTH).exists())):
        raise OutputError(f"{output}: holds something other than a simulation; choose a new or empty folder")
    return files
