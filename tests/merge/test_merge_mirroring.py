"""Left and right: declared, settled by known sides, or refused."""

import csv
import subprocess

import pytest

from whichside.errors import InputError
from whichside.formats.trial import Trial
from whichside.study.merge.responses import responses
from whichside.study.store import Study
from whichside.study.store.trials import add_trials, declare_mirroring

FLIPPED = {"P01 FB": 1, "P01 TB": 0, "P02 FB": 0, "P02 TB": 1}
TRUE_TO_LIFE = {"left": "image_right", "right": "image_left"}
MIRRORED = {"left": "image_left", "right": "image_right"}


def calibrate(lab, **looks):
    """Add known-side trials to the table: how each participant's look to each side appears."""
    trials = lab.trials.replace("target_side", "target_side,known_side")
    for participant, by_side in looks.items():
        for side, look in by_side.items():
            lab.film(f"{participant}_{side}.mp4", look)
            trials += f"{participant}_{side}.mp4,{participant},cal-{side},,{side}\n"
    return trials


def with_column(trials, name, first, second):
    header, *lines = trials.splitlines()
    cells = [first, first, second, second]
    return "\n".join([f"{header},{name}", *map(",".join, zip(lines, cells, strict=True))])


def test_mirroring_is_never_assumed(filmed):
    assert "give --not-mirrored" in filmed.code(trials=filmed.trials).said
    assert {row["screen_side"] for row in filmed.rows("gaze.csv")} == {""}
    assert "record yourself" in filmed.merge(filmed.choices, expect=2).said
    assert not (filmed.study / "responses.csv").exists()
    with Study.open(filmed.study) as study:
        with pytest.raises(InputError, match="mirror images"):
            responses(study)
        gaze = responses(study, lenient=True).query("measure == 'gaze'")
    assert gaze["on_target"].isna().all() and set(gaze["reason"]) == {"mirroring unsettled"}


def test_merge_takes_the_declaration_too(filmed):
    filmed.code(trials=filmed.trials)
    filmed.merge(filmed.choices, "--mirrored")
    assert filmed.results("gaze") == FLIPPED
    assert filmed.results("choice") == filmed.choice_scores
    assert {row["screen_side"] for row in filmed.rows("gaze.csv")} == {"right"}
    assert "reverses the earlier --mirrored" in filmed.merge(None, "--not-mirrored").said
    assert filmed.results("gaze") == filmed.gaze_scores


def test_a_column_declares_each_row(filmed):
    filmed.code(trials=with_column(filmed.trials, "Mirrored", "no", "YES"))
    filmed.merge(filmed.choices)
    assert filmed.results("gaze") == {"P01 FB": 0, "P01 TB": 1, "P02 FB": 0, "P02 TB": 1}


def test_a_flag_against_the_column_is_an_error(filmed):
    trials = with_column(filmed.trials, "mirrored", "", "1")
    before = filmed.state()
    assert "row 4: mirrored is true" in filmed.code("--not-mirrored", trials=trials, expect=2).said
    assert filmed.state() == before
    filmed.code(trials=trials)
    assert "contradicts" in filmed.merge(filmed.choices, "--not-mirrored", expect=2).said
    filmed.merge(filmed.choices, "--mirrored")
    assert filmed.results("gaze") == FLIPPED


def test_known_sides_settle_each_participant(filmed):
    filmed.code(trials=calibrate(filmed, P01=TRUE_TO_LIFE, P02=MIRRORED))
    filmed.merge(filmed.choices)
    assert filmed.results("gaze") == {"P01 FB": 0, "P01 TB": 1, "P02 FB": 0, "P02 TB": 1}


@pytest.mark.parametrize(
    ("looks", "why"),
    [
        ({"left": "image_right"}, "P02: nothing declared"),
        ({"left": "doubtful", "right": "image_left"}, "P02: a known-side clip is awaiting review"),
        ({"left": "image_right", "right": "return"}, "P02: nothing declared"),
        ({"left": "image_left", "right": "image_left"}, "looks mirrored"),
    ],
)
def test_weak_or_opposed_evidence_settles_nothing(filmed, looks, why):
    filmed.code(trials=calibrate(filmed, P01=TRUE_TO_LIFE, P02=looks))
    said = filmed.merge(filmed.choices, expect=2).said
    assert why in said and "P01" not in said
    filmed.run("exclude", "P02", "--reason", "not calibrated")
    filmed.merge(filmed.choices)


