"""A store that is damaged, read-only, contended or half made."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from folders import copy_clips

from tests.faults.running import query, read_only
from whichside.errors import InputError
from whichside.formats.trial import Trial
from whichside.study.store import Study, opened
from whichside.study.store.faults import explain_fault
from whichside.study.store.trials import add_trials


@pytest.fixture
def study(whichside, samples, tmp_path):
    videos = copy_clips(samples, tmp_path / "videos", ["P01_TB.mp4"])
    whichside("code", videos, "--study", tmp_path / "study #1?")
    return tmp_path / "study #1?"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: bytes(100) + content[100:],
        lambda content: content[:4096] + bytes(len(content) - 4096),
    ],
    ids=["emptied", "cut short", "header lost", "pages lost"],
)
def test_a_damaged_store_is_named_and_nothing_is_overwritten(whichside, study, spoil):
    store = study / "study.sqlite"
    store.write_bytes(spoil(store.read_bytes()))
    before = {path: path.read_bytes() for path in (store, study / "gaze.csv")}
    for words in (["code", study.parent / "videos", "--study"], ["status"], ["report"]):
        run = whichside(*words, study)
        assert (run.exit_code, "study.sqlite is damaged" in run.stderr) == (2, True)
    assert before == {path: path.read_bytes() for path in before}


def test_a_read_only_study_can_be_read_and_refuses_changes(whichside, study, monkeypatch):
    with read_only(study, monkeypatch):
        assert whichside("status", study).exit_code == 0
        for words in (["code", study.parent / "videos", "--study"], ["review", "--coder", "A"]):
            run = whichside(*words, study)
            assert (run.exit_code, "The study is read-only" in run.stderr) == (2, True)


def test_a_store_that_another_program_holds_is_explained(study):
    with Study.open(study) as holder, Study.open(study) as waiter, holder.transaction():
        waiter.db.execute("PRAGMA busy_timeout = 1")
        with pytest.raises(sqlite3.Error) as raised:
            waiter.settings.mirrored = True
    assert "Another program" in explain_fault(raised.value)


def test_many_who_create_a_study_at_once_get_the_same_one(tmp_path):
    everyone = threading.Barrier(6)

    def create(folder):
        everyone.wait(60)
        with Study.open(folder, create=True) as study:
            return study.settings.secret

    with ThreadPoolExecutor(6) as pool:
        for n in range(15):
            (secret,) = set(pool.map(create, [tmp_path / str(n)] * 6))
            assert secret


def test_a_failed_start_does_not_delete_the_study_under_another_command(tmp_path):
    with pytest.raises(InputError), opened(tmp_path / "study", create=True):
        other = Study.open(tmp_path / "study")
        raise InputError("bad input")
    with other:
        other.settings.mirrored = True
    with Study.open(tmp_path / "study") as study:
        assert study.settings.mirrored is True


def test_a_study_outlasts_failed_starts_at_the_same_moment(tmp_path):
    everyone = threading.Barrier(4)

    def start(folder, name):
        everyone.wait(60)
        with suppress(InputError), opened(folder, create=True) as study:
            if name == "bad":
                raise InputError("bad input")
            add_trials(study, [Trial(name)], "table")

    with ThreadPoolExecutor(4) as pool:
        for n in range(25):
            list(pool.map(start, [tmp_path / str(n)] * 4, ["bad", "a", "bad", "b"]))
            assert sorted(query(tmp_path / str(n), "SELECT clip FROM trials")) == [("a",), ("b",)]
