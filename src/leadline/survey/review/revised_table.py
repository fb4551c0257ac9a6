"""Carries the decisions on soundings into the table."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from leadline.formats.from_arrow import bare_soundings
from leadline.formats.to_arrow import arrow_column
from leadline.model.progress import Progress
from leadline.model.reasons import Reason
from leadline.model.soundings import Array, Soundings
from leadline.survey.record import Counts, SurveyRecord
from leadline.survey.review.state import Decided
from leadline.survey.review.table import NAMING
from leadline.survey.workers import in_order


@dataclass(frozen=True)
class RevisedTable:
    #: With the counts that the decisions leave.
    record: SurveyRecord
    #: The easting and northing, as two rows, of the soundings whose verdict differs from the old table's.
    changed: Array
    #: The decisions of which some soundings are not in the table.
    unmatched: list[int]


def revise_table(
    now: Decided,
    record: SurveyRecord,
    target: Path | None,
    look: Callable[[Soundings], None],
    progress: Progress,
) -> RevisedTable:
    """Show each block to `look` and, given a `target`, write the table anew. `record` is as found."""
    from leadline.formats.parquet_writer import table_writer

    table, edits = now.found.table, now.edits
    assert table and record.counts
    matched, changed = np.zeros(len(edits), bool), [np.empty((2, 0))]
    reasons, rejected = Counter(record.counts.by_reason), Counter[str]()
    with ExitStack() as stack:
        file = stack.enter_context(table.opened())
        writer = target and stack.enter_context(table_writer(target, file.schema_arrow))
        columns = None if writer else [name for name in NAMING if name in file.schema_arrow.names]
        groups = in_order(lambda number: file.read_row_group(number, columns), range(len(table.keys)), 1)
        for number, rows in enumerate(groups):
            progress("Applying the decisions", number / len(table.keys))
            found = table.as_found(number, rows)
            pairs = edits.pairs(found)
            block, edited = edits.applied(found, pairs), np.unique(pairs[0])
            matched[pairs[1]] = True
            reasons.update(_labels(block.reason[edited]))
            reasons.subtract(_labels(found.reason[edited]))
            rejected[table.keys[number][0]] += int(block.rejected.sum()) - int(found.rejected.sum())
            look(block)
            if writer:
                names = "easting", "northing", "depth", "reason"
                old = bare_soundings({name: rows[name].combine_chunks() for name in names}, "")
                differ = np.flatnonzero(old.reason != block.reason)
                changed.append(np.array([block.easting[differ], block.northing[differ]]))
                for name in ("rejected", "reason", "doubtful") if len(differ) else ():
                    place = rows.schema.get_field_index(name)
                    rows = rows.set_column(place, rows.schema.field(place), arrow_column(block, name))
                writer.write_table(rows)
    inputs = [
        each if each.rejected is None else replace(each, rejected=each.rejected + rejected[each.name])
        for each in record.inputs
    ]
    counts = _counts(record.counts, reasons, sum(rejected.values()), now)
    unmatched = np.unique(edits.entry[~matched & (edits.records["reason"] > 0)]).tolist()
    return RevisedTable(replace(record, inputs=inputs, counts=counts), np.hstack(changed), unmatched)


def _labels(reasons: Array) -> dict[str, int]:
    return {Reason(code).label: count for code, count in enumerate(np.bincount(reasons).tolist()) if count}


def _counts(found: Counts, reasons: Counter[str], more_rejected: int, now: Decided) -> Counts:
    return Counts(
        soundings=found.soundings,
        rejected=found.rejected + more_rejected,
        newly_rejected=max(found.newly_rejected + more_rejected, 0),
        doubtful=reasons[Reason.POSSIBLE_OBJECT.label],
        doubtful_places=sum(item.status == "open" for item in now.places),
        by_reason={one.label: reasons[one.label] for one in Reason if one and reasons[one.label] > 0},
    )
