"""`terrain` beside gdaldem on 100 M simulated cells, and peak memory on 576 M.

    python benchmarks/terrain_speed.py WORK [speed compressed memory] [--share 0.1]

`gdaldem` must be on the PATH. It makes one layer a run, on one thread, so its time is the sum of its runs.
Both read the same file and leave their outputs to the system's cache. By default neither compresses;
`compressed` gives both the fastest level of deflate. WORK needs 4 GB, and 30 GB for `memory`.
"""

import argparse
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import from_origin
from speed import LEADLINE, timed

#: gdaldem's name and options for each layer that both make.
PEERS = {
    "slope": ["slope"],
    "hillshade": ["hillshade"],
    "aspect": ["aspect"],
    "ruggedness": ["TRI", "-alg", "Wilson"],
    "roughness_3": ["roughness"],
    "position_3": ["TPI"],
}


def seabed(work, side, share):
    """A bank with sand waves and noise, in cells of 1 m, tiled and uncompressed."""
    path, height = work / f"seabed-{side}-{share}.tif", round(side * share)
    if path.exists():
        return path
    x, noise = np.arange(side, dtype="f4"), np.random.default_rng(6).normal(0, 0.05, (256, side)).astype("f4")
    place = {"crs": "EPSG:32632", "transform": from_origin(350_000, 6_930_000, 1, 1), "nodata": np.nan}
    with rasterio.open(path, "w", "GTiff", side, height, 1, dtype="float32", tiled=True, **place) as file:
        for top in range(0, height, 256):
            y = np.arange(top, min(top + 256, height), dtype="f4")[:, None]
            depth = 40 + 20 * np.sin(x / 900) * np.cos(y / 700) + np.sin(x / 7 + y / 11) + noise[: len(y)]
            file.write(-depth, 1, window=((top, top + len(y)), (0, side)))
    return path


def side_by_side(grid, work, choices, theirs=(), ours=(), repeats=2):
    peers = {}
    for name in choices[-1]:
        mode, *options = PEERS[name]
        command = "gdaldem", mode, grid, work / f"gdal-{name}.tif", *options, *theirs
        peers[name] = fresh(f"`gdaldem {' '.join([*PEERS[name], *theirs])}`", command, command[3], repeats)
        if name != "slope":
            command[3].unlink()
    for names in choices:
        options, output = ["--layers", ",".join(names), *ours], work / "terrain.tif"
        command, peer = (*LEADLINE, "terrain", grid, "-o", output, *options), sum(map(peers.get, names))
        seconds = fresh(f"`terrain {' '.join(options)}`", command, output, repeats)
        print(f"| the same layers by gdaldem | {peer:.2f} s | | {peer / seconds:.1f}× |")
    with rasterio.open(output) as own, rasterio.open(work / "gdal-slope.tif") as other:
        windows = [((top, min(top + 512, own.height)), (0, own.width)) for top in range(0, own.height, 512)]
        worst = max(abs(other.read(1, window=w, masked=True) - own.read(1, window=w)).max() for w in windows)
    print(f"Slopes differ by at most {worst:.5f}°")
    output.unlink()
    (work / "gdal-slope.tif").unlink()


def fresh(label, command, output, repeats):
    """The best of some runs, none of which pays for deleting the last one's output."""
    times = []
    for _ in range(repeats):
        output.unlink(missing_ok=True)
        times.append(timed(label, *command))
    return min(times)


def speed(work, share):
    side_by_side(seabed(work, 10_000, share), work, [["slope"], ["slope", "hillshade"], list(PEERS)])


def compressed(work, share):
    deflate = "-co", "TILED=YES", "-co", "COMPRESS=DEFLATE", "-co", "ZLEVEL=1"
    side_by_side(seabed(work, 10_000, share), work, [list(PEERS)], deflate, ["--compress"], repeats=1)


def memory(work, share):
    grid, output = seabed(work, 24_000, share), work / "memory.tif"
    for label, command in ("`terrain`, all 11 layers", "terrain"), ("`classify`, no model", "classify"):
        fresh(f"{label}, {576 * share:g} M cells", (*LEADLINE, command, grid, "-o", output), output, 1)
    output.unlink()
    grid.unlink()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, compressed, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the grids")
    parser.add_argument("parts", nargs="*", default=["speed", "compressed"])
    parser.add_argument("--share", type=float, default=1.0, help="of the rows, for a quick look")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    with rasterio.Env(GDAL_CACHEMAX=32 << 20):  # A child's peak memory is never less than its parent's.
        small = seabed(options.work, 600, 1.0)
        timed("Compiling", *LEADLINE, "terrain", small, "-o", options.work / "terrain.tif")
        for name in options.parts:
            parts[name](options.work, options.share)
