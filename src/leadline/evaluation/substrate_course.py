"""What to train for a seabed map, and for how long."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from leadline.learning.splits import FOLDS
from leadline.model.errors import OptionError
from leadline.model.progress import Progress, silent
from leadline.substrate.model import SubstrateModel
from leadline.survey.substrate_ground import Ground


class Course(NamedTuple):
    layers: tuple[str, ...]
    seconds: float
    #: A model to fine-tune.
    start: SubstrateModel | None = None
    threads: int | None = None
    checkpoint: Callable[[SubstrateModel], None] = lambda model: None
    progress: Progress = silent
    #: The most that a network takes. By default they follow the amount of labels.
    steps: int | None = None
    #: The most that are validated on, time allowing.
    folds: int = FOLDS


def checked_layers(asked: Sequence[str] | None, ground: Ground) -> tuple[str, ...]:
    """By default all that the ground can give but hillshade, which adds nothing to depth."""
    names = {
        name
        for text in ([asked] if isinstance(asked, str) else asked or ())
        for name in text.lower().replace(",", " ").split()
    }
    for name in sorted(names - set(ground.layers)):
        remedy = (
            "give it with --backscatter"
            if name == "backscatter"
            else f"choose from {', '.join(ground.layers)}"
        )
        raise OptionError(f"--layers names {name}, which is not among the inputs; {remedy}")
    if names and ground.mosaics and "backscatter" not in names:
        raise OptionError(
            "--layers leaves out the backscatter that was given; add it, or leave out --backscatter"
        )
    return tuple(layer for layer in ground.layers if (layer in names if names else layer != "hillshade"))
