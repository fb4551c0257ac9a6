"""When and where each ping of an XTF file was made."""

import numpy as np

from leadline.formats import xtf_records as xtf
from leadline.formats.crs import METRES_A_DEGREE
from leadline.formats.sidescan.traces import KNOT, NO_TIME, first_known, positive
from leadline.formats.sonar.records import Records, structs
from leadline.model.soundings import Array


def navigation(pings: Array, records: Records, starts: Array) -> dict[str, Array]:
    """Fields of `TRACE`, for the ping headers at `starts`."""
    sensor, ship = (pings[f"{who}x"] + 1j * pings[f"{who}y"] for who in ("", "ship_"))
    has_sensor, has_ship = (np.isfinite(place) & (place != 0) for place in (sensor, ship))
    place = np.where(has_sensor, sensor, np.where(has_ship, ship, _last_fixes(records, starts)))
    apart = np.where(has_sensor & has_ship, sensor - ship, 0)
    in_degrees = (np.abs(apart) < 0.1) & (np.abs(place.real) <= 360) & (np.abs(place.imag) <= 90)
    on_globe = np.hypot(apart.real * np.cos(np.radians(place.imag)), apart.imag) * METRES_A_DEGREE
    apart = np.where(in_degrees, on_globe, np.abs(apart))
    layback = positive(pings["layback"])
    cable = positive(pings["cable_out"] + pings["cable_hundredths"].clip(0, 99) / 100)
    # The specification has the reader apply the layback, but many writers have placed the towfish already.
    applied = apart > first_known(layback / 2, cable / 4)
    return {
        "time": _times(pings),
        "x": place.real,
        "y": place.imag,
        "heading": first_known(_heading(pings["heading"]), _heading(pings["ship_heading"])),
        "speed": first_known(positive(pings["speed"], 50), positive(pings["ship_speed"], 50)) * KNOT,
        "layback": np.where(applied, 0, layback),
        "cable_out": cable,
        "altitude": positive(pings["altitude"]),
        "sensor_depth": positive(pings["depth"]),
    }


def _last_fixes(records: Records, starts: Array) -> Array:
    """Some writers log positions in packets of their own, and none with the pings."""
    kinds, fixes = records.data[records.starts + 2], np.zeros(len(records.starts), complex)
    for kind, dtype in xtf.FIXES.items():
        own = (kinds == kind) & (records.ends - records.starts >= dtype.itemsize)
        fix = structs(records.data, records.starts[own], dtype)
        fixes[own] = fix["x"] + 1j * fix["y"]
    logged = fixes != 0
    return np.asarray(np.append(0, fixes[logged])[np.searchsorted(records.starts[logged], starts)])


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
    return np.where(dated & (hour < 24) & (minute < 60) & (second <= 60), times, NO_TIME)
