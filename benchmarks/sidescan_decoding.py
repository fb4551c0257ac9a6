"""Reading XTF to arrays: Leadline against pyxtf.

    pip install -r benchmarks/requirements.txt
    python benchmarks/sidescan_decoding.py [FILE.xtf ...]

With no file, it makes one of 200 MB with 16-bit samples, 2,048 a side. Both readers run on one thread and
read from the page cache; times are the best of five. Leadline gives weighted float32 images, near to far,
with projected navigation, a block at a time. pyxtf gives its packets with their stored samples; `stacked`
adds its own `concatenate_channel`, which makes one image a side.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyxtf

from leadline.formats.xtf_writer import write_xtf
from leadline.model.waterfall import Waterfall
from leadline.survey.sidescan_inputs import open_sidescan

SAMPLES, PINGS_A_BLOCK = 2048, 500


def speckle(megabytes):
    random, ping = np.random.default_rng(0), np.arange(PINGS_A_BLOCK)
    port, starboard = random.rayleigh(1, (2, PINGS_A_BLOCK, SAMPLES)).astype("f4")
    level = {"slant_range": 75, "easting": 5e5, "heading": 0, "layback": 0, "altitude": 9, "sensor_depth": 6}
    block = Waterfall(
        source="speckle.xtf",
        crs="EPSG:32631",
        ping=ping,
        port=port,
        starboard=starboard,
        time=np.datetime64("2024-05-01T12:00", "us") + ping * np.timedelta64(100, "ms"),
        northing=5.7e6 + 0.2 * ping,
        **{name: np.full(PINGS_A_BLOCK, float(value)) for name, value in level.items()},
    )
    for first in range(0, megabytes * 1_000_000 // (384 + 4 * SAMPLES), PINGS_A_BLOCK):
        later = block.time + first * np.timedelta64(100, "ms")
        yield replace(block, ping=ping + first, time=later, northing=block.northing + 0.2 * first)


def with_leadline(path):
    return sum(len(block) for block in open_sidescan(path).lines[0].blocks())


def with_pyxtf(path, stacked=False):
    header, packets = pyxtf.xtf_read(str(path))
    pings = packets[pyxtf.XTFHeaderType.sonar]
    for channel in range(2 * stacked):
        pyxtf.concatenate_channel(pings, header, channel)
    return len(pings)


def best_time(read):
    """The pings read, and the least CPU time and wall time in seconds."""
    cpu, wall = [], []
    for _ in range(5):
        started = time.process_time(), time.perf_counter()
        pings = read()
        cpu.append(time.process_time() - started[0])
        wall.append(time.perf_counter() - started[1])
    return pings, min(cpu), min(wall)


def compare(path):
    pings, *ours = best_time(lambda: with_leadline(path))
    for label, stacked in ("packets", False), ("stacked", True):
        found, *theirs = best_time(lambda stacked=stacked: with_pyxtf(path, stacked))
        if found != pings:
            raise SystemExit(f"{path.name}: pyxtf found {found} pings, and Leadline {pings}")
        times = " | ".join(f"{cpu:.3f} ({wall:.3f})" for cpu, wall in (ours, theirs))
        speed_up = f"{theirs[0] / ours[0]:.1f}× ({theirs[1] / ours[1]:.1f}×)"
        print(
            f"| {path.name} | {path.stat().st_size / 1e6:.0f} | {label} | {times} | {speed_up} |", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", type=Path, nargs="*", help="files to time, each of one frequency")
    parser.add_argument("--megabytes", type=int, default=200, help="size of the file that is made")
    options = parser.parse_args()
    print("Seconds: CPU (wall).\n\n| File | MB | pyxtf gives | Leadline | pyxtf | Speed-up |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        if not options.files:
            options.files = [Path(scratch, "speckle.xtf")]
            write_xtf(options.files[0], speckle(options.megabytes))
        for path in options.files:
            compare(path)


if __name__ == "__main__":
    main()
