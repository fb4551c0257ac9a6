"""Side-scan from XTF files."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from leadline.formats import xtf_records as xtf
from leadline.formats.sidescan.raw_line import RawLine
from leadline.formats.sidescan.samples import Sample, weight_of
from leadline.formats.sidescan.traces import KNOT, PORT, SOUND_SPEED, TRACE, positive
from leadline.formats.signatures import is_xtf
from leadline.formats.sonar.framing import Framing
from leadline.formats.sonar.records import Damage, Records, read_head, read_records, structs
from leadline.model.errors import UnknownFormatError
from leadline.model.soundings import Array

_MOST_CHANNELS = 30
_METRES_A_DEGREE = 111_000
#: By the header's sample format and bytes a sample; failing that, by the bytes alone.
_SAMPLES = {(1, 4): Sample.IBM_FLOAT, (5, 4): Sample.FLOAT, 1: Sample.BYTE, 2: Sample.WORD, 4: Sample.LONG}


class XtfLine(RawLine):
    format = "XTF"

    @cached_property
    def _head(self) -> Array:
        head = read_head(self.path)
        if not is_xtf(head):
            raise UnknownFormatError(
                f"{self.path}: does not begin with an XTF header; check its extension, or copy it again"
            )
        return np.frombuffer(head, "u1")

    @cached_property
    def _header(self) -> Array:
        return structs(self._head, np.zeros(1, "i8"), xtf.FILE_HEADER)

    @cached_property
    def _header_bytes(self) -> int:
        """It grows by 1,024 bytes at a time to describe more channels, but writers miscount those."""
        channels = int(self._header["sonar_channels"][0]) + int(self._header["bathymetry_channels"][0])
        counted = xtf.CHANNEL_INFO_AT + min(channels, _MOST_CHANNELS) * xtf.CHANNEL_INFO_BYTES
        sizes = range(xtf.FILE_HEADER_BYTES, 5 * xtf.FILE_HEADER_BYTES, xtf.FILE_HEADER_BYTES)
        mark = xtf.MAGIC.to_bytes(2, "little")
        return next(size for size in sizes if size >= counted or self._head[size:][:2].tobytes() == mark)

    @cached_property
    def _channels(self) -> Array:
        starts = np.arange(xtf.CHANNEL_INFO_AT, self._header_bytes, xtf.CHANNEL_INFO_BYTES)
        return structs(self._head, starts, xtf.CHANNEL_INFO)

    @cached_property
    def _channel_traces(self) -> Array:
        """What the traces of each channel share. The nth to port and the nth to starboard are one band."""
        traces = np.zeros(len(self._channels), TRACE)
        for number, channel in enumerate(self._channels):
            size, kind = int(channel["sample_bytes"]), channel["type"]
            sample = _SAMPLES.get((channel["sample_format"], size), _SAMPLES.get(size))
            sidescan = kind in (xtf.PORT_CHANNEL, xtf.STARBOARD_CHANNEL) and sample is not None
            traces["side"][number] = kind - xtf.PORT_CHANNEL if sidescan else -1
            traces["band"][number] = np.count_nonzero(self._channels["type"][:number] == kind)
            traces["sample"][number] = sample or 0
        traces["far_to_near"] = traces["side"] == PORT
        traces["frequency"] = _hertz(self._channels["frequency"])
        traces["degrees"] = self._header["nav_units"] == xtf.DEGREES
        return traces

    def _records(self, damage: Damage) -> Iterator[Records]:
        return read_records(self.path, Framing.XTF, damage, offset=self._header_bytes)

    def _decode(self, records: Records) -> Array:
        sonar = records.data[records.starts + 2] == xtf.SONAR_PACKET
        starts, ends = records.starts[sonar], records.ends[sonar]
        pings = structs(records.data, starts, xtf.PING)
        ping, channel, at, counts, sound = self._walk(records.data, starts, ends, pings["channels"])
        records.discard(starts[~sound], ends[~sound])
        wanted = np.flatnonzero(sound[ping] & (self._channel_traces["side"][channel] >= 0))
        wanted = wanted[np.argsort(at[wanted])]
        ping, at, table = ping[wanted], at[wanted], self._channel_traces[channel[wanted]]
        heads = structs(records.data, at, xtf.CHANNEL)

        table["record_start"], table["record_end"] = starts[ping], ends[ping]
        table["start"], table["count"] = at + xtf.CHANNEL_BYTES, counts[wanted]
        # Some writers give each side a packet of its own.
        table["number"] = np.where(pings["channels"] > 1, -1 - records.offset - starts, pings["number"])[ping]
        table["weight"] = weight_of(heads["weight"])
        table["frequency"] = _first_known(table["frequency"], _hertz(heads["frequency"]))
        span = _first_known(positive(heads["slant_range"], 1e5), heads["duration"] * SOUND_SPEED / 2)
        near = heads["delay"] * SOUND_SPEED / 2
        table["near"] = np.where((near > 0) & (near < 3 * span), near, 0)
        table["far"] = table["near"] + span
        for name, values in _navigation(pings).items():
            table[name] = values[ping]
        return table

    def _walk(self, data: Array, starts: Array, ends: Array, channels: Array) -> tuple[Array, ...]:
        """The ping, channel, place and sample count of every trace; and which pings hold what they claim."""
        sound = (channels <= len(self._channels)) & (ends - starts >= xtf.PING_BYTES)
        at, previous = starts + xtf.PING_BYTES, np.full(len(starts), -1)
        found = [np.empty((4, 0), "i8")]
        for slot in range(int(channels[sound].max(initial=0))):
            ping = np.flatnonzero(sound & (channels > slot))
            heads = structs(data, at[ping], xtf.CHANNEL)
            # Where a writer leaves the channels' numbers blank or overshoots, they come in the header's order.
            channel = heads["number"].astype("i8")
            described = self._channels["sample_bytes"].take(channel, mode="clip") > 0
            trusted = (channel < len(self._channels)) & described & (channel != previous[ping])
            previous[ping] = channel
            channel = np.where(trusted, channel, slot)
            sample_bytes = self._channels["sample_bytes"][channel].astype("i8")
            counts = heads["samples"].astype("i8")
            # Files from before 1998 count their samples in the file's header alone.
            fixed = self._channels["samples"][channel].astype("i8")
            left = (ends[ping] - at[ping]) // (channels[ping] - slot) - xtf.CHANNEL_BYTES
            counts = np.where((counts == 0) & (np.abs(left - fixed * sample_bytes) < 64), fixed, counts)
            found.append(np.stack([ping, channel, at[ping], counts]))
            size = counts * sample_bytes
            at[ping] += xtf.CHANNEL_BYTES + (size + -size % 64 if self._pads_channels else size)
            sound[ping] = at[ping] <= ends[ping]
        return (*np.hstack(found), sound)

    @cached_property
    def _pads_channels(self) -> bool:
        """A bug of Isis 3.03 to 3.12, which the specification records."""
        version = self._header["version"][0].split(b"\0")[0]
        return bool(self._header["program"][0].startswith(b"Isis") and b"303" <= version <= b"312")


def _first_known(values: Array, others: Array) -> Array:
    return np.where(np.isnan(values), others, values)


def _hertz(frequency: Array) -> Array:
    """The specification names no unit. Most files hold kilohertz."""
    frequency = positive(frequency, 1e7)
    return np.where(frequency < 5000, frequency * 1000, frequency)


def _navigation(pings: Array) -> dict[str, Array]:
    sensor, ship = (pings[f"{who}x"] + 1j * pings[f"{who}y"] for who in ("", "ship_"))
    has_sensor, has_ship = (np.isfinite(place) & (place != 0) for place in (sensor, ship))
    place = np.where(has_sensor, sensor, ship)
    apart = np.where(has_sensor & has_ship, sensor - ship, 0)
    in_degrees = (np.abs(apart) < 0.1) & (np.abs(place.real) <= 360) & (np.abs(place.imag) <= 90)
    on_globe = np.hypot(apart.real * np.cos(np.radians(place.imag)), apart.imag) * _METRES_A_DEGREE
    apart = np.where(in_degrees, on_globe, np.abs(apart))
    layback = positive(pings["layback"])
    cable = positive(pings["cable_out"] + pings["cable_hundredths"].clip(0, 99) / 100)
    # The specification has the reader apply the layback, but many writers have placed the towfish already.
    applied = apart > _first_known(layback / 2, cable / 4)
    return {
        "time": _times(pings),
        "x": place.real,
        "y": place.imag,
        "heading": _first_known(_heading(pings["heading"]), _heading(pings["ship_heading"])),
        "speed": _first_known(positive(pings["speed"], 50), positive(pings["ship_speed"], 50)) * KNOT,
        "layback": np.where(applied, 0, layback),
        "cable_out": cable,
        "altitude": positive(pings["altitude"]),
        "sensor_depth": positive(pings["depth"]),
    }


def _heading(degrees: Array) -> Array:
    """Exactly 0 is a sonar with no compass."""
    return np.where((degrees != 0) & (np.abs(degrees) <= 720), degrees % 360, np.nan)


def _times(pings: Array) -> Array:
    year, month, day, hour, minute, second, hundredths = (
        pings[name].astype("i8")
        for name in ("year", "month", "day", "hour", "minute", "second", "hundredths")
    )
    year = np.where(year < 200, year + np.where(year < 70, 2000, 1900), year)
    dated = (year >= 1970) & (year < 2200) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    seconds = (((day - 1) * 24 + hour) * 60 + minute) * 60 + second
    months = np.where(dated, (year - 1970) * 12 + month - 1, 0).astype("M8[M]")
    times = months.astype("M8[us]") + (seconds * 1_000_000 + hundredths * 10_000).astype("m8[us]")
    return np.where(dated & (hour < 24) & (minute < 60) & (second <= 60), times, xtf.NO_TIME)
