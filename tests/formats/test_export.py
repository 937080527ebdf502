import json
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from formats.lab_files import coded_study, read_csv, write_csv

from whichside.study.games import store_games
from whichside.study.hand_codes import read_hand_codes
from whichside.study.store import Study

DATA_FILE = re.compile(r"([a-z]+-[a-zA-Z0-9]+)(_[a-z]+-[a-zA-Z0-9]+)*_data\.(csv|tsv)")


@pytest.fixture
def study(whichside, samples, tmp_path):
    sources = {"Jo Doe/a&b.mp4": "P01_TB", "none.mp4": "P02_FB", "two.mp4": "P10_IG"}
    trials = [
        {"clip": clip, "participant": f"P{n}", "task": "T<B>\x07", "target_side": "left"}
        | {"age": 20 + n, "email": "jo@example.org"}
        for n, clip in enumerate([*sources, "lost.mp4"], start=1)
    ]
    clips = {clip: samples / f"videos/{name}.mp4" for clip, name in sources.items()}
    study = coded_study(whichside, tmp_path, trials, clips, "--not-mirrored")
    choices = [
        {"participant": t["participant"], "task": t["task"], "choice": "left"} for t in trials
    ]
    run = whichside("merge", study, "--choices", write_csv(tmp_path / "choices.csv", choices))
    assert run.exit_code == 0, run.stderr
    return study


def export(whichside, *words, expect=0):
    run = whichside("export", *words)
    assert run.exit_code == expect, run.stderr
    return run


def everything_in(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


def check_psychds(folder):
    about = json.loads((folder / "dataset_description.json").read_text())
    assert (about["@context"], about["@type"]) == ("https://schema.org/", "Dataset")
    assert about["name"] and about["description"]
    columns = set()
    for path in (folder / "data").iterdir():
        assert DATA_FILE.fullmatch(path.name)
        rows = read_csv(path)
        assert all(None not in row and None not in row.values() for row in rows)
        columns |= set(rows[0])
    assert sorted(variable["name"] for variable in about["variableMeasured"]) == sorted(columns)
    assert {variable["@type"] for variable in about["variableMeasured"]} == {"PropertyValue"}
    return about


def test_the_data_set_is_valid_and_holds_only_what_was_named(whichside, study, tmp_path):
    export(whichside, study, "--out", tmp_path / "share", "--column", "Age")
    check_psychds(tmp_path / "share")
    names = ("participant", "task", "trial", "measure", "on_target", "reason", "age")
    names += ("target_ms", "distractor_ms", "unseen_ms", "prop_target", "looking_reason")
    assert read_csv(tmp_path / "share/data/table-responses_data.csv") == [
        {name: row[name] for name in names} for row in read_csv(study / "responses.csv")
    ]
    shared = everything_in(tmp_path / "share")
    assert [word for word in ("Doe", ".mp4", "email", "jo@", tmp_path.name) if word in shared] == []


def test_a_rerun_drops_a_column_and_keeps_what_the_lab_described(whichside, study):
    export(whichside, study, "--column", "email", "--name", "Cards")
    path = study / "psych-ds/dataset_description.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"license": "CC0-1.0"}))
    export(whichside, study)
    about = check_psychds(study / "psych-ds")
    assert (about["name"], about["license"]) == ("Cards", "CC0-1.0")
    assert "email" not in everything_in(study / "psych-ds")


def test_exclusions_and_doubtful_guesses_stay_behind(whichside, study):
    assert whichside("exclude", study, "P1", "--reason", "migraine").exit_code == 0
    export(whichside, study)
    gaze = read_csv(study / "psych-ds/data/table-gaze_data.csv")
    assert [(row["participant"], row["status"], row["look"]) for row in gaze] == [
        *(("P2", "auto", "none"), ("P3", "review", ""), ("P4", "unusable", ""))
    ]
    assert "migraine" not in everything_in(study / "psych-ds")


def test_a_study_of_games_alone(whichside, tmp_path):
    games = {"participant": "P1", "condition": "social", "opponent": "RB", "role": "seeker"}
    games |= {"trial": [1, 2, 3], "choice": [0, 1, 1], "opponent_choice": [1, 1, 0], "group": "A"}
    with Study.open(tmp_path / "study", create=True) as study:
        store_games(study, pd.DataFrame(games))
    export(whichside, tmp_path / "study", "--out", tmp_path / "share", "--column", "group")
    check_psychds(tmp_path / "share")
    (path,) = (tmp_path / "share/data").iterdir()
    assert [row["choice"] + row["group"] for row in read_csv(path)] == ["0A", "1A", "1A"]


def test_paths_cannot_be_named_and_unknown_columns_are_answered(whichside, study):
    assert "age, email" in export(whichside, study, "--column", "clip", expect=2).stderr
    assert not (study / "psych-ds").exists()


def test_elan_files_link_to_their_videos_and_read_back(whichside, study):
    export(whichside, study, "--format", "elan")
    path = study / "elan/Jo Doe/a&b.eaf"
    root = ElementTree.parse(path).getroot()
    order = ["HEADER", "TIME_ORDER", "TIER", "TIER", "TIER", "LINGUISTIC_TYPE"]
    assert [child.tag for child in root] == order
    assert (path.parent / root.find("HEADER/MEDIA_DESCRIPTOR").get("RELATIVE_MEDIA_URL")).is_file()
    with Study.open(study) as opened:
        codes = read_hand_codes(study / "elan", opened).codes
    sure = [row for row in read_csv(study / "gaze.csv") if row["status"] == "auto"]
    assert {code.clip: (code.look, code.onset_ms) for code in codes} == {
        row["clip"]: (row["look"], round(float(row["onset_ms"] or 0)) or None) for row in sure
    }


def test_overlapping_windows_take_further_tiers(whichside, samples, tmp_path):
    trials = [
        {"clip": "a.mp4", "participant": "P1", "task": n, "start_ms": start, "end_ms": start + 1500}
        for n, start in enumerate((0, 1000, 1500))
    ]
    study = coded_study(whichside, tmp_path, trials, {"a.mp4": samples / "videos/P01_TB.mp4"})
    export(whichside, study, "--format", "elan")
    tiers = ElementTree.parse(study / "elan/a.eaf").findall("TIER")
    sizes = {tier.get("TIER_ID"): len(tier) for tier in tiers}
    assert (sizes["trial"], sizes["trial 2"]) == (2, 1)


def test_a_file_edited_in_elan_is_never_overwritten(whichside, study):
    export(whichside, study, "--format", "elan")
    export(whichside, study, "--format", "elan")
    path = study / "elan/none.eaf"
    path.write_text(edited := path.read_text().replace(">none<", ">left<"))
    assert "none.eaf" in export(whichside, study, "--format", "elan", expect=2).stderr
    assert path.read_text() == edited


def test_a_withdrawal_reaches_the_exports(whichside, study, tmp_path):
    export(whichside, study)
    export(whichside, study, "--format", "elan")
    export(whichside, study, "--out", tmp_path / "outside")
    run = whichside("withdraw", study, "P1", "--yes")
    assert run.exit_code == 0, run.stderr
    assert "P1" not in everything_in(study / "psych-ds") + everything_in(study / "elan")
    assert not (study / "elan/Jo Doe").exists()
    assert "outside" in run.stdout + run.stderr
