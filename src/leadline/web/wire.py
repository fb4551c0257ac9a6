"""What passes between the page and the server: the fields of a request, and the forms of an answer."""

import io
import json
import math
import struct
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from PIL import Image
from starlette.responses import Response

from leadline.model.errors import OptionError
from leadline.model.soundings import Array

#: Beyond any position, depth or count, and far from overflow.
_LARGEST = 1e15
#: Characters.
_LONGEST = 10_000


class Fields:
    """Those of a request's path, query and JSON body. One that is missing or of the wrong kind is refused."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values

    def __contains__(self, name: str) -> bool:
        return self._values.get(name) is not None

    def text(self, name: str, default: str | None = None) -> str:
        value = self._values.get(name, default)
        if not isinstance(value, str) or len(value) > _LONGEST:
            raise OptionError(f"{name}: must be text of at most {_LONGEST:,} characters")
        # JSON can hold half a surrogate pair, which no file can.
        return value.encode(errors="replace").decode()

    def one_of(self, name: str, choices: Collection[str]) -> str:
        if (value := self.text(name)) not in choices:
            raise OptionError(f"{name}: must be one of {', '.join(choices)}")
        return value

    def flag(self, name: str) -> bool:
        return self._values.get(name) in (True, "true")

    def number(self, name: str, least: float = -_LARGEST, most: float = _LARGEST) -> float:
        try:
            value = float(self._values[name])
        except (KeyError, TypeError, ValueError, OverflowError):
            value = math.nan
        if not least <= value <= most:
            raise OptionError(f"{name}: must be a number from {least:g} to {most:g}")
        return value

    def whole(self, name: str, least: int = 0, most: float = _LARGEST) -> int:
        return int(self.number(name, least, most))

    def wholes(self, name: str) -> Array:
        values = self._values.get(name)
        if not isinstance(values, list) or not all(
            type(each) is int and 0 <= each < 2**53 for each in values
        ):
            raise OptionError(f"{name}: must be a list of whole numbers")
        return np.array(values, np.int64)


def finite(value: float | None, digits: int) -> float | None:
    """Rounded, and None for what JSON has no number for."""
    return round(float(value), digits) if value is not None and math.isfinite(value) else None


def _encoded(content: Any) -> bytes:
    return json.dumps(content, separators=(",", ":"), default=lambda number: number.tolist()).encode()


def as_json(content: Any) -> Response:
    return Response(_encoded(content), media_type="application/json")


def as_arrays(content: Mapping[str, Any], arrays: Mapping[str, Array]) -> Response:
    """A JSON header after its length, then the arrays that it lists, each at a multiple of 8 bytes."""
    listed, body = [], bytearray()
    for name, values in arrays.items():
        listed.append((name, values.dtype.str[1:], len(body), values.size))
        body += values.tobytes() + bytes(-values.nbytes % 8)
    header = _encoded({**content, "arrays": listed})
    header += b" " * (-len(header) % 8)
    return Response(struct.pack("<Q", len(header)) + header + body, media_type="application/octet-stream")


def as_png(pixels: Array) -> Response:
    file = io.BytesIO()
    # Nothing leaves this computer, so compression would only cost time.
    Image.fromarray(pixels).save(file, "PNG", compress_level=0)
    return Response(file.getvalue(), media_type="image/png")
