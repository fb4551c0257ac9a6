"""Coupled dictionaries by K-SVD, and the sparse coding of Zeyde, Elad and Protter 2010."""

from typing import Any, NamedTuple

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array

ATOMS = 512
#: Atoms in a patch's code.
SPARSITY = 20
_ROUNDS, _MOST_PATCHES = 6, 12_000
_RIDGE = 1.0


class Dictionary(NamedTuple):
    """As a rule, it is Zeyde's method: the code of a patch's features, applied to the atoms of detail."""

    #: Of features, with unit length; and of the detail that goes with each.
    atoms: Array
    details: Array

    def __call__(self, features: Array, /) -> Array:
        return self.mixed(*sparse_codes(self.atoms, features))

    def mixed(self, chosen: Array, amounts: Array) -> Array:
        """The detail of patches that are each a sum of some atoms."""
        return np.asarray(_as_matrix(chosen, amounts, len(self.atoms)) @ self.details)


def learn_dictionary(features: Array, detail: Array, weights: Array) -> Dictionary:
    """The patches are in random order."""
    atoms = k_svd(features[:_MOST_PATCHES], min(ATOMS, len(features) // 20))
    chosen, amounts = sparse_codes(atoms, features)
    codes, weighted = (_as_matrix(chosen, each, len(atoms)) for each in (amounts, amounts * weights[:, None]))
    normal = (weighted.T @ codes).toarray() + _RIDGE * np.eye(len(atoms))
    return Dictionary(atoms, np.linalg.solve(normal, weighted.T @ detail).astype("f4"))


def k_svd(features: Array, count: int, sparsity: int | None = None, rounds: int = _ROUNDS) -> Array:
    """Aharon, Elad and Bruckstein 2006, with Rubinstein's single power iteration for each atom's SVD."""
    random = np.random.default_rng(0)
    # A little noise keeps the atoms apart, and of unit length, on ground that is level or a plane.
    atoms = features[:count] + random.normal(0, 1e-3, (count, features.shape[1])).astype("f4")
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    for _ in range(rounds):
        codes = _as_matrix(*sparse_codes(atoms, features, sparsity), count).tocsc()
        left = features - codes @ atoms
        for number, atom in enumerate(atoms):
            span = slice(*codes.indptr[number : number + 2])
            users, amounts = codes.indices[span], codes.data[span]
            without = left[users] + amounts[:, None] * atom
            if (length := np.linalg.norm(best := amounts @ without)) > 1e-9:
                atom[:] = best / length
                left[users] = without - (without @ atom)[:, None] * atom
    return np.asarray(atoms)


def sparse_codes(atoms: Array, features: Array, sparsity: int | None = None) -> tuple[Array, Array]:
    """Orthogonal matching pursuit: each patch's atoms and their amounts.

    scikit-learn's takes a Python step for each atom of each patch, which is thirty times too slow.
    """
    shape = len(features), min(sparsity or SPARSITY, *atoms.shape)
    chosen, amounts, gram = np.zeros(shape, "i4"), np.zeros(shape, "f4"), atoms @ atoms.T
    for start in range(0, len(features), 2048):
        batch = slice(start, start + 2048)
        _pursue(gram, features[batch] @ atoms.T, chosen[batch], amounts[batch])
    return chosen, amounts


def _as_matrix(chosen: Array, amounts: Array, atoms: int) -> Any:
    from scipy.sparse import csr_array

    starts = np.arange(len(chosen) + 1) * chosen.shape[1]
    matrix = csr_array((amounts.ravel(), chosen.ravel(), starts), (len(chosen), atoms), copy=True)
    matrix.eliminate_zeros()
    return matrix


@kernel
def _pursue(gram: Array, correlations: Array, chosen: Array, amounts: Array) -> None:
    atoms, sparsity = len(gram), chosen.shape[1]
    # Every atom's part along each direction that a chosen atom has added.
    parts = np.zeros((sparsity, atoms), np.float32)
    for patch in range(len(correlations)):
        left, amount, steps = correlations[patch], amounts[patch], 0
        for step in range(sparsity):
            best, most = 0, np.float32(0)
            for atom in range(atoms):
                if abs(left[atom]) > most:
                    best, most = atom, abs(left[atom])
            part = parts[step]
            for atom in range(atoms):
                part[atom] = gram[best, atom]
            for earlier in range(step):
                shared, other = parts[earlier, best], parts[earlier]
                for atom in range(atoms):
                    part[atom] -= shared * other[atom]
            if most < 1e-5 or part[best] < 1e-4:
                break
            scale = np.float32(1 / np.sqrt(part[best]))
            along = left[best] * scale
            for atom in range(atoms):
                part[atom] *= scale
                left[atom] -= along * part[atom]
            chosen[patch, step], amount[step], steps = best, along, step + 1
        for step in range(steps - 1, -1, -1):
            for later in range(step + 1, steps):
                amount[step] -= parts[step, chosen[patch, later]] * amount[later]
            amount[step] /= parts[step, chosen[patch, step]]
