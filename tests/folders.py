"""Small folders of sample clips, and a study's gaze.csv."""

import csv
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("whichside")


def copy_clips(samples, folder, names):
    """Copy sample clips into a folder. `names` is a list, or maps new paths to samples."""
    for new, old in (names if isinstance(names, dict) else {n: n for n in names}).items():
        (folder / new).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(samples / "videos" / old, folder / new)
    return folder


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def gaze_by_clip(study):
    return {row["clip"]: row for row in read_rows(study / "gaze.csv")}


def planted_looks(samples):
    return {row["clip"]: row["look"] for row in read_rows(samples / "truth.csv")}


def stored_codes(study):
    with closing(sqlite3.connect(study / "study.sqlite", timeout=60)) as db:
        return db.execute("SELECT count(*) FROM tracks").fetchone()[0]
