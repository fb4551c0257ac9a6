"""The soundings of a job, opened, named and brought into one CRS."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from leadline.formats.registry import Kind
from leadline.formats.source import InputFile, Source
from leadline.model.progress import Progress, silent
from leadline.model.soundings import Soundings
from leadline.survey.folder import SOUNDINGS, is_survey
from leadline.survey.input_files import reading
from leadline.survey.opening import InputsLike, Options, open_all


@dataclass(frozen=True)
class Inputs:
    #: In input order. Their names are unique, and the same in any order.
    sources: tuple[Source, ...]
    #: The working CRS; None for metres in an unnamed system.
    crs: str | None

    @classmethod
    def among(cls, sources: Iterable[InputFile], crs: str | None) -> Self:
        return cls(tuple(source for source in sources if isinstance(source, Source)), crs)

    @property
    def paths(self) -> list[Path]:
        return [source.path for source in self.sources if source.on_disk]

    def blocks(
        self, progress: Progress = silent, step: str = "Reading"
    ) -> Iterator[tuple[tuple[str, int], Soundings]]:
        """Every block of every source, keyed by the source's name and the block's number in it."""
        sizes = [_size(source) for source in self.sources]
        done, total = 0, sum(sizes)
        progress(step, 0.0)
        for source, size in zip(self.sources, sizes, strict=True):
            with reading(source.path):
                for number, block in enumerate(_reviewed(source, source.blocks(self.crs))):
                    progress(step, (done + size * source.share_read) / total)
                    yield (source.name, number), block
            done += size
        progress(step, 1.0)


def open_inputs(
    inputs: InputsLike, *, crs: str | None = None, positive: str | None = None, keep_empty: bool = False
) -> Inputs:
    """Open files, folders, wildcards and soundings. What is passed over or assumed is logged."""
    options = Options(crs=crs, positive=positive, keep_empty=keep_empty)
    return Inputs.among(*open_all(inputs, [Kind.SOUNDINGS], options))


def _reviewed(source: Source, blocks: Iterator[Soundings]) -> Iterator[Soundings]:
    """A survey's own table is read with every decision, even those not yet written to it."""
    survey = source.path.resolve().parent.parent
    if not (source.on_disk and survey / SOUNDINGS == source.path.resolve() and is_survey(survey)):
        return blocks
    from leadline.survey.review.reviewed import with_pending

    return with_pending(survey, blocks)


def _size(source: Source) -> int:
    with reading(source.path):
        return source.size
