"""The page of a substrate benchmark."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from leadline.model.grid import Window
from leadline.model.soundings import Array
from leadline.reporting.pages import write_page
from leadline.reporting.pictures import data_address, shaded, shading
from leadline.reporting.plots import confusion_picture, picture, plot

_UNTESTED = 232, 236, 239


def write_substrate_page(
    path: Path,
    figures: Mapping[str, Any],
    colours: Sequence[tuple[int, int, int]],
    maps: Sequence[tuple[Array, Mapping[str, Array], Window]],
    cell: float,
) -> None:
    """Each of `maps` is a window's depths, thinned, with classes by method; -1 is outside the test."""
    names = [each["name"] for each in figures["classes"]]
    inks = {name: f"#{bytes(colour).hex()}" for name, colour in zip(names, colours, strict=True)}
    palette, rows = np.array([*colours, _UNTESTED]), []
    for depth, classes, window in maps:
        light = np.nan_to_num(shading(depth, cell * window.width / depth.shape[1]), nan=1)
        drawn = {
            name: data_address(shaded(palette[each], light), np.isfinite(depth))
            for name, each in classes.items()
        }
        rows.append({"pictures": drawn, "width": window.width * cell, "height": window.height * cell})
    kept = figures["methods"]["kept model"]
    short = [name if len(name) <= 14 else f"{name[:13]}…" for name in names]
    write_page(
        path,
        "substrate_benchmark.html.jinja",
        **figures,
        kept=kept,
        inks=inks,
        maps=rows,
        confusion=confusion_picture(np.array(kept["confusion"]), short, short),
        sweep=_sweep_picture(figures["thresholds"], inks),
    )


def _sweep_picture(thresholds: Mapping[str, Any], inks: Mapping[str, str]) -> str:
    with plot() as axes:
        for name, rows in thresholds.items():
            axes.plot(*np.array([(row["threshold"], row["dice"]) for row in rows], float).T, color=inks[name])
        axes.set(xlabel="Threshold", ylabel="Dice of the class", xlim=(0, 1), ylim=(0, 1))
        return picture(axes)
