"""The report's mosaic, coverage and contact sheet."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from leadline.formats.contact_table import contact_rows, png
from leadline.formats.mosaic_tiff import read_mosaic_overview
from leadline.model.contacts import Contact
from leadline.reporting import pictures
from leadline.reporting.maps import LONGEST_PICTURE, MapFrame
from leadline.reporting.report import Part
from leadline.survey.record import SurveyRecord

#: The page stays small on any survey: longer lists are left to the survey's other files.
_MOST_CARDS, _MOST_LISTED = 48, 200
#: Imaged but not covered, covered once, and covered twice or more.
_COVERAGE_COLOURS = ("#f0a053", "#9fd3c7", "#1d6f86")
_LABELS = {"object": "Object", "wreck": "Wreck or structure", "water_column": "In the water column"}


def sidescan_part(record: SurveyRecord, contacts: Sequence[Contact], mosaic_file: Path) -> Part:
    rows = contact_rows(contacts[:_MOST_LISTED], record.crs)
    for row, contact in zip(rows, contacts, strict=False):
        picture = png(contact) if row["rank"] <= _MOST_CARDS else None
        row.update(
            picture=picture and pictures.png_address(picture),
            title=_LABELS.get(contact.label, contact.label),
            seen_in=contact.seen_in,
        )
    return {
        "cards": rows[:_MOST_CARDS],
        "listed": rows[_MOST_CARDS:],
        "imagery": _maps(mosaic_file, contacts[:_MOST_CARDS]) if record.mosaic else None,
    }


def _maps(mosaic_file: Path, contacts: Sequence[Contact]) -> dict[str, Any]:
    box, cell, grey, coverage = read_mosaic_overview(mosaic_file, LONGEST_PICTURE)
    imaged = np.count_nonzero(grey)
    if pictures.too_sparse(grey > 0):
        layers = [pictures.enlarged(np.where(grey > 0, layer, np.nan)) for layer in (grey, coverage)]
        grey, coverage = np.nan_to_num(layers).astype("u1")
    frame = MapFrame(box)
    greys = [(level,) * 3 for level in range(1, 256)]
    return {
        "frame": frame,
        "cell": cell,
        "enlarged": np.count_nonzero(grey) > imaged,
        "markers": frame.markers(contacts),
        "mosaic": pictures.indexed_address(grey, greys),
        "coverage": pictures.indexed_address(
            (coverage.clip(max=2) + 1) * (grey > 0), [pictures.rgb(colour) for colour in _COVERAGE_COLOURS]
        ),
        "colours": _COVERAGE_COLOURS,
    }
