"""The truth of a simulated survey, as Parquet for soundings and JSON for objects."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from leadline.formats.to_arrow import arrow_column, arrow_type
from leadline.model.soundings import Soundings
from leadline.model.truth import Truth

_NAMING = ("line", "ping", "beam")
_SCHEMA = pa.schema(
    [
        *((name, arrow_type(name)) for name in _NAMING),
        ("fault", arrow_type("reason")),
        ("scored", pa.bool_()),
        ("object", pa.int32()),
    ]
)


@contextmanager
def truth_writer(path: Path) -> Iterator[Callable[[Soundings, Truth], None]]:
    with pq.ParquetWriter(path, _SCHEMA) as writer:

        def write(soundings: Soundings, truth: Truth) -> None:
            names = [arrow_column(soundings, name) for name in _NAMING]
            fault = arrow_column(soundings.with_columns(reason=truth.fault), "reason")
            writer.write_table(pa.table([*names, fault, truth.scored, truth.object], schema=_SCHEMA))

        yield write


def write_objects(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """Not as a table, whose positions and heights would pass for soundings when its folder is processed."""
    path.write_bytes(("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n").encode())
