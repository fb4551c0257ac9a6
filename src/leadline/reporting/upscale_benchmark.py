"""The page of an upscaling benchmark."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from leadline.model.soundings import Array
from leadline.reporting.pages import write_page
from leadline.reporting.pictures import (
    DEPTH_COLOURS,
    colour_scale,
    data_address,
    exaggeration,
    shaded,
    shading,
)
from leadline.reporting.plots import COLOURS, INK, picture, plot
from leadline.upscaling.blocks import block_rms, spread
from leadline.upscaling.methods import METHODS
from leadline.upscaling.pairs import Region

_INKS = {"better": COLOURS[0], "no different": COLOURS[5], "worse": COLOURS[3]}


def write_upscale_page(
    path: Path,
    figures: Mapping[str, Any],
    regions: Sequence[Region],
    views: Mapping[str, Sequence[Mapping[str, Array]]],
) -> None:
    """`views` holds, for each row of each test, one piece of ground as measured and by each method."""
    titled = {region.title: region for region in regions}
    drawn = {
        test: [
            {"bars": _bars(row["methods"]), **_reliefs(view, row["methods"], titled[row["region"]])}
            for row, view in zip(figures["tests"][test]["regions"], each, strict=True)
        ]
        for test, each in views.items()
    }
    fine, coarse = [each.pair.fine for each in regions], [_coarse_under_truth(each) for each in regions]
    rough_fine = [block_rms(depth, figures["factor"], centred=True) for depth in fine]
    rough_coarse = [block_rms(depth, centred=True) for depth in coarse]
    write_page(
        path,
        "upscale_benchmark.html.jinja",
        **figures,
        drawn=drawn,
        inks=[COLOURS[number % len(COLOURS)] for number in range(len(regions))],
        hypsometry=_distributions(fine, coarse, "Depth (m)"),
        roughness=_distributions(rough_fine, rough_coarse, "Standard deviation of depth in a block (m)"),
    )


def _coarse_under_truth(region: Region) -> Array:
    coarse, fine, _ = region.pair
    known = np.isfinite(fine).reshape(len(coarse), region.pair.factor, coarse.shape[1], -1).any((1, 3))
    return np.where(known, coarse, np.nan)


def _distributions(fine: Sequence[Array], coarse: Sequence[Array], label: str) -> str:
    """Kernel densities with Silverman's bandwidth, each scaled to its fine grid's peak."""
    from scipy.ndimage import gaussian_filter1d

    samples = [[each[np.isfinite(each)] for each in both] for both in zip(fine, coarse, strict=True)]
    low, high = min(own.min() for own, _ in samples), max(np.quantile(own, 0.995) for own, _ in samples)
    edges = np.linspace(low, 1.05 * high - 0.05 * low + 0.01, 301)
    with plot() as axes:
        for number, both in enumerate(samples):
            width = max(1.06 * both[1].std() * len(both[1]) ** -0.2 / (edges[1] - edges[0]), 1)
            shares = [gaussian_filter1d(np.histogram(each, edges)[0] / len(each), width) for each in both]
            for share, style in zip(shares, ("-", ":"), strict=True):
                axes.plot(edges[1:], share / shares[0].max(), style, color=COLOURS[number % len(COLOURS)])
        axes.set(xlabel=label, ylabel="Relative frequency", yticks=[], ylim=(0, 1.4))
        return picture(axes)


def _bars(methods: Mapping[str, Any]) -> str:
    with plot(4.6, 0.7 + 0.3 * len(methods)) as axes:
        axes.barh(
            list(methods),
            [each["block_rmse"] for each in methods.values()],
            xerr=[each["standard_error"] for each in methods.values()],
            color=[_INKS[each["against"]["bicubic"]["verdict"]] for each in methods.values()],
            error_kw={"ecolor": INK, "linewidth": 1},
        )
        axes.axvline(methods["bicubic"]["block_rmse"], color=INK, linewidth=0.8, linestyle=":")
        axes.set(xlabel="Mean RMSE of a block (m)", ylim=(len(methods) - 0.5, -0.5))
        axes.grid(False, axis="y")
        return picture(axes)


def _reliefs(view: Mapping[str, Array], methods: Mapping[str, Any], region: Region) -> dict[str, Any]:
    """The baselines, the best classical learner and the best network, in one light and one colour scale."""
    learners = [name for name in methods if name in METHODS and METHODS[name].learns]
    networks = [name for name in methods if name not in METHODS]
    best = [min(kind, key=lambda name: methods[name]["rmse"]) for kind in (learners, networks) if kind]
    measured, factor = view["measured"], region.pair.factor
    cell = region.cell / factor
    scale, gain = colour_scale(DEPTH_COLOURS, measured, 0.01), 2 * exaggeration(measured, cell)
    reliefs = {}
    for name in "coarse", "bicubic", "mean-preserving", *best, "measured":
        step = factor if name == "coarse" else 1
        light = spread(np.nan_to_num(shading(view[name][::step, ::step], cell * step, gain), nan=1), step)
        reliefs[name] = data_address(shaded(scale.paint(view[name]), light), np.isfinite(measured))
    return {"reliefs": reliefs, "kilometres": measured.shape[1] * cell / 1000}
