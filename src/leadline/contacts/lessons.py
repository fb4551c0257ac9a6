"""What a reviewer's verdicts taught the ranking, kept for the next survey."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from leadline.formats.outputs import whole_or_nothing
from leadline.learning.model_file import reading_model, write_model
from leadline.model.soundings import Array

_VERSION = 1


@dataclass(frozen=True, eq=False)
class Lessons:
    """Candidates that were judged: the detector's score and features, and whether each was real."""

    #: Names the model that gave them. Another model's features mean other things.
    detector: str
    scores: Array
    features: Array
    real: Array


def write_lessons(path: str | os.PathLike[str], lessons: Lessons) -> None:
    card = {"detector": lessons.detector, "verdicts": len(lessons.real), "real": int(lessons.real.sum())}
    arrays = {"scores": lessons.scores, "features": lessons.features, "real": lessons.real}
    with whole_or_nothing(Path(path)) as partial:
        write_model(partial, {"format": f"leadline ranking {_VERSION}", "card": card}, arrays)


def read_lessons(path: str | os.PathLike[str]) -> Lessons:
    remedy = "give a ranking that 'leadline review' saved, or leave it out"
    with reading_model(Path(path), "ranking", _VERSION, remedy=remedy) as (about, arrays):
        scores, features = (arrays[name].astype("f4") for name in ("scores", "features"))
        real, (count, _) = arrays["real"].astype(bool), features.shape
        if not scores.shape == real.shape == (count,) or not np.isfinite(np.c_[scores, features]).all():
            raise ValueError("the arrays do not agree")
        return Lessons(str(about["card"]["detector"]), scores, features, real)
