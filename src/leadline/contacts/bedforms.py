"""Two filters that predict the seabed's own pattern, so that what is left is what does not belong.

Both work on tiles of a contrast image at half its resolution, which holds any bedform with a shadow.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from leadline.contacts.strip import block_means, enlarged
from leadline.model.soundings import Array

TILE, _MARGIN = 96, 16
#: A wave number belongs to a bedform where it is this many times stronger than the median round it.
_STANDS_OUT = 2.5
_MEDIAN_REACH = 4
#: The predictor looks this far along the track, past a small object, and up to so far across it.
_AHEAD, _ASIDE = 8, 12


def wave_number_pattern(image: Array) -> Array:
    """What a two-dimensional median filter takes off the spectrum.

    Sand waves and ripples are a few sharp peaks there, and an object is spread over all wave numbers.
    """
    half = block_means(image, 2)
    ramp = np.sin(np.linspace(0, np.pi / 2, _MARGIN + 2, dtype="f4")[1:-1]) ** 2
    taper = np.concatenate([ramp, np.ones(TILE - 2 * _MARGIN, "f4"), ramp[::-1]])
    tiles = _tiles(half, _MARGIN)
    spectra = np.fft.rfft2(tiles * np.outer(taper, taper)).reshape(-1, TILE, TILE // 2 + 1)
    strength = np.abs(spectra)
    everywhere = np.median(strength[:, ::3, ::3], axis=(1, 2))
    tile, row, column = np.nonzero(strength > 2 * _STANDS_OUT * everywhere[:, None, None])
    steps = np.arange(-_MEDIAN_REACH, _MEDIAN_REACH + 1, 2)
    rows, columns = row[:, None, None] + steps[:, None], column[:, None, None] + steps
    # The half of the spectrum that is not stored mirrors the other.
    rows = np.where(columns < 0, -rows, rows) % TILE
    around = strength[tile[:, None, None], rows, np.minimum(np.abs(columns), TILE // 2)]
    median = np.sort(around.reshape(len(tile), len(steps) ** 2), axis=1)[:, len(steps) ** 2 // 2]
    peaks = np.zeros_like(spectra)
    excess = 1 - (_STANDS_OUT * median / strength[tile, row, column]) ** 2
    peaks[tile, row, column] = spectra[tile, row, column] * np.maximum(excess, 0)
    pattern = np.fft.irfft2(peaks, (TILE, TILE)).reshape(tiles.shape)
    return _joined(pattern[..., _MARGIN:-_MARGIN, _MARGIN:-_MARGIN], image.shape)


def predicted_pattern(image: Array) -> Array:
    """Linear prediction of each cell from the pings before and after it, fitted tile by tile.

    The fit finds which way crests, ledges and trends run, whether or not they repeat.
    """
    tiles, side = _tiles(block_means(image, 2), _MARGIN), TILE - 2 * _MARGIN

    def shifted(band: Array, along: int, across: int) -> Array:
        return band[:, _MARGIN + along :, _MARGIN + across :][:, :side, :side]

    offsets = [(_AHEAD, across) for across in range(-_ASIDE, _ASIDE + 1, 2)]
    pattern = np.empty((*tiles.shape[:2], side, side), "f4")
    for n, band in enumerate(tiles):
        pairs = [shifted(band, along, across) + shifted(band, -along, -across) for along, across in offsets]
        known = np.stack(pairs, axis=1).reshape(len(band), len(offsets), -1)
        normal = known @ known.swapaxes(1, 2) + 0.01 * side**2 * np.eye(len(offsets), dtype="f4")
        weights = np.linalg.solve(normal, known @ shifted(band, 0, 0).reshape(len(band), -1, 1))
        pattern[n] = (weights.swapaxes(1, 2) @ known).reshape(-1, side, side)
    return _joined(pattern, image.shape)


def _tiles(image: Array, margin: int) -> Array:
    step = TILE - 2 * margin
    padded = np.pad(image, [(margin, margin + -length % step) for length in image.shape])
    return np.asarray(sliding_window_view(padded, (TILE, TILE))[::step, ::step])


def _joined(tiles: Array, shape: tuple[int, ...]) -> Array:
    down, across, side, _ = tiles.shape
    return enlarged(tiles.swapaxes(1, 2).reshape(down * side, across * side).astype("f4"), 2, shape)
