"""Writes a stream of soundings in the format that the output's extension names."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from queue import Full, Queue

from leadline.formats.outputs import check_output, whole_or_nothing
from leadline.formats.registry import Writer, writer_for, written_suffixes
from leadline.formats.table_plan import TablePlan
from leadline.model.errors import OutputError
from leadline.model.soundings import Soundings
from leadline.survey.inputs import Inputs

Keyed = tuple[tuple[str, int], Soundings]
Write = Callable[[tuple[str, int], Soundings], None]


@contextmanager
def sounding_writer(output: str | os.PathLike[str], inputs: Inputs) -> Iterator[Write]:
    """Give `write(key, soundings)`, to be called with every block in input order.

    The output is checked on entry, and appears on leaving if nothing was raised. Blocks are written
    on another thread, so they must not be changed afterwards.
    """
    path = Path(output)
    with ExitStack() as stack:
        if writer := writer_for(path):
            _check_file(path, inputs)
            plan = TablePlan.for_sources(inputs.sources, inputs.crs)
            consume = partial(_write_table, writer, stack.enter_context(whole_or_nothing(path)), plan)
        else:
            copies = _gsf_copies(path, inputs)
            partials = {name: stack.enter_context(whole_or_nothing(copy)) for name, copy in copies.items()}
            consume = partial(_copy_gsf, inputs, partials)
        yield stack.enter_context(_in_background(consume))


def _write_table(writer: Writer, path: Path, plan: TablePlan, blocks: Iterator[Keyed]) -> None:
    writer(path, (block for _, block in blocks if len(block)), plan)


def _check_file(output: Path, inputs: Inputs) -> None:
    check_output(output, inputs.paths)
    if os.path.isdir(output):
        raise OutputError(f"{output}: is a folder; name a file")


def _gsf_copies(output: Path, inputs: Inputs) -> dict[str, Path]:
    """Where the flagged copy of each source goes."""
    one_file = output.suffix.lower() == ".gsf"
    others = [source for source in inputs.sources if source.format != "gsf"]
    if not one_file and (others or (output.suffix and not os.path.isdir(output))):
        raise OutputError(
            f"{output}: the extension names no format for soundings; use {', '.join(written_suffixes())} or, "
            "for GSF inputs, .gsf or a folder"
        )
    if others:
        raise OutputError(
            f"{output}: GSF is written only as a flagged copy of a GSF, which {others[0].path} is not; "
            f"use {', '.join(written_suffixes())}"
        )
    if one_file and len(inputs.sources) > 1:
        raise OutputError(
            f"{output}: one GSF cannot hold {len(inputs.sources)} lines; give a folder for the copies"
        )
    check_output(output, inputs.paths)
    copies = {
        source.name: output if one_file else output / f"{source.name.removesuffix(source.path.suffix)}.gsf"
        for source in inputs.sources
    }
    for path in copies.values():
        _check_file(path, inputs)
    return copies


def _copy_gsf(inputs: Inputs, copies: dict[str, Path], blocks: Iterator[Keyed]) -> None:
    from leadline.formats.gsf_flags import copy_with_flags

    paths = {source.name: source.path for source in inputs.sources}
    for name, of_one_file in groupby(blocks, lambda keyed: keyed[0][0]):
        copy_with_flags(paths[name], copies[name], (block for _, block in of_one_file))


@contextmanager
def _in_background(consume: Callable[[Iterator[Keyed]], None]) -> Iterator[Write]:
    """Feed a function that wants an iterator, on a thread, so that writing overlaps the work."""
    queue: Queue[Keyed | None] = Queue(maxsize=2)
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(consume, iter(queue.get, None))

        def put(item: Keyed | None) -> None:
            while not job.done():
                with suppress(Full):
                    return queue.put(item, timeout=0.05)

        def write(key: tuple[str, int], soundings: Soundings) -> None:
            put((key, soundings))
            if job.done():
                job.result()

        try:
            yield write
        finally:
            put(None)
        job.result()
