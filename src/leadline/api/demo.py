"""The whole product, on a simulated harbour."""

import os
from pathlib import Path

from leadline.api.process import Processed, process
from leadline.api.simulate import simulate
from leadline.model.progress import Progress, silent


def demo(output: str | os.PathLike[str] = "demo", *, progress: Progress = silent) -> Processed:
    """Simulate multibeam and side-scan of a harbour into `raw` within `output`, and process them there."""
    raw = simulate("harbour", Path(output) / "raw", progress=progress)
    return process([*raw.lines, *raw.sidescan_lines], output, progress=progress)
