"""No command loses a result or a lab's file, from the command line or from Python."""

import io
import shutil
import sqlite3

import numpy as np
import pandas as pd
import pytest

import whichside
from tests.faults.running import read_only
from whichside.errors import InputError
from whichside.study.store import Study


def test_a_labs_own_tables_are_never_overwritten(filmed):
    shutil.rmtree(filmed.study)
    own = {
        name: filmed.write(f"study/{name}", filmed.choices)
        for name in ("gaze.csv", "responses.csv")
    }
    assert "gaze.csv is in the way" in filmed.code(expect=2).said
    assert sorted(filmed.study.iterdir()) == sorted(own.values())

    own["gaze.csv"].unlink()
    for path in filmed.videos.iterdir():
        filmed.film(path.name)
    filmed.code("--not-mirrored", trials=filmed.trials)
    filmed.run("exclude", "P01", "--reason", "asleep")
    assert "responses.csv is in the way" in filmed.merge(own["responses.csv"], expect=2).said
    assert own["responses.csv"].read_text() == filmed.choices


def test_an_edited_copy_stops_every_change_until_it_is_moved(coded):
    coded.merge(coded.choices)
    edited = coded.study / "responses.csv"
    edited.write_text(edited.read_text().replace("P01", "P01 (tired)"))
    before = coded.state()
    coded.code("--min-degrees", 20, expect=2)
    coded.merge(expect=2)
    coded.run("exclude", "P01", "--reason", "asleep", expect=2)
    assert coded.state() == before
    edited.rename(coded.folder / "mine.csv")
    coded.run("exclude", "P01", "--reason", "asleep")
    assert coded.results("gaze")["P01 TB"] == "excluded"


@pytest.mark.parametrize("option", [("--choices", "responses.csv"), ("--trials", "gaze.csv")])
def test_a_copy_is_not_read_as_input_and_then_replaced(coded, option):
    coded.merge()
    said = coded.merge(None, option[0], coded.study / option[1], expect=2).said
    assert "cannot be read as input" in said


def test_what_a_kill_left_half_written_is_cleared_away(coded):
    left = [
        coded.write(f"study/.{name}.0a1b2c3d.part", "") for name in ("gaze.csv", "analysis.toml")
    ]
    coded.merge()
    assert not any(path.exists() for path in left)


@pytest.mark.parametrize("delete", ["the files", "the folder"])
def test_deleted_videos_keep_their_results_under_any_rule(coded, delete):
    coded.merge(coded.choices)
    before = coded.state()[1]
    shutil.rmtree(coded.videos)
    if delete == "the files":
        coded.videos.mkdir()
    coded.code("--min-degrees", 30)
    assert 1 not in coded.results("gaze").values()
    coded.code("--rule", "mb2-first-look", "--forget", "min-degrees")
    assert coded.results("gaze") == coded.gaze_scores
    coded.code("--rule", "lages-2016")
    assert coded.state()[1] == before

    coded.videos.mkdir(exist_ok=True)
    coded.film("P03_TB.mp4")
    coded.code(trials=coded.trials + "P03_TB.mp4,P03,TB,left\n")
    assert coded.results("gaze") == coded.gaze_scores | {"P03 TB": 1}
    coded.code("--forget", "deleted")
    assert coded.results("gaze")["P01 TB"] == "file missing"


def test_a_converted_or_renamed_video_is_not_counted_twice(lab):
    lab.film("P01_TB_left.webm")
    lab.film("P01_BF_left.mp4")
    lab.code("--not-mirrored", "--pattern", "{participant}_{task}_{target_side}")
    (lab.videos / "P01_TB_left.webm").unlink()
    lab.film("P01_TB_left.mp4")
    (lab.videos / "P01_BF_left.mp4").rename(lab.videos / "P01_FB_left.mp4")
    lab.code()
    lab.merge()
    assert lab.results("gaze") == {"P01 FB": 1, "P01 TB": 1}


def test_an_older_coders_track_serves_where_the_video_is_gone(coded):
    before = coded.rows("gaze.csv")
    shutil.rmtree(coded.videos)
    with Study.open(coded.study) as study:
        study.db.execute("UPDATE tracks SET version = 'older'")
    coded.code()
    assert coded.rows("gaze.csv") == before


@pytest.mark.parametrize("form", ["psych-ds", "elan", "frames"])
def test_a_read_only_study_is_exported_whole(coded, form, monkeypatch):
    coded.run("export", "--format", form, "--out", coded.folder / "first")
    with read_only(coded.study, monkeypatch):
        assert "Give --out" in coded.run("export", "--format", form, expect=2).said
        for _ in range(2):
            coded.run("export", "--format", form, "--out", coded.folder / "second")
    first, second = (
        [p.name for p in sorted((coded.folder / name).rglob("*.*"))] for name in ("first", "second")
    )
    assert first == second


