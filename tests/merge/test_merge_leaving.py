"""Exclusion, which can be undone, and withdrawal, which cannot."""

import os
import sqlite3
import subprocess
import sys

import pytest

from whichside.files import adopt, write_bytes
from whichside.scoring.verdicts import Answer
from whichside.study.service.runs import create_run
from whichside.study.store import Study
from whichside.study.store.games import add_game_trial


@pytest.fixture
def merged(coded):
    coded.merge(coded.choices)
    return coded


def human_code(lab, clip, note=""):
    lab.answer(clip, Answer("none", note=note))


def count(lab, table):
    with Study.open(lab.study) as study:
        return study.db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def play(lab, participant):
    row = {"participant": participant, "condition": "social", "opponent": "RB", "trial": 1}
    with Study.open(lab.study) as study:
        add_game_trial(study, None, row | {"role": "seeker", "choice": 1, "opponent_choice": 0})


def test_an_exclusion_has_a_reason_and_is_undone(merged):
    before = merged.state()
    merged.run("exclude", "P01", "--task", "fb", "--reason", "sneezed")
    merged.run("exclude", "P02", "--reason", "knew the hypothesis")
    gone = dict.fromkeys(["P01 FB", "P02 FB", "P02 TB"], "excluded")
    assert merged.results("gaze") == merged.results("choice") == {"P01 TB": 1} | gone
    assert "P02 knew the hypothesis" in merged.run("status").said
    assert "These stand: - P02" in merged.run("include", "P02", "--task", "TB", expect=2).said
    merged.run("include", "P01", "--task", "FB")
    merged.run("include", "P02")
    assert merged.state() == before


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        (["p1", "--reason", "x"], "did you mean 'P01'?"),
        (["P01", "--task", "IG", "--reason", "x"], "are: FB and TB"),
        (["P01", "--trial", "1", "--reason", "x"], "give the task too"),
        (["P01", "--reason", " "], "Give a reason"),
    ],
)
def test_an_exclusion_that_would_do_nothing_is_refused(merged, words, fault):
    assert fault in merged.run("exclude", *words, expect=2).said


def test_an_exclusion_outlasts_a_rerun_and_a_renaming_and_says_when_it_is_idle(merged):
    merged.run("exclude", "P02", "--reason", "asleep")
    merged.code(trials=merged.trials)
    merged.merge("participant,task,choice\nP01,TB,left\n")
    assert merged.results("gaze")["P02 TB"] == "excluded"
    renamed = [text.replace("P02,", "P2,") for text in (merged.trials, merged.choices)]
    assert "P02 now holds for P2" in merged.merge(renamed[1], trials=renamed[0]).said
    assert merged.results("gaze")["P2 TB"] == merged.results("choice")["P2 FB"] == "excluded"
    without = [text.partition("P02")[0] for text in (merged.trials, merged.choices)]
    said = merged.merge(without[1], trials=without[0]).said
    assert "match no trial now" in said and "asleep" not in said


def test_players_without_clips_can_be_excluded_and_withdrawn(merged):
    play(merged, "G01")
    play(merged, "G02")
    merged.run("exclude", "G01", "--task", "Social", "--reason", "guessed")
    assert [row["participant"] for row in merged.rows("games.csv")] == ["G02"]
    merged.run("withdraw", "G02", "--yes")
    assert merged.files_holding("G02") == []


def test_withdrawal_leaves_no_byte_of_the_name(merged):
    human_code(merged, "P02_TB.mp4", note="P02 wears glasses")
    merged.film("P02_TB.mp4", footage="a second take")
    merged.film("P02_warm-up.mp4")
    merged.film("copy.mp4", footage="P02_FB.mp4")
    merged.code()
    merged.merge(merged.choices.replace("P02", "anna.m"), "--value", "participant:anna.m=P02")
    merged.run("exclude", "P02", "--task", "TB", "--reason", "P02 coughed")
    play(merged, "P02")
    for name in ("report.html", "figures/rates.svg", ".gaze.csv.0a1b2c3d.part"):
        write_bytes(merged.study / name, b"P02")
    videos = {path: path.read_bytes() for path in merged.videos.iterdir()}

    with Study.open(merged.study):  # as while the service runs: the journal stays on disk
        run = merged.run("withdraw", "P02", "--yes")
        for trace in ("P02", "anna.m", "glasses", "copy.mp4"):
            assert merged.files_holding(trace) == []
    assert [count(merged, table) for table in ("segments", "tracks")] == [2, 2]
    assert merged.results("gaze") == {"P01 FB": 0, "P01 TB": 1}
    listed = {path.name for path in videos if str(path) in run.stdout}
    assert listed == {"P02_TB.mp4", "P02_FB.mp4", "P02_warm-up.mp4", "copy.mp4"}
    assert videos == {path: path.read_bytes() for path in merged.videos.iterdir()}


