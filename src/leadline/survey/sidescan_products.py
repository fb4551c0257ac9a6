"""The mosaic and the contacts of a survey, from one reading of its lines."""

from dataclasses import dataclass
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
from leadline.survey.sidescan_inputs import SidescanInputs
from leadline.survey.sidescan_lines import LineSummary, prepared_runs


@dataclass(frozen=True)
class SidescanProducts:
    lines: tuple[LineSummary, ...]
    #: None where no line could be mapped.
    mosaic: MosaicSummary | None
    #: Surest first.
    contacts: list[Contact]


def write_products(
    staged: Path,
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

    def work(run: PreparedRun) -> Seen:
        blend.add(run)
        return search.look(run)

    contacts = search.contacts(list(prepared_runs(inputs.lines, work, threads, progress, heading)))
    write_contacts(staged / folder.CONTACTS, contacts, inputs.crs)
    mosaic = blend.write(staged / folder.MOSAIC, threads, progress) if blend.has_imagery else None
    return SidescanProducts(blend.lines, mosaic, contacts)
