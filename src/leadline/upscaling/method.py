"""What every way of upscaling provides, and what it learns from."""

from numbers import Integral
from typing import NamedTuple, Protocol

from leadline.model.errors import OptionError
from leadline.model.soundings import Array

FACTORS = range(2, 17)


def checked_factor(factor: int) -> int:
    if not isinstance(factor, Integral) or factor not in FACTORS:
        raise OptionError(f"--factor is {factor}; give a whole number from {FACTORS[0]} to {FACTORS[-1]}")
    return int(factor)


class Pair(NamedTuple):
    """Aligned depths of one place, in metres, positive down."""

    #: NaN in holes.
    coarse: Array
    #: A whole factor larger each way, with the same outer edges. NaN where it must not be learnt or scored.
    fine: Array
    #: Whether the coarse cells are means of the fine ones, and not from another sensor.
    means: bool

    @property
    def factor(self) -> int:
        return len(self.fine) // len(self.coarse)


class Upscaler(Protocol):
    """Made for one factor. Threads may call it at once."""

    @property
    def reach(self) -> int:
        """How many coarse cells away a depth can still matter: the halo that a tile needs."""

    def __call__(self, coarse: Array, /) -> Array:
        """Depths with no holes (see `holes.bridged`) to float32 depths with the same outer edges."""
