"""Regressions worked out beforehand: one in all, or one for each atom (Timofte and others 2013 and 2014)."""

from typing import NamedTuple

import numpy as np

from leadline.model.soundings import Array
from leadline.upscaling.classical.embedding import nearest
from leadline.upscaling.classical.lesson import Lesson

_NEAREST_ATOMS, _NEAREST_PATCHES = 40, 2048
_ATOM_RIDGE, _PATCH_RIDGE = 0.01, 1.0


class Global(NamedTuple):
    regression: Array

    def __call__(self, features: Array, /) -> Array:
        return np.asarray(features @ self.regression)


class Anchored(NamedTuple):
    """A patch takes the regression of the atom that it most resembles."""

    atoms: Array
    regressions: Array

    def __call__(self, features: Array, /) -> Array:
        return regressed(features, self.regressions, np.abs(features @ self.atoms.T).argmax(1))


def learn_global(lesson: Lesson) -> Global:
    """GR: ridge regression over the whole dictionary."""
    return Global(_over_atoms(*lesson.dictionary))


def learn_anchored(lesson: Lesson) -> Anchored:
    """ANR: for each atom, ridge regression over the atoms nearest to it."""
    atoms, details = lesson.dictionary
    around = nearest(np.abs(atoms @ atoms.T), _NEAREST_ATOMS)
    return Anchored(atoms, np.array([_over_atoms(atoms[near], details[near]) for near in around]))


def learn_adjusted(lesson: Lesson) -> Anchored:
    """A+: for each atom, ridge regression over the training patches nearest to it."""
    atoms, regressions = lesson.dictionary.atoms, []
    for some in np.array_split(atoms, len(atoms) // 32 + 1):
        around = nearest(np.abs(some @ lesson.features.T), _NEAREST_PATCHES)
        regressions += [lesson.regression(np.sort(near), _PATCH_RIDGE) for near in around]
    return Anchored(atoms, np.array(regressions))


def regressed(features: Array, regressions: Array, choices: Array) -> Array:
    """Each patch by the regression chosen for it."""
    detail = np.empty((len(features), regressions.shape[2]), "f4")
    for choice, patches in groups(choices):
        detail[patches] = features[patches] @ regressions[choice]
    return detail


def groups(choices: Array) -> list[tuple[int, Array]]:
    """Each value that occurs, and where."""
    order = np.argsort(choices, kind="stable")
    values, starts = np.unique(choices[order], return_index=True)
    return list(zip(values.tolist(), np.split(order, starts[1:]), strict=True))


def _over_atoms(atoms: Array, details: Array) -> Array:
    normal = atoms.T @ atoms + _ATOM_RIDGE * np.eye(atoms.shape[1])
    return np.asarray(np.linalg.solve(normal, atoms.T @ details), "f4")
