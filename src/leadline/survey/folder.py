"""The survey folder: which files are Leadline's, and how they replace those of an earlier run."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from leadline.formats.outputs import check_output, scratch_folder
from leadline.model.errors import OutputError

FORMAT, FORMAT_VERSION = "leadline survey", 1

RECORD = "survey.json"
SOUNDINGS = "soundings/soundings.parquet"
DEPTH = "depth.tif"
DOUBTFUL = "doubtful.geojson"
REPORT = "report.html"
#: The record comes last, since it marks a survey as finished.
_OWN_FILES = (SOUNDINGS, DEPTH, DOUBTFUL, REPORT, RECORD)


@contextmanager
def survey_folder(output: Path, inputs: Sequence[Path]) -> Iterator[tuple[Path, Path]]:
    """Yield a folder to fill and one for scratch. The files move to `output` if no error is raised."""
    _check(output, inputs)
    # An existing folder may be the only writable one, or on another disk than its parent.
    with scratch_folder(output / RECORD if os.path.isdir(output) else output) as scratch:
        staged, work = scratch / "survey", scratch / "work"
        (staged / SOUNDINGS).parent.mkdir(parents=True)
        work.mkdir()
        yield staged, work
        if output.is_dir():
            _swap(staged, output, scratch)
        else:
            staged.rename(output)


def _check(output: Path, inputs: Sequence[Path]) -> None:
    for folder in output, (output / SOUNDINGS).parent:
        if os.path.lexists(folder) and not os.path.isdir(folder):
            raise OutputError(f"{folder}: is a file, where the survey needs a folder; choose another output")
    present = [output / name for name in _OWN_FILES if os.path.lexists(output / name)]
    version = _version(output / RECORD)
    if version and version > FORMAT_VERSION:
        raise OutputError(
            f"{output}: is from a newer Leadline (format {version}); upgrade, or choose another output"
        )
    for path in present:
        check_output(path, inputs)
        if not version or path.is_dir():
            raise OutputError(f"{path}: is no part of a Leadline survey; move it, or choose another output")


def _version(record: Path) -> int | None:
    """None unless the file is a survey's record."""
    try:
        content = json.loads(record.read_bytes())
        return int(content["format_version"]) if content["format"] == FORMAT else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _swap(staged: Path, output: Path, scratch: Path) -> None:
    """Set the old files aside and move the new ones in. If one is held open, every move is undone."""
    (output / SOUNDINGS).parent.mkdir(exist_ok=True)
    old = [output / name for name in reversed(_OWN_FILES) if os.path.lexists(output / name)]
    moves = [(path, scratch / path.name) for path in old] + [
        (staged / name, output / name) for name in _OWN_FILES
    ]
    with ExitStack() as undo:
        for source, target in moves:
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()
