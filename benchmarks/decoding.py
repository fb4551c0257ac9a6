"""Decoding multibeam files to arrays: Leadline against gsfpy, pykmall and themachinethatgoesping.

    pip install -r benchmarks/requirements.txt
    python benchmarks/decoding.py ../shared/data/multibeam [MORE.gsf ...]

Every reader runs on one thread and turns the same logged fields into NumPy arrays, a ping or a block at a
time. `decoded` is that work. `placed` is the whole of Leadline's reader, which also projects every beam and
gives its ray, and which no peer is asked to match. Times are the best of a few runs, from the page cache.
"""

import argparse
import tempfile
import time
from pathlib import Path

import gsfpy3_09
import numpy as np
from gsfpy3_09.enums import RecordType
from KMALL.kmall import kmall as PyKmall
from themachinethatgoesping.echosounders import kmall, kongsbergall

from leadline.formats.gsf import GsfSource
from leadline.formats.kmall import KmallSource
from leadline.formats.kongsberg_all import AllSource

SOURCES = {".gsf": GsfSource, ".all": AllSource, ".kmall": KmallSource}
FILES = (
    "gsf/EX1604_0029_EM302.gsf",
    "gsf/EX1811_0059_EM302.gsf",
    "all/Yolla_0001_EM2040C.all",
    "all/Investigator_0000_EM710.all",
    "kmall/OS04_2165.kmall",
    "kmall/eg_7360.kmall",
)
GSF_ARRAYS = (
    "depth across_track along_track travel_time beam_angle beam_angle_forward mc_amplitude quality_factor "
    "beam_flags vertical_error horizontal_error"
)
ALL_ARRAYS = (
    "depth acrosstrack_distance alongtrack_distance quality_factor detection_info "
    "realtime_cleaning_information backscatter"
)
#: As pykmall and as themachinethatgoesping name them.
KMALL_ARRAYS = {
    "z_reRefPoint_m": "z_re_ref_point_m",
    "y_reRefPoint_m": "y_re_ref_point_m",
    "x_reRefPoint_m": "x_re_ref_point_m",
    "detectionType": "detection_type",
    "detectionMethod": "detection_method",
    "qualityFactor": "quality_factor",
    "detectionUncertaintyVer_m": "detection_uncertainty_ver_m",
    "detectionUncertaintyHor_m": "detection_uncertainty_hor_m",
    "WCNomBeamAngleAcross_deg": "wc_nom_beam_angle_across_deg",
    "reflectivity1_dB": "reflectivity_1_db",
    "twoWayTravelTime_sec": "two_way_travel_time_sec",
}


def with_gsfpy(path):
    with gsfpy3_09.open_gsf(path) as file:
        while True:
            try:
                ping = file.read(RecordType.GSF_RECORD_SWATH_BATHYMETRY_PING)[1].mb_ping
            except gsfpy3_09.GsfException as error:
                if "end of file" in str(error).lower():
                    return
                raise
            pointers = [getattr(ping, name) for name in GSF_ARRAYS.split()]
            yield [np.ctypeslib.as_array(at, (ping.number_beams,)).copy() for at in pointers if at]


def with_pykmall(path):
    # Its own walk stops at a datagram that it does not know, such as #SPE.
    file = PyKmall(str(path))
    file.OpenFiletoRead()
    start = 0
    while head := file.FID.read(8):
        if head[4:] == b"#MRZ":
            file.FID.seek(start)
            soundings = file.read_EMdgmMRZ()["sounding"]
            yield [np.array(soundings[name]) for name in KMALL_ARRAYS]
        start = file.FID.seek(start + int.from_bytes(head[:4], "little"))
    file.closeFile()


def with_themachinethatgoesping(path):
    if path.suffix == ".all":
        handler, kind, table = kongsbergall.KongsbergAllFileHandler, "XYZDatagram", "beams"
        names = ALL_ARRAYS.split()
    else:
        handler, kind, table = kmall.KMALLFileHandler, "M_RANGE_AND_DEPTH", "soundings"
        names = KMALL_ARRAYS.values()
    getters = [f"get_{name}_tensor" for name in names]
    file = handler([str(path)], init=False, show_progress=False)
    for datagram in file.datagram_interface.datagrams(kind):
        beams = getattr(datagram, table)
        yield [getattr(beams, getter)() for getter in getters]


PEERS = {
    ".gsf": [with_gsfpy],
    ".all": [with_themachinethatgoesping],
    ".kmall": [with_pykmall, with_themachinethatgoesping],
}


def best_time(count_soundings):
    """The soundings read, and the least CPU time and wall time in nanoseconds a sounding."""
    cpu, wall = [], []
    while len(wall) < 2 or (sum(wall) < 1.5 and len(wall) < 30):
        started = time.process_time(), time.perf_counter()
        count = count_soundings()
        cpu.append(time.process_time() - started[0])
        wall.append(time.perf_counter() - started[1])
    return count, min(cpu) / count * 1e9, min(wall) / count * 1e9


def compare(path, label):
    source = SOURCES[path.suffix]
    longitude, latitude = source(path).position()
    crs = f"EPSG:{(32601 if latitude >= 0 else 32701) + int((longitude + 180) // 6)}"
    count, *decoded = best_time(lambda: sum(len(pings) for pings in source(path).pings()))
    _, *placed = best_time(lambda: sum(len(block) for block in source(path).blocks(crs)))
    for peer in PEERS[path.suffix]:
        found, *theirs = best_time(lambda peer=peer: sum(len(arrays[0]) for arrays in peer(path)))
        if found != count:
            raise SystemExit(f"{label}: {peer.__name__} found {found} soundings, and Leadline {count}")
        times = " | ".join(f"{cpu:.0f} ({wall:.0f})" for cpu, wall in (decoded, placed, theirs))
        ratios = " | ".join(f"{theirs[1] / ours[1]:.1f}×" for ours in (decoded, placed))
        print(f"| {label} | {count:,} | {peer.__name__[5:]} | {times} | {ratios} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the real files, in gsf/, all/ and kmall/")
    parser.add_argument("more", type=Path, nargs="*", help="further files to time")
    parser.add_argument("--megabytes", type=int, default=200, help="size of the files made by repetition")
    options = parser.parse_args()
    print("Nanoseconds a sounding: CPU (wall). Speed-ups are of wall time.\n")
    print("| File | Soundings | Peer | Decoded | Placed | Peer's | Speed-up decoded | Speed-up placed |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for path in [*(options.folder / name for name in FILES), *options.more]:
            compare(path, path.name)
            contents = path.read_bytes()
            repeats = options.megabytes * 1_000_000 // len(contents)
            if repeats > 1:
                large = Path(scratch, path.name)
                with large.open("wb") as file:
                    file.writelines([contents] * repeats)
                compare(large, f"{path.name} × {repeats}")
                large.unlink()


if __name__ == "__main__":
    main()
