"""Round numbers along an axis."""

import math
from typing import NamedTuple


class Tick(NamedTuple):
    #: In the units of the drawing.
    at: float
    label: str


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10 and so on that is no smaller."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * digit for digit in (1, 2, 5, 10, 20) if power * digit >= least)


def ticks(low: float, high: float, start: float, end: float, most: int) -> list[Tick]:
    """For an axis that runs from `low` at `start` to `high` at `end`."""
    step = round_step((high - low) / most)
    decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
    values = (number * step for number in range(math.ceil(low / step), math.floor(high / step) + 1))
    return [
        Tick(
            round(start + (value - low) / (high - low) * (end - start), 1),
            f"{value:,.{decimals}f}".replace("-", "−"),
        )
        for value in values
    ]
