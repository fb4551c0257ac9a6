"""`classify` beside the published scheme on simulated rock, and its peak memory on 576 M cells.

    python benchmarks/substrate_speed.py WORK [speed memory] [--share 0.25]

The scheme runs the same network in eager PyTorch, on patches of 256 cells that overlap by half, blended with
a window. Its input layers are worked out once, by Leadline's own code. Both are timed as whole commands on
all cores, from file to file, and the scheme also without its imports. WORK needs 3 GB for `memory`.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import from_origin
from speed import LEADLINE, timed

PATCH, STEP, BATCH = 256, 128, 4


def rocky_seabed(work, width, height):
    """Simulated scenes, mirrored so that they join, in cells of 1 m."""
    from leadline.simulation.bedrock import rocky_ground

    path = work / f"rock-{width}-{height}.tif"
    scenes = (rocky_ground(np.random.default_rng([2000, seed]), 1.0).depth for seed in range(16))
    squares = [np.pad(each - np.nanmean(each) + 200, ((0, 192), (0, 0)), "reflect") for each in scenes]
    place = {"crs": "EPSG:32632", "transform": from_origin(350_000, 6_930_000, 1, 1), "nodata": np.nan}
    with rasterio.open(path, "w", "GTiff", width, height, 1, dtype="float32", tiled=True, **place) as file:
        for index, top in enumerate(range(0, height, 512)):
            strip = np.pad(squares[index % len(squares)], ((0, 0), (0, width)), "reflect")[
                : height - top, :width
            ]
            file.write(-strip, 1, window=((top, top + len(strip)), (0, width)))
    return path


def published_scheme(grid, output):
    import torch

    from leadline.substrate.inputs import CONTEXT_BLOCK
    from leadline.substrate.model import SHIPPED, load_model
    from leadline.substrate.teaching import new_unet
    from leadline.survey.substrate_ground import Ground

    began = time.perf_counter()
    model, ground = load_model(SHIPPED["bedrock"]), Ground(grid)
    unet, window = new_unet(model.recipe, 2, model.networks[0].weights), ground.window
    view = ground.view(model.recipe, window.grown(STEP))
    measures, context = map(torch.from_numpy, model.scaling.for_network(view))
    taper = torch.hann_window(PATCH)
    total, weight = torch.zeros(2, *view.ground.shape), taper[:, None] * taper
    corners = [
        (row, column)
        for row in range(0, window.height + 1, STEP)
        for column in range(0, window.width + 1, STEP)
    ]

    def cut(values, row, column, block=1):
        return values[:, row // block : (row + PATCH) // block, column // block : (column + PATCH) // block]

    with torch.inference_mode():
        for start in range(0, len(corners), BATCH):
            batch = corners[start : start + BATCH]
            logits = unet(
                torch.stack([cut(measures, *corner) for corner in batch]),
                torch.stack([cut(context, *corner, CONTEXT_BLOCK) for corner in batch]),
            )
            for corner, probabilities in zip(batch, logits.softmax(1), strict=True):
                cut(total, *corner).addcmul_(probabilities, weight)
    codes = np.where(np.isnan(view.ground), np.uint8(255), (total[1] > total[0]).numpy())[
        STEP:-STEP, STEP:-STEP
    ]
    with rasterio.open(grid) as source:
        profile = source.profile | {"dtype": "uint8", "nodata": 255}
    with rasterio.open(output, "w", **profile) as file:
        file.write(codes, 1)
    Path(output).with_suffix(".seconds").write_text(str(time.perf_counter() - began))


def classify(label, grid, output):
    return timed(label, *LEADLINE, "classify", grid, "--model", "bedrock", "-o", output)


def speed(work, share):
    grid = rocky_seabed(work, 6144, round(6144 * share / STEP) * STEP)
    ours, theirs = work / "ours.tif", work / "theirs.tif"
    seconds = min(classify(f"`classify`, {6144**2 * share / 1e6:.0f} M cells", grid, ours) for _ in range(2))
    peer = timed("Eager PyTorch, 50% overlap", sys.executable, __file__, work, "--scheme", grid, theirs)
    working = float(theirs.with_suffix(".seconds").read_text())
    with rasterio.open(ours) as one, rasterio.open(theirs) as other:
        same = (one.read(1) == other.read(1))[one.read(1) != 255].mean()
    print(f"{peer / seconds:.1f}× faster ({working / seconds:.1f}× without imports); {same:.2%} agree")
    grid.unlink()


def memory(work, share):
    grid, output = rocky_seabed(work, 24_000, round(24_000 * share)), work / "memory.tif"
    classify(f"`classify --model bedrock`, {576 * share:g} M cells", grid, output)
    grid.unlink()
    output.unlink()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (memory, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the grids")
    parser.add_argument("parts", nargs="*", default=["speed"])
    parser.add_argument("--share", type=float, default=1.0, help="of the rows, for a quick look")
    parser.add_argument("--scheme", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.scheme:
        sys.exit(published_scheme(*options.scheme))
    options.work.mkdir(parents=True, exist_ok=True)
    with rasterio.Env(GDAL_CACHEMAX=32 << 20):  # A child's peak memory is never less than its parent's.
        classify("Compiling", rocky_seabed(options.work, 1200, 256), options.work / "ours.tif")
        for name in options.parts:
            parts[name](options.work, options.share)
