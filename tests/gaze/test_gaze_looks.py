"""What is a look and what is not, on the sample portrait."""

import cv2
import numpy as np
import pytest

from whichside.gaze import Settings, Window, code_clip
from whichside.gaze.tracking import track_windows

LEFT, RIGHT = "image_left", "image_right"


def largest_shift(clip):
    return max(track_windows(clip, [Window()])[0].shifts, key=lambda shift: abs(shift.size_deg))


def assert_sure(code, look, onset_ms=None, within_ms=34):
    assert (code.look, code.status, code.reason, code.cause) == (look, "auto", "", ""), code
    assert code.confidence >= 0.9
    assert code.onset_ms == (onset_ms and pytest.approx(onset_ms, abs=within_ms))


@pytest.mark.parametrize("degrees", [-25, -9, -6, 6, 12])
def test_looks_of_any_size_are_found_and_measured(film, code, degrees):
    clip = film((500, degrees), person=abs(degrees))
    assert_sure(code(clip), RIGHT if degrees > 0 else LEFT, 500)
    assert largest_shift(clip).size_deg == pytest.approx(degrees, rel=0.3)


def test_the_first_look_counts_and_not_the_largest(film, code):
    assert_sure(code(film((300, -7), (600, 20))), LEFT, 300)


@pytest.mark.parametrize("at_ms", [70, 1135])
def test_looks_at_either_end_of_the_window(film, code, at_ms):
    assert_sure(code(film((at_ms, 9))), RIGHT, at_ms, within_ms=10)


def test_a_look_after_the_window_is_none(film, code):
    assert_sure(code(film((1135, 9)), length_ms=1100), "none")


def test_a_shift_under_way_as_the_window_opens_is_doubted(film, code):
    found = code(film((0, 10)))
    assert (found.look, found.status, found.cause) == (RIGHT, "review", "early shift")


@pytest.mark.parametrize("fps", [10, 15, 60])
def test_any_frame_rate(film, code, fps):
    found = code(film((440, -8), fps=fps, length_ms=900), length_ms=900)
    assert_sure(found, LEFT, 440, within_ms=max(1000 / fps, 34))


def test_a_look_over_several_frames(film, code):
    assert_sure(code(film((500, 2), (533, 4), (566, 6), (600, 8))), RIGHT, 500)


def test_a_blink_is_no_look(film, code):
    assert_sure(code(film(blinks_ms=(400,))), "none")


def test_a_look_in_a_blink_is_timed_within_the_blink(film, code):
    assert_sure(code(film((470, -9), blinks_ms=(400,))), LEFT, 470, within_ms=50)


def test_a_look_just_before_a_blink_keeps_its_onset(film, code):
    assert_sure(code(film((360, 7), blinks_ms=(410,))), RIGHT, 360)


def test_a_look_after_opening_shut_eyes(film, code):
    assert_sure(code(film((700, 9), blinks_ms=(-80,))), RIGHT, 700)


def drift(deg_per_frame):
    return [(300 + 1000 * step / 30, deg_per_frame * step) for step in range(1, 24)]


def test_a_slight_drift_is_no_look(film, code):
    assert_sure(code(film(*drift(0.1))), "none")


def test_a_glide_to_a_side_is_followed_and_is_no_sure_none(film, code):
    clip = film(*drift(-0.87))
    assert (code(clip).status, code(clip).cause) == ("review", "slow shift")
    frames = track_windows(clip, [Window()])[0].frames
    assert frames[-1].gaze_deg - frames[0].gaze_deg == pytest.approx(-20, abs=5)


def test_a_long_window_is_followed_to_its_end(film):
    looks = [(1000 * second, 12 * (second % 2)) for second in range(1, 8)]
    (track,) = track_windows(film(*looks, length_ms=7600, size_px=(256, 240)), [Window(0, 7600)])
    shifts = [shift for shift in track.shifts if abs(shift.size_deg) > 4]
    assert [shift.onset_ms for shift in shifts] == pytest.approx([ms for ms, _ in looks], abs=34)
    assert track.fixations[-1].gaze_deg - track.fixations[0].gaze_deg == pytest.approx(12, abs=3)
    assert len(track.frames) == 228
    assert len(track.to_bytes()) < 3000


def switch_light(time_ms, rgb):
    return (
        rgb if time_ms < 250 else (rgb * np.linspace(0.5, 0.9, rgb.shape[1])[:, None]).astype("u1")
    )


def shake(time_ms, rgb):
    offset = 6 * np.sin(time_ms / 40 + np.array([0, 2])) * (time_ms > 150)
    matrix = np.column_stack([np.eye(2), offset])
    return cv2.warpAffine(rgb, matrix, rgb.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize("edit", [switch_light, shake])
def test_light_and_camera_shake_neither_make_nor_hide_a_look(film, code, edit):
    assert code(film(edit=edit)).look == "none"
    found = code(film((600, 9), edit=edit))
    assert (found.look, found.onset_ms) == (RIGHT, pytest.approx(600, abs=50))


def roll_in_a_blink(time_ms, rgb):
    degrees = np.clip((time_ms - 400) / 20, 0, 10)
    matrix = cv2.getRotationMatrix2D((192, 330), degrees, 1)
    return cv2.warpAffine(rgb, matrix, rgb.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def test_a_blink_while_the_head_rolls_is_no_look(film, code):
    assert code(film(blinks_ms=(400,), edit=roll_in_a_blink)).look == "none"


def test_the_smallest_look_is_a_setting(film, code):
    clip = film((500, 8))
    assert_sure(code(clip, min_degrees=12), "none")
    borderline = code(clip, min_degrees=largest_shift(clip).size_deg)
    assert borderline.status == "review"
    assert "degrees to the picture's right at 50" in borderline.reason


@pytest.mark.parametrize("degrees", [0, 4, -9])
def test_a_mirror_image_gets_the_mirrored_code(film, code, degrees):
    plain = code(film((500, degrees), crf=0))
    mirror = code(film((500, degrees), crf=0, edit=lambda _, rgb: rgb[:, ::-1]))
    assert mirror.look == {LEFT: RIGHT, RIGHT: LEFT, "none": "none"}[plain.look]
    assert (mirror.status, mirror.onset_ms) == (plain.status, plain.onset_ms)
    assert mirror.confidence == pytest.approx(plain.confidence, abs=0.005)


@pytest.mark.parametrize(
    ("looks", "first_saccade", "first_look", "onset_ms"),
    [
        pytest.param([(400, 10)], RIGHT, RIGHT, 400, id="plain"),
        pytest.param([(300, 10), (400, 0), (700, -10)], RIGHT, LEFT, 700, id="glance first"),
        pytest.param([(300, 10), (400, -10)], RIGHT, LEFT, 400, id="straight across"),
        pytest.param([(70, 14), (400, 19)], RIGHT, "none", None, id="already there"),
        pytest.param([(70, 10), (400, 0), (700, 10)], RIGHT, RIGHT, 700, id="back and again"),
    ],
)
def test_the_two_rules(film, code, looks, first_saccade, first_look, onset_ms):
    clip = film(*looks)
    assert code(clip).look == first_saccade
    assert_sure(code(clip, rule="mb2-first-look"), first_look, onset_ms)


def test_a_hold_may_outlast_the_window_but_not_the_video(film, code):
    clip, rule = film((900, 10)), Settings("mb2-first-look")
    assert_sure(code_clip(clip, Window(0, 1000), rule), RIGHT, 900)
    late = code(film((1135, 9)), rule="mb2-first-look")
    assert (late.look, late.status, late.cause) == (RIGHT, "review", "cut off")
