"""Small XTF and JSF files, packed field by field from the formats' tables with none of our code."""

import struct

import numpy as np

from leadline.survey.sidescan_inputs import open_sidescan

PORT, STARBOARD = 1, 2
#: 2023-11-14 22:13:20 UTC.
START = 1_700_000_000


def packed(size, fields):
    data = bytearray(size)
    for (at, kind), value in fields.items():
        struct.pack_into(f"<{kind}", data, at, value)
    return bytes(data)


def echoes(ping, count=40):
    """Near to far, and different in every ping."""
    return np.arange(count) + ping


def channel_info(kind, size=2, *, sample_format=0, frequency=0, samples=0, correction=1):
    fields = {(0, "B"): kind, (2, "H"): correction, (6, "H"): size, (8, "I"): samples, (32, "f"): frequency}
    return packed(128, fields | {(74, "B"): sample_format})


def xtf_header(*channels, units=3, version=b"223"):
    channels = channels or (channel_info(PORT), channel_info(STARBOARD))
    fields = {(0, "B"): 123, (2, "8s"): b"Isis", (10, "8s"): version, (164, "H"): units}
    header = packed(256, fields | {(166, "H"): len(channels)}) + b"".join(channels)
    return header + bytes(-len(header) % 1024)


def xtf_trace(number, stored, dtype="<u2", *, slant_range=50, weight=0, delay=0, count=None):
    count = len(stored) if count is None else count
    fields = {(0, "H"): number, (4, "f"): slant_range, (12, "f"): delay, (42, "I"): count, (58, "h"): weight}
    return packed(64, fields) + np.asarray(stored, dtype).tobytes()


_XTF_FIELDS = {
    "number": (28, "I"),
    "ship_heading": (124, "f"),
    "ship_y": (128, "d"),
    "ship_x": (136, "d"),
    "knots": (152, "f"),
    "y": (160, "d"),
    "x": (168, "d"),
    "cable_out": (182, "H"),
    "layback": (184, "f"),
    "depth": (192, "f"),
    "altitude": (196, "f"),
    "heading": (212, "f"),
}


def xtf_ping(ping, *traces, **given):
    """Going north along the middle of UTM zone 31, at 0.1 s a ping. Starboard is 100 louder than port."""
    traces = traces or (xtf_trace(0, echoes(ping)[::-1]), xtf_trace(1, echoes(ping) + 100))
    body = b"".join(traces)
    body += bytes(-len(body) % 64)
    values = {"number": ping + 700, "x": 3.0, "y": 51 + ping * 2e-6} | given
    time = zip(range(16, 22), (11, 14, 22, 13, ping // 10 % 60, ping % 10 * 10), strict=True)
    fields = {(0, "H"): 0xFACE, (4, "H"): len(traces), (10, "I"): 256 + len(body), (14, "H"): 2023}
    fields |= {(at, "B"): value for at, value in time}
    return packed(256, fields | {_XTF_FIELDS[name]: value for name, value in values.items()}) + body


def xtf_fix(x, y):
    return packed(64, {(0, "H"): 0xFACE, (2, "B"): 107, (10, "I"): 64, (23, "d"): y, (31, "d"): x})


#: Position, speed, heading, altitude, depth, cable out and sound speed.
JSF_VALID = 0b100_1010_0100_1101
JSF_INTERPOLATED = 1 << 13
_JSF_FIELDS = {
    "seconds": (0, "i"),
    "skipped": (4, "I"),
    "number": (8, "I"),
    "high_bits": (16, "H"),
    "validity": (30, "H"),
    "data_format": (34, "h"),
    "x": (80, "i"),
    "y": (84, "i"),
    "units": (88, "h"),
    "samples": (114, "H"),
    "interval": (116, "I"),
    "start_frequency": (126, "H"),
    "end_frequency": (128, "H"),
    "depth": (136, "i"),
    "altitude": (144, "i"),
    "sound_speed": (148, "f"),
    "year": (156, "h"),
    "day": (158, "h"),
    "weight": (168, "h"),
    "heading": (172, "H"),
    "speed": (194, "h"),
    "milliseconds": (200, "I"),
    "layback": (228, "f"),
    "cable_out": (236, "H"),
}


def jsf_message(kind, body, subsystem=0, channel=0):
    fields = {(0, "H"): 0x1601, (2, "B"): 13, (4, "H"): kind, (7, "B"): subsystem, (8, "B"): channel}
    return packed(16, fields | {(12, "I"): len(body)}) + body


def jsf_trace(ping, channel, stored=None, *, subsystem=20, dtype="<u2", **given):
    """The line of `xtf_ping`, with samples of 0.75 m at 120 kHz."""
    stored = np.asarray(echoes(ping) + 100 * channel if stored is None else stored, dtype)
    values = {
        "seconds": START + ping // 10,
        "milliseconds": 80_000_000 + 100 * ping,
        "number": ping + 700,
        "validity": JSF_VALID,
        "x": 3 * 600_000,
        "y": 51 * 600_000 + ping,
        "units": 2,
        "samples": len(stored) & 0xFFFF,
        "high_bits": len(stored) >> 16 << 8,
        "interval": 1_000_000,
        "start_frequency": 11_000,
        "end_frequency": 13_000,
    } | given
    header = packed(240, {_JSF_FIELDS[name]: value for name, value in values.items()})
    return jsf_message(80, header + stored.tobytes(), subsystem, channel)


def jsf_ping(ping, **given):
    return jsf_trace(ping, 0, **given) + jsf_trace(ping, 1, **given)


def line(kind, pings=12):
    """A file's start, and its pings."""
    if kind == "xtf":
        return xtf_header(), [xtf_ping(ping) for ping in range(pings)]
    return jsf_message(182, bytes(36)), [jsf_ping(ping) for ping in range(pings)]


def write(folder, kind, records):
    (folder / f"line.{kind}").write_bytes(b"".join(records))
    return folder / f"line.{kind}"


def blocks(folder, kind, records, **options):
    return list(open_sidescan(write(folder, kind, records), **options).lines[0].blocks())


def read(folder, kind, records, **options):
    (block,) = blocks(folder, kind, records, **options)
    return block
