"""What a benchmark writes: its figures as JSON, and a page if one is asked for."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from leadline.formats.outputs import whole_or_nothing
from leadline.model.errors import OptionError


def benchmark_outputs(output: str | os.PathLike[str] | None) -> tuple[Path, ...]:
    if output is None:
        return ()
    path = Path(output)
    if path.suffix.lower() not in (".html", ".json"):
        raise OptionError(f"{path}: scores cannot be written in this format; end the name in .html or .json")
    return (path,) if path.suffix.lower() == ".json" else (path, path.with_suffix(".json"))


def write_benchmark(
    outputs: Sequence[Path], figures: Mapping[str, Any], write_page: Callable[[Path], None]
) -> None:
    with ExitStack() as stack:
        for path in outputs:
            partial = stack.enter_context(whole_or_nothing(path))
            if path.suffix.lower() == ".json":
                partial.write_text(json.dumps(figures, indent=1) + "\n", "utf-8")
            else:
                write_page(partial)
