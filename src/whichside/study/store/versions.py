"""Create a store, or bring one of an earlier format up to date, in one transaction."""

import base64
import hashlib
import json
import secrets
import sqlite3
import time
from pathlib import Path

from whichside import files
from whichside.errors import InputError
from whichside.study.store.faults import BUSY_TIMEOUT_S, kind_of
from whichside.study.store.settings import StudySettings

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"WhSd")
BUSY_PAUSE_S = 0.01
REPORTING_S = 60  # format 1 wrote a report's figures and its page within this time

_HERE = Path(__file__).parent


def format_of(db: sqlite3.Connection, path: Path) -> int:
    """Return the store's format, or 0 if it is blank."""
    is_used, application, version = db.execute(
        """SELECT EXISTS (SELECT 1 FROM sqlite_schema), *
           FROM pragma_application_id, pragma_user_version"""
    ).fetchone()
    if is_used and application != APPLICATION_ID:
        raise InputError(f"{path} was not written by whichside.")
    if version > FORMAT_VERSION:
        raise InputError(f"{path.parent} was written by a later whichside. Upgrade to open it.")
    return version


def bring_up_to_date(db: sqlite3.Connection, path: Path, *, is_writable: bool) -> None:
    """Foreign keys must be off. On an error, closing the connection undoes everything."""
    _start_write_ahead_log(db)
    db.execute("BEGIN IMMEDIATE")
    version = format_of(db, path)  # another command may have got here first
    if version == 0:
        _create_tables(db)
        StudySettings(db).secret = secrets.token_hex(16)
    elif version == 1:
        if is_writable:
            _adopt_files(db, path.parent)
        _migrate(db)
    db.execute("COMMIT")


def _create_tables(db: sqlite3.Connection) -> None:
    for script in sorted((_HERE / "schema").glob("*.sql")):
        db.executescript(script.read_text(encoding="utf-8"))
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _migrate(db: sqlite3.Connection) -> None:
    """Set each table aside as `old_NAME`, and fill a new study's tables from those."""
    query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'sqlite_sequence'"
    tables = [name for (name,) in db.execute(query)]
    for name in (*tables, "sqlite_sequence"):
        db.execute(f"CREATE TEMP TABLE old_{name} AS SELECT * FROM {name}")
    for name in tables:
        db.execute(f"DROP TABLE {name}")
    _create_tables(db)
    db.executescript((_HERE / "from_format_1.sql").read_text(encoding="utf-8"))
    for (name,) in db.execute(
        "SELECT name FROM sqlite_temp_master WHERE type = 'table'"
    ).fetchall():
        db.execute(f"DROP TABLE temp.{name}")


def _adopt_files(db: sqlite3.Connection, folder: Path) -> None:
    """Give receipts to format 1's exports and report. `copies` sees to its tables."""
    stored = {name: json.loads(text) for name, text in db.execute("SELECT * FROM settings")}
    for name, digests in stored.get("exports", {}).items():
        for path in (folder / name).rglob("*"):
            if path.suffix in (".csv", ".eaf") and path.is_file():
                digest = hashlib.sha256(json.dumps(path.name).encode() + path.read_bytes())
                if digest.hexdigest()[:16] in digests:
                    files.adopt(path)
    if "report_figures" in stored and (page := folder / "report.html").is_file():
        figures = [folder / "figures" / Path(name).name for name in stored["report_figures"]]
        _adopt_report(page, list(filter(Path.is_file, figures)))


def _adopt_report(page: Path, figures: list[Path]) -> None:
    """The page was written with its figures, and holds a copy of each SVG."""
    text, written_s = page.read_bytes(), page.stat().st_mtime
    coeval = [path for path in figures if abs(path.stat().st_mtime - written_s) < REPORTING_S]
    if b"Written by whichside" in text and (coeval or not figures):
        for path in (page, *coeval):
            if path.suffix != ".svg" or base64.b64encode(path.read_bytes()) in text:
                files.adopt(path)


def _start_write_ahead_log(db: sqlite3.Connection) -> None:
    """Let readers and a writer work at once. For this change SQLite does not wait its turn."""
    give_up_s = time.monotonic() + BUSY_TIMEOUT_S
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if kind_of(error) != sqlite3.SQLITE_BUSY or time.monotonic() > give_up_s:
                raise
        time.sleep(BUSY_PAUSE_S)
