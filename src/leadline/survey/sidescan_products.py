"""The mosaic and the contacts of a survey, from one reading of its lines."""

from dataclasses import dataclass, replace
from pathlib import Path

from leadline.contacts.search import Search
from leadline.contacts.sightings import Seen
from leadline.formats.contact_writers import write_contacts
from leadline.model.contacts import Contact
from leadline.model.errors import InputError
from leadline.model.progress import Progress
from leadline.sidescan.prepared import PreparedRun
from leadline.survey import folder
from leadline.survey.input_files import pass_over
from leadline.survey.mosaic import Mosaic, MosaicSummary
from leadline.survey.review.findings import Findings
from leadline.survey.review.waterfall_store import GreyRun, WaterfallStore, grey_run
from leadline.survey.sidescan_inputs import SidescanInputs
from leadline.survey.sidescan_lines import LineSummary, prepared_runs

#: Candidates down to this score are kept for the review, but only so many of those too faint to list.
_FAINTEST, _MOST_FAINT = 0.05, 3000


@dataclass(frozen=True)
class SidescanProducts:
    lines: tuple[LineSummary, ...]
    #: None where no line could be mapped.
    mosaic: MosaicSummary | None
    #: Surest first.
    contacts: list[Contact]


def write_products(
    staged: Path,
    findings: Findings,
    inputs: SidescanInputs,
    blend: Mosaic,
    search: Search,
    heading: str,
    threads: int,
    progress: Progress,
) -> SidescanProducts:
    pass_over(
        InputError(f"the multibeam in {line.name}: only side-scan is read from XTF; export GSF to grid it")
        for line in inputs.lines
        if line.holds_multibeam()
    )

    def work(run: PreparedRun) -> tuple[Seen, GreyRun]:
        blend.add(run)
        return search.look(run), grey_run(run)

    seen, waterfalls = [], WaterfallStore(findings)
    for sights, grey in prepared_runs(inputs.lines, work, threads, progress, heading):
        seen.append(sights)
        waterfalls.add(grey)
    candidates = replace(search, min_score=min(search.min_score, _FAINTEST)).contacts(seen)
    contacts = [contact for contact in candidates if contact.score >= search.min_score]
    waterfalls.finish(candidates[: len(contacts) + _MOST_FAINT])
    write_contacts(staged / folder.CONTACTS, contacts, inputs.crs)
    mosaic = blend.write(staged / folder.MOSAIC, threads, progress) if blend.has_imagery else None
    return SidescanProducts(blend.lines, mosaic, contacts)
