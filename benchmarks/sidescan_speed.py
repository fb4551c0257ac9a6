"""Wall time and peak memory of side-scan processing, side by side with pyxtf, which only reads.

    python benchmarks/sidescan_speed.py WORK [speed memory]

The input is simulated: 16-bit samples, 2,048 a side. WORK needs about 4 GB for `memory`. pyxtf's time is
that of its call alone; Leadline's is that of the whole command, start-up included. This runs on Unix only.
"""

import argparse
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from speed import LEADLINE, timed

SAMPLES = 2048
#: Pings in 200 MB, and in each pass of a longer file.
PINGS = 23_300
#: Validation scenes of sand waves, rock, ripples and plain seabed, with their objects.
SEEDS = range(100_000, 100_005)
RANGE, ADVANCE, SECONDS_A_PING = 60.0, 0.16, 0.08

READ_WITH_PYXTF = """
import sys, time, pyxtf
start = time.perf_counter()
pyxtf.xtf_read(sys.argv[1])
print(time.perf_counter() - start)
"""


@cache
def pieces():
    """A line of each scene, forward and then backward so that it joins up with itself."""
    from leadline.evaluation.contact_practice import practice_scene

    lines = []
    for seed in SEEDS:
        scan = practice_scene(seed).scans[0]
        sonar = replace(scan.sonar, samples=SAMPLES, bits=16, level=0.05, compression=1.0)
        line = replace(scan, sonar=sonar).scan()
        lines.append([(line.port, line.starboard), (line.port[::-1], line.starboard[::-1])])
    return lines


def blocks(passes):
    """Simulating every ping would take minutes, so the scenes repeat along straight passes 50 m apart."""
    from leadline.model.waterfall import Waterfall

    for number in range(passes):
        done, turn = 0, 0
        while done < PINGS:
            port, starboard = pieces()[done * len(SEEDS) // PINGS][turn % 2]
            ping = np.arange(done, min(done + len(port), PINGS))
            run = ADVANCE * (PINGS - ping if number % 2 else ping)
            place = 500_000 + 5_000_000j + (run * 1j + 50 * number) * np.exp(-1j * np.radians(30))
            seconds = (number * (PINGS + 2000) + ping) * SECONDS_A_PING
            ones = np.ones(len(ping))
            yield Waterfall(
                source="line.xtf",
                crs="EPSG:32631",
                ping=number * PINGS + ping,
                port=port[: len(ping)],
                starboard=starboard[: len(ping)],
                slant_range=RANGE * ones,
                time=np.datetime64("2026-01-01") + (1000 * seconds).astype("m8[ms]"),
                easting=place.real,
                northing=place.imag,
                heading=(30 + 180 * (number % 2)) * ones,
                layback=0 * ones,
                altitude=np.nan * ones,
                sensor_depth=np.nan * ones,
            )
            done, turn = done + len(ping), turn + 1


def line(work, passes):
    """Made in another process, since a child's peak memory starts from that of its parent."""
    path = work / f"{200 * passes}MB.xtf"
    if not path.exists():
        subprocess.run([sys.executable, __file__, work, "--make", str(passes), path], check=True)
    return path


def speed(work):
    path = line(work, 1)
    reads = [subprocess.check_output([sys.executable, "-c", READ_WITH_PYXTF, path]) for _ in range(3)]
    peer = min(map(float, reads))
    print(f"| pyxtf, reading {path.stat().st_size / 1e6:.0f} MB | {peer:.2f} s | | |")
    for command, output in ("mosaic", "mosaic.tif"), ("detect", "contacts.gpkg"), ("process", "survey"):
        seconds = timed(f"`{command}`, 200 MB", *LEADLINE, command, path, "-o", work / output, repeats=3)
        print(f"| the same, in multiples of pyxtf's time | {seconds / peer:.1f} | | |")


def memory(work):
    for passes in 1, 10:
        path = line(work, passes)
        timed(
            f"`process`, {path.stat().st_size / 1e6:,.0f} MB",
            *LEADLINE,
            "process",
            path,
            "-o",
            work / "survey",
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the lines, which later runs use again")
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--make", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    if options.make:
        from leadline.formats.xtf_writer import write_xtf

        write_xtf(Path(options.make[1]), blocks(int(options.make[0])))
    else:
        for name in options.parts:
            parts[name](options.work)
