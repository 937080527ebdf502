"""The sample study is what its README says, and the coder reads it as planted."""

import hashlib

import pytest
from formats.lab_files import read_csv

from samples import make
from whichside.gaze import code_clip


@pytest.fixture(scope="module")
def coded(whichside, samples, tmp_path_factory):
    study = tmp_path_factory.mktemp("samples")
    words = ("--study", study, "--trials", samples / "trials.csv", "--jobs", 1)
    assert whichside("code", samples / "videos", *words).exit_code == 0
    return study


def pairs(coded, samples, case):
    gaze = {row["clip"]: row for row in read_csv(coded / "gaze.csv")}
    truth = [row for row in read_csv(samples / "truth.csv") if row["case"] == case]
    assert truth
    return [(row, gaze[row["clip"]]) for row in truth]


def test_the_videos_are_small_and_all_different(samples):
    contents = [path.read_bytes() for path in (samples / "videos").iterdir()]
    assert len({hashlib.sha256(content).digest() for content in contents}) == 72
    assert sum(map(len, contents)) < 3_000_000


def test_the_tables_are_the_generators(samples, tmp_path, monkeypatch):
    monkeypatch.setattr(make, "write_clip", lambda *_, **__: None)
    make.make_study(tmp_path, seed=2016)
    for name in ("trials.csv", "choices.csv", "truth.csv"):
        assert read_csv(tmp_path / name) == read_csv(samples / name)


def test_ordinary_looks_are_read_as_planted(coded, samples):
    for planted, code in pairs(coded, samples, ""):
        assert (code["look"], code["status"]) == (planted["look"], "auto"), code
        assert float(code["onset_ms"]) == pytest.approx(float(planted["onset_ms"]), abs=70)


def test_calibration_looks_go_to_their_known_side(coded, samples):
    sides = {row["clip"]: row["screen_side"] for row in read_csv(coded / "gaze.csv")}
    known = [row for row in read_csv(samples / "trials.csv") if row["known_side"]]
    assert [sides[row["clip"]] for row in known] == [row["known_side"] for row in known]


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("no look", {"look": "none", "status": "auto"}),
        ("return to centre", {"look": "image_left", "landing": "centre"}),
        ("borderline size", {"look": "none", "status": "auto"}),  # a third of the way to a side
        ("cut off", {"status": "review", "look": ""}),
        ("two faces", {"status": "review"}),
    ],
)
def test_awkward_clips_come_out_as_the_readme_says(coded, samples, case, expected):
    for _, code in pairs(coded, samples, case):
        assert {name: code[name] for name in expected} == expected, code


def test_a_borderline_look_is_doubted_where_the_sides_are_unknown(coded, samples):
    for _, code in pairs(coded, samples, "borderline size"):
        assert code_clip(samples / "videos" / code["clip"]).status == "review"


def test_the_truth_serves_as_hand_codes(whichside, coded, samples):
    (pair,) = whichside("agreement", coded, "--codes", samples / "truth.csv", "--json").json[
        "pairs"
    ]
    assert sorted(pair["coders"]) == ["machine", "planted"]
    assert pair["n"] >= 68
    assert pair["kappa"] > 0.9
