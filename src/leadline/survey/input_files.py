"""From the paths that a user gives to the files in them."""

import glob
import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from leadline.model.errors import InputError

_SURVEY_FILE = "survey.json"
_MOST_NAMED = 3


def expand(given: str | os.PathLike[str]) -> list[Path]:
    """A path, or those that its wildcards match, since Windows shells leave that to the program."""
    path = Path(os.path.expanduser(given))
    if os.fspath(given) and os.path.exists(path):
        return [path]
    if matches := sorted(glob.glob(str(path), recursive=True) if os.fspath(given) else []):
        return [Path(match) for match in matches]
    raise InputError(f"{given}: no such file or folder; check the name")


def files_in(folder: Path) -> Iterator[Path]:
    """Every file at any depth, in order of name, but for hidden ones and other survey folders."""
    if (folder / _SURVEY_FILE).is_file() and (folder / "soundings").is_dir():
        folder /= "soundings"
    for top, folders, files in os.walk(
        folder, onerror=lambda error: pass_over([_unreadable(error.filename, error)])
    ):
        surveys = [name for name in folders if Path(top, name, _SURVEY_FILE).is_file()]
        pass_over(InputError(f"{Path(top, name)}: a survey folder that Leadline wrote") for name in surveys)
        folders[:] = sorted(name for name in folders if name not in surveys and not name.startswith("."))
        yield from (
            Path(top, name)
            for name in sorted(files)
            if not name.startswith(".") and Path(top, name).is_file()
        )


def first_and_more(names: Sequence[object]) -> str:
    return f"{names[0]} and {len(names) - 1} more" if len(names) > 1 else str(names[0])


def pass_over(causes: Iterable[InputError]) -> None:
    """A line a file, or one line for many with the same cause."""
    paths = defaultdict(list)
    for error in causes:
        path, _, cause = str(error).partition(": ")
        paths[cause].append(path)
    for cause, alike in paths.items():
        for path in alike if len(alike) <= _MOST_NAMED else [first_and_more(alike)]:
            logging.getLogger("leadline").warning(f"passed over {path}: {cause}")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blame the input, not an output, for what the system refuses meanwhile."""
    try:
        yield
    except OSError as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path}: cannot be read ({error.strerror or error}); check the file and your access to it"
    )
