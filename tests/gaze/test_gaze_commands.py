"""`whichside trace` and `whichside models`. The models come from a package index made here."""

import os
import subprocess
import sys
import zipfile

import cv2
import numpy as np
import pytest

from whichside.gaze import Settings, Window
from whichside.gaze.models import SHA256, ensure_models, missing_models
from whichside.gaze.trace import trace_clip

WHEEL = "mediapipe-0.10.21-cp312-cp312-manylinux_2_28_x86_64.whl"


def test_the_trace_follows_the_eyes_and_shows_both_sides_of_the_look(film):
    trace = trace_clip(film((500, -12), blinks_ms=(800,)), Window(200, 1200), Settings())
    times_ms, gaze_deg, _ = np.transpose(trace.trial.track.frames)
    gaze_deg -= trace.layout.centre_deg
    assert gaze_deg[times_ms < 290] == pytest.approx(0, abs=1.5)
    assert gaze_deg[(times_ms > 370) & (times_ms < 590)] == pytest.approx(-12, abs=3)
    assert np.isnan(gaze_deg[abs(times_ms - 700) < 5]).all()
    assert trace.timeline.places_at([100, 500, 700]) == ["centre", "image_left", "unseen"]
    gaps_ms = [still.time_ms - trace.code.onset_ms for still in trace.stills]
    assert any(-100 < gap < 0 for gap in gaps_ms)
    assert any(0 < gap < 200 for gap in gaps_ms)


def test_trace_draws_a_picture(whichside, samples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = whichside("trace", samples / "videos" / "P01_TB.mp4")
    assert run.exit_code == 0
    assert "a look to the picture's right at 6" in run.stdout
    assert cv2.imread("P01_TB-trace.png").shape[1] == 3000


def test_trace_draws_a_studys_own_judgement_even_without_the_video(whichside, film, tmp_path):
    (videos := tmp_path / "videos").mkdir()
    (clip := videos / "a.mp4").write_bytes(film((500, 9)).read_bytes())
    study, out = ("--study", tmp_path / "study"), ("--out", tmp_path / "a.svg")
    assert (
        whichside("code", videos, *study, "--min-degrees", 20, "--length-ms", 1200).exit_code == 0
    )
    clip.unlink()
    assert "no sideways look" in whichside("trace", clip, *study, *out).stdout
    assert "no clip b.mp4" in whichside("trace", "b.mp4", *study, *out).stderr
    (tmp_path / "a.svg").write_text("mine")
    assert "--overwrite" in whichside("trace", clip, *study, *out).stderr


def test_trace_draws_a_clip_without_a_face(whichside, film, tmp_path):
    run = whichside("trace", film(edit=lambda _, rgb: rgb * 0), "--out", tmp_path / "a.svg")
    assert run.exit_code == 0
    assert "A person should look: no face was found" in run.stdout
    assert "no face was found" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--out", "a.mp4"), ".png"),
        (("--length-ms", 1000), "--start-ms"),
        (("--start-ms", 9000), "no frame"),
        (("--rule", "other"), "lages-2016"),
    ],
)
def test_trace_explains_bad_input(whichside, samples, words, message):
    run = whichside("trace", samples / "videos" / "P01_TB.mp4", *words)
    assert run.exit_code == 2
    assert message in run.stderr


@pytest.fixture
def index(tmp_path, monkeypatch):
    """Point pip at a local folder, and WHICHSIDE_MODELS at an empty one. Returns a publisher."""
    real = ensure_models()
    for variable, value in {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": tmp_path,
        "WHICHSIDE_MODELS": tmp_path / "models",
    }.items():
        monkeypatch.setenv(variable, str(value))

    def publish(extra=b""):
        with zipfile.ZipFile(tmp_path / WHEEL, "w") as wheel:
            about = "mediapipe-0.10.21.dist-info"
            wheel.writestr(
                f"{about}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n"
            )
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\n")
            for name in SHA256:
                wheel.writestr(f"mediapipe/modules/{name}", (real / name).read_bytes() + extra)

    return publish


def test_several_processes_can_fetch_at_once(index, tmp_path):
    index()
    command = [sys.executable, "-m", "whichside", "models"]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert missing_models(tmp_path / "models") == []
    assert {path.name for path in (tmp_path / "models").iterdir()} - {".lock"} == set(SHA256)


def test_a_changed_model_is_refused(index, whichside, tmp_path):
    index(extra=b"!")
    run = whichside("models")
    assert (run.exit_code, "not Google's file" in run.stderr) == (2, True)
    assert not list((tmp_path / "models").glob("*.tflite"))


def test_an_index_without_the_wheel_says_what_to_do(index, whichside):
    run = whichside("models")
    assert (run.exit_code, "WHICHSIDE_MODELS" in run.stderr) == (2, True)


def test_an_offline_folder_is_checked_and_never_filled_unasked(index):
    index()
    with pytest.raises(ValueError, match="missing or damaged"):
        ensure_models()
