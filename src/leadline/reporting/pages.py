"""Fills the template of a page that needs no other file."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined


def write_page(path: Path, template: str, /, **values: Any) -> None:
    loader = FunctionLoader(lambda name: files(__package__).joinpath(name).read_text(encoding="utf-8"))
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(number=_number, share=_share, area=_area, degrees=_degrees)
    # A file's name need not be valid Unicode.
    path.write_text(environment.get_template(template).render(values), encoding="utf-8", errors="replace")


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
