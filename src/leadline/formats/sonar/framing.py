"""Where records begin and end, in each format. Kernels check no bounds, so every read here is guarded."""

from enum import IntEnum

import numpy as np

from leadline.model.compiled import kernel
from leadline.model.soundings import Array


class Framing(IntEnum):
    GSF_2 = 0
    GSF_3 = 1
    ALL_LITTLE = 2
    ALL_BIG = 3
    KMALL = 4
    XTF = 5
    JSF = 6


GSF_PING = 2
GSF_SCALE_FACTORS = 100
GSF_LAST_ARRAY = 31
#: Bytes in a ping's fixed part, by framing.
GSF_PING_HEADER = (42, 56)

# Each limit is far above what the format's own software writes.
_LARGEST_GSF = 1 << 23
_LARGEST_ALL = 1 << 20
_LARGEST_KMALL = 1 << 25
_LARGEST_SIDESCAN = 1 << 24
#: No record is shorter.
SMALLEST_RECORD = 8
#: Enough of a record's start to judge it.
_LOOK_AHEAD = 80


@kernel
def big_word(data: Array, at: int) -> int:
    return int(np.int64(data[at] << 24 | data[at + 1] << 16 | data[at + 2] << 8 | data[at + 3]))


@kernel
def _word(data: Array, at: int, big: bool) -> int:
    if big:
        return big_word(data, at)
    return int(np.int64(data[at + 3] << 24 | data[at + 2] << 16 | data[at + 1] << 8 | data[at]))


@kernel
def _byte_sum(data: Array, start: int, end: int) -> int:
    total = np.uint32(0)
    for at in range(np.uint64(start), np.uint64(end)):
        total = np.uint32(total + data[at])
    return int(np.int64(total))


@kernel
def _claimed_size(data: Array, at: int, framing: int) -> int:
    """The size of the record at `at` by its own head, or 0 if that is no head."""
    left = len(data) - at
    if framing <= 1:
        if left < 8:
            return 0
        size, name = big_word(data, at), big_word(data, at + 4)
        named = name & 0x7FC00000 == 0 and name & 0xFFF != 0
        return size + 8 + 4 * (name >> 31) if named and size < _LARGEST_GSF else 0
    if framing >= 5:
        if left < 16:
            return 0
        size = _word(data, at + (10 if framing == 5 else 12), framing == 3)
        if framing == 5:
            return size if data[at] == 0xCE and data[at + 1] == 0xFA and 14 <= size < _LARGEST_SIDESCAN else 0
        return size + 16 if data[at] == 0x01 and data[at + 1] == 0x16 and size < _LARGEST_SIDESCAN else 0
    if left < 20:
        return 0
    size = _word(data, at, framing == 3)
    if framing == 4:
        return size if data[at + 4] == 35 and 65 <= data[at + 5] <= 90 and 24 <= size < _LARGEST_KMALL else 0
    return size + 4 if data[at + 4] == 2 and 19 <= size < _LARGEST_ALL else 0


@kernel
def _starts_gsf_ping(data: Array, at: int, framing: int) -> bool:
    """GSF has no mark to find a record by, but a ping's first subrecord must suit its number of beams."""
    if _claimed_size(data, at, framing) == 0 or big_word(data, at + 4) & 0x7FFFFFFF != GSF_PING:
        return False
    body = at + 8 + 4 * (data[at + 4] >> 7)
    first = body + GSF_PING_HEADER[framing]
    if first + 4 > len(data) or big_word(data, body + 4) > 1_000_000_000:
        return False
    beams, name, size = big_word(data, body + 16) >> 16, data[first], big_word(data, first) & 0xFFFFFF
    if name == GSF_SCALE_FACTORS:
        return size % 12 == 4 and size < 1200
    return bool(1 <= name <= GSF_LAST_ARRAY and beams > 0 and size % beams == 0 and 0 < size <= 4 * beams)


@kernel
def _starts_sidescan_record(data: Array, at: int, framing: int) -> bool:
    """A mark of two bytes turns up among samples too, so it must head a ping or lead to another mark."""
    size = _claimed_size(data, at, framing)
    if size == 0:
        return False
    kind = _word(data, at + (2 if framing == 5 else 4), framing == 3)
    if framing == 5:
        ping = kind & 0xFF == 0 and 1 <= kind >> 16 <= 16 and size >= 320
    else:
        ping = kind & 0xFFFF == 80 and data[at + 8] < 16 and size >= 256
    return bool(ping or at + size == len(data) or _claimed_size(data, at + size, framing) > 0)


@kernel
def _is_whole(data: Array, at: int, end: int, framing: int) -> bool:
    if framing >= 5:
        if _claimed_size(data, end, framing) == 0:
            for inside in range(at + 1, end):
                if _starts_sidescan_record(data, inside, framing):
                    return False
        return True
    if framing == 4:
        return _word(data, end - 4, framing == 3) == end - at
    if framing >= 2:
        if data[end - 3] != 3:
            return False
        # Worth summing are the datagrams that are read (D, I, O, P, X), and any that lead nowhere, since
        # a false one would swallow pings. A sum of 0 is taken as left blank.
        kind, word = data[at + 5], _word(data, end - 4, framing == 3)
        stored = word & 0xFFFF if framing == 3 else word >> 16
        read = kind == 68 or kind == 73 or kind == 79 or kind == 80 or kind == 88
        trusted = not read and _claimed_size(data, end, framing) > 0
        return trusted or stored == 0 or stored == _byte_sum(data, at + 5, end - 3) & 0xFFFF
    if data[at + 4] >> 7:
        return _byte_sum(data, at + 12, end) == big_word(data, at + 8)
    if _claimed_size(data, end, framing) == 0 or big_word(data, end + 4) & 0x7FFFFFFF > 12:
        # Either the damage begins after this record, or the record was cut and a ping starts inside it.
        for inside in range(at + 1, end):
            if _starts_gsf_ping(data, inside, framing):
                return False
    return True


@kernel
def find_records(
    data: Array, bytes_left: int, framing: int, lost: bool, spans: Array
) -> tuple[int, int, int, bool]:
    """Write the start and end of each whole record into `spans`, passing over damage a byte at a time.

    `bytes_left` counts from the start of `data` to the end of the file, and `lost` is true inside damage.
    Returns the records found, the bytes dealt with, the bytes needed to go on, and `lost`.
    """
    count = at = int(np.int64(0))  # A plain 0 would have every helper compiled twice.
    more = bytes_left > len(data)
    while at < len(data):
        size = _claimed_size(data, at, framing)
        if at + size > bytes_left or (lost and framing <= 1 and not _starts_gsf_ping(data, at, framing)):
            size = 0
        if more and at + size + _LOOK_AHEAD > len(data):
            return count, at, size + _LOOK_AHEAD, lost
        if lost and framing >= 5 and not _starts_sidescan_record(data, at, framing):
            size = 0
        lost = size == 0 or not _is_whole(data, at, at + size, framing)
        if lost:
            at += 1
        else:
            spans[count, 0], spans[count, 1] = at, at + size
            count += 1
            at += size
    return count, at, 0, lost
