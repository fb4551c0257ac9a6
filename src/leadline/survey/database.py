"""What the survey's SQLite files share: who may open them, and how their faults are told."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from leadline.model.errors import InputError, OutputError

#: Seconds to wait for another process to finish with a file.
_PATIENCE = 60


def connect(path: Path, mode: str) -> sqlite3.Connection:
    """`mode` is SQLite's: "ro", "rw" or "rwc". Transactions are the caller's to begin."""
    # SQLite wants the server of a network share in the path, not in the address's authority.
    address = re.sub("^file://(?!/)", "file:////", path.absolute().as_uri())
    return sqlite3.connect(
        f"{address}?mode={mode}", _PATIENCE, isolation_level=None, check_same_thread=False, uri=True
    )


@contextmanager
def telling_faults(path: Path, remedy: str) -> Iterator[None]:
    """`remedy` is for a file that is damaged."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_FULL:
            raise OutputError(f"{path}: the disk is full; free some space and try again") from error
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise OutputError(f"{path}: another program holds it locked; close that and try again") from error
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR):
            raise OutputError(f"{path}: cannot be used ({error}); check your access to its folder") from error
        raise InputError(f"{path}: is damaged or not Leadline's ({error}); {remedy}") from error
