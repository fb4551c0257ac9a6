"""decisions.sqlite: who decided what and when. Entries are only ever added."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from leadline.formats.outputs import JOURNAL as JOURNAL
from leadline.model.errors import InputError
from leadline.survey.database import connect, telling_faults
from leadline.survey.review.items import Decision, Reviewer

_APPLICATION, _VERSION = int.from_bytes(b"LLDJ", "big"), 1
_SCHEMA = (
    """CREATE TABLE decisions (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, reviewer TEXT NOT NULL, senior BOOLEAN NOT NULL,
    action TEXT NOT NULL, remark TEXT NOT NULL, summary TEXT NOT NULL, details TEXT NOT NULL,
    soundings BLOB NOT NULL)""",
    *(
        f"CREATE TRIGGER no_{verb} BEFORE {verb} ON decisions "
        "BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END"
        for verb in ("update", "delete")
    ),
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {_VERSION}",
)
_REMEDY = "restore it from a backup, or move it away to start the review afresh"


@dataclass(frozen=True, eq=False)
class Entry:
    decision: Decision
    #: What it is about; docs/decisions.md lists the keys.
    details: dict[str, Any]
    #: Records of `edits.NAMED`.
    soundings: bytes

    @property
    def id(self) -> int:
        return self.decision.id

    @property
    def action(self) -> str:
        return self.decision.action


class Journal:
    """Open for as long as it is `locked`."""

    def __init__(self, path: Path, file: sqlite3.Connection) -> None:
        self._file = file
        application, version = (
            file.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
        )
        self.is_blank = not application and not file.execute("SELECT 1 FROM sqlite_master").fetchone()
        if application != _APPLICATION and not self.is_blank:
            raise InputError(f"{path}: is not a journal of Leadline's; move it, or choose another folder")
        if version > _VERSION:
            raise InputError(f"{path}: is from a newer Leadline (format {version}); upgrade")

    def after(self, last: int) -> list[Entry]:
        rows = self._file.execute("SELECT * FROM decisions WHERE id > ? ORDER BY id", [last])
        return [
            Entry(Decision(number, time, who, bool(senior), action, remark, summary), json.loads(about), blob)
            for number, time, who, senior, action, remark, summary, about, blob in rows
        ]

    def continuing(self, known: Sequence[Entry]) -> Sequence[Entry]:
        """Every entry, given those read earlier: that very list if nothing is new."""
        if not known:
            return self.after(0) or known
        row = self._file.execute(
            "SELECT time, summary FROM decisions WHERE id = ?", [known[-1].id]
        ).fetchone()
        if row != (known[-1].decision.time, known[-1].decision.summary):  # Someone has swapped the file.
            return self.after(0)
        new = self.after(known[-1].id)
        return [*known, *new] if new else known

    def add(
        self, by: Reviewer, action: str, remark: str, summary: str, details: dict[str, Any], soundings: bytes
    ) -> Decision:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        words = [text.encode(errors="replace").decode() for text in (by.name, action, remark, summary)]
        row = time, words[0], bool(by.senior), words[1], words[2], words[3]
        added = self._file.execute(
            "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            [*row, json.dumps(details), soundings],
        )
        return Decision(added.lastrowid or 0, *row)


@contextmanager
def locked(folder: Path) -> Iterator[Journal]:
    """The journal, made if there is none. What is added is on disk once this is left.

    Its lock is the whole folder's: nobody else decides or replaces a file meanwhile. The system frees it
    if the process is killed.
    """
    path = folder / JOURNAL
    with telling_faults(path, _REMEDY), closing(connect(path, "rwc")) as file:
        file.execute("PRAGMA synchronous = EXTRA")
        file.execute("BEGIN IMMEDIATE")
        journal = Journal(path, file)
        for statement in _SCHEMA if journal.is_blank else ():
            file.execute(statement)
        yield journal
        file.execute("COMMIT")


def read_journal(folder: Path) -> list[Entry]:
    """Takes no lock and makes no file, so the folder may be read-only."""
    path = folder / JOURNAL
    if not path.exists():
        return []
    # Not "ro", which could not roll back what a killed writer left.
    with telling_faults(path, _REMEDY), closing(connect(path, "rw")) as file:
        journal = Journal(path, file)
        return [] if journal.is_blank else journal.after(0)


def in_force(entries: Sequence[Entry]) -> list[Entry]:
    undone = {entry.details["undoes"] for entry in entries if entry.action == "undo"}
    return [entry for entry in entries if entry.action != "undo" and entry.id not in undone]
