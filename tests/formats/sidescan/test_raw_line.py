import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from leadline.formats.sonar import records
from tests.formats import sidescan_files as files

KINDS = ["xtf", "jsf"]


def first_samples(folder, kind, parts):
    return [
        int(value) - 100
        for block in files.blocks(folder, kind, parts)
        for value in block.starboard[:, 0]
        if value
    ]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("kept", [1, 2, 15, 100, 300])
def test_a_cut_file_gives_every_whole_ping_and_says_what_is_lost(tmp_path, caplog, kind, kept):
    start, pings = files.line(kind)
    whole = start + b"".join(pings[:-1])
    assert first_samples(tmp_path, kind, [whole, pings[-1][:kept]]) == list(range(11))
    assert (
        f"from byte {len(whole):,} to its end; {kept} of {len(whole) + kept:,} bytes are lost" in caplog.text
    )
    assert len(caplog.records) == 1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("piece", [700, 1 << 22])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda ping: bytes(len(ping)),
        lambda ping: ping[:290],
        lambda ping: ping[-50:],
        lambda ping: ping[:10] + b"\x00\x09\x00\x00\x00\x00" + ping[16:200],
        lambda ping: np.random.default_rng(0).bytes(200_000),
    ],
)
def test_reading_resumes_after_damage(tmp_path, caplog, monkeypatch, kind, piece, spoil):
    monkeypatch.setattr(records, "PIECE_BYTES", piece)
    start, pings = files.line(kind)
    pings[4] = spoil(pings[4])
    assert first_samples(tmp_path, kind, [start, *pings]) == [0, 1, 2, 3, *range(5, 12)]
    assert f"{len(pings[4]):,} of" in caplog.text


def test_a_ping_that_makes_no_sense_inside_is_dropped_and_reported(tmp_path, caplog):
    start, pings = files.line("xtf")
    pings[2] = files.xtf_ping(2, files.xtf_trace(0, [1], count=5000), files.xtf_trace(1, [1]))
    pings[5] = files.xtf_ping(5, *(files.xtf_trace(side, [1], slant_range=9000) for side in range(2)))
    assert first_samples(tmp_path, "xtf", [start, *pings]) == [0, 1, 3, 4, *range(6, 12)]
    assert f"{len(pings[2]) + len(pings[5]):,} of" in caplog.text


def test_a_change_of_frequency_is_not_passed_in_silence(tmp_path, caplog):
    files.blocks(tmp_path, "jsf", [files.jsf_ping(ping, subsystem=20 + ping // 30) for ping in range(60)])
    assert "part of the line lacks" in caplog.text


def test_fuzzed_files_with_bounds_checked(tmp_path):
    """In a process of its own, since kernels must be compiled with the checks and kept apart."""
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "tests.formats.sidescan.fuzz", "100"]
    subprocess.run(command, env=checked, cwd=Path(__file__).parents[3], check=True, timeout=600)