def test_known_sides_against_a_declaration_stop_the_merge(filmed):
    filmed.code("--not-mirrored", trials=calibrate(filmed, P01=TRUE_TO_LIFE, P02=MIRRORED))
    said = filmed.merge(filmed.choices, expect=2).said
    assert "P02: declared not mirrored, but P02_left.mp4" in said and "P01" not in said
    assert {r["screen_side"] for r in filmed.rows("gaze.csv") if r["participant"] == "P02"} == {""}
    filmed.merge(filmed.choices, "--forget", "mirrored")
    assert filmed.results("gaze")["P02 TB"] == 1


def test_a_wrong_calibration_look_can_be_excluded(filmed):
    trials = calibrate(filmed, P01={"left": "image_left", "right": "image_left"})
    filmed.code("--not-mirrored", trials=trials)
    filmed.merge(filmed.choices, expect=2)
    filmed.run("exclude", "P01", "--task", "cal-left", "--reason", "looked the wrong way")
    filmed.merge(filmed.choices)
    assert filmed.results("gaze") == filmed.gaze_scores


def test_real_videos_and_their_mirror_images_give_the_same_responses(
    tmp_path, samples, whichside, ffmpeg
):
    def rows(name):
        header, *lines = (samples / name).read_text().splitlines()
        return "\n".join([header, *(line for line in lines if line.startswith(("P01", "P02")))])

    for name in ("trials.csv", "choices.csv"):
        (tmp_path / name).write_text(rows(name))
    written = []
    for flag, change in (("--not-mirrored", "null"), ("--mirrored", "hflip")):
        videos, study = tmp_path / change, tmp_path / f"study{flag}"
        videos.mkdir()
        for clip in samples.glob("videos/P0[12]_*"):
            lossless = ["-vf", change, "-qp", "0", "-preset", "ultrafast", "-threads", "1"]
            subprocess.run(
                [ffmpeg, "-v", "error", "-i", clip, *lossless, videos / clip.name], check=True
            )
        whichside(
            "code", videos, "--study", study, "--trials", tmp_path / "trials.csv", flag, "--jobs", 1
        )
        assert whichside("merge", study, "--choices", tmp_path / "choices.csv").exit_code == 0
        written.append((study / "responses.csv").read_text())
    assert written[0] == written[1]

    truth = {row["clip"]: row["look"] for row in csv.DictReader(rows("truth.csv").splitlines())}
    scored = [
        r for r in csv.DictReader(written[0].splitlines()) if r["measure"] == "gaze" and r["side"]
    ]
    assert len(scored) >= 6
    for row in scored:
        look = truth[f"{row['participant']}_{row['task']}.mp4"]
        assert int(row["on_target"]) == (look == TRUE_TO_LIFE[row["target_side"]])


def test_the_labs_word_on_one_participant_outranks_their_looks_and_can_be_undone(filmed):
    filmed.code(trials=calibrate(filmed, P01=TRUE_TO_LIFE, P02=TRUE_TO_LIFE))
    before = responses(filmed.study)
    with Study.open(filmed.study) as study:
        declare_mirroring(study, "P02", True)
        assert responses(study)["on_target"].tolist() == [0, 1, 0, 1]
        declare_mirroring(study, "P02", None)
        assert responses(study).equals(before)
    assert before["on_target"].tolist() == [0, 1, 1, 0]


def test_a_flag_is_refused_against_a_clip_that_was_posted_otherwise(filmed):
    filmed.code(trials=filmed.trials)
    posted = Trial("x.webm", None, None, "P09", "TB", "", "left", True, place="the HTTP API")
    with Study.open(filmed.study) as study:
        add_trials(study, [posted], "service")
    said = filmed.merge(None, "--not-mirrored", expect=2).said
    assert "P09, posted to the HTTP API: mirrored is true" in said
