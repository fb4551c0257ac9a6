"""The errors of upscaled depths, always beside those of bicubic and mean-preserving bicubic."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from leadline.model.soundings import Array
from leadline.upscaling.blocks import block_rms, p_value
from leadline.upscaling.method import Pair

BASELINES = ("bicubic", "mean-preserving")
SIGNIFICANT = 0.05


class Errors(NamedTuple):
    """Of one method on one pair, in metres."""

    rmse: float
    by_block: Array
    #: The share of cells within the method's 95% band, if it gives one.
    inside: float | None = None


def errors_of(pair: Pair, predicted: Array, band: Array | None = None) -> Errors:
    misses, known = predicted - pair.fine, np.isfinite(pair.fine)
    inside = None if band is None else float(np.mean(np.abs(misses[known]) <= band[known]))
    rmse = float(np.sqrt(np.mean(np.square(misses[known]), dtype="f8")))
    return Errors(rmse, block_rms(misses, pair.factor), inside)


def scores(errors: Mapping[str, Errors]) -> dict[str, dict[str, Any]]:
    """By method. A gain is the share by which its RMSE lies below a baseline's."""
    return {
        name: {
            "rmse": own.rmse,
            "blocks": len(own.by_block),
            "block_rmse": float(own.by_block.mean()),
            "standard_error": float(own.by_block.std() / np.sqrt(max(len(own.by_block) - 1, 1))),
            "inside_band": own.inside,
            "against": {baseline: _against(own, errors[baseline]) for baseline in BASELINES},
        }
        for name, own in errors.items()
    }


def summary(rows: Sequence[Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """By method and baseline: the mean gain of the regions, and in how many it is significant."""
    methods: dict[str, dict[str, Any]] = {name: {} for name in rows[0]["methods"]} if rows else {}
    for name, result in methods.items():
        for baseline in BASELINES:
            each = [row["methods"][name]["against"][baseline] for row in rows]
            verdicts = [one["verdict"] for one in each]
            result[baseline] = {
                "gain": float(np.mean([one["gain"] for one in each])),
                **{verdict: verdicts.count(verdict) for verdict in ("better", "worse")},
            }
    return methods


def summary_table(test: Mapping[str, Any]) -> str:
    """Plain text."""
    lines = [f"{'RMSE below':<16}" + "".join(f"{name:>17}{'better':>8}{'worse':>7}" for name in BASELINES)]
    for name, against in test["summary"].items():
        cells = (f"{each['gain']:>z17.1%}{each['better']:>8}{each['worse']:>7}" for each in against.values())
        lines.append(f"{name:<16}" + "".join(cells))
    return "\n".join(lines)


def _against(own: Errors, baseline: Errors) -> dict[str, Any]:
    p = p_value(own.by_block, baseline.by_block)
    lower = own.by_block.mean() < baseline.by_block.mean()
    return {
        # Errors under a tenth of a millimetre are rounding.
        "gain": (baseline.rmse - own.rmse) / baseline.rmse if baseline.rmse > 1e-4 else 0.0,
        "p": p,
        "p_unpaired": p_value(own.by_block, baseline.by_block, paired=False),
        "verdict": "no different" if p >= SIGNIFICANT else "better" if lower else "worse",
    }
