import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from leadline.formats.sonar import records
from leadline.model.errors import InputError, UnknownFormatError
from tests.formats.sonar_files import SOURCES, UTM, line, read, source_of

every_format = pytest.mark.parametrize("kind", SOURCES)


def depths(pings):
    return np.repeat([20 + ping for ping in pings], 9).tolist()


@every_format
def test_a_file_cut_anywhere_in_a_ping_keeps_those_before(tmp_path, caplog, kind):
    start, pings = line(kind, 4)
    whole = len(b"".join(start + pings[:3]))
    for kept in range(1, len(pings[3]), 13):
        caplog.clear()
        assert read(tmp_path, kind, [*start, *pings[:3], pings[3][:kept]]).depth.tolist() == depths(range(3))
        (warning,) = caplog.messages
        assert f"line.{kind}" in warning
        assert f"from byte {whole:,} to its end; {kept:,} of" in warning


@every_format
@pytest.mark.parametrize("piece", [97, 1 << 20])
def test_reading_resumes_after_damage(tmp_path, monkeypatch, caplog, kind, piece):
    monkeypatch.setattr(records, "PIECE_BYTES", piece)
    start, pings = line(kind, 14)
    pings[2] = pings[2][:-6]
    pings[4] += np.random.default_rng(1).bytes(1001)
    pings[6] = b"\x00\x7f\x7f\x00" + pings[6][4:]
    pings[8] = pings[8][:30] + bytes(len(pings[8]) - 30)
    pings[10] = pings[10][11:]
    pings[13] += bytes(4096)
    reader = source_of(tmp_path, kind, start + pings)
    for _ in range(2):
        (block,) = reader.blocks(UTM)
    assert block.depth.tolist() == depths(n for n in range(14) if n not in (2, 6, 8, 10))
    (warning,) = caplog.messages
    lost = sum(len(pings[n]) for n in (2, 6, 8, 10)) + 1001 + 4096
    assert f"several places from byte {len(b''.join(start + pings[:2])):,}" in warning
    assert f"{lost:,} of" in warning


@every_format
def test_a_file_whose_start_is_destroyed_is_still_read(tmp_path, kind):
    start, pings = line(kind, 3)
    assert read(tmp_path, kind, [b"\xff" * 5000, *start, *pings]).depth.tolist() == depths(range(3))


@every_format
def test_a_file_of_another_kind_or_none_is_named(tmp_path, kind):
    reader = source_of(tmp_path, kind, [b"500000 5650000 20\n" * 100])
    with pytest.raises(UnknownFormatError, match=f"line.{kind}: holds no"):
        reader.position()
    reader.path.unlink()
    with pytest.raises(InputError, match="cannot be read"):
        list(reader.blocks(UTM))


def test_fuzzed_files_with_bounds_checked(tmp_path):
    """In a process of its own, since kernels must be compiled with the checks and kept apart."""
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "tests.formats.sonar.fuzz", "300"]
    subprocess.run(command, env=checked, cwd=Path(__file__).parents[3], check=True, timeout=600)
