"""Neighbour embedding: a patch's detail is the same mix of its nearest atoms as its features are."""

from typing import NamedTuple

import numpy as np

from leadline.model.soundings import Array
from leadline.upscaling.classical.dictionary import Dictionary

_NEIGHBOURS, _POSITIVE_NEIGHBOURS = 12, 24
_STEADYING = 1e-4


class LeastSquares(NamedTuple):
    """NE+LS, after Chang, Yeung and Xiong 2004, with no constraint on the mix."""

    atoms: Array
    details: Array

    def __call__(self, features: Array, /) -> Array:
        chosen = nearest(np.abs(features @ self.atoms.T), _NEIGHBOURS)
        near = self.atoms[chosen]
        normal = near @ near.swapaxes(1, 2) + _STEADYING * np.eye(chosen.shape[1], dtype="f4")
        return Dictionary(*self).mixed(chosen, np.linalg.solve(normal, near @ features[..., None])[..., 0])


class NonNegative(NamedTuple):
    """NE+NNLS, after Bevilacqua and others 2012: no neighbour may be subtracted."""

    atoms: Array
    details: Array

    def __call__(self, features: Array, /) -> Array:
        from scipy.optimize import nnls

        # An atom's sign is arbitrary, so each is taken the way up that resembles the patch.
        likeness = features @ self.atoms.T
        chosen = nearest(np.abs(likeness), _POSITIVE_NEIGHBOURS)
        signs = np.where(np.take_along_axis(likeness, chosen, 1) < 0, -1.0, 1.0)
        near = np.ascontiguousarray((self.atoms[chosen] * signs[..., None]).swapaxes(1, 2))
        amounts = [nnls(*each, maxiter=1000)[0] for each in zip(near, features.astype("f8"), strict=True)]
        return Dictionary(*self).mixed(chosen, (signs * amounts).astype("f4"))


def nearest(likeness: Array, count: int) -> Array:
    """For each row, the columns with the largest values."""
    count = min(count, likeness.shape[1])
    return np.argpartition(likeness, -count, axis=1)[:, -count:]
