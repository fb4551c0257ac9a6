"""Feeds the sonar readers spoilt files: `python -m tests.formats.sonar.fuzz ROUNDS [FILE...]`.

Set NUMBA_BOUNDSCHECK=1 and an empty NUMBA_CACHE_DIR to catch reads out of bounds.
"""

import logging
import struct
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np

from leadline.formats.gsf_flags import copy_with_flags
from leadline.formats.sonar import records
from leadline.model.errors import InputError
from leadline.model.reasons import Reason
from tests.formats import sonar_files as files

EXTREMES = [
    b"\xff\xff\xff\xff",
    b"\x7f\xff\xff\xff",
    b"\x00\x00\x80\x7f",
    b"\x01\x00\x80\x7f",
    bytes(4),
    b"\x80",
]


def samples():
    """Each kind of record that is read. The .all checksums are blanked so that damage gets past them."""
    angles = {4: [0.03] * 9, 5: np.linspace(60, -60, 9), 18: [90] * 9}
    gsf = [files.gsf_header(), files.gsf_parameters("APPLIED_DRAFT=+01.00"), files.gsf_profile((0, 1500))]
    gsf += [files.gsf_ping(0, angles), files.gsf_ping(1, {1: [20] * 9, 19: [1] * 9} | angles)]
    yield "gsf", b"".join(gsf + files.line("gsf", 4)[1])
    start, pings = files.line("kmall", 3)
    yield "kmall", b"".join(start + pings + files.in_parts(pings[0], 3))
    start, pings = files.line("all", 3)
    old = [files.old_depths(n, [(1, 200, -9), (2, 200, 9)], order="<") for n in range(4)]
    for datagrams in ([files.quality_factors(0, [2] * 9), *pings], old):
        yield "all", b"".join(datagram[:-2] + bytes(2) for datagram in start + datagrams)


def spoilt(contents, random):
    data = bytearray(contents)
    for _ in range(random.integers(1, 12)):
        at, length = random.integers(len(data) + 1), int(2 ** random.uniform(0, 9))
        match random.integers(12):
            case 0:
                del data[at : at + length]
            case 1:
                data[at:at] = random.bytes(length)
            case 2:
                data[at:at] = contents[random.integers(len(contents)) :][:length]
            case 3:
                del data[max(at, len(data) - length) :]
            case 4 | 5 | 6:
                word = EXTREMES[random.integers(len(EXTREMES))]
                data[at : at + len(word)] = word
            case 7:
                data[at : at + 4] = struct.pack(random.choice(["<I", ">I"]), length)
            case _:
                data[at : at + 1] = random.bytes(1)
    return bytes(data)


def check(folder, kind, contents, rare):
    crs = "EPSG:4326" if rare else "EPSG:3857"
    source = files.source_of(folder, kind, [contents])
    source.position()
    blocks = list(source.blocks(crs))
    assert sum(len(block) for block in blocks) <= len(contents)
    for block in blocks:
        assert all(len(column) == len(block) for column in block.columns().values())
        kept = block[~block.rejected]
        assert np.isfinite([kept.easting, kept.northing, kept.depth, kept.range, kept.beam_angle]).all()
        assert np.isfinite([kept.ray_east, kept.ray_north, kept.ray_down]).all()
        assert (np.diff(block.ping.astype("i8") << 32 | block.beam) > 0).all()
        block.reason[::3], block.rejected[::3] = Reason.SPIKE, True
    if kind == "gsf":
        copy_with_flags(source.path, folder / "copy.gsf", blocks)
        assert (folder / "copy.gsf").stat().st_size >= len(contents)


def fuzz(samples, check, most_refused, rounds, *paths):
    """`most_refused` gives the share of each kind of file that may be refused, if not a tenth."""
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)
    originals = [(Path(path).suffix[1:], Path(path).read_bytes()) for path in paths] or samples()
    with tempfile.TemporaryDirectory() as folder:
        for kind, original in originals:
            refused = 0
            for seed in range(int(rounds)):
                random = np.random.default_rng(seed)
                records.PIECE_BYTES = len(original) // random.choice([1, 1, 7]) + 500
                try:
                    check(Path(folder), kind, spoilt(original, random), rare=seed % 5 == 0)
                except InputError:
                    refused += 1
                except Exception as error:
                    error.add_note(f"{kind} of {len(original)} bytes, seed {seed}")
                    raise
            assert refused <= int(rounds) * most_refused.get(kind, 0.1), kind


if __name__ == "__main__":
    fuzz(samples, check, {}, *sys.argv[1:])
