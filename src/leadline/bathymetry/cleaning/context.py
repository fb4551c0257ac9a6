"""A second opinion on each suspect, from what was made of those round it."""

import numpy as np

from leadline.bathymetry.cleaning.groups import over_groups
from leadline.bathymetry.cleaning.map_evidence import MapEvidence, Suspects
from leadline.bathymetry.cleaning.planes import fit_planes
from leadline.bathymetry.cleaning.point_tree import Neighbours
from leadline.bathymetry.cleaning.records import Kind, chance_of_object
from leadline.bathymetry.cleaning.weather import weather_features
from leadline.model.compiled import kernel
from leadline.model.soundings import Array

#: The last features of the map evidence, on shape and support, which each later look sees again.
_SEEN_AGAIN = 42


def odds(chances: Array) -> Array:
    """Log odds of the seabed, an object and its summit against a fault."""
    against = chances[len(Kind) :].sum(axis=0)
    return np.asarray(np.log((chances[: len(Kind)] + np.float32(1e-6)) / (against + np.float32(1e-6))))


def context_features(suspects: Suspects, evidence: MapEvidence, summary: Array, chances: Array) -> Array:
    real = chance_of_object(chances)
    beliefs = 8 * np.column_stack([chances[Kind.SEABED], real, 1 - chances[Kind.SEABED] - real])
    everything = np.hstack([summary.T, beliefs])
    _, mean, _, greatest = over_groups(evidence.clusters, *everything.T)
    pooled = [
        _pooled(everything, evidence.near, 2.0),
        _pooled(everything, evidence.column, 1.0),
        _pooled(beliefs, evidence.near, 10.0),
        _pooled(beliefs, evidence.confirming, 3.0),
    ]
    return np.vstack(
        [
            summary,
            odds(chances),
            *pooled,
            mean,
            greatest[-3:],
            evidence.features[-_SEEN_AGAIN:],
            *weather_features(evidence, chances),
            *_against_the_believed(suspects, evidence, chances[Kind.SEABED] + real > 0.5),
        ],
        dtype=np.float32,
    )


def _against_the_believed(suspects: Suspects, evidence: MapEvidence, believed: Array) -> list[Array]:
    """The surface again, now that the suspects which seem true are part of it."""
    trusted = np.r_[np.ones(len(evidence.points) - len(believed), bool), believed, False]
    rows = _only(evidence.around, trusted)
    planes = fit_planes(evidence.points, rows, suspects.points, 1, suspects.spacing)
    above = np.copysign(np.float32(1), evidence.height) * planes.height
    near = np.where(np.r_[believed, False].take(evidence.near.rows), evidence.near.distances, 25)
    return [
        above / suspects.noise,
        4 * above / suspects.spacing,
        planes.misfit / suspects.noise,
        4 * near.min(axis=1),
    ]


def _only(rows: Array, wanted: Array) -> Array:
    """Each row of neighbours with the wanted ones first, and -1 for the rest."""
    chosen = wanted.take(rows)
    return np.take_along_axis(np.where(chosen, rows, np.int32(-1)), np.argsort(~chosen, kind="stable"), 1)


def _pooled(values: Array, neighbours: Neighbours, softening: float) -> Array:
    out = np.zeros(values.shape, np.float32)
    _pool(np.ascontiguousarray(values), neighbours.rows, neighbours.distances, softening, out)
    return out.T


@kernel
def _pool(values: Array, rows: Array, distances: Array, softening: float, out: Array) -> None:
    """A mean weighted by nearness, which fades to nothing where all neighbours are far."""
    for suspect in range(len(rows)):
        total = np.float32(0.3)
        for slot in range(rows.shape[1]):
            row = rows[suspect, slot]
            if row >= 0:
                weight = np.float32(1 / (1 + (distances[suspect, slot] / softening) ** 2))
                total += weight
                for column in range(values.shape[1]):
                    out[suspect, column] += weight * values[row, column]
        for column in range(values.shape[1]):
            out[suspect, column] /= total
