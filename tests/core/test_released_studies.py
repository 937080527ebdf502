"""A study stored by any released version opens whole.

`released/N/` holds a study in format N as SQL, with the tables that its version wrote from it.
"""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from folders import read_rows

from whichside.study.copies import refresh_files
from whichside.study.store import Study

RELEASED = Path(__file__).with_name("released")


def restore(version, folder):
    folder.mkdir()
    with closing(sqlite3.connect(folder / "study.sqlite")) as db:
        db.executescript((RELEASED / str(version) / "study.sql").read_text(encoding="utf-8"))
    return folder


def schema_of(folder):
    with Study.open(folder, create=True) as study:
        rows = study.db.execute("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL")
        return {" ".join(re.sub(r"--.*", "", sql).split()) for (sql,) in rows}


@pytest.mark.parametrize("version", sorted(int(path.name) for path in RELEASED.glob("[0-9]")))
def test_a_released_study_gives_the_tables_that_it_gave_then(whichside, tmp_path, version):
    study = restore(version, tmp_path / "study")
    assert whichside("merge", study, "--allow-unmatched").exit_code == 0
    assert whichside("agreement", study, "--export", study / "answers.csv").exit_code == 0
    with Study.open(study) as opened:
        refresh_files(opened)
    tables = sorted((RELEASED / str(version)).glob("*.csv"))
    assert len(tables) >= 4
    for table in tables:
        then, now = read_rows(table), read_rows(study / table.name)
        assert [{name: row[name] for name in then[0]} for row in now] == then, table.name


def test_the_schema_changes_only_with_the_format_version(tmp_path):
    assert schema_of(tmp_path / "new") == schema_of(restore(1, tmp_path / "stored"))
