"""How long work reports its progress without knowing who listens."""

from collections.abc import Callable

#: Called with the name of the current step and the share of it that is done, from 0 to 1.
Progress = Callable[[str, float], None]


def silent(step: str, done: float) -> None:
    """Report nothing."""
