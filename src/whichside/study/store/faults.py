"""What can go wrong with the store or its disk, in words."""

import errno
import sqlite3

FILE_NAME = "study.sqlite"
BUSY_TIMEOUT_S = 60  # how long a command waits for another one to finish writing

STORE_FAULTS = (OSError, sqlite3.DatabaseError)
"""The errors that `explain_fault` explains."""

DAMAGED = (
    f"{FILE_NAME} is damaged. Copy the study's folder first, as its CSV files hold the last "
    f"results, and then restore {FILE_NAME} from a backup or start a new study."
)
_FAULTS = {
    sqlite3.SQLITE_FULL: "The disk is full. Nothing that was stored is lost: make room, and run "
    "the command again.",
    sqlite3.SQLITE_IOERR: "The study's disk is full or failing. Nothing that was stored is lost: "
    "make room or check the disk, and run the command again.",
    sqlite3.SQLITE_BUSY: f"Another program has held {FILE_NAME} for {BUSY_TIMEOUT_S} s. Let it "
    "finish or close it, and run the command again.",
    sqlite3.SQLITE_READONLY: f"The study is read-only. Allow writing to its folder and to "
    f"{FILE_NAME}, or work on a copy.",
    sqlite3.SQLITE_CANTOPEN: f"{FILE_NAME} cannot be opened. Check that you may read it and write "
    "to its folder, and that the disk has room.",
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
}


def explain_fault(error: Exception) -> str:
    """Say what went wrong with the store or its disk, and what to do about it. It names no clip."""
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return _FAULTS[sqlite3.SQLITE_FULL]
        return f"{error.strerror or error}."
    return _FAULTS.get(kind_of(error), f"The study could not be read or written: {error}.")


def kind_of(error: Exception) -> int:
    """SQLite's primary result code. Errors that Python's module raises itself have none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
