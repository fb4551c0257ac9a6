"""The inputs of a job, opened, named and brought into one CRS."""

import hashlib
import logging
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from leadline.formats.crs import LOCAL, far_outside, in_metres, reference, title, working_crs
from leadline.formats.memory import MemorySource
from leadline.formats.registry import open_source
from leadline.formats.source import EmptyInputError, Positive, Source, no_soundings
from leadline.model.errors import InputError, OptionError
from leadline.model.progress import Progress, silent
from leadline.model.soundings import Soundings
from leadline.survey.input_files import expand, files_in, pass_over, reading

Input = str | os.PathLike[str] | Soundings
InputsLike = Input | Sequence[Input]


@dataclass(frozen=True)
class Inputs:
    #: In input order. Their names are unique, and the same in any order.
    sources: tuple[Source, ...]
    #: The working CRS; None for metres in an unnamed system.
    crs: str | None

    @property
    def paths(self) -> list[Path]:
        return [source.path for source in self.sources if not isinstance(source, MemorySource)]

    def blocks(
        self, progress: Progress = silent, step: str = "Reading"
    ) -> Iterator[tuple[tuple[str, int], Soundings]]:
        """Every block of every source, keyed by the source's name and the block's number in it."""
        sizes = [_size(source) for source in self.sources]
        done, total = 0, sum(sizes)
        progress(step, 0.0)
        for source, size in zip(self.sources, sizes, strict=True):
            with reading(source.path):
                for number, block in enumerate(source.blocks(self.crs)):
                    progress(step, (done + size * source.share_read) / total)
                    yield (source.name, number), block
            done += size
        progress(step, 1.0)


def open_inputs(
    inputs: InputsLike, *, crs: str | None = None, positive: str | None = None, keep_empty: bool = False
) -> Inputs:
    """Open files, folders, wildcards and soundings. What is passed over or assumed is logged."""
    opener = _Opener(_checked_crs(crs), _checked_positive(positive), keep_empty)
    given = [inputs] if isinstance(inputs, str | os.PathLike | Soundings) else list(inputs)
    for item in given:
        opener.add(item)
    sources = opener.usable()
    if not sources:
        if len(opener.passed) == 1:
            raise opener.passed[0]
        pass_over(opener.passed)
        names = ", ".join(str(item) for item in given[:3] if not isinstance(item, Soundings))
        raise InputError(
            f"{names or 'no input'}: no soundings found; give files of soundings or their folder"
        )
    _name_uniquely(sources)
    working = _working_crs(sources, opener.crs)
    pass_over(opener.passed)
    _tell_assumptions(sources, working)
    return Inputs(tuple(sources), working)


class _Opener:
    """Sorts what the user gave into sources and causes for passing over."""

    def __init__(self, crs: str | None, positive: Positive | None, keep_empty: bool) -> None:
        self.crs, self.positive, self.keep_empty = crs, positive, keep_empty
        self.passed: list[InputError] = []
        self._sources: list[Source] = []
        self._found: list[Source] = []
        self._seen: set[Path] = set()

    def add(self, item: Input) -> None:
        if isinstance(item, Soundings):
            with self._passing_over(EmptyInputError):
                self._accept(MemorySource(item, self.positive))
            return
        for path in expand(item):
            if path.is_dir():
                for file in files_in(path):
                    self._add_file(file, named=False)
            else:
                self._add_file(path, named=True)

    def _add_file(self, path: Path, named: bool) -> None:
        if path.resolve() in self._seen:
            return
        self._seen.add(path.resolve())
        with self._passing_over(EmptyInputError if named else InputError), reading(path):
            self._accept(open_source(path, self.positive, named=named))
            if not named:
                self._found.append(self._sources[-1])

    def _accept(self, source: Source) -> None:
        source.assumed_crs = self.crs
        if source.position() is None and not self.keep_empty and not any(map(len, source.blocks(None))):
            raise no_soundings(source.path)
        self._sources.append(source)

    @contextmanager
    def _passing_over(self, pardoned: type[InputError]) -> Iterator[None]:
        try:
            yield
        except pardoned as cause:
            self.passed.append(cause)

    def usable(self) -> list[Source]:
        """Beside better inputs, a folder's earlier outputs and tables that have no CRS are strays."""
        self._drop(lambda source: source.by_leadline(), "written by Leadline")
        self._drop(
            lambda source: not source.native_crs(), "it states no CRS, unlike the others; --crs would add it"
        )
        return self._sources

    def _drop(self, stray: Callable[[Source], bool], cause: str) -> None:
        strays = [source for source in self._found if source in self._sources and stray(source)]
        if len(strays) < len(self._sources):
            self._sources = [source for source in self._sources if source not in strays]
            self.passed += [InputError(f"{source.path}: {cause}") for source in strays]


def _checked_crs(crs: str | None) -> str | None:
    if crs is None or str(crs).lower() == LOCAL:
        return crs and LOCAL
    try:
        reference(str(crs))
    except ValueError as error:
        raise OptionError(f"--crs {crs} {error}; give a code such as EPSG:32631, or {LOCAL}") from error
    return str(crs)


def _checked_positive(positive: str | None) -> Positive | None:
    if positive is None:
        return None
    if positive.lower() not in ("up", "down"):
        raise OptionError(f"--positive is {positive!r}; give up for elevations or down for depths")
    return "up" if positive.lower() == "up" else "down"


def _working_crs(sources: list[Source], crs: str | None) -> str | None:
    places = [(native, source.position()) for source in sources if (native := source.native_crs())]
    if crs and crs != LOCAL and reference(crs).unit:
        working: str | None = in_metres(crs)
    else:
        working = working_crs(places)
    unplaced = [source for source in sources if not source.native_crs() and source.position()]
    if unplaced and working:
        raise InputError(
            f"{unplaced[0].path}: states no CRS, so it cannot be placed among inputs in {title(working)}; "
            "give its projected CRS with --crs"
        )
    return working


def _name_uniquely(sources: list[Source]) -> None:
    """Where names clash, add the extension or as many folders as it takes."""
    for level in range(max(len(source.path.absolute().parts) for source in sources) + 2):
        counts = Counter(source.name for source in sources)
        clashing = [source for source in sources if counts[source.name] > 1]
        for source in clashing:
            source.name = _longer_name(source, level)
    if clashing:
        raise InputError(f"{clashing[0].path}: the same soundings were given twice; give them once")


def _longer_name(source: Source, level: int) -> str:
    if isinstance(source, MemorySource):
        rows = source.soundings
        digest = hashlib.sha256(
            b"".join(axis.tobytes() for axis in (rows.easting, rows.northing, rows.depth))
        )
        return f"{source.path}-{digest.hexdigest()[:8]}"
    parts = Path(os.path.abspath(source.path)).parts[-level - 1 :]
    return "/".join(parts).replace(":\\", "").lstrip("/")


def _tell_assumptions(sources: list[Source], working: str | None) -> None:
    """One line an assumption, however many files it holds for."""
    paths = defaultdict(list)
    for source in sources:
        for assumption in source.assumptions():
            paths[assumption].append(source.path)
        native, position = source.native_crs(), source.position()
        if native and position and far_outside(working, native, position):
            paths[f"far outside {working}, where lengths are distorted; process apart or give --crs"].append(
                source.path
            )
    for assumption, (first, *others) in paths.items():
        more = f" and {len(others)} more" if others else ""
        logging.getLogger("leadline").warning(f"{first}{more}: {assumption}")


def _size(source: Source) -> int:
    if isinstance(source, MemorySource):
        return 20 * len(source.soundings) + 1
    with reading(source.path):
        return source.path.stat().st_size + 1
