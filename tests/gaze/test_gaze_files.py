"""Reading files: awkward ones, broken ones, and windows in long ones."""

import random
import struct
import subprocess

import av
import numpy as np
import pytest

from whichside import code_folder
from whichside.errors import InputError
from whichside.gaze import Settings, Window, code_clip, code_windows
from whichside.gaze.video import Video

H264 = "-c:v libx264 -preset ultrafast -crf 18"
VP8 = "-c:v libvpx -deadline realtime -cpu-used 8 -b:v 2M -live 1"


@pytest.fixture(scope="module")
def clip(film):
    return film((500, 9))


@pytest.fixture
def convert(ffmpeg, clip, tmp_path):
    def run(name, options, source=clip):
        command = [ffmpeg, "-v", "error", "-i", source, *options.split(), "-threads", "1"]
        subprocess.run([*command, tmp_path / name], check=True)
        return tmp_path / name

    return run


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("browser.webm", VP8),
        ("late start.mkv", f"{H264} -output_ts_offset 5"),
        ("camcorder.mts", "-c:v libx264 -preset veryfast -flags +ildct -f mpegts"),
        ("full range.avi", "-c:v mjpeg -q:v 3 -pix_fmt yuvj422p"),
        ("reordered.avi", "-c:v libx264 -preset veryfast"),
        ("ten bits.mov", f"{H264} -pix_fmt yuv420p10le"),
        ("grey.mp4", f"{H264} -pix_fmt gray"),
        ("squeezed.mp4", f"-vf scale=288:352,setsar=4/3 {H264}"),
        ("odd.webm", f"-vf scale=383:351,setsar=1 {VP8}"),
        ("repeats.mp4", f"-vf fps=15:round=up,fps=60 {H264}"),
        ("dark.mp4", f"-vf lutrgb=val/4:val/4:val/4,format=yuv420p {H264}"),
        ("inset.mp4", f"-vf pad=1920:1080:1500:20:gray {H264}"),
        ("试验 100%d: a.mp4", H264),
    ],
)
def test_awkward_files_give_the_same_look(convert, code, name, options):
    found = code(convert(name, options))
    assert (found.look, found.status) == ("image_right", "auto"), found
    assert found.onset_ms == pytest.approx(500, abs=35)


@pytest.mark.parametrize(
    ("stored", "matrix"),
    [
        ("transpose=cclock", (0, 1, -1, 0)),
        ("hflip,vflip", (-1, 0, 0, -1)),
        ("transpose=clock", (0, -1, 1, 0)),
        ("hflip", (-1, 0, 0, 1)),
        ("transpose=cclock_flip", (0, 1, 1, 0)),
    ],
)
def test_frames_are_turned_as_a_player_turns_them(convert, clip, code, stored, matrix):
    path = convert("turned.mp4", f"-vf {stored} {H264}")
    content, (a, b, c, d) = bytearray(path.read_bytes()), (entry << 16 for entry in matrix)
    struct.pack_into(">5i", content, content.rindex(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(content)
    with Video(path) as video, av.open(clip) as original:
        shown = video.next_frame().picture.rgb()
        assert (
            np.abs(shown - next(original.decode()).to_ndarray(format="rgb24").astype(int)).mean()
            < 3
        )
    assert code(path).look == "image_right"


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"", "empty"), (b"<html>Please sign in.</html>", "not a video"), (None, "no such file")],
)
def test_what_is_no_video_is_unusable(tmp_path, content, words):
    if content is not None:
        (tmp_path / "a.mp4").write_bytes(content)
    found = code_clip(tmp_path / "a.mp4")
    assert (found.look, found.status) == (None, "unusable")
    assert words in found.reason


def test_a_playlist_is_not_followed(clip, tmp_path):
    (tmp_path / "real.mp4").write_bytes(clip.read_bytes())
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile real.mp4\n")
    assert code_clip(tmp_path / "a.mp4").status == "unusable"


def test_time_0_is_the_players_when_sound_starts_first(ffmpeg, clip, tmp_path):
    sources = ["-itsoffset", "0.5", "-i", clip, "-f", "lavfi", "-i", "sine=d=1.7"]
    copying = ["-c:v", "copy", "-c:a", "pcm_s16le", path := tmp_path / "a.mkv"]
    subprocess.run([ffmpeg, "-v", "error", *sources, *copying], check=True)
    found = code_clip(path, Window(700, 1700))
    assert (found.look, found.status) == ("image_right", "auto")
    assert found.onset_ms == pytest.approx(300, abs=34)


