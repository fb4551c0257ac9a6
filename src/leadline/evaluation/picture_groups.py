"""Which pictures show the same ground."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from leadline.formats.small_text import read_text
from leadline.model.labels import LabelledPicture
from leadline.model.progress import Progress, silent


def group_names(pictures: Sequence[LabelledPicture], progress: Progress = silent) -> list[str]:
    listed = cache(_listed)
    return [listed(one.path.parent).get(one.path.stem.lower(), one.digest) for one in pictures]


def _listed(folder: Path) -> dict[str, str]:
    file = next(filter(Path.is_file, (above / "groups.tsv" for above in (folder, *folder.parents))), None)
    rows = (re.split(r"[\t,;]", line) for line in read_text(file).splitlines()) if file else ()
    return {Path(row[0]).stem.lower(): row[1].strip() for row in rows if len(row) > 1}
