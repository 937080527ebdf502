"""Commands as processes of their own, and what must hold of a study whatever befell them."""

import csv
import io
import json
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
from folders import PROGRAM

from whichside.study.store import Study

PATIENCE_S = 90  # only a failing check waits this long


@contextmanager
def running(*words, **options):
    """Start a command in a process group of its own, and end all that is left of it afterwards."""
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            [PROGRAM, *map(str, words)],
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            start_new_session=True,
            **options,
        ) as process,
    ):
        process.errors = errors
        try:
            yield process
        finally:
            signal_group(process, signal.SIGKILL)


def signal_group(process, number):
    """Signal a command and its workers, as a terminal does."""
    with suppress(ProcessLookupError, PermissionError):  # macOS raises the latter for zombies
        os.killpg(process.pid, number)


def ending(process):
    """Wait for a command, and return its exit status and standard error."""
    process.communicate(timeout=PATIENCE_S)
    process.errors.seek(0)
    errors = process.errors.read()
    assert "Traceback" not in errors, errors
    return process.returncode, errors


def run(*words, **options):
    with running(*words, **options) as process:
        return ending(process)


def succeed(*words):
    status, errors = run(*words)
    assert status == 0, errors
    return errors


def wait_for(find):
    give_up_s = time.monotonic() + PATIENCE_S
    while not (found := find()):
        assert time.monotonic() < give_up_s, "waited in vain"
        time.sleep(0.01)
    return found


def outliving_s(process):
    """Wait until no worker of an ended command is left, and return how long that took."""

    def is_worker(pid):
        with suppress(OSError, psutil.Error):
            return os.getpgid(pid) == process.pid and psutil.Process(pid).status() != "zombie"

    process.wait()
    ended_s = time.monotonic()
    wait_for(lambda: not any(map(is_worker, psutil.pids())))
    return time.monotonic() - ended_s


def query(study, sql):
    """Read a study from outside, without creating it. One that has no tables yet has no rows."""
    address = f"{(study / 'study.sqlite').as_uri()}?mode=rw"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as db:
        return db.execute(sql).fetchall()
    return []


def scratch_files(study):
    return [*study.glob(".*.part"), *study.glob("recordings/.incoming/*")]


def check_whole(study):
    """The store opens and is sound, and every table beside it is complete."""
    if not (study / "study.sqlite").exists():
        return
    with Study.open(study) as store:
        assert store.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert store.db.execute("PRAGMA foreign_key_check").fetchall() == []
        assert store.db.execute("PRAGMA journal_mode").fetchall() == [("wal",)]
    for table in study.glob("*.csv"):
        text = table.read_bytes().decode()
        assert text.endswith("\r\n"), table
        assert len({len(row) for row in csv.reader(io.StringIO(text))}) == 1, table


def distinct(content, number):
    """Make an MP4 file unlike any other, by a box of free space at its end."""
    return content + b"\0\0\0\x0cfree" + number.to_bytes(4)


def sequences(*words):
    """Run `sequences.py`, and return its counts."""
    root = Path(__file__).parents[2]
    paths = os.pathsep.join([str(root / "tests"), os.environ.get("PYTHONPATH", "")])
    command = [sys.executable, "-m", "tests.faults.sequences", *map(str, words)]
    done = subprocess.run(
        command, cwd=root, env=os.environ | {"PYTHONPATH": paths}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@contextmanager
def read_only(study, monkeypatch):
    """Make a study read-only, even to root, and check that nothing in it changes."""

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in study.rglob("*")}

    before = contents()
    (study / "study.sqlite").chmod(0o444)
    monkeypatch.setattr(os, "access", lambda path, _: bool(Path(path).stat().st_mode & 0o200))
    yield
    assert contents() == before
