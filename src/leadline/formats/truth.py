"""The truth of a simulated survey, as Parquet for soundings and CSV for objects."""

import csv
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
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        table.writeheader()
        table.writerows(rows)
