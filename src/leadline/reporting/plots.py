"""Matplotlib figures in the report's colours, as pictures that a page can hold."""

import base64
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from leadline.model.soundings import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK, SOFT, LINE = "#14232f", "#586876", "#dbe2e8"
#: Told apart by colour-blind eyes too.
COLOURS = ("#1769c2", "#f08a00", "#0f9b8e", "#c9253b", "#7a4fb5", "#7f97a8", "#8a5200", "#14232f")
_STYLE: Any = {
    "font.size": 9.5,
    "text.parse_math": False,  # A file's name may hold dollar signs.
    "text.color": INK,
    "axes.labelcolor": SOFT,
    "axes.edgecolor": LINE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": LINE,
    "xtick.color": SOFT,
    "ytick.color": SOFT,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "svg.hashsalt": "leadline",
}


@contextmanager
def plot(width: float = 5.4, height: float = 3.8) -> Iterator["Axes"]:
    """Axes of this size in inches. Draw on them, and call `picture`, within the block."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE):
        axes = Figure((width, height), layout="constrained").subplots()
        axes.set_prop_cycle(color=COLOURS)
        yield axes


def picture(axes: "Axes") -> str:
    """The figure as the `src` of an HTML image."""
    figure, file = axes.get_figure(root=True), io.BytesIO()
    assert figure
    figure.savefig(file, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(file.getvalue()).decode()}"


def confusion_picture(matrix: Array, true_names: Sequence[str], called_names: Sequence[str]) -> str:
    """Counts, shaded by their share of the row."""
    from matplotlib.colors import LinearSegmentedColormap

    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    with plot(max(5.4, 1.5 + 0.8 * len(called_names)), max(3.2, 0.9 + 0.5 * len(true_names))) as axes:
        shades = LinearSegmentedColormap.from_list("", ["#f4f7f9", COLOURS[0]])
        axes.pcolormesh(shares, cmap=shades, vmin=0, vmax=1, edgecolors="white", linewidth=2)
        for (row, column), count in np.ndenumerate(matrix):
            colour = "white" if shares[row, column] > 0.6 else INK
            axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", color=colour)
        axes.set_xticks(np.arange(len(called_names)) + 0.5, called_names)
        axes.set_yticks(np.arange(len(true_names)) + 0.5, true_names)
        axes.set(xlabel="Called", ylabel="Labelled", ylim=(len(true_names), 0), frame_on=False)
        axes.grid(False)
        return picture(axes)
