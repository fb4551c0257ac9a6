"""The survey folder: which files are Leadline's, and how they replace those of an earlier run."""

import json
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from leadline.formats.outputs import check_output, scratch_folder
from leadline.model.errors import OutputError

FORMAT, FORMAT_VERSION = "leadline survey", 1

RECORD = "survey.json"
SOUNDINGS = "soundings/soundings.parquet"
DEPTH = "depth.tif"
DOUBTFUL = "doubtful.geojson"
MOSAIC = "mosaic.tif"
CONTACTS = "contacts.gpkg"
REPORT = "report.html"
DEPTH_FILES: tuple[str, ...] = (SOUNDINGS, DEPTH, DOUBTFUL)
SIDESCAN_FILES: tuple[str, ...] = (MOSAIC, CONTACTS)
#: The record comes last, since it marks a survey as finished.
_ALWAYS = (REPORT, RECORD)
_OWN_FILES = (*DEPTH_FILES, *SIDESCAN_FILES, *_ALWAYS)
#: What a GIS leaves beside a file. It would misdescribe or corrupt a new one.
_SIDECARS = (".aux.xml", ".ovr", "-wal", "-shm")


@contextmanager
def survey_folder(output: Path, inputs: Sequence[Path], names: Sequence[str]) -> Iterator[tuple[Path, Path]]:
    """Yield a folder to fill with `names`, the report and the record, and a folder for scratch.

    If no error is raised the files move to `output`, in place of all those of an earlier survey.
    """
    earlier = _replaceable(output, inputs, [*names, *_ALWAYS])
    # An existing folder may be the only writable one, or on another disk than its parent.
    with scratch_folder(output / RECORD if os.path.isdir(output) else output) as scratch:
        staged, work = scratch / "survey", scratch / "work"
        for folder in work, staged, *((staged / name).parent for name in names):
            folder.mkdir(exist_ok=True)
        yield staged, work
        if output.is_dir():
            _swap(staged, output, earlier, scratch)
        else:
            staged.rename(output)


def files_of(staged: Path) -> list[str]:
    """Those written so far, and the report and the record."""
    return [name for name in _OWN_FILES if name in _ALWAYS or (staged / name).exists()]


def _replaceable(output: Path, inputs: Sequence[Path], names: Sequence[str]) -> list[str]:
    """The files of an earlier survey. Raises an error if anything else is in the way."""
    for folder in {output, *((output / name).parent for name in names)}:
        if os.path.lexists(folder) and not os.path.isdir(folder):
            raise OutputError(f"{folder}: is a file, where the survey needs a folder; choose another output")
    recorded = _recorded_files(output)
    present = [name for name in _OWN_FILES if name in (*names, *recorded) and os.path.lexists(output / name)]
    for name in present:
        path = output / name
        check_output(path, inputs)
        if name not in recorded or path.is_dir():
            raise OutputError(f"{path}: is no part of a Leadline survey; move it, or choose another output")
    return present


def _recorded_files(output: Path) -> list[str]:
    """Empty unless the folder holds a survey's record."""
    try:
        content = json.loads((output / RECORD).read_bytes())
        if content["format"] != FORMAT:
            return []
        version, names = int(content["format_version"]), list(content.get("files", ()))
    except (OSError, ValueError, KeyError, TypeError):
        return []
    if version > FORMAT_VERSION:
        raise OutputError(
            f"{output}: is from a newer Leadline (format {version}); upgrade, or choose another output"
        )
    return [*names, *_ALWAYS]


def _swap(staged: Path, output: Path, earlier: Sequence[str], scratch: Path) -> None:
    """Set the old files aside and move the new ones in. If one is held open, every move is undone."""
    new = files_of(staged)
    for name in new:
        (output / name).parent.mkdir(exist_ok=True)
    old = [output / f"{name}{suffix}" for name in reversed(earlier) for suffix in ("", *_SIDECARS)]
    moves = [(path, scratch / path.name) for path in old if os.path.lexists(path)]
    with ExitStack() as undo:
        for source, target in moves + [(staged / name, output / name) for name in new]:
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()
    if stale := [name for name in earlier if name not in new]:
        logging.getLogger("leadline").warning(
            f"{output}: removed the earlier survey's {', '.join(stale)}, which these inputs do not give"
        )
    if SOUNDINGS in stale:
        with suppress(OSError):  # It holds someone's files.
            (output / SOUNDINGS).parent.rmdir()