def test_no_rerun_brings_them_back(merged):
    merged.merge(merged.choices.replace("P02", "anna"), "--value", "participant:anna=P02")
    merged.run("withdraw", "P02", "--yes")
    (merged.videos / "P02_TB.mp4").rename(merged.videos / "renamed.mp4")
    for late in ("P02_IG.mp4", "late.mp4"):
        (merged.videos / late).write_text(f"footage of {late}")
    merged.code(trials=merged.trials + "late.mp4,P02,CL,left\n")
    merged.merge(merged.choices + "anna,TB,left\n", "--allow-unmatched")
    merged.code("--forget", "trials", "--pattern", "{participant}_{task}")
    assert [row["clip"] for row in merged.rows("gaze.csv")] == ["P01_FB.mp4", "P01_TB.mp4"]
    assert merged.files_holding("P02") == merged.files_holding("anna") == []
    merged.run("withdraw", "P02", "--yes")
    assert merged.run("status", "--json").json["withdrawn"] == 1


@pytest.mark.parametrize("is_missing", [False, True])
def test_a_clip_that_is_now_someone_elses_keeps_its_codes(filmed, is_missing):
    filmed.film("7.mp4")
    filmed.code("--not-mirrored", trials=filmed.trials + "7.mp4,P02,IG,left\n")
    human_code(filmed, "7.mp4")
    filmed.code(trials=filmed.trials + "7.mp4,P01,IG,left\n")
    if is_missing:
        (filmed.videos / "7.mp4").rename(filmed.folder / "7.mp4")
        filmed.code()
    assert "7.mp4" not in filmed.run("withdraw", "P02", "--yes").said
    if is_missing:
        (filmed.folder / "7.mp4").rename(filmed.videos / "7.mp4")
    filmed.code()
    filmed.merge()
    assert filmed.results("gaze")["P01 IG"] == "looked straight ahead"
    assert filmed.files_holding("P02") == []


def test_a_shared_recording_loses_only_their_windows(lab):
    lab.film("day.mp4", window=(0, 3000))
    lab.film("day.mp4", window=(5000, 8000))
    trials = "clip,participant,task,target_side,start_ms,end_ms\n"
    trials += "day.mp4,P01,TB,left,0,3000\nday.mp4,P02,TB,left,5000,8000\n"
    lab.code("--not-mirrored", trials=trials)
    said = lab.run("withdraw", "P02", "--yes").said
    assert "other people's trials too" in said and "Delete these" not in said
    lab.code(trials=trials)
    lab.merge()
    assert lab.results("gaze") == {"P01 TB": 1}
    assert count(lab, "segments") == 1


def test_identical_files_do_not_take_someone_else_along(filmed):
    filmed.film("P02_TB.mp4", footage="P01_TB.mp4")
    filmed.code("--not-mirrored", trials=filmed.trials)
    assert "P01_TB" not in filmed.run("withdraw", "P02", "--yes").said
    filmed.code()
    filmed.merge()
    assert filmed.results("gaze") == {"P01 FB": 0, "P01 TB": 1}
    assert filmed.files_holding("P02") == []


def test_the_labs_own_files_are_named_but_not_edited(merged):
    own = merged.write("study/my_choices.csv", merged.choices)
    assert f"mention or may show them: {own}" in merged.run("withdraw", "P02", "--yes").said
    assert own.read_text() == merged.choices


def test_an_interrupted_withdrawal_names_the_videos_and_can_be_finished(merged):
    gaze = merged.study / "gaze.csv"
    gaze.unlink()
    gaze.mkdir()  # cannot be replaced, like a file that a spreadsheet has locked
    said = merged.run("withdraw", "P02", "--yes", expect=2).said
    assert "withdraw them again" in said and "P02_TB.mp4" in said
    gaze.rmdir()
    merged.run("withdraw", "P02", "--yes")
    assert merged.files_holding("P02") == []


