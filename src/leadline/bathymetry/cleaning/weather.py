"""How common echoes like a suspect's are. A lone echo means more on a calm day than among a thousand."""

import numpy as np

from leadline.bathymetry.cleaning.map_evidence import MapEvidence
from leadline.bathymetry.cleaning.records import Kind
from leadline.model.soundings import Array

#: Rates are for this many soundings, about a training survey, so that a rarer thing is near 0.
_IN_SOUNDINGS = 100_000


def weather_features(evidence: MapEvidence, chances: Array) -> list[Array]:
    """Rates in the tile of false and of seabed clusters with the suspect's side, height and size."""
    size, scale = evidence.facts.size, _IN_SOUNDINGS / evidence.soundings
    false, seabed = chances[len(Kind) :].sum(axis=0), chances[Kind.SEABED]
    storey = 2 * np.log2(1 + np.minimum(evidence.lift, 500)).astype(np.intp) + (evidence.height > 0)
    bulk = np.digitize(size, (2, 4, 12, 60))
    features = []
    for alike in (storey, bulk, 5 * storey + bulk):
        for belief in (false, seabed):
            # Its own cluster is left out, so that a suspect is not evidence against itself.
            others = np.bincount(alike, belief / size).take(alike) - belief
            features.append(np.maximum(others, 0) * scale)
    # Soundings of each fault, for the fault that the suspect most looks like.
    faults = chances[len(Kind) :]
    features.append(faults.sum(axis=1).take(faults.argmax(axis=0)) * scale / 30)
    return features
