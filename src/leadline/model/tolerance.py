"""How far off a sounding must be to count as false."""

import numpy as np

from leadline.model.soundings import Array


def least_error(altitude: Array | float) -> Array:
    """In metres, at a height of the sonar above the seabed. Less is no error, however quiet the sonar.

    It never exceeds what the strictest order of IHO S-44 allows.
    """
    return np.asarray(np.sqrt(np.float32(0.15) ** 2 + (np.float32(0.002) * altitude) ** 2))
