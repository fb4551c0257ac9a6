"""Waterfalls saved as pictures, in grey or false colour."""

import warnings
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from leadline.formats.sidescan.source import Imagery
from leadline.model.errors import InputError
from leadline.model.soundings import Array
from leadline.model.waterfall import Waterfall

_BLOCK_PIXELS = 1 << 21


def brightness(red: Array, green: Array, blue: Array) -> Array:
    """Grey, amber, copper and hot palettes all rise steadily in this."""
    return np.asarray((red.astype("f4") + green + blue) / np.float32(3))


def read_brightness(path: Path) -> Array:
    """A picture as float32, by row and column as stored. An 8-bit one runs from 0 to 255."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            if image.mode.startswith(("I", "F")):
                return np.nan_to_num(np.asarray(image).astype("f4"), posinf=0).clip(0)
            if image.mode == "L":
                return np.asarray(image).astype("f4")
            return brightness(*np.moveaxis(np.asarray(image.convert("RGB")), 2, 0))
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: the picture is too large to hold; cut it into shorter ones") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(
            f"{path}: the picture is cut or corrupt ({error}); copy or export it again"
        ) from error


_FORMATS = ("PNG", "JPEG", "TIFF")


class Picture(Imagery):
    """Pings are rows, and the track runs down the middle. There is no scale and no navigation."""

    format = "picture"

    @cached_property
    def shape(self) -> tuple[int, int]:
        rows, columns = read_brightness(self.path).shape
        return rows, columns

    def native_crs(self) -> None:
        return None

    def position(self) -> None:
        self.shape  # noqa: B018
        return None

    def column(self, side: str, sample: int) -> int:
        """Of the picture. With an odd number, both sides begin on the middle one."""
        width = self.shape[1]
        return (width - 1) // 2 - sample if side == "port" else width // 2 + sample

    def blocks(self) -> Iterator[Waterfall]:
        values = read_brightness(self.path)
        height, width = values.shape
        step = max(_BLOCK_PIXELS // width, 1)
        for first in range(0, height, step):
            rows = values[first : first + step]
            unknown = np.full(len(rows), np.nan)
            self.share_read = (first + len(rows)) / height
            yield Waterfall(
                source=self.name,
                ping=np.arange(first, first + len(rows)),
                port=rows[:, (width - 1) // 2 :: -1].copy(),
                starboard=rows[:, width // 2 :].copy(),
                slant_range=unknown,
                time=np.full(len(rows), np.datetime64("NaT", "us")),
                easting=unknown,
                northing=unknown,
                heading=unknown,
                layback=np.zeros(len(rows)),
                altitude=unknown,
                sensor_depth=unknown,
            )
