"""Labelled pictures from any source: label files, or the decisions in a reviewed survey."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from leadline.evaluation.label_files import PathsLike, as_paths
from leadline.evaluation.labelled import read_labelled
from leadline.evaluation.yolo_export import write_frames
from leadline.formats.outputs import scratch_folder
from leadline.model.errors import InputError
from leadline.model.labels import LabelledPicture
from leadline.model.progress import Progress, silent
from leadline.survey.contact_frames import Frame, contact_frames
from leadline.survey.folder import RECORD
from leadline.survey.journal import read_journal
from leadline.survey.review.reviewed import reviewed_contacts
from leadline.survey.review.state import Decided, Found
from leadline.survey.sidescan_inputs import open_sidescan


@contextmanager
def opened_labels(paths: PathsLike, progress: Progress = silent) -> Iterator[list[LabelledPicture]]:
    """The pictures that are cut from a survey's lines last only as long as the block."""
    given = as_paths(paths)
    surveys = [number for number, path in enumerate(given) if (path / RECORD).is_file()]
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder(None)) if surveys else Path()
        for number in surveys:
            folder = scratch / given[number].resolve().name
            folder = folder.with_name(f"{folder.name} {number + 1}") if folder.exists() else folder
            _cut_frames(given[number], folder, progress)
            given[number] = folder
        yield read_labelled(given, progress)


def _cut_frames(survey: Path, folder: Path, progress: Progress) -> None:
    reviewed = reviewed_contacts(survey)
    judged = reviewed.contacts
    lines = {view.source for contact in judged for view in contact.views} & reviewed.paths.keys()
    if not lines:
        raise InputError(
            f"{survey}: none of its contacts has been judged; review some with 'leadline review'"
        )
    for path in (reviewed.paths[line] for line in sorted(lines)):
        if not path.is_file():
            raise InputError(
                f"{path}: this line of {survey} is missing; put it back, or process the survey again"
            )
    inputs = open_sidescan(
        [reviewed.paths[line] for line in lines], crs=reviewed.crs, frequency=reviewed.frequency
    )
    for line in inputs.lines:
        line.name = next(name for name in lines if reviewed.paths[name].samefile(line.path))
    states = Decided(Found(survey), read_journal(survey)).contacts
    waiting = [state.now.contact for state in states if state.item.status == "open" and not state.item.faint]
    unfinished = []

    def finished(frame: Frame) -> bool:
        """An object with no box would be learned as seabed."""
        if min(frame.boxes) < len(judged) <= max(frame.boxes):
            unfinished.append(frame.name)
        return max(frame.boxes) < len(judged)

    frames = contact_frames(judged + waiting, inputs, None, progress)
    if not write_frames(folder, filter(finished, frames), judged):
        raise InputError(f"{survey}: every judged contact lies near one that is not; finish the review")
    if unfinished:
        logging.getLogger("leadline").warning(
            f"{survey}: frames that show a contact not yet judged are left out ({len(unfinished):,})"
        )
