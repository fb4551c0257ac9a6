"""Weighs the networks' odds with the classical chain's evidence, into calibrated probabilities."""

from dataclasses import dataclass

import numpy as np

from leadline.model.soundings import Array

#: The last of a contact's features, which are what is weighed. The first two and `mine-like` are the
#: networks' odds; `classical` is that chain's belief, and 0 where it found nothing.
EVIDENCE = ("heat", "odds", "highlight", "shadow", "mine-like", "classical")


@dataclass(frozen=True)
class Weights:
    """Of three logistic regressions, each with its constant first. A fit starts from the defaults."""

    #: Fitted to real labelled pictures that the networks had not seen.
    image: tuple[float, ...] = (-4.0, 0.65, 0.65, 1.0, 0.6)
    mine_like: tuple[float, ...] = (0.0, 0.7)
    #: Fitted to simulated lines, since the classical chain needs a scale, which those pictures lack.
    joint: tuple[float, ...] = (0.0, 0.5, 0.0, 0.5, 0.0)

    def terms(self, regression: str, features: Array) -> Array:
        """What a regression reads, for each row of `features`."""
        *image, mine_like, classical = features[:, -len(EVIDENCE) :].T.astype("f8")
        if regression == "joint":
            seen, held = self.odds("image", features), np.clip(classical, 0.01, 0.9999)
            terms = [seen, np.maximum(seen, 0), np.log(held / (1 - held)), classical == 0]
        else:
            terms = image if regression == "image" else [mine_like]
        return np.column_stack([np.ones(len(features)), *terms])

    def odds(self, regression: str, features: Array) -> Array:
        return np.asarray(self.terms(regression, features) @ getattr(self, regression))

    def probability(self, regression: str, features: Array) -> Array:
        return np.asarray(0.5 + 0.5 * np.tanh(self.odds(regression, features) / 2))
