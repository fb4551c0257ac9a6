"""A text file that is small enough to hold whole: labels, settings and lists."""

import json
from pathlib import Path
from typing import Any

from leadline.model.errors import InputError

_MOST_BYTES = 1 << 30


def read_small(path: Path) -> bytes:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path}: is over 1 GB, too large for a list; check the name, or split the file")
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror or error}); check the file and your access to it"
        ) from error


def read_text(path: Path) -> str:
    content = read_small(path)
    return content.decode(json.detect_encoding(content), "replace")


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is cut, or is not JSON ({error}); export it again") from error