def test_sound_alone_is_unusable(convert):
    path = convert("sound.webm", "-f lavfi -i sine=d=1 -map 1:a")
    assert "no video" in code_clip(path).reason


def test_frames_over_the_limit_are_refused(convert):
    found = code_clip(convert("huge.mp4", f"-vf pad=5120:2880 -frames:v 1 {H264}"))
    assert (found.status, found.cause) == ("unusable", "too large")


@pytest.mark.parametrize(
    ("name", "options"), [("a.webm", VP8), ("a.mp4", "-c copy -movflags faststart")]
)
def test_a_file_cut_anywhere_gives_the_look_or_a_reason(convert, code, name, options):
    path = convert(name, options)
    whole, outcomes = path.read_bytes(), set()
    for share in np.linspace(0.01, 0.99, 12):
        path.write_bytes(whole[: int(share * len(whole))])
        found = code(path)
        outcomes.add((found.look, found.status))
    assert {("image_right", "auto"), (None, "review")} <= outcomes
    assert outcomes <= {
        ("image_right", "auto"),
        ("image_right", "review"),
        (None, "review"),
        (None, "unusable"),
    }


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_damaged_bytes_never_raise_nor_give_a_sure_wrong_code(film, code, tmp_path, suffix):
    whole, rng = film((500, 9), suffix=suffix).read_bytes(), random.Random(1)
    for _ in range(15):
        at, size = rng.randrange(len(whole)), rng.choice([4, 200, 5000])
        (path := tmp_path / f"a{suffix}").write_bytes(
            whole[:at] + rng.randbytes(size) + whole[at + size :]
        )
        found = code(path)
        assert found.status != "auto" or found.look == "image_right", (at, size, found)


@pytest.fixture(scope="module")
def session(film):
    return film((500, 9), (1400, 0), (2300, -9), (3300, 0), length_ms=4400)


@pytest.mark.parametrize(
    "kind", [None, VP8, "-c:v libx264 -preset veryfast -g 12 -x264-params open-gop=1"]
)
def test_windows_in_any_order_and_overlap_are_each_coded_as_if_alone(session, convert, kind):
    path = convert("long.mkv", kind, session) if kind else session
    windows = [
        Window(3600, 4400),
        Window(2000, 3000),
        Window(0, 3000),
        Window(200),
        Window(2000, 3000),
    ]
    codes = code_windows(path, windows)
    assert [found.look for found in codes] == [
        "none",
        "image_left",
        *["image_right"] * 2,
        "image_left",
    ]
    assert [found.onset_ms for found in codes[1:4]] == pytest.approx([300, 500, 300], abs=10)
    assert codes == [code_clip(path, window) for window in windows]


def test_a_long_recording_is_shared_between_workers_and_gives_the_same_codes(session, tmp_path):
    (videos := tmp_path / "videos").mkdir()
    (videos / "a.mp4").write_bytes(session.read_bytes())
    rows = [f"a.mp4,P1,TB,{ms},left,{ms},{ms + 600}" for ms in (3000, 200, 2000, 1100, 3700)]
    header = "clip,participant,task,trial,target_side,start_ms,end_ms"
    (trials := tmp_path / "trials.csv").write_text("\n".join([header, *rows]))
    totals = []
    for jobs in (1, 2):
        given = {"trials": trials, "jobs": jobs, "progress": lambda _, total: totals.append(total)}
        assert code_folder(videos, tmp_path / str(jobs), **given).n_read == len(rows)
        assert totals[-1] == jobs
    alone, shared = ((tmp_path / jobs / "gaze.csv").read_text() for jobs in "12")
    assert shared == alone
    assert "image_left" in shared


@pytest.mark.parametrize(
    ("window", "cause"),
    [
        (Window(9000), "cut off"),
        (Window(500, 400), "bad window"),
        (Window(-1), "bad window"),
        (Window(float("nan")), "bad window"),
        (Window(0, 61_000), "bad window"),
        (Window(), "too long"),
    ],
)
def test_a_bad_window_costs_only_itself(session, window, cause):
    bad, good = code_windows(session, [window, Window(0, 1000)])
    assert (bad.look, bad.status, bad.cause) == (None, "unusable", cause)
    assert good.look == "image_right"


@pytest.mark.parametrize(
    "given",
    [
        {"rule": "mb2"},
        {"min_degrees": 0},
        {"min_degrees": float("nan")},
        {"length_ms": 3},
        {"target_degrees": 1},
        {"face": "baby"},
    ],
)
def test_bad_settings_are_refused(given):
    with pytest.raises(InputError, match=r"choose|give"):
        Settings(**given)
