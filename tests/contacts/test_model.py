import json
import subprocess
import sys

import numpy as np
import pytest

from leadline.contacts.model import SHIPPED, load_model, shipped_model
from leadline.model.errors import InputError


def changed(path, **parts):
    with np.load(SHIPPED) as arrays, path.open("wb") as file:
        np.savez(file, **(dict(arrays) | parts))
    return path


def test_the_shipped_model_is_small_and_credits_its_sources():
    card = shipped_model().card
    assert SHIPPED.stat().st_size < 10_000_000
    assert "Pessanha Santos" in card["data"] and "Apache-2.0" in card["licence"]
    assert "does not certify" in card["use"]


def test_a_cut_file_and_a_broken_graph_are_named(tmp_path):
    (tmp_path / "cut.npz").write_bytes(SHIPPED.read_bytes()[:1_000_000])
    for path in tmp_path / "cut.npz", changed(tmp_path / "graph.npz", spotter=np.arange(99, dtype="u1")):
        with pytest.raises(InputError, match=f"{path.name}: is damaged"):
            load_model(path)


@pytest.mark.parametrize(
    ("made", "cause"), [("leadline contacts 99", "newer Leadline"), ("leadline substrate 1", "for substrate")]
)
def test_a_model_of_another_version_or_task_is_refused(tmp_path, made, cause):
    with pytest.raises(InputError, match=cause):
        load_model(changed(tmp_path / "other.npz", about=np.array(json.dumps({"format": made}))))


def test_detection_needs_no_pytorch():
    script = (
        "import sys; sys.modules['torch'] = sys.modules['onnx'] = None; import leadline\n"
        "from tests.shadowed_seabed import Box, line_past\n"
        "print(len(leadline.detect(line_past(Box(20, 50)))))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"1"
