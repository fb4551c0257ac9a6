"""A cut LAZ has lost the table of chunks at its end, without which lazrs will not start."""

import io
from pathlib import Path
from typing import Any

_LARGEST_CHUNK = 1 << 22
_VARIABLE_CHUNKS = 0xFFFFFFFF


def is_sound(path: Path, header: Any) -> bool:
    """Whether chunks can be unpacked side by side, for which lazrs allocates by their stated size."""
    chunk = int.from_bytes(header.vlrs.get("LasZipVlr")[0].record_data[12:16], "little")
    plausible = 0 < chunk <= _LARGEST_CHUNK or chunk == _VARIABLE_CHUNKS
    return plausible and _has_chunk_table(path, header.offset_to_point_data)


def _has_chunk_table(path: Path, points_start: int) -> bool:
    """The points begin with the table's offset, and the table with version 0 and its length."""
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(points_start)
        offset = int.from_bytes(file.read(8), "little", signed=True)
        if offset == -1:  # A writer that could not seek puts it last.
            file.seek(size - 8)
            offset = int.from_bytes(file.read(8), "little", signed=True)
        if not points_start < offset <= size - 8:
            return False
        file.seek(offset)
        return file.read(4) == bytes(4) and int.from_bytes(file.read(4), "little") < size


class WithEmptyChunkTable(io.RawIOBase):
    """The file as if it had an empty table past its end, which is enough to unpack it in order."""

    def __init__(self, path: Path, points_start: int) -> None:
        self._file = path.open("rb")
        self._points_start = points_start
        # After a gap, so that unpacking stops at the cut and never takes the table for points.
        self._table_start = path.stat().st_size + 1

    def readinto(self, buffer: Any, /) -> int:
        start = self._file.tell()
        if start >= self._table_start:
            data = bytes(len(buffer))
        elif 0 <= start - self._points_start < 8:
            data = self._table_start.to_bytes(8, "little")[start - self._points_start :][: len(buffer)]
        else:
            before_points = self._points_start - start
            data = self._file.read(min(len(buffer), before_points) if before_points > 0 else len(buffer))
        self._file.seek(start + len(data))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return self._file.seek(offset, whence)

    def seekable(self) -> bool:
        return True

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()
