"""What spoils a real record, and could be taken for an object. Amplitudes are changed in place."""

import io

import numpy as np
from PIL import Image
from scipy import ndimage

from leadline.evaluation.contact_training.relief import noise, patches
from leadline.model.soundings import Array
from leadline.simulation.chance import Random, between, happens


def bend_first_return(random: Random, amplitude: Array, bottom: Array, first_column: float) -> None:
    """Heave and steps in the altitude, which the tracker may follow well or badly."""
    if bottom.max() < first_column or not happens(random, 0.6):
        return
    rows, columns = np.arange(len(bottom)), np.arange(amplitude.shape[1], dtype="f4")
    shift = noise(random, (len(rows), 1), between(random, 4, 60))[:, 0] * between(random, 0.2, 2.5)
    if happens(random, 0.4):
        shift = shift + random.normal(0, 5) * np.tanh((rows - random.choice(rows)) / between(random, 0.3, 12))
    if happens(random, 0.4):
        shift = shift + random.normal(0, 4) * np.exp(
            -np.abs(rows - random.choice(rows)) / between(random, 1, 10)
        )
    # Boxes stay where they are, so the seabed beyond the first return must too.
    fading = np.exp(-np.maximum(columns + first_column - bottom[:, None], 0) / 10)
    places = [np.broadcast_to(rows[:, None], amplitude.shape), columns - shift[:, None] * fading]
    amplitude[:] = ndimage.map_coordinates(amplitude, places, order=1, mode="nearest")
    bottom += ndimage.gaussian_filter1d(shift, between(random, 0.3, 8)) + random.normal(0, 1.5)
    np.maximum(bottom, 0, out=bottom)


def coarsen(random: Random, amplitude: Array, bottom: Array, first_column: float) -> None:
    """The seabed's own texture, with more contrast or overlaid with a coarse one."""
    seabed = np.arange(amplitude.shape[1]) + first_column > bottom[:, None] + 2
    if happens(random, 0.2):
        amplitude[seabed] = np.minimum(amplitude[seabed], 6) ** between(random, 1.2, 2)
    if happens(random, 0.25):
        size = between(random, 2, 8)
        lumps = noise(random, (len(amplitude), amplitude.shape[1] + 1), size)
        # Lumps are lit from one side, and patches of shell or weed are not.
        lit = np.diff(lumps) / np.diff(lumps).std() if happens(random, 0.6) else lumps[:, 1:]
        amplitude *= np.exp(lit * seabed * patches(random, amplitude.shape) * between(random, 0.12, 0.45))


def _blob(
    random: Random, shape: tuple[int, ...], row: float, column: float, sizes: tuple[float, float]
) -> Array:
    down = (np.arange(shape[0], dtype="f4")[:, None] - float(row)) / sizes[0]
    over = (np.arange(shape[1], dtype="f4") - float(column)) / sizes[1]
    ragged = noise(random, shape, max(min(sizes) * 2, 2)) * random.uniform(0.1, 0.5)
    return np.asarray(np.clip((1 - down**2 - over**2 + ragged) * between(random, 0.7, 3), 0, 1))


