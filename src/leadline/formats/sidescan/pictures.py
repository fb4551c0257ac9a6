"""Waterfalls saved as pictures, in grey or false colour."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from leadline.formats.sidescan.palettes import strength
from leadline.formats.sidescan.source import Imagery
from leadline.formats.sidescan.traces import NO_TIME
from leadline.model.errors import InputError
from leadline.model.soundings import Array
from leadline.model.waterfall import Waterfall

_BLOCK_PIXELS = 1 << 21
_SMALLEST = 16


def read_brightness(path: Path) -> Array:
    """A picture as float32, by row and column as stored. An 8-bit one runs from 0 to 255."""
    from PIL import Image

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(path, "r", ("PNG", "JPEG", "TIFF")) as image,
        ):
            if image.mode.startswith(("I", "F")) or image.mode == "L":
                return np.asarray(np.nan_to_num(np.asarray(image, "f4"), posinf=0).clip(0, 1e15))
            return strength(np.asarray(image.convert("RGB")))
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: the picture is too large to hold; cut it into shorter ones") from error
    except (OSError, SyntaxError, ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{path}: the picture is cut or corrupt; copy or export it again") from error


class Picture(Imagery):
    """Pings are rows. There is no scale and no navigation."""

    format = "picture"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        values = read_brightness(path)
        self.shape: tuple[int, int] = (len(values), values.shape[1])
        if min(self.shape) < _SMALLEST:
            raise InputError(f"{path}: the picture is too small to search; give a whole waterfall")
        self._white = 255.0 if 1 < values.max() <= 255 else float(values.max())
        profile = np.median(values[:: len(values) // 512 + 1], axis=0)
        self._negative = _is_negative(profile / (self._white or 1))
        #: "port" or "starboard" where the track runs down an edge, and None where it runs down the middle.
        self.only_side = _only_side(self._white - profile if self._negative else profile)

    def native_crs(self) -> None:
        return None

    def position(self) -> None:
        return None

    def assumptions(self) -> tuple[str, ...]:
        notes = []
        if self._negative:
            notes.append("its water column is white, so dark was taken as echo and light as shadow")
        if self.only_side:
            notes.append(
                f"its water column is at an edge, so it was taken as the {self.only_side} side alone"
            )
        return tuple(notes)

    def column(self, side: str, sample: int) -> int:
        """Of the picture. With an odd number, both sides begin on the middle one."""
        width = self.shape[1]
        port, starboard = (width - 1, 0) if self.only_side else ((width - 1) // 2, width // 2)
        return port - sample if side == "port" else starboard + sample

    def blocks(self) -> Iterator[Waterfall]:
        values = read_brightness(self.path)
        step = max(_BLOCK_PIXELS // self.shape[1], 1)
        for first in range(0, len(values), step):
            rows = values[first : first + step]
            rows = self._white - rows if self._negative else rows
            unknown = np.full(len(rows), np.nan)
            self.share_read = (first + len(rows)) / len(values)
            yield Waterfall(
                source=self.name,
                ping=np.arange(first, first + len(rows)),
                port=None if self.only_side == "starboard" else rows[:, self.column("port", 0) :: -1].copy(),
                starboard=None if self.only_side == "port" else rows[:, self.column("starboard", 0) :].copy(),
                slant_range=unknown,
                time=np.full(len(rows), NO_TIME),
                easting=unknown,
                northing=unknown,
                heading=unknown,
                layback=np.zeros(len(rows)),
                altitude=unknown,
                sensor_depth=unknown,
            )


def _middle(profile: Array) -> Array:
    reach = max(len(profile) // 25, 1)
    return profile[len(profile) // 2 - reach : len(profile) // 2 + reach]


def _is_negative(profile: Array) -> bool:
    """As on a paper record. `profile` has the usual level of each column, from 0 to 1."""
    water, seabed = np.median(_middle(profile)), np.median(profile)
    return bool(water > 0.85 and seabed > 0.35 and 1 - water < (1 - seabed) / 3)


def _only_side(profile: Array) -> str | None:
    """Far range fades slowly, but a water column ends in a step."""
    reach, seabed = max(len(profile) // 25, 2), np.median(profile)
    if _middle(profile).min() < 0.5 * seabed:
        return None
    sides = []
    for side, outward in ("starboard", profile), ("port", profile[::-1]):
        # The first columns may hold the outgoing pulse, or a border.
        first = reach // 2
        edge = first + int(np.argmax(outward[first:] > 0.6 * seabed))
        if edge >= reach and np.median(outward[edge:][:reach]) > 2.5 * np.median(
            outward[edge - reach : edge]
        ):
            sides.append(side)
    return sides[0] if len(sides) == 1 else None