def test_an_export_replaces_a_labs_file_only_when_told_to(coded):
    own = coded.write("out/dataset_description.json", '{"Name": "My BIDS data"}')
    assert "--overwrite" in coded.run("export", "--out", own.parent, expect=2).said
    assert list(own.parent.iterdir()) == [own]
    coded.run("export", "--out", own.parent, "--overwrite")
    table = own.parent / "data" / "table-gaze_data.csv"
    table.write_text("edited")
    assert table.name in coded.run("export", "--out", own.parent, expect=2).said


def test_python_gives_what_the_commands_give(filmed, tmp_path):
    study = shutil.copytree(filmed.study, tmp_path / "from python")
    filmed.code("--not-mirrored", trials=filmed.trials)
    filmed.merge(filmed.choices)
    filmed.run("exclude", "P02", "--task", "TB", "--reason", "asleep")

    trials, choices = (pd.read_csv(io.StringIO(text)) for text in (filmed.trials, filmed.choices))
    assert (
        whichside.code_folder(filmed.videos, str(study), trials=trials, mirrored=False).n_read == 0
    )
    with whichside.Study.open(study) as opened:
        renamed = choices.rename(columns={"participant": "Who"})
        whichside.merge_choices(opened, renamed, columns={"Who": "participant"})
        assert whichside.exclude(opened, "P02", "asleep", task="TB") == 1
    assert whichside.responses(study).equals(whichside.responses(filmed.study))
    assert (study / "responses.csv").read_bytes() == (filmed.study / "responses.csv").read_bytes()
    assert whichside.include(study, "P02", task="TB") == []
    assert whichside.withdraw(study, "P02").n_trials == 2
    assert whichside.study_status(study).as_json()["participants"] == 1
    assert [path.name for path in whichside.export(study, "frames")] == ["frames.csv"]
    with pytest.raises(TypeError, match="mirored"):
        whichside.merge_choices(study, mirored=True)


def test_ctrl_c_as_a_transaction_begins_leaves_none_open(coded):
    class Interrupted(sqlite3.Connection):
        def execute(self, sql, *values):
            cursor = super().execute(sql, *values)
            if sql.startswith("BEGIN"):
                raise KeyboardInterrupt
            return cursor

    db = sqlite3.connect(coded.study / "study.sqlite", autocommit=True, factory=Interrupted)
    with Study(coded.study, db, is_writable=True) as study:
        with pytest.raises(KeyboardInterrupt), study.without_syncing(), study.transaction():
            pass
        assert not db.in_transaction


def test_a_video_that_was_emptied_keeps_its_results(coded):
    before = coded.rows("gaze.csv")
    for path in coded.videos.iterdir():
        path.write_bytes(b"")
    for _ in range(2):
        coded.code()
        assert coded.rows("gaze.csv") == before


@pytest.mark.parametrize("name", ["mirrored", "count_returns", "allow_unmatched"])
def test_a_word_is_not_taken_for_true(coded, name):
    before = coded.state()
    with pytest.raises(InputError, match=f"{name} is 'false'"):
        whichside.merge_choices(coded.study, **{name: "false"})
    assert coded.state() == before


def test_python_takes_values_as_pandas_gives_them(filmed):
    trials, choices = (pd.read_csv(io.StringIO(text)) for text in (filmed.trials, filmed.choices))
    for table in (trials, choices):
        table["participant"] = table["participant"].str[1:].astype(int)
    choices = choices.assign(keys=[["a", 1]] * len(choices)).set_index(["participant", "task"])
    study, (first, second) = filmed.study, trials["participant"].unique()
    whichside.code_folder(
        filmed.videos, study, trials=trials, mirrored=np.False_, min_degrees=np.float32(5)
    )
    merged = whichside.merge_choices(study, iter([choices]), allow_unmatched=np.True_)
    assert filmed.results("choice") == {k[2:]: v for k, v in filmed.choice_scores.items()}
    assert set(merged.columns["keys"]) == {'["a", 1]'}
    assert whichside.exclude(study, first, "asleep") == 2
    assert whichside.include(study, first) == []
    assert whichside.withdraw(study, second).n_trials == 2
    with pytest.raises(InputError, match="path or a data frame, not Series"):
        whichside.merge_choices(study, choices["choice"])
