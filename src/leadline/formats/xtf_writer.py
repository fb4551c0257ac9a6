"""Side-scan as XTF."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from leadline.formats import xtf_records as xtf
from leadline.formats.crs import WGS84
from leadline.formats.outputs import whole_or_nothing
from leadline.formats.sidescan.source import in_crs
from leadline.formats.sidescan.traces import KNOT, SOUND_SPEED
from leadline.model.soundings import Array
from leadline.model.waterfall import Waterfall

#: Half of what 16 bits hold, since some readers take them as signed.
_FULL_SCALE = 32767


def write_xtf(path: Path, blocks: Iterable[Waterfall]) -> None:
    """Write one line with 16-bit samples, weighted ping by ping. Its blocks must have the same sides.

    XTF cannot name a CRS, so positions that have one are written in degrees, and others in metres.
    """
    with whole_or_nothing(path) as partial, partial.open("wb") as file:
        for number, block in enumerate(blocks):
            if number == 0:
                file.write(_file_header(block).data)
            file.write(_packets(in_crs(block, WGS84) if block.crs else block).data)


def _sides(block: Waterfall) -> list[tuple[int, Array]]:
    sides = (xtf.PORT_CHANNEL, block.port), (xtf.STARBOARD_CHANNEL, block.starboard)
    return [(kind, values) for kind, values in sides if values is not None]


def _part(rows: Array, at: int, dtype: np.dtype[np.void]) -> Array:
    """The struct at one place in each row of bytes, to write through."""
    return rows[:, at : at + dtype.itemsize].view(dtype)[:, 0]


def _file_header(block: Waterfall) -> Array:
    data = np.zeros((1, xtf.FILE_HEADER_BYTES), "u1")
    sides = _sides(block)
    # The specification asks for version 223, whatever the program.
    _part(data, 0, xtf.FILE_HEADER)[0] = (
        123,
        1,
        "Leadline",
        "223",
        xtf.DEGREES * bool(block.crs),
        len(sides),
        0,
    )
    for number, (kind, values) in enumerate(sides):
        info = _part(data, xtf.CHANNEL_INFO_AT + number * xtf.CHANNEL_INFO_BYTES, xtf.CHANNEL_INFO)
        info["type"], info["number"], info["samples"] = kind, number, values.shape[1]
        info["name"] = "Port" if kind == xtf.PORT_CHANNEL else "Starboard"
        info["correction"], info["unipolar"], info["sample_bytes"], info["sample_format"] = 1, 1, 2, 3
        info["frequency"] = (block.frequency or 0) / 1000
    return data


def _packets(block: Waterfall) -> Array:
    sides = _sides(block)
    samples = sides[0][1].shape[1]
    stride = xtf.CHANNEL_BYTES + 2 * samples
    size = xtf.PING_BYTES + len(sides) * stride
    rows = np.zeros((len(block), size + -size % 64), "u1")
    pings = _part(rows, 0, xtf.PING)
    pings["magic"], pings["channels"], pings["size"] = xtf.MAGIC, len(sides), rows.shape[1]
    _fill_navigation(pings, block)
    for number, (kind, values) in enumerate(sides):
        at = xtf.PING_BYTES + number * stride
        values = np.nan_to_num(values, posinf=0).clip(0)
        weight = np.floor(np.log2(_FULL_SCALE / values.max(axis=1, initial=1e-6))).clip(-40, 40).astype("i4")
        heads = _part(rows, at, xtf.CHANNEL)
        heads["number"], heads["samples"], heads["weight"] = number, samples, weight
        heads["slant_range"], heads["duration"] = block.slant_range, 2 * block.slant_range / SOUND_SPEED
        heads["frequency"] = round((block.frequency or 0) / 1000)
        stored = np.rint(np.ldexp(values, weight[:, None]))
        rows[:, at + xtf.CHANNEL_BYTES : at + stride].view("<u2")[:] = (
            stored[:, ::-1] if kind == xtf.PORT_CHANNEL else stored
        )
    return rows


def _fill_navigation(pings: Array, block: Waterfall) -> None:
    pings["number"], pings["sound_speed"] = block.ping, SOUND_SPEED / 2
    pings["x"] = pings["ship_x"] = np.nan_to_num(block.easting)
    pings["y"] = pings["ship_y"] = np.nan_to_num(block.northing)
    pings["heading"] = np.nan_to_num(360 - -block.heading % 360)  # 0 would read as unknown.
    pings["speed"] = 0 if block.speed is None else np.nan_to_num(block.speed) / KNOT
    for name, values in (
        ("layback", block.layback),
        ("altitude", block.altitude),
        ("depth", block.sensor_depth),
    ):
        pings[name] = np.nan_to_num(values)
    dated = ~np.isnat(block.time)
    time = (block.time[dated] + np.timedelta64(5, "ms")).astype("M8[ms]")
    months, days = time.astype("M8[M]"), time.astype("M8[D]")
    hundredths = (time - days).astype("i8") // 10
    fields = {
        "year": months.astype("i8") // 12 + 1970,
        "month": months.astype("i8") % 12 + 1,
        "day": (days - months).astype("i8") + 1,
        "hour": hundredths // 360_000,
        "minute": hundredths // 6000 % 60,
        "second": hundredths // 100 % 60,
        "hundredths": hundredths % 100,
    }
    for name, values in fields.items():
        pings[name][dated] = values
