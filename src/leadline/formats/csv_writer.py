"""Sounding tables as CSV: one header and plain rows, which carry their own CRS."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from leadline.formats.from_arrow import FORMULA_STARTS
from leadline.formats.table_plan import TablePlan
from leadline.formats.to_arrow import arrow_column, labelled
from leadline.model.soundings import Soundings

#: A longer CRS is a whole definition, and is given in the first row only.
_LONGEST_CODE = 32


def write_csv(path: Path, blocks: Iterable[Soundings], plan: TablePlan) -> None:
    extra = ["crs"] * bool(plan.crs) + ["sign_assumed"] * plan.sign_assumed
    with path.open("wb") as file:
        file.write(",".join([*plan.columns, *extra]).encode() + b"\n")
        for number, block in enumerate(blocks):
            rows = block.with_columns(line_names=tuple(map(as_text, block.line_names)))
            columns = {name: arrow_column(rows, name) for name in plan.columns}
            if "time" in columns:  # With no zone, which spreadsheets cannot read; it is UTC.
                columns["time"] = columns["time"].view(pa.timestamp("us"))
            if plan.crs:
                shown = np.full(len(rows), len(plan.crs) <= _LONGEST_CODE)
                shown[0] |= number == 0
                columns["crs"] = labelled(shown, ["", plan.crs])
            if plan.sign_assumed:
                columns["sign_assumed"] = labelled(np.zeros(len(rows)), [str(rows.sign_assumed).lower()])
            table = pa.Table.from_arrays(list(columns.values()), list(columns))
            pyarrow.csv.write_csv(
                table, file, pyarrow.csv.WriteOptions(include_header=False, batch_size=8192)
            )


def as_text(name: str) -> str:
    name = " ".join(name.splitlines())
    return f"'{name}" if name.startswith(FORMULA_STARTS) else name