def test_nothing_is_destroyed_by_accident(merged):
    before = merged.state()
    assert "give --yes" in merged.run("withdraw", "P02", expect=2).said
    assert "did you mean 'P02'?" in merged.run("withdraw", "p2", "--yes", expect=2).said
    merged.run("withdraw", "", "--yes", expect=2)
    assert merged.state() == before


@pytest.mark.parametrize(("typed", "status", "left"), [("y", 2, 4), ("P02", 0, 2)])
def test_at_a_terminal_the_name_must_be_typed(merged, typed, status, left):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, f"{typed}\n".encode())
    command = [sys.executable, "-m", "whichside", "withdraw", merged.study, "P02"]
    run = subprocess.run(command, stdin=terminal, capture_output=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert (run.returncode, count(merged, "trials")) == (status, left)


def test_their_name_is_struck_from_what_was_written_about_others(merged):
    human_code(merged, "P01_TB.mp4", note="P02 walks past; not P021")
    merged.run("exclude", "P01", "--task", "FB", "--reason", "was told by P02")
    merged.run("withdraw", "P02", "--yes")
    assert "was told by [withdrawn]" in merged.run("status").said
    with Study.open(merged.study) as study:
        notes = study.db.execute("SELECT look, note FROM human_codes").fetchall()
        assert notes == [("none", "[withdrawn] walks past; not P021")]
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            study.db.execute("UPDATE human_codes SET look = 'image_left'")


def test_their_eye_traces_go_and_other_pictures_are_pointed_out(merged):
    traces = ["P02_TB-trace.png", "checks/P02_FB-1500-trace.png"]
    doubtful = ["trace.png", "P01_TB-trace.png", "checks/P02.xlsx", "checks/P02_take2.mp4"]
    for name in (*traces, *doubtful, "checks/P01.xlsx"):
        merged.write(f"study/{name}", "pixels")
    for name in (*traces, "P01_TB-trace.png"):
        adopt(merged.study / name)
    said = merged.run("withdraw", "P02", "--yes").said
    assert not any((merged.study / name).exists() for name in traces)
    assert all((merged.study / name).exists() and f"study/{name}" in said for name in doubtful)
    assert "P01.xlsx" not in said


def test_an_exclusion_follows_its_footage_and_takes_in_no_other(merged):
    merged.run("exclude", "P01", "--task", "FB", "--reason", "sneezed")
    merged.run("exclude", "P02", "--reason", "asleep")
    trials = merged.trials.replace("P01,FB", "P01,false").replace(",P02,", ",P01,again ")
    merged.code(trials=trials)
    merged.merge("participant,task,choice\nP01,TB,left\n")
    gone = dict.fromkeys(["P01 false", "P01 again FB", "P01 again TB"], "excluded")
    assert merged.results("gaze") == {"P01 TB": 1} | gone


@pytest.mark.parametrize("heading", ["exclude", "Excluded"])
def test_the_trials_table_can_exclude(merged, heading):
    marks = [heading, "", "yes", "0", "FALSE"]
    trials = "\n".join(map(",".join, zip(merged.trials.splitlines(), marks, strict=True)))
    assert "P01, task FB marked 'exclude'" in merged.merge(trials=trials).said
    assert merged.results("gaze") == merged.gaze_scores | {"P01 FB": "excluded"}
    assert "trials table" in merged.run("include", "P01", "--task", "FB", expect=2).said
    assert (
        "exclude is 'fussy'" in merged.merge(trials=trials.replace("yes", "fussy"), expect=2).said
    )
    merged.merge(trials=merged.trials)
    assert merged.results("gaze") == merged.gaze_scores


@pytest.mark.parametrize("heading", ["excl", "Rejected", "drop"])
def test_a_heading_that_may_mean_exclude_must_be_mapped(merged, heading):
    marks = [heading, "", "yes", "0", "no"]
    trials = "\n".join(map(",".join, zip(merged.trials.splitlines(), marks, strict=True)))
    assert "looks like 'exclude'" in merged.merge(trials=trials, expect=2).said
    merged.merge(None, "--column", f"{heading}=exclude", trials=trials)
    assert merged.results("gaze") == merged.gaze_scores | {"P01 FB": "excluded"}


def test_an_exclude_column_in_the_choices_is_not_passed_over(merged):
    choices = "participant,task,choice,exclude\nP01,TB,left,1\nP02,TB,left,0\n"
    assert "only in the trials table" in merged.merge(choices, expect=2).said


def test_someone_with_a_session_but_no_trial_can_be_excluded(merged):
    with Study.open(merged.study) as study:
        create_run(study, "cards", "P09")
    merged.run("exclude", "P09", "--reason", "a pilot")
    assert merged.run("status", "--json").json["exclusions"][0]["participant"] == "P09"


def test_a_withdrawal_finds_the_name_in_any_letter_case(merged):
    merged.film("p02_consent.mp4")
    merged.code()
    (merged.videos / "p02_late.mp4").write_text("never coded")
    human_code(merged, "P01_TB.mp4", note="p02 walks past")
    notes = merged.write("study/notes.txt", "p02 came late")
    said = merged.run("withdraw", "P02", "--yes").said
    assert all(name in said for name in ("p02_consent.mp4", "p02_late.mp4", str(notes)))
    merged.code()
    assert merged.files_holding("p02") == ["notes.txt"]


def test_a_namesake_in_other_letter_case_stays_whole(filmed):
    filmed.film("p02_TB.mp4", footage="another person")
    filmed.film("p02_consent.mp4")
    filmed.code("--not-mirrored", trials=filmed.trials + "p02_TB.mp4,p02,TB,left\n")
    assert "p02_" not in filmed.run("withdraw", "P02", "--yes").said
    filmed.code()
    assert [row["clip"] for row in filmed.rows("gaze.csv")][2:] == ["p02_TB.mp4", "p02_consent.mp4"]


def test_a_newcomer_may_have_a_file_name_that_a_withdrawn_participant_had(filmed):
    filmed.film("take.mp4")
    filmed.code("--not-mirrored", trials=filmed.trials + "take.mp4,P07,TB,left\n")
    filmed.run("withdraw", "P07", "--yes")
    filmed.film("take.mp4", footage="the newcomer")
    filmed.code(trials=filmed.trials + "take.mp4,P08,TB,left\n")
    filmed.merge()
    assert filmed.results("gaze")["P08 TB"] == 1


def test_a_withdrawal_deletes_no_picture_or_page_of_the_labs(merged):
    own = [
        merged.write(f"study/{name}", "mine")
        for name in ("figures/set-up.png", "report.html", "P02_TB-trace.png")
    ]
    merged.run("withdraw", "P02", "--yes")
    assert [path.read_text() for path in own] == ["mine"] * 3


def test_an_exclusion_does_not_pass_to_whoever_takes_over_its_name(merged):
    merged.run("exclude", "P02", "--reason", "asleep")
    before = merged.state()
    shifted = merged.trials.replace(",P02,", ",P03,").replace(",P01,", ",P02,")
    assert "would count as P03, task FB" in merged.code(trials=shifted, expect=2).said
    assert merged.state() == before
    merged.run("include", "P02")
    merged.code(trials=shifted)


def test_an_excluded_participant_can_lose_one_clip_or_get_other_windows(coded):
    coded.run("exclude", "P02", "--reason", "asleep")
    coded.code("--length-ms", 2000, trials=coded.trials.replace("P02,FB", "P01,IG"))
    coded.merge()
    assert coded.results("gaze") == {"P01 FB": 0, "P01 IG": 1, "P01 TB": 1, "P02 TB": "excluded"}


def test_an_excluded_first_take_leaves_its_retake_in(filmed):
    filmed.code(
        "--not-mirrored",
        trials="clip,participant,task,target_side,analyse,exclude\n"
        "P01_FB.mp4,P01,TB,left,0,1\nP01_TB.mp4,P01,TB,left,1,0\n",
    )
    filmed.merge()
    assert filmed.results("gaze") == {"P01 TB": 1}


def test_withdrawing_a_former_name_does_not_pass_for_a_withdrawal(coded):
    coded.code(trials=coded.trials.replace(",P02,", ",Kim,"))
    before = coded.state()
    assert "now has another name: Kim" in coded.run("withdraw", "P02", "--yes", expect=2).said
    assert coded.state() == before
