"""Raw multibeam and side-scan to a survey folder with a report."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from leadline.bathymetry.gridding.methods import METHODS
from leadline.formats.registry import Kind
from leadline.model.contacts import Contact
from leadline.model.progress import Progress, silent
from leadline.model.soundings import Soundings
from leadline.reporting.depths import depth_part
from leadline.reporting.evidence import Evidence
from leadline.reporting.report import Part, write_report
from leadline.reporting.sidescan import sidescan_part
from leadline.survey import folder
from leadline.survey.cleaning import clean_survey
from leadline.survey.detection import contact_search
from leadline.survey.grid_output import VERTICAL_REFERENCE, GridSummary, write_grid
from leadline.survey.gridding import check_cell, prepare_grid
from leadline.survey.inputs import Inputs
from leadline.survey.mosaic import Mosaic, MosaicSummary
from leadline.survey.opening import InputsLike, Options, name_of, open_all
from leadline.survey.outputs import sounding_writer
from leadline.survey.point_index import BlockKey
from leadline.survey.record import (
    ContactCounts,
    Counts,
    InputRecord,
    SurveyRecord,
    noting_warnings,
    write_places,
    write_record,
)
from leadline.survey.sidescan_inputs import SidescanInputs
from leadline.survey.sidescan_lines import check_heading
from leadline.survey.sidescan_products import write_products
from leadline.survey.workers import thread_count

_GRIDDING = "cube"


@dataclass(frozen=True)
class Processed:
    """What a survey lacks is None."""

    output: Path
    counts: Counts | None
    grid: GridSummary | None
    mosaic: MosaicSummary | None
    #: Surest first.
    contacts: list[Contact] | None = field(repr=False)
    #: Of the side-scan.
    pings_with_no_bottom: int = 0

    @property
    def report(self) -> Path:
        return self.output / folder.REPORT

    def __str__(self) -> str:
        rows = [f"{self.counts}", f"Grid: {self.grid}"] if self.counts else []
        if self.contacts is not None:
            rows.append(f"Mosaic: {self.mosaic or 'none, since no line could be mapped'}")
            rows.append(f"Contacts: {ContactCounts.of(self.contacts)}")
            if self.pings_with_no_bottom:
                rows[-1] += f"; {self.pings_with_no_bottom:,} pings show no bottom, and are not cleared"
        return "\n".join([*rows, f"Report: {self.report}"])


def process(
    inputs: InputsLike,
    output: str | os.PathLike[str],
    *,
    cell: float | None = None,
    crs: str | None = None,
    positive: str | None = None,
    frequency: float | None = None,
    layback: float | None = None,
    heading: str = "logged",
    threads: int | None = None,
    progress: Progress = silent,
) -> Processed:
    """Clean and grid soundings, mosaic and search side-scan, and write it all to the folder `output`.

    `cell`, in metres, is the depth grid's or, with no soundings, the mosaic's. An earlier survey in the
    folder is replaced, but only once the new one is whole; other files there are left alone.
    """
    output, threads = Path(output), thread_count(threads)
    check_cell(cell)
    check_heading(heading)
    options = Options(crs=crs, positive=positive, frequency=frequency, layback=layback)
    with noting_warnings() as warnings:
        sources, working = open_all(inputs, [Kind.SOUNDINGS, Kind.LINE], options)
        soundings, sidescan = Inputs.among(sources, working), SidescanInputs.among(sources, working)
        names = folder.DEPTH_FILES * bool(soundings.sources) + folder.SIDESCAN_FILES * bool(sidescan.lines)
        record = SurveyRecord(
            name=name_of(sources),
            leadline_version=version("leadline"),
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            recipe={"cell": cell, "crs": crs},
            crs=working,
            warnings=warnings,
        )
        parts, contacts = [], None
        with folder.survey_folder(output, soundings.paths + sidescan.paths, names) as (staged, scratch):
            if soundings.sources:
                record.recipe.update(cleaning="default", gridding=_GRIDDING, positive=positive)
                record, part = _depths(record, soundings, staged, scratch, cell, threads, progress)
                parts.append(part)
            if sidescan.lines:
                search, blend = contact_search(), Mosaic(scratch, None if soundings.sources else cell)
                record.recipe.update(detection=search.method, min_score=search.min_score)
                record.recipe.update(frequency=frequency, layback=layback, heading=heading)
                made = write_products(staged, sidescan, blend, search, heading, threads, progress)
                contacts = made.contacts
                record = replace(
                    record,
                    inputs=record.inputs + [InputRecord.of(line) for line in sidescan.lines],
                    sidescan_lines=made.lines,
                    mosaic=made.mosaic,
                    contacts=ContactCounts.of(contacts),
                )
                parts.append(sidescan_part(record, contacts, staged / folder.MOSAIC))
            record = replace(record, files=folder.files_of(staged))
            write_report(staged / folder.REPORT, record, *parts)
            write_record(staged / folder.RECORD, record)
    no_bottom = sum(line.no_bottom for line in record.sidescan_lines)
    return Processed(output, record.counts, record.grid, record.mosaic, contacts, no_bottom)


def _depths(
    record: SurveyRecord,
    inputs: Inputs,
    staged: Path,
    scratch: Path,
    cell: float | None,
    threads: int,
    progress: Progress,
) -> tuple[SurveyRecord, Part]:
    """Clean and grid, and add what came of it to the record."""
    cleaned = clean_survey(inputs, scratch, threads=threads, progress=progress)
    evidence, read, rejected = Evidence(cleaned.places, cleaned.rejected), Counter[str](), Counter[str]()
    with sounding_writer(staged / folder.SOUNDINGS, inputs) as write:

        def blocks() -> Iterator[tuple[BlockKey, Soundings]]:
            for key, soundings in cleaned.blocks():
                write(key, soundings)
                evidence.add(soundings)
                read[key[0]] += len(soundings)
                rejected[key[0]] += int(soundings.rejected.sum())
                yield key, soundings

        grid = prepare_grid(name_of(inputs.sources), blocks(), scratch, METHODS[_GRIDDING], cell, threads)
    record = replace(
        record,
        vertical_reference=VERTICAL_REFERENCE,
        sign_assumed=grid.sign_assumed,
        inputs=[InputRecord.of(each, read[each.name], rejected[each.name]) for each in inputs.sources],
        counts=Counts.of(cleaned),
        grid=write_grid(staged / folder.DEPTH, grid, threads, progress),
        line_offsets=cleaned.offsets,
    )
    write_places(staged / folder.DOUBTFUL, cleaned.places, inputs.crs)
    return record, depth_part(record, cleaned.places, evidence, staged / folder.DEPTH)
