"""Deep seabed given by a formula, so that its depth is known at any place."""

import numpy as np


def hills(x, y, seed=0, shortest=150.0):
    """Waves from `shortest` to 9,000 m long, with scarps, about 3,000 m down. Places are in metres."""
    random = np.random.default_rng(seed)
    lengths = np.geomspace(shortest, 9000, 40)
    turns, phases = random.uniform(0, 2 * np.pi, (2, len(lengths)))
    relief = sum(
        length / 150 * np.sin(2 * np.pi * (x * np.cos(turn) + y * np.sin(turn)) / length + phase)
        for length, turn, phase in zip(lengths, turns, phases, strict=True)
    )
    return 3000 + relief + 60 * np.tanh(relief / 15)


def hill_grid(height, width, cell=50.0, east=0.0, north=0.0, **how):
    """With its north-west corner at 0, 0, and the seabed moved `east` and `north`."""
    x, y = (np.arange(width) + 0.5) * cell, -(np.arange(height)[:, None] + 0.5) * cell
    return hills(x - east, y - north, **how).astype("f4")


def means_of(fine, factor):
    return fine.reshape(len(fine) // factor, factor, -1, factor).mean((1, 3), "f8").astype("f4")
