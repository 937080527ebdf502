"""The study's SQLite file, which holds the truth. The modules here hold all of its SQL.

with Study.open(folder) as study, study.transaction():
    study.settings.mirrored = False
"""

import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Self

from whichside.errors import InputError
from whichside.files import RECEIPTS
from whichside.study.store.faults import BUSY_TIMEOUT_S, DAMAGED, FILE_NAME
from whichside.study.store.settings import StudySettings
from whichside.study.store.versions import FORMAT_VERSION, bring_up_to_date, format_of

GAZE_FILE = "gaze.csv"
CACHE_KB = 50_000  # with SQLite's 2 MB, a large merge writes the same pages many times
_LOCK = Path(RECEIPTS, "lock")

type StudyOrFolder = Study | Path | str


class Study:
    """An open study. It serves one thread at a time; any number may be open on one folder."""

    def __init__(self, folder: Path, db: sqlite3.Connection, *, is_writable: bool) -> None:
        self.folder, self.db, self.is_writable = folder, db, is_writable
        self.settings = StudySettings(db)
        self.unsaved_judgements: dict[int, tuple[str, str]] = {}  # see `tracks.keep_judgement`

    @classmethod
    def open(cls, folder: Path | str, *, create: bool = False) -> Self:
        """Open the study in a folder, for use in a ``with`` block. `create` starts a new one."""
        folder = Path(folder)
        path = folder / FILE_NAME
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        with _at_the_door(folder, alone=False):
            if create:  # again, as a failed start may have just taken it
                folder.mkdir(parents=True, exist_ok=True)
            elif not path.is_file():
                raise InputError(
                    f"{folder} is not a study: it has no {FILE_NAME}. "
                    f"Start one with: whichside code VIDEOS --study {folder}"
                )
            is_writable = not path.exists() or all(os.access(p, os.W_OK) for p in (path, folder))
            return cls(folder, _connect(path, is_writable=is_writable), is_writable=is_writable)

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """Make all of the block's changes or none, durably. An inner block joins the outer one.

        With ``write=False`` the block reads one consistent state and holds up nobody.
        """
        if self.db.in_transaction:
            yield self.db
            return
        try:  # from here, as Ctrl-C during a wait for the lock arrives once it is held
            self.db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield self.db
            self.db.execute("COMMIT")
        finally:
            if self.db.in_transaction:
                self.db.execute("ROLLBACK")

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Within a transaction, undo only this block's changes if it fails."""
        self.db.execute("SAVEPOINT block")
        try:
            yield
        except BaseException:
            if self.in_transaction:  # or else SQLite has given up all of it
                self.db.executescript("ROLLBACK TO block; RELEASE block")
            raise
        self.db.execute("RELEASE block")

    @property
    def in_transaction(self) -> bool:
        return self.db.in_transaction

    @property
    def revision(self) -> tuple[int, int]:
        """Changes whenever anyone changes the store. It means nothing to another `Study`."""
        return self.db.execute("PRAGMA data_version").fetchone()[0], self.db.total_changes

    @contextmanager
    def without_syncing(self) -> Iterator[None]:
        """Commit without waiting for the disk, for work that can be done again.

        A kill still loses nothing. A power cut may lose the last commits, and harms nothing else.
        """
        (before,) = self.db.execute("PRAGMA synchronous").fetchone()
        self.db.execute("PRAGMA synchronous = NORMAL")
        try:
            yield
        finally:
            if self.db.in_transaction:  # Ctrl-C came as one was being entered or left
                self.db.execute("ROLLBACK")
            self.db.execute(f"PRAGMA synchronous = {before}")

    @contextmanager
    def turn_at_the_files(self) -> Iterator[None]:
        """Keep others from writing the files beside the store, but not from changing the store."""
        lock = self.folder / _LOCK
        lock.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(lock, BUSY_TIMEOUT_S, autocommit=True)) as db:
            db.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
            yield

    def check_writable(self) -> None:
        """Raise now what the first change to a read-only study would."""
        self.db.execute("DELETE FROM settings WHERE FALSE")

    def _discard_if_unused(self, folders: Iterable[Path]) -> None:
        """Delete the store, and the empty `folders`, unless it holds a trial or others use it."""
        with _at_the_door(self.folder, alone=True), suppress(sqlite3.OperationalError, OSError):
            with closing(self):
                self.db.executescript("PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE")
                with self.transaction():  # refused while anyone else is there
                    if self.db.execute("SELECT 1 FROM trials").fetchone():
                        return
            (self.folder / FILE_NAME).unlink()
            with suppress(OSError):
                (self.folder / _LOCK).unlink()
                (self.folder / RECEIPTS).rmdir()
            for folder in folders:
                folder.rmdir()


@contextmanager
def opened(study: StudyOrFolder, *, create: bool = False) -> Iterator[Study]:
    """Yield a study that is open already, or open a folder's for the block.

    One that `create` starts is removed again if the block fails before it holds a trial.
    """
    if isinstance(study, Study):
        yield study
        return
    folder = Path(study)
    is_new = not (folder / FILE_NAME).exists()
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    with Study.open(folder, create=create) as own:
        try:
            yield own
        except BaseException:
            if is_new:
                own._discard_if_unused(made)
            raise


def _connect(path: Path, *, is_writable: bool) -> sqlite3.Connection:
    """An archived study is read without side files. In an old format, it is updated in memory."""
    if path.exists() and not path.stat().st_size and path.with_name(GAZE_FILE).exists():
        raise InputError(DAMAGED)  # a failed copy, which SQLite would take for a new study
    has_log = path.with_name(f"{path.name}-wal").exists()  # it is in use, or was killed
    manner = "" if is_writable else "?mode=ro" if has_log else "?mode=ro&immutable=1"
    with ExitStack() as on_failure:
        db = on_failure.enter_context(closing(_connection(path.absolute().as_uri() + manner)))
        db.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = FULL")
        db.execute(f"PRAGMA cache_size = -{CACHE_KB}")
        if format_of(db, path) < FORMAT_VERSION:
            if not is_writable:
                with closing(stored := db):
                    stored.backup(db := on_failure.enter_context(closing(_connection(":memory:"))))
            bring_up_to_date(db, path, is_writable=is_writable)
        db.executescript(f"PRAGMA foreign_keys = ON; PRAGMA query_only = {not is_writable:d}")
        on_failure.pop_all()
    return db


def _connection(address: str) -> sqlite3.Connection:
    return sqlite3.connect(
        address, BUSY_TIMEOUT_S, autocommit=True, check_same_thread=False, uri=True
    )


@contextmanager
def _at_the_door(folder: Path, *, alone: bool) -> Iterator[None]:
    """Keep a store from being deleted in the moment before a new connection has its own lock."""
    with ExitStack() as stack:
        if sys.platform != "win32":  # which deletes no open file in any case
            import fcntl

            with suppress(OSError):  # no such folder, or a network drive that cannot lock one
                stack.callback(os.close, door := os.open(folder, os.O_RDONLY | os.O_DIRECTORY))
                fcntl.flock(door, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        yield
