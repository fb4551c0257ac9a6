"""Raw soundings to a survey folder: cleaned, gridded and reported."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from leadline.bathymetry.gridding.methods import METHODS
from leadline.model.progress import Progress, silent
from leadline.model.soundings import Soundings
from leadline.reporting.evidence import Evidence
from leadline.reporting.report import write_report
from leadline.survey import folder
from leadline.survey.cleaning import CleanedSurvey, clean_survey
from leadline.survey.grid_output import VERTICAL_REFERENCE, GridSummary, write_grid
from leadline.survey.gridding import check_cell, name_of, prepare_grid
from leadline.survey.inputs import Inputs, InputsLike, open_inputs
from leadline.survey.outputs import sounding_writer
from leadline.survey.point_index import BlockKey
from leadline.survey.record import (
    Counts,
    InputRecord,
    SurveyRecord,
    noting_warnings,
    write_places,
    write_record,
)
from leadline.survey.workers import thread_count


@dataclass(frozen=True)
class Processed:
    output: Path
    counts: Counts
    grid: GridSummary

    @property
    def report(self) -> Path:
        return self.output / folder.REPORT

    def __str__(self) -> str:
        counts = self.counts
        return (
            f"{counts.soundings:,} soundings: {counts.newly_rejected:,} rejected now, "
            f"{counts.rejected - counts.newly_rejected:,} earlier; {counts.doubtful:,} doubtful in "
            f"{counts.doubtful_places:,} place{'s' * (counts.doubtful_places != 1)}\n"
            f"Grid: {self.grid}\nReport: {self.report}"
        )


def process(
    inputs: InputsLike,
    output: str | os.PathLike[str],
    *,
    cell: float | None = None,
    crs: str | None = None,
    positive: str | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> Processed:
    """Clean and grid soundings, and write them to the folder `output` with the grid and a report.

    `cell` is in metres, and is chosen from the soundings if left out. An earlier survey in the folder is
    replaced, but only once the new one is whole; other files there are left alone.
    """
    output, threads, method = Path(output), thread_count(threads), METHODS["cube"]
    check_cell(cell)
    with noting_warnings() as warnings:
        opened = open_inputs(inputs, crs=crs, positive=positive)
        with folder.survey_folder(output, opened.paths) as (staged, scratch):
            cleaned = clean_survey(opened, scratch, threads=threads, progress=progress)
            evidence, ledger = Evidence(cleaned.places, cleaned.rejected), _Ledger(opened)
            with sounding_writer(staged / folder.SOUNDINGS, opened) as write:

                def blocks() -> Iterator[tuple[BlockKey, Soundings]]:
                    for key, soundings in cleaned.blocks():
                        write(key, soundings)
                        evidence.add(soundings)
                        ledger.add(key, soundings)
                        yield key, soundings

                grid = prepare_grid(name_of(opened), blocks(), scratch, method, cell, threads)
            record = SurveyRecord(
                name=grid.name,
                leadline_version=version("leadline"),
                created=datetime.now(UTC).isoformat(timespec="seconds"),
                recipe={
                    "cleaning": "default",
                    "gridding": method.name,
                    "cell": cell,
                    "crs": crs,
                    "positive": positive,
                },
                crs=opened.crs,
                vertical_reference=VERTICAL_REFERENCE,
                sign_assumed=grid.sign_assumed,
                inputs=ledger.records(),
                counts=_counts(cleaned),
                grid=write_grid(staged / folder.DEPTH, grid, threads, progress),
                line_offsets=cleaned.offsets,
                warnings=warnings,
            )
            write_places(staged / folder.DOUBTFUL, cleaned.places, opened.crs)
            write_report(staged / folder.REPORT, record, cleaned.places, evidence, staged / folder.DEPTH)
            write_record(staged / folder.RECORD, record)
    return Processed(output, record.counts, record.grid)


class _Ledger:
    """Counts the soundings of each input."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._soundings, self._rejected = Counter[str](), Counter[str]()

    def add(self, key: BlockKey, soundings: Soundings) -> None:
        self._soundings[key[0]] += len(soundings)
        self._rejected[key[0]] += int(soundings.rejected.sum())

    def records(self) -> list[InputRecord]:
        files = set(self._inputs.paths)
        return [
            InputRecord(
                name=source.name,
                path=str(source.path.absolute()) if source.path in files else None,
                size=source.path.stat().st_size if source.path in files else None,
                format=source.format,
                soundings=self._soundings[source.name],
                rejected=self._rejected[source.name],
            )
            for source in self._inputs.sources
        ]


def _counts(cleaned: CleanedSurvey) -> Counts:
    return Counts(
        soundings=cleaned.soundings,
        rejected=cleaned.rejected,
        newly_rejected=cleaned.newly_rejected,
        doubtful=cleaned.doubtful,
        doubtful_places=len(cleaned.places),
        by_reason={
            reason.label: count for reason, count in sorted(cleaned.counts.items()) if reason and count
        },
    )
