"""Sounding tables as Parquet."""

import json
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from leadline.formats.table_plan import METADATA_KEY, NEVER_UNKNOWN, TablePlan
from leadline.formats.to_arrow import arrow_column, arrow_type
from leadline.model.soundings import Soundings


def write_parquet(path: Path, blocks: Iterable[Soundings], plan: TablePlan) -> None:
    """One row group a block."""
    about = {"crs": plan.crs, "sign_assumed": plan.sign_assumed, "depth": "metres, positive down"}
    schema = pa.schema(
        [pa.field(name, arrow_type(name), nullable=name not in NEVER_UNKNOWN) for name in plan.columns],
        {METADATA_KEY: json.dumps(about)},
    )
    with (
        pa.OSFile(str(path), "wb") as file,
        pq.ParquetWriter(
            file, schema, use_dictionary=["line", "reason"], compression="none", write_statistics=False
        ) as writer,
    ):
        for block in blocks:
            columns = [arrow_column(block, name) for name in plan.columns]
            writer.write_table(pa.Table.from_arrays(columns, schema=schema))
