"""Fills the report's template."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from leadline.formats.crs import title
from leadline.survey.record import SurveyRecord

#: What one sensor's template needs besides the record.
Part = dict[str, Any]

#: Of a table. Longer lists are left to the survey's other files.
_MOST_ROWS = 100


def write_report(path: Path, record: SurveyRecord, *parts: Part) -> None:
    loader = FunctionLoader(lambda name: files(__package__).joinpath(name).read_text(encoding="utf-8"))
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(number=_number, share=_share, area=_area, degrees=_degrees)
    values = {name: value for part in parts for name, value in part.items()}
    page = environment.get_template("report.html.jinja").render(
        survey=record, crs=_crs_name(record.crs), most_rows=_MOST_ROWS, **values
    )
    # A file's name need not be valid Unicode.
    path.write_text(page, encoding="utf-8", errors="replace")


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


def _area(area: float) -> str:
    return f"{area:,.0f} m²" if area < 1e5 else f"{area / 1e6:,.{2 if area < 1e8 else 0}f} km²"


def _degrees(position: tuple[float, float]) -> str:
    longitude, latitude = position
    return f"{abs(latitude):.6f}° {'NS'[latitude < 0]}, {abs(longitude):.6f}° {'EW'[longitude < 0]}"
