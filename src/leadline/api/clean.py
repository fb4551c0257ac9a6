"""Flag the false soundings."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import overload

from leadline.formats.outputs import scratch_folder
from leadline.model.errors import OptionError
from leadline.model.places import DoubtfulPlace, LineOffset
from leadline.model.progress import Progress, silent
from leadline.model.soundings import Soundings, concatenate
from leadline.survey.cleaning import clean_survey
from leadline.survey.inputs import open_inputs
from leadline.survey.opening import InputsLike
from leadline.survey.outputs import sounding_writer
from leadline.survey.workers import thread_count


@dataclass(frozen=True)
class Cleaned:
    output: Path
    soundings: int
    #: Earlier rejections included.
    rejected: int
    newly_rejected: int
    doubtful: int
    #: Most dangerous first.
    places: list[DoubtfulPlace]
    offsets: list[LineOffset]

    def __str__(self) -> str:
        return (
            f"Wrote {self.output}: {self.soundings:,} soundings, {self.newly_rejected:,} rejected now and "
            f"{self.rejected - self.newly_rejected:,} earlier; {self.doubtful:,} doubtful in "
            f"{len(self.places):,} place{'s' * (len(self.places) != 1)}"
        )


@overload
def clean(
    inputs: InputsLike,
    output: None = None,
    *,
    method: str = ...,
    crs: str | None = ...,
    positive: str | None = ...,
    threads: int | None = ...,
    progress: Progress = ...,
) -> Soundings: ...
@overload
def clean(
    inputs: InputsLike,
    output: str | os.PathLike[str],
    *,
    method: str = ...,
    crs: str | None = ...,
    positive: str | None = ...,
    threads: int | None = ...,
    progress: Progress = ...,
) -> Cleaned: ...
def clean(
    inputs: InputsLike,
    output: str | os.PathLike[str] | None = None,
    *,
    method: str = "default",
    crs: str | None = None,
    positive: str | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> Cleaned | Soundings:
    """Give every sounding a score, a reason and a verdict: kept, doubtful or rejected.

    They are written in the format of the output's extension or, with no output, returned in memory.
    """
    if method.lower() != "default":
        raise OptionError(f"there is no cleaning method called {method!r}; leave it out to use the default")
    threads, opened = thread_count(threads), open_inputs(inputs, crs=crs, positive=positive)
    if output is None:
        with scratch_folder(None) as scratch:
            survey = clean_survey(opened, scratch, threads=threads, progress=progress)
            return concatenate([block for _, block in survey.blocks()])
    with sounding_writer(output, opened) as write, scratch_folder(Path(output)) as scratch:
        survey = clean_survey(opened, scratch, threads=threads, progress=progress)
        for key, block in survey.blocks():
            write(key, block)
    counts = survey.soundings, survey.rejected, survey.newly_rejected, survey.doubtful
    return Cleaned(Path(output), *counts, survey.places, survey.offsets)
