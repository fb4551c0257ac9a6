"""`upscale` beside the same network in eager PyTorch, and peak memory for 400 M output cells.

    python benchmarks/upscale_speed.py WORK [speed memory] [--share 0.1]

The seabed is simulated. `speed` gives both one thread and the same tiles, with the same work before and
after the network, and takes PyTorch's better memory layout. WORK needs 6 GB for `memory`.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import rasterio
from speed import LEADLINE, timed
from terrain_speed import fresh, seabed


def speed(work, share):
    import torch

    from leadline.evaluation.upscale_training.fitting import network_of
    from leadline.upscaling.model import read_model

    torch.set_num_threads(1)
    model = read_model()
    ours = model.network(4, True)
    with rasterio.open(seabed(work, 600, 1.0)) as file:
        tile = -file.read(1)[: 256 + 2 * ours.reach, : 256 + 2 * ours.reach]

    def eager(layout):
        network = network_of(model).untie().to(memory_format=layout)

        @torch.inference_mode()
        def layers(features):
            return [
                each.numpy() for each in network(torch.from_numpy(features).contiguous(memory_format=layout))
            ]

        return replace(ours, layers=layers)

    def rate(upscaler):
        times = []
        for _ in range(max(round(30 * share), 3)):
            start = time.process_time()
            depth, _ = upscaler.inside(tile)
            times.append(time.process_time() - start)
        return depth.size / np.median(times) / 1e6

    peers = [eager(layout) for layout in (torch.contiguous_format, torch.channels_last)]
    plain, last, own = map(rate, [*peers, ours])
    print(f"| eager PyTorch, float32 | {plain:.1f} M cells a second; {last:.1f} M with channels last |")
    print(f"| Leadline | {own:.1f} M cells a second | {own / max(plain, last):.1f}× |")
    apart = np.sqrt(np.mean((ours.inside(tile)[0] - peers[0].inside(tile)[0]) ** 2))
    print(f"Their depths differ by {apart:.4f} m RMS")


def memory(work, share):
    output = work / "upscaled.tif"
    for factor in 4, 16:
        grid = seabed(work, 20_000 // factor, share)
        command = *LEADLINE, "upscale", grid, "--factor", str(factor), "-o", output
        fresh(f"`upscale --factor {factor}`, {400 * share:g} M output cells", command, output, 1)
        output.unlink()
        grid.unlink()


if __name__ == "__main__":
    # A child's peak memory is never less than its parent's, so PyTorch is imported last.
    parts = {part.__name__: part for part in (memory, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the grids")
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--share", type=float, default=1.0, help="of the rows, for a quick look")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    with rasterio.Env(GDAL_CACHEMAX=32 << 20):
        small = seabed(options.work, 600, 1.0)
        timed("Compiling", *LEADLINE, "upscale", small, "--factor", "2", "-o", options.work / "upscaled.tif")
        for name in filter(options.parts.__contains__, parts):
            parts[name](options.work, options.share)
