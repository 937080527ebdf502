"""A study stored by any released version opens whole.

`released/N/` holds a study in format N as SQL, with the tables that its version wrote from it.
"""

import base64
import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from folders import copy_clips, gaze_by_clip, read_rows

from tests.faults.running import query, read_only, sequences
from whichside.study.copies import refresh_files
from whichside.study.merge.responses import responses
from whichside.study.store import Study

RELEASED = Path(__file__).with_name("released")
VERSIONS = sorted(int(path.name) for path in RELEASED.glob("[0-9]"))
# From format 2 these are derived from the stored tracks, by the rules of the day.
ESTIMATES = {"confidence", "target_ms", "distractor_ms", "unseen_ms", "prop_target"}


def restore(version, folder, *changes):
    """Lay a study out as its version left it. `changes` are SQL, for things it might have held."""
    folder.mkdir()
    with closing(sqlite3.connect(folder / "study.sqlite")) as db:
        db.executescript((RELEASED / str(version) / "study.sql").read_text(encoding="utf-8"))
        db.executescript(";".join(changes))
    return folder


def schema_of(folder):
    with Study.open(folder, create=True) as study:
        rows = study.db.execute("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL")
        return {" ".join(re.sub(r"--.*", "", sql).split()) for (sql,) in rows}


@pytest.mark.parametrize("version", VERSIONS)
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
        names = then[0].keys() - (ESTIMATES if version > 1 else set())
        for old_row, row in zip(then, now, strict=True):
            assert {name: row[name] for name in names} == {name: old_row[name] for name in names}


@pytest.mark.parametrize("version", VERSIONS)
def test_every_released_study_comes_to_have_a_new_studys_schema(tmp_path, version):
    assert schema_of(tmp_path / "new") == schema_of(restore(version, tmp_path / "stored"))


@pytest.fixture
def old(tmp_path):
    """A format 1 study with the tables that it wrote."""
    study = restore(1, tmp_path / "study")
    for name in ("gaze.csv", "responses.csv", "games.csv"):
        shutil.copy(RELEASED / "1" / name, study)
    return study


def test_a_kill_at_any_step_leaves_format_1_or_a_whole_migration(old):
    outcomes = sequences(old, "migration", 3)
    assert outcomes.keys() == {"old", "new"} and outcomes["old"] > 30


def test_a_read_only_format_1_study_is_read_as_it_lies(whichside, old, tmp_path, monkeypatch):
    expected = responses(shutil.copytree(old, tmp_path / "copy"))
    with read_only(old, monkeypatch):
        assert responses(old).equals(expected)
        assert whichside("export", old, "--out", tmp_path / "out").exit_code == 0
        assert "read-only" in whichside("exclude", old, "P03", "--reason", "x").stderr


def test_format_1s_own_tables_are_kept_up_but_not_an_edited_one(whichside, old):
    edited = shutil.copytree(old, old.with_name("edited")) / "gaze.csv"
    edited.write_bytes(edited.read_bytes().replace(b"1166.7", b"1100"))
    refused = whichside("exclude", edited.parent, "P03", "--reason", "x")
    assert "gaze.csv is in the way" in refused.stderr and b"1100" in edited.read_bytes()

    assert whichside("exclude", old, "P03", "--reason", "x").exit_code == 0
    rows = read_rows(old / "responses.csv")
    assert {row["reason"] for row in rows if row["participant"] == "P03"} == {"excluded"}


def test_old_codes_stay_until_their_videos_are_read_again(whichside, old, samples):
    before = gaze_by_clip(old)
    videos = copy_clips(samples, old.with_name("videos"), ["P02_TB.mp4"])
    assert "Coded 1 clip " in whichside("code", videos, "--study", old).stderr
    after = gaze_by_clip(old)
    assert after.pop("P02_TB.mp4")["look"] == before.pop("P02_TB.mp4")["look"]
    assert after == before
    looking = responses(old).query("measure == 'gaze' and participant == 'P02'").set_index("task")
    assert looking.loc["TB", "target_ms"] >= 0
    assert looking.loc["CL", "looking_reason"] == "coded by an earlier version"


def test_an_old_answer_that_came_after_the_window_is_history(tmp_path):
    late = """INSERT INTO human_codes (segment, coder, look, onset_ms)
              VALUES (3, 'A', 'image_left', 3500)"""
    study = restore(1, tmp_path / "study", late)
    row = responses(study).query("participant == 'P02' and task == 'TB'").iloc[0]
    assert (row["status"], len(query(study, "SELECT 1 FROM human_codes"))) == ("auto", 6)


@pytest.mark.parametrize(
    ("edited", "later_s", "kept"),
    [
        ("", 0, set()),
        ("figures/a.svg", 0, {"a.svg"}),  # a copy of the folder has lost the times
        ("figures/a.png", 600, {"a.png"}),
        ("report.html", 600, {"report.html", "a.svg", "a.png"}),
    ],
)
def test_format_1s_report_is_taken_over_unless_it_was_edited(
    whichside, tmp_path, edited, later_s, kept
):
    listed = """REPLACE INTO settings VALUES ('report_figures', '["a.png", "a.svg"]')"""
    study = restore(1, tmp_path / "study", listed)
    (study / "figures").mkdir()
    page = b"Written by whichside 0.1.0 <img src='base64," + base64.b64encode(b"<svg/>") + b"'>"
    written = {"figures/a.png": b"pixels", "figures/a.svg": b"<svg/>", "report.html": page}
    for name, content in written.items():
        (study / name).write_bytes(content + b"mine" * (name == edited))
        os.utime(study / name, (1e9, 1e9 + later_s * (name == edited)))
    assert whichside("withdraw", study, "P03", "--yes").exit_code == 0
    assert {Path(name).name for name in written if (study / name).exists()} == kept