def add_clutter(random: Random, amplitude: Array, bottom: Array, first_column: float) -> None:
    shape = amplitude.shape
    beyond = np.arange(shape[1]) + first_column - bottom[:, None]
    # Soft mud and weed are dark with no highlight, and shell is bright with no shadow.
    for _ in range(random.poisson(0.9)):
        size = between(random, 2, 14)
        row, column = random.uniform(0, shape).tolist()
        blob = _blob(random, shape, row, column, (size, size * between(random, 0.6, 3)))
        amplitude *= 1 + blob * (
            random.uniform(-0.85, -0.3) if happens(random, 0.75) else random.uniform(0.2, 0.9)
        )
    if happens(random, 0.15):
        edge = noise(random, shape, between(random, 10, 60)) + 0.3 * noise(random, shape, 5) - random.random()
        amplitude *= 1 + np.clip(edge * between(random, 1, 8), 0, 1) * random.uniform(-0.55, 0.7)
    if happens(random, 0.15):
        specks = np.maximum(noise(random, shape, between(random, 1.5, 4)) - random.uniform(2, 3.2), 0)
        amplitude += specks * patches(random, shape) * between(random, 1, 4)
    if (beyond < 0).any():
        for _ in range(random.poisson(0.7)):
            row, size = int(random.integers(shape[0])), between(random, 1, 10)
            column = bottom[row] - first_column - random.uniform(0, 20)
            fish = _blob(random, shape, row, column, (size, size * between(random, 0.2, 1)))
            amplitude += fish * np.exp(0.5 * noise(random, shape, 1.5)) * between(random, 0.3, 2)
        if happens(random, 0.4):
            # The first return flares and fades as the sonar rolls.
            flare = noise(random, shape, between(random, 6, 30)) * np.exp(
                -np.abs(beyond) / between(random, 4, 25)
            )
            amplitude *= np.exp(flare * random.uniform(0.1, 0.5))
    if happens(random, 0.15):
        # The sea surface, or the seabed's second return.
        off = (
            beyond
            - random.uniform(-20, shape[1])
            - max(beyond[0, 0], 0)
            + 2 * noise(random, (shape[0], 1), 30)
        )
        line = np.exp(
            -np.abs(off) / between(random, 0.5, 3) + 0.6 * noise(random, shape, between(random, 2, 10))
        )
        amplitude += line * between(random, 0.15, 1)
    for _ in range(random.poisson(0.35)):
        # Lost pings, bubbles that quench part of a ping, and other sonars.
        row, column = random.integers(shape[0]), int(max(random.uniform(-1, 0.8) * shape[1], 0))
        stop = None if happens(random, 0.7) else column + int(between(random, 10, 100))
        amplitude[row : row + int(between(random, 1, 4 if stop else 14)), column:stop] *= between(
            random, 0.1, 2
        )


def as_another_sonar(random: Random, amplitude: Array) -> Array:
    """Other sharpness, speckle, contrast and saturation."""
    shape = amplitude.shape
    if happens(random, 0.3):
        amplitude = ndimage.gaussian_filter(amplitude, (random.uniform(0.3, 1.1), random.uniform(0.3, 0.9)))
    level = np.log(amplitude + 0.03) * float(np.exp(random.normal(0, 0.22))) + random.normal(0, 0.08)
    if happens(random, 0.6):
        level += noise(random, shape, between(random, 0.7, 2.5)) * between(random, 0.03, 0.32)
    if happens(random, 0.3):
        level += noise(random, (shape[0], 1), between(random, 0.7, 8)) * between(random, 0.02, 0.15)
    if happens(random, 0.3):
        level += noise(random, shape, between(random, 30, 160)) * random.uniform(0, 0.25)
    ceiling = between(random, 2, 6) if happens(random, 0.6) else 20
    amplitude = np.exp(level) - 0.03
    if happens(random, 0.3):
        # Far from the sonar, its own noise fills the shadows.
        hiss = between(random, 0.1, 0.6) * np.exp(noise(random, shape, between(random, 0.7, 2)) * 0.35)
        amplitude = np.hypot(amplitude, hiss) / np.hypot(1, hiss.mean())
    amplitude = np.clip(amplitude, 0, ceiling)
    return np.asarray(_as_jpeg(random, amplitude) if happens(random, 0.25) else amplitude, "f4")


def _as_jpeg(random: Random, amplitude: Array) -> Array:
    seabed, saved = between(random, 15, 70), io.BytesIO()
    grey = Image.fromarray(np.minimum(amplitude * seabed + 0.5, 255).astype("u1"))
    grey.save(saved, "JPEG", quality=int(random.integers(55, 92)))
    return np.asarray(np.asarray(Image.open(saved), "f4") / seabed)
