"""From the colours of a picture back to the strength of its echoes, from 0 to 255."""

from functools import cache

import numpy as np

from leadline.model.soundings import Array

#: Colours are looked up to this many levels of red, green and blue.
_STEP = 8
_LUMA = np.array([0.299, 0.587, 0.114], "f4")


def brightness(red: Array, green: Array, blue: Array) -> Array:
    """Grey, amber, copper and hot palettes all rise steadily in this."""
    return np.asarray((red.astype("f4") + green + blue) / np.float32(3))


def strength(pixels: Array) -> Array:
    """For 8-bit colours by row, column and band, in a palette that brightens or in a rainbow."""
    some = pixels.reshape(-1, 3)[:: pixels.size // 30_000 + 1].astype("i4")
    red, green, blue = some.T
    if np.mean(blue > red + 100) > 0.02 and np.mean(np.maximum(red, green) > blue + 60) > 0.002:
        levels, distances = _rainbow()
        if np.median(distances[*(some // _STEP).T]) < 40:
            return np.asarray(levels[*np.moveaxis(pixels // _STEP, 2, 0)])
    lightness = some @ _LUMA
    darkest = some[lightness <= np.quantile(lightness, 0.01)].mean(axis=0)
    if darkest[2] > darkest[1] + 50:  # Viridis and its kin rise evenly in lightness from a deep blue.
        return np.asarray((pixels @ _LUMA - np.float32(0.97 * darkest @ _LUMA)).clip(0))
    return brightness(*np.moveaxis(pixels, 2, 0))


@cache
def _rainbow() -> tuple[Array, Array]:
    """For every colour, the nearest level of the blue, green, yellow and red palette, and how far it is."""
    levels = np.linspace(0, 255, 128, dtype="f4")
    palette = 255 * (1.5 - np.abs(4 * levels / 255 - np.array([[3], [2], [1]], "f4"))).clip(0, 1)
    red, green, blue = (np.arange(_STEP / 2, 256, _STEP, dtype="f4")[:, None] - palette[:, None]) ** 2
    squares = red[:, None, None] + green[:, None] + blue
    return levels[squares.argmin(axis=3)], np.sqrt(squares.min(axis=3))
