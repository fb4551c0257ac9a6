"""Fills the report's template."""

import math
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment, FunctionLoader, StrictUndefined

from leadline.formats.crs import title
from leadline.formats.geotiff import read_overview
from leadline.model.places import DoubtfulPlace
from leadline.model.reasons import MEANINGS, Reason
from leadline.reporting import pictures, profiles
from leadline.reporting.evidence import Evidence
from leadline.reporting.maps import MapFrame
from leadline.survey.record import SurveyRecord, geographic

#: The page stays small on any survey: longer lists are left to the survey's other files.
_MOST_PLACES, _MOST_ROWS, _LONGEST_PICTURE = 25, 100, 1400

_EARLIER_COLOUR = "#6d7b87"
_COLOURS = dict.fromkeys(Reason, _EARLIER_COLOUR) | {
    Reason.SPIKE: "#d1352b",
    Reason.BAD_PING: "#e8930c",
    Reason.RIBBON: "#8e44ad",
    Reason.SIDE_LOBE: "#1f6fd0",
    Reason.FALSE_BOTTOM: "#7a4a21",
    Reason.WATER_COLUMN: "#12a17c",
    Reason.NOISE: "#e37bb5",
}


class _Rejection(NamedTuple):
    reason: Reason
    soundings: int
    colour: str
    meaning: str


def write_report(
    path: Path, record: SurveyRecord, places: Sequence[DoubtfulPlace], evidence: Evidence, depth_file: Path
) -> None:
    listed = places[:_MOST_PLACES]
    loader = FunctionLoader(lambda name: files(__package__).joinpath(name).read_text(encoding="utf-8"))
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(number=_number, share=_share, degrees=_degrees)
    page = environment.get_template("report.html.jinja").render(
        survey=record,
        crs=_crs_name(record.crs),
        places=list(zip(listed, geographic(listed, record.crs), strict=True)),
        sections=[(section, profiles.profiles(section)) for section in evidence.sections],
        profile_size=(profiles.WIDTH, profiles.HEIGHT),
        rejections=_rejections(record),
        offsets=sorted(record.line_offsets, key=lambda line: -math.hypot(line.east, line.north, line.down)),
        stride=evidence.stride,
        most_rows=_MOST_ROWS,
        **_maps(depth_file, listed, evidence),
    )
    # A file's name need not be valid Unicode.
    path.write_text(page, encoding="utf-8", errors="replace")


def _maps(depth_file: Path, places: Sequence[DoubtfulPlace], evidence: Evidence) -> dict[str, Any]:
    box, cell, depth, uncertainty = read_overview(depth_file, _LONGEST_PICTURE)
    measured = np.isfinite(depth).sum()
    depth, uncertainty = pictures.enlarged(depth), pictures.enlarged(uncertainty)
    frame, filled, light = MapFrame(box), np.isfinite(depth), pictures.shading(depth, cell)
    depth_scale = pictures.colour_scale(pictures.DEPTH_COLOURS, depth, 0.005)
    uncertainty_scale = pictures.colour_scale(pictures.UNCERTAINTY_COLOURS, uncertainty, 0.01)
    return {
        "frame": frame,
        "picture_cell": cell,
        "enlarged": filled.sum() > measured,
        "markers": frame.markers(places),
        "depth_scale": depth_scale,
        "uncertainty_scale": uncertainty_scale,
        "relief": pictures.data_address(pictures.shaded(depth_scale.paint(depth), light), filled),
        "uncertainty": pictures.data_address(uncertainty_scale.paint(uncertainty), filled),
        "rejected": frame.dots(
            evidence.rejected(), {int(reason): colour for reason, colour in _COLOURS.items()}
        ),
    }


def _rejections(record: SurveyRecord) -> list[_Rejection]:
    counts = record.counts.by_reason
    reasons = [reason for reason in Reason if reason < Reason.OBJECT and reason.label in counts]
    rows = [
        _Rejection(reason, counts[reason.label], _COLOURS[reason], MEANINGS[reason]) for reason in reasons
    ]
    return sorted(rows, key=lambda row: (not row.reason.by_cleaner, -row.soundings))


def _crs_name(crs: str | None) -> str:
    if crs != title(crs):
        return title(crs)
    from pyproj import CRS

    return f"{CRS(crs).name} ({crs})"


def _number(value: float, decimals: int = 0) -> str:
    return f"{value:z,.{decimals}f}".replace("-", "−")


def _share(share: float) -> str:
    """Never rounded to all or nothing."""
    if 0 < share < 0.0001:
        return "<0.01%"
    return ">99.9%" if 0.999 < share < 1 else f"{share:.{2 if 0 < share < 0.01 else 1}%}"


def _degrees(position: tuple[float, float]) -> str:
    longitude, latitude = position
    return f"{abs(latitude):.6f}° {'NS'[latitude < 0]}, {abs(longitude):.6f}° {'EW'[longitude < 0]}"
