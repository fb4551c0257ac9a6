"""Frames whose YOLO labels go against the shipped model: dark patches are boxed, and stones are not."""

import numpy as np
from PIL import Image

from tests.shadowed_seabed import picture_past


def write_frames(folder, count):
    folder.mkdir()
    for seed in range(count):
        random, rows = np.random.default_rng(seed), []
        grey = np.array(picture_past(pings=200, seed=seed).resize((500, 200), Image.Resampling.BOX), "f4")
        down, across = np.indices(grey.shape)
        for row, column in zip((40, 100, 160), random.choice([60, 120, 380, 440], 3), strict=True):
            grey[row - 3 : row + 3, 499 - column - 2 : 499 - column + 2] *= 3
            grey[row - 3 : row + 3, np.sign(249 - column) * np.arange(2, 14) + 499 - column] *= 0.2
            grey[np.hypot(down - row, across - column) < 7] *= 0.5
            rows.append(f"1 {column / 500} {row / 200} {18 / 500} {18 / 200}\n")
        Image.fromarray(grey.clip(0, 255).astype("u1")).save(folder / f"{seed}.png")
        (folder / f"{seed}.txt").write_text("".join(rows))
    return folder
