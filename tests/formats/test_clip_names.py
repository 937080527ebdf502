import pytest

from whichside.errors import InputError
from whichside.formats.clip_names import locate_clips

TAG = "recording_cam_2026-03-01_10h01.10.456"
FIRST, SECOND = (f"{who}_belief_2026-03-01_10h00.01.123_{TAG}" for who in ("P01", "P02"))


@pytest.mark.parametrize(
    ("name", "clips", "expected"),
    [
        ("P01_TB.webm", ["P01_TB.mp4"], "P01_TB.mp4"),
        ("p01_tb.WEBM", ["P01_TB.mp4", "P01_TB.webm"], "P01_TB.webm"),
        ("a/P01.webm", ["a/P01.mp4", "b/P01.webm"], "a/P01.mp4"),
        ("P01_TB.webm", ["P01_TB_old.mp4", "XP01_TB.mp4"], None),
        (TAG, [f"data/{FIRST}.mp4"], f"data/{FIRST}.mp4"),
        (FIRST, [f"{TAG}.webm"], f"{TAG}.webm"),
        (FIRST, [f"{FIRST}.mp4", f"{SECOND}.mp4"], f"{FIRST}.mp4"),
        (FIRST, [f"{SECOND}.mp4"], None),
    ],
)
def test_a_name_finds_the_one_file_that_it_means(name, clips, expected):
    assert locate_clips([name], clips).get(name) == expected


def test_a_file_is_not_lent_to_a_name_with_another_suffix():
    assert locate_clips(["a.webm", "a.mp4", "A"], ["a.mp4"]) == {"a.mp4": "a.mp4", "A": "a.mp4"}


def test_two_other_suffixes_are_ambiguous():
    with pytest.raises(InputError, match=r"a\.mov or a\.mp4"):
        locate_clips(["a.webm"], ["a.mov", "a.mp4"])
