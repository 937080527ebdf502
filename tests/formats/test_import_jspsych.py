import base64
import json

import pytest
from formats.lab_files import WEBM, filmed, jspsych_csv, read_csv, write_json, write_zip

WELCOME = {"trial_type": "instructions", "trial_index": 0, "time_elapsed": 10}


@pytest.fixture
def imported(whichside, tmp_path):
    def imported(*words):
        run = whichside("import", *words, "--out", tmp_path / "out")
        assert run.exit_code == 0, run.stderr
        return read_csv(tmp_path / "out/trials.csv")

    return imported


def content(tmp_path, row):
    return (tmp_path / "out/videos" / row["clip"]).read_bytes()


def test_json_and_csv_of_one_run_are_the_same_run(imported, tmp_path):
    long_video = WEBM + bytes(range(256)) * 3000  # past the csv module's usual limit for a cell
    trials = [WELCOME, filmed(1, long_video, subject="007", task="FB", targetSide="left")]
    rows = imported(write_json(tmp_path / "data/a.json", trials))
    assert [(r["participant"], r["task"], r["target_side"]) for r in rows] == [
        ("007", "FB", "left")
    ]
    assert content(tmp_path, rows[0]) == long_video
    assert imported(jspsych_csv(tmp_path / "data/b.csv", trials)) == rows
    assert imported(tmp_path / "data") == rows


def test_data_urls_are_read_and_lost_videos_keep_their_rows(imported, tmp_path):
    url = "data:video/webm;codecs=vp9,opus;base64," + base64.b64encode(WEBM + b"x").decode()
    trials = [filmed(1, "opus;base64"), filmed(2, url), filmed(3, ""), filmed(4, b"no video")]
    rows = imported(write_json(tmp_path / "p7.json", trials))
    assert [row["clip"].startswith("missing/") for row in rows] == [True, False, True, True]
    assert (rows[1]["participant"], rows[1]["trial"]) == ("p7", "2")
    assert content(tmp_path, rows[1]) == WEBM + b"x"


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 1, 3)])
def test_one_file_of_several_participants_with_awkward_names(imported, tmp_path, order):
    people = [(who, n) for who in ("../P1", "../p1") for n in (1, 2)]
    trials = [filmed(n, WEBM + f"{who}{n}".encode(), participant=who) for who, n in people]
    rows = imported(jspsych_csv(tmp_path / "all.csv", [trials[at] for at in order]))
    assert len({row["clip"].casefold() for row in rows}) == 4
    for row in rows:
        assert content(tmp_path, row) == WEBM + f"{row['participant']}{row['trial']}".encode()


def test_runs_without_a_participant_column_stay_apart(imported, tmp_path):
    runs = [WELCOME, filmed(1, WEBM + b"a"), WELCOME, filmed(1, WEBM + b"b")]
    rows = imported(write_json(tmp_path / "all.json", runs))
    assert [row["participant"] for row in rows] == ["all#1", "all#2"]


def test_a_participant_asked_for_once_and_a_change_of_options(imported, tmp_path):
    trials = [WELCOME | {"response": {"Q0": "P3"}}, filmed(1, WEBM, data={"side": "right"})]
    path = jspsych_csv(tmp_path / "data.csv", trials)
    imported(path)
    rows = imported(
        path, "--column", "response.Q0=participant", "--column", "data.side=Target side"
    )
    assert [(row["participant"], row["target_side"]) for row in rows] == [("P3", "right")]
    assert len(list((tmp_path / "out/videos").glob("[!.]*"))) == 1


RUNS = [[WELCOME, filmed(1, WEBM + who.encode(), subject_id=who)] for who in ("1001", "1002")]


@pytest.mark.parametrize(
    "text",
    [
        "\r\n".join(map(json.dumps, RUNS)),
        "\ufeff" + "".join(map(json.dumps, RUNS)),
        "".join(json.dumps(trial) for run in RUNS for trial in run),
        "\n".join(json.dumps(part) for run in RUNS for part in ({"agreed": 1}, {"trials": run})),
    ],
    ids=["a run a line", "no line ends", "trial by trial", "other components"],
)
def test_results_from_jatos(imported, tmp_path, text):
    (tmp_path / "jatos_results.txt").write_text(text, encoding="utf-8")
    rows = imported(tmp_path / "jatos_results.txt")
    assert {r["participant"]: content(tmp_path, r)[4:] for r in rows} == {
        "1001": b"1001",
        "1002": b"1002",
    }


def test_an_archive_from_jatos_with_json_and_csv(imported, tmp_path):
    as_csv = jspsych_csv(tmp_path / "x.csv", [filmed(1, WEBM + b"b")]).read_text()
    files = {
        "study_result_7/comp-result_8/data.txt": json.dumps([filmed(1, WEBM + b"a")]),
        "study_result_9/comp-result_12/data.txt": as_csv,
        "metadata.json": json.dumps({"data": [{"studyId": 1}]}),
        "notes.txt": "[draft] Piloted in May",
    }
    rows = imported(write_zip(tmp_path / "results.jrzip", files))
    assert [row["participant"] for row in rows] == ["study_result_7", "study_result_9"]


def test_a_labs_own_files_are_not_replaced(imported, whichside, tmp_path):
    data = write_json(tmp_path / "a.json", [filmed(1, WEBM + b"whole")])
    (row,) = imported(data)
    for name in (f"videos/{row['clip']}", "skipped.csv"):
        (tmp_path / "out" / name).write_bytes(b"mine")
        run = whichside("import", data, "--out", tmp_path / "out")
        assert (run.exit_code, (tmp_path / "out" / name).read_bytes()) == (2, b"mine")
        assert "--overwrite" in run.stderr
        assert imported(data, "--overwrite") == [row]


def test_the_folder_of_videos_holds_nothing_else(imported, tmp_path):
    for video in (WEBM, WEBM + b"the rest"):
        imported(write_json(tmp_path / "a.json", [filmed(1, video)]))
    names = {path.name for path in (tmp_path / "out/videos").iterdir()}
    assert names == {row["clip"] for row in read_csv(tmp_path / "out/trials.csv")}


def test_data_without_video_is_refused(whichside, shared, tmp_path):
    files = [shared / "formats/samples" / name for name in ("jspsych.json", "jspsych_v8.csv")]
    run = whichside("import", *files, "--out", tmp_path)
    assert run.exit_code == 2
    assert "2 skipped: no trial in it was filmed" in run.stderr


def test_from_one_jspsych_file_to_responses(imported, whichside, samples, tmp_path):
    trials = [
        filmed(n, (samples / f"videos/P01_{task}.mp4").read_bytes(), task=task, choice="right")
        | {"participant": "P01", "target_side": "left"}
        for n, task in enumerate(("FB", "TB"), start=1)
    ]
    data, out = jspsych_csv(tmp_path / "data.csv", trials), tmp_path / "out"
    imported(data)
    words = ("--study", out / "study", "--trials", out / "trials.csv", "--not-mirrored")
    assert whichside("code", out / "videos", *words, "--jobs", 1).exit_code == 0
    run = whichside("merge", out / "study", "--choices", data)
    assert run.exit_code == 0, run.stderr
    responses = read_csv(out / "study/responses.csv")
    assert {(row["task"], row["measure"]): row["on_target"] for row in responses} == {
        **{("FB", "gaze"): "0", ("TB", "gaze"): "1"},
        **{("FB", "choice"): "0", ("TB", "choice"): "0"},
    }
