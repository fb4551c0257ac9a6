"""Feeds the side-scan readers spoilt files: `python -m tests.formats.sidescan.fuzz ROUNDS [FILE...]`.

Set NUMBA_BOUNDSCHECK=1 and an empty NUMBA_CACHE_DIR to catch reads out of bounds.
"""

import io
import sys

import numpy as np
from PIL import Image
from rasterio.io import MemoryFile
from rasterio.transform import Affine

from leadline.survey.sidescan_inputs import open_sidescan
from tests.formats import sidescan_files as files
from tests.formats.sonar.fuzz import fuzz


def samples():
    """Each kind of record and sample that is read."""
    for kind in "xtf", "jsf":
        start, pings = files.line(kind, 6)
        yield kind, b"".join([start, *pings])
    kinds = [(1, 0, "u1"), (4, 5, "<f4"), (4, 1, "<u4"), (2, 0, "<i2")]
    channels = [
        files.channel_info(n % 2 + 1, size, sample_format=code) for n, (size, code, _) in enumerate(kinds)
    ]
    traces = [files.xtf_trace(n, files.echoes(n, 9), kind[2], delay=0.01) for n, kind in enumerate(kinds)]
    pings = [files.xtf_ping(n, *traces[n % 2 * 2 :], cable_out=9) + files.xtf_fix(3, 51) for n in range(6)]
    yield "xtf", b"".join([files.xtf_header(*channels), *pings])
    analytic = {"stored": [[3, 4]] * 5, "dtype": "<i2", "data_format": 1, "skipped": 2, "units": 3}
    yield "jsf", b"".join(files.jsf_ping(n, subsystem=20 + n % 2, **analytic) for n in range(8))
    pixels = np.random.default_rng(0).integers(0, 255, (20, 20, 3), "u1")
    for kind in "png", "jpeg", "tiff":
        Image.fromarray(pixels).save(file := io.BytesIO(), kind)
        yield kind, file.getvalue()
    with MemoryFile() as memory:
        place = {"crs": "EPSG:32631", "transform": Affine(0.2, 0, 5e5, 0, -0.2, 5e6)}
        with memory.open(driver="GTiff", width=20, height=20, count=1, dtype="int16", **place) as raster:
            raster.write(pixels[:, :, 0], 1)
        yield "tif", memory.read()


def check(folder, kind, contents, rare):
    inputs = open_sidescan(files.write(folder, kind, [contents]), crs="EPSG:32631" if rare else None)
    for source in (*inputs.lines, *inputs.pictures):
        pings = source.layout.along.start if source in inputs.pictures else 0
        for block in source.blocks():
            assert block.ping.tolist() == list(range(pings, pings + len(block)))
            assert all(
                len(each) == len(block) for each in vars(block).values() if isinstance(each, np.ndarray)
            )
            assert len({side.shape for side in block.sides()}) == 1
            assert all(
                side.dtype == "f4" and 0 <= side.min() <= side.max() < np.inf for side in block.sides()
            )
            assert not np.isinf([block.easting, block.northing, block.heading, block.altitude]).any()
            assert np.isfinite(block.layback).all()
            assert source in inputs.pictures or (block.slant_range > 0).all()
            pings += len(block)
    for mosaic in inputs.mosaics:
        assert not np.isinf(mosaic.read(slice(0, 100), slice(0, 100))).any() and 0 < mosaic.cell < np.inf


if __name__ == "__main__":
    # Damage to XTF's header loses the layout of every ping, and pictures have no place to resume.
    fuzz(
        samples, check, {"xtf": 0.5} | dict.fromkeys(["png", "jpg", "jpeg", "tif", "tiff"], 1), *sys.argv[1:]
    )
