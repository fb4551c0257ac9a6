"""What the writers of XTF do differently from one another without saying so, judged from the samples."""

import numpy as np

from leadline.formats.sidescan.samples import Sample
from leadline.model.soundings import Array

_BINS = 32


def sample_in_use(stored: Array, stated: int) -> int:
    """For a header that gives only the size of a sample. `stored` holds the bytes of some traces."""
    if stated == Sample.LONG:
        words = stored.view("<u4")
        exponents = words[words > 0] >> 23 & 0xFF
        # As integers, floats from 1e-12 to 1e12 lie within a factor of two. Echoes never do.
        if len(exponents) and np.mean((exponents > 87) & (exponents < 167)) > 0.99:
            return Sample.FLOAT
    if stated == Sample.WORD:
        low, middle, high = np.histogram(stored.view("<u2"), [1, 0x4000, 0xC000, 0xFFFF])[0]
        if min(low, high) > max(middle, (low + high) / 4):  # They swing about 0.
            return Sample.SIGNED_WORD
    return stated


def port_is_backward(port: Array, starboard: Array) -> bool:
    """Whether port's echoes rise and fall with range as starboard's do only when it is turned round."""
    if min(port.shape[1], starboard.shape[1]) < 2 * _BINS:
        return False
    ours, turned, other = (
        np.array([part.mean() for part in np.array_split(np.median(side, axis=0), _BINS)], "f8")
        for side in (port, port[:, ::-1], starboard)
    )
    # Levels that hardly change with range agree or disagree by chance.
    if not all(profile.min() < profile.max() / 2 for profile in (ours, other)):
        return False
    return bool(np.corrcoef(turned, other)[0, 1] > 0.85 and np.corrcoef(ours, other)[0, 1] < 0.3)
