"""The container of a cloud-optimised TIFF: directories first, then tiles from the coarsest level on."""

import struct
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leadline.model.soundings import Array

#: Values by tag number. The dtype gives the TIFF field type.
Tags = dict[int, Array]

_FIELD_TYPES = {
    2: np.dtype("S1"),
    3: np.dtype("<u2"),
    4: np.dtype("<u4"),
    12: np.dtype("<f8"),
    16: np.dtype("<u8"),
}
_FIELD_CODES = {dtype: code for code, dtype in _FIELD_TYPES.items()}
_TILE_OFFSETS, _TILE_BYTES = 324, 325

#: GDAL's note after the header, which tells readers that they may rely on the layout.
_LAYOUT = (
    b"LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n"
    b"BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n "
)
_NOTE = b"GDAL_STRUCTURAL_METADATA_SIZE=%06d bytes\n" % len(_LAYOUT) + _LAYOUT

#: Past this many bytes of tiles the file is a BigTIFF, which some older programs cannot read.
MOST_CLASSIC = 4_000_000_000


class PackedTile(NamedTuple):
    level: int
    row: int
    column: int
    #: Through zlib, for each plane that is stored: little-endian values by row, column and band.
    planes: tuple[bytes | memoryview, ...]


class Pixels(NamedTuple):
    """How the bands of a pixel are stored."""

    bands: int
    dtype: str
    #: Which stored plane each band is read from; none where the bands of a pixel lie together.
    planes: tuple[int, ...] = ()
    #: The first three bands are red, green and blue.
    colour: bool = False
    compressed: bool = True


def read_tags(tiff: bytes) -> Tags:
    """From the first directory of a little-endian classic TIFF."""
    (start,) = struct.unpack_from("<I", tiff, 4)
    (entries,) = struct.unpack_from("<H", tiff, start)
    tags = {}
    for entry in range(start + 2, start + 2 + 12 * entries, 12):
        number, code, count, offset = struct.unpack_from("<HHII", tiff, entry)
        dtype = _FIELD_TYPES[code]
        tags[number] = np.frombuffer(tiff, dtype, count, offset if count * dtype.itemsize > 4 else entry + 8)
    return tags


def write_pyramid(
    path: Path,
    sizes: list[tuple[int, int]],
    side: int,
    pixels: Pixels,
    tags: Tags,
    tiles: Iterable[PackedTile],
) -> None:
    """`sizes` are the width and height of each level, finest first. Tiles may come in any order."""
    with tempfile.TemporaryFile(dir=path.parent) as spool, path.open("wb") as file:
        spooled = []
        for level, row, column, planes in tiles:
            number = row * -(-sizes[level][0] // side) + column
            for plane, data in enumerate(planes):
                spooled.append((-level, plane, number, spool.tell(), len(data)))
                spool.write(b"".join([struct.pack("<I", len(data)), data, data[-4:]]))
        spooled.sort()
        word = "Q" if spool.tell() > MOST_CLASSIC else "I"
        directories = _directories(sizes, side, pixels, tags, word)
        position = len(_head(directories, word, _NOTE))
        sources = np.array(pixels.planes or [0])
        for minus_level, plane, number, _, length in spooled:
            for tag, value in (_TILE_OFFSETS, position + 4), (_TILE_BYTES, length):
                directories[-minus_level][tag].reshape(len(sources), -1)[sources == plane, number] = value
            position += length + 8
        file.write(_head(directories, word, _NOTE))
        for *_, start, length in spooled:
            spool.seek(start)
            file.write(spool.read(length + 8))


def write_as_they_come(
    path: Path,
    sizes: list[tuple[int, int]],
    side: int,
    pixels: Pixels,
    tags: Tags,
    tiles: Iterable[PackedTile],
) -> None:
    """As `write_pyramid`, with a plane to a band. It is not cloud-optimised, but writes each byte once."""
    most = sum(-(-width // side) * -(-height // side) for width, height in sizes) * side * side * pixels.bands
    word = "Q" if most * np.dtype(pixels.dtype).itemsize > MOST_CLASSIC else "I"
    directories = _directories(sizes, side, pixels, tags, word)
    with path.open("wb") as file:
        position = file.write(_head(directories, word, b""))
        for level, row, column, planes in tiles:
            offsets, lengths = directories[level][_TILE_OFFSETS], directories[level][_TILE_BYTES]
            first = row * -(-sizes[level][0] // side) + column
            for number, data in zip(
                range(first, len(offsets), len(offsets) // len(planes)), planes, strict=True
            ):
                offsets[number], lengths[number] = position, file.write(data)
                position += len(data)
        file.seek(0)
        file.write(_head(directories, word, b""))


def _directories(
    sizes: list[tuple[int, int]], side: int, pixels: Pixels, tags: Tags, word: str
) -> list[Tags]:
    return [_level_tags(size, side, pixels, word, level) | tags for level, size in enumerate(sizes)]


def _level_tags(size: tuple[int, int], side: int, pixels: Pixels, word: str, level: int) -> Tags:
    bands, dtype = pixels.bands, np.dtype(pixels.dtype)
    shorts = {
        258: [8 * dtype.itemsize] * bands,  # Bits per sample.
        259: [8 if pixels.compressed else 1],  # Deflate, or none.
        262: [2 if pixels.colour else 1],  # Zero is black in both.
        277: [bands],
        284: [2 if pixels.planes else 1],
        322: [side],
        323: [side],
        338: [0] * (bands - (3 if pixels.colour else 1)),  # Further bands have no colour meaning.
        339: [3 if dtype.kind == "f" else 1] * bands,  # Floating point, or unsigned.
    }
    longs = {254: [level > 0], 256: [size[0]], 257: [size[1]]}  # Is an overview; width; height.
    count = -(-size[0] // side) * -(-size[1] // side) * max(len(pixels.planes), 1)
    return (
        {number: np.array(values, "<u2") for number, values in shorts.items()}
        | {number: np.array(values, "<u4") for number, values in longs.items()}
        | {_TILE_OFFSETS: np.zeros(count, f"<{word}"), _TILE_BYTES: np.zeros(count, "<u4")}
    )


def _head(directories: list[Tags], word: str, note: bytes) -> bytes:
    """All that comes before the tiles. `word` is the struct code of an offset."""
    size = struct.calcsize(f"<{word}")
    signature, counter = (b"II*\0", "<H") if size == 4 else (b"II+\0\x08\0\0\0", "<Q")
    note = _even(note)
    start = len(signature) + size + len(note)
    head, values = bytearray(signature + struct.pack(f"<{word}", start) + note), bytearray()
    lengths = [struct.calcsize(counter) + len(tags) * (4 + 2 * size) + size for tags in directories]
    for level, tags in enumerate(directories):
        head += struct.pack(counter, len(tags))
        for number, field in sorted(tags.items()):
            head += struct.pack(f"<HH{word}", number, _FIELD_CODES[field.dtype], len(field))
            if field.nbytes <= size:
                head += field.tobytes().ljust(size, b"\0")
            else:
                head += struct.pack(f"<{word}", start + sum(lengths) + len(values))
                values += _even(field.tobytes())
        head += struct.pack(f"<{word}", len(head) + size if level + 1 < len(directories) else 0)
    return bytes(head + values)


def _even(data: bytes) -> bytes:
    return data + bytes(len(data) % 2)
