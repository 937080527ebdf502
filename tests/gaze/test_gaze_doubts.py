"""`none` never stands for a failure, and no doubt before a look goes unsaid."""

import cv2
import numpy as np
import pytest

from whichside.gaze import Window, code_clip
from whichside.gaze.tracking import track_windows


def between(from_ms, to_ms, change):
    return lambda time_ms, rgb: change(rgb) if from_ms <= time_ms < to_ms else rgb


def cover_eyes(rgb):
    rgb[125:190, 100:290] = (30, 25, 25)
    return rgb


def frozen(from_ms, to_ms):
    held = []

    def edit(time_ms, rgb):
        rgb = cv2.add(rgb, np.random.default_rng(int(time_ms)).integers(0, 14, rgb.shape, "u1"))
        held[:] = held if from_ms <= time_ms < to_ms and held else [rgb]
        return held[0]

    return edit


LAPSES = {
    "gap": lambda *span: between(*span, lambda _: None),
    "face lost": lambda *span: between(*span, np.zeros_like),
    "frozen": frozen,
}


@pytest.mark.parametrize("cause", LAPSES)
def test_a_lapse_touches_only_what_comes_after_it(film, code, cause):
    def coded(*looks):
        clip = film(*looks, edit=LAPSES[cause](480, 1300), length_ms=1700, crf=12)
        return code(clip, length_ms=1700)

    before, after, nothing = coded((250, 9)), coded((1450, 9)), coded()
    assert (before.look, before.status) == ("image_right", "auto")
    assert (after.look, after.status, after.cause) == ("image_right", "review", cause)
    assert after.confidence < 0.9
    assert (nothing.look, nothing.confidence, nothing.status) == (None, None, "review")
    assert " ms" in nothing.reason


@pytest.mark.parametrize("from_ms", [0, 300])
def test_covered_eyes_are_not_none(film, code, from_ms):
    found = code(film(edit=between(from_ms, 9999, cover_eyes)))
    assert (found.look, found.status) == (None, "review")


def sunglasses(_, rgb):
    for x in (160, 236):
        cv2.ellipse(rgb, (x, 158), (32, 24), 0, 0, 360, (25, 22, 22), -1)
        cv2.circle(rgb, (x + 8, 152), 3, (150, 150, 150), -1)
    return rgb


def glare(_, rgb):
    return cv2.circle(rgb, (236, 158), 20, (235, 240, 250), -1)


@pytest.mark.parametrize(
    ("edit", "guess", "cause"),
    [(sunglasses, None, "eyes hidden"), (glare, "image_right", "unclear eyes")],
)
def test_a_look_behind_glass_is_not_none(film, code, edit, guess, cause):
    found = code(film((500, 6), edit=edit))
    assert (found.look, found.status, found.cause) == (guess, "review", cause)


def test_coarse_eyes_show_a_large_look_but_rule_out_no_small_one(film, code):
    def shrink(_, rgb):
        return cv2.resize(
            rgb, (160, 160 * len(rgb) // rgb.shape[1] // 2 * 2), interpolation=cv2.INTER_AREA
        )

    still, moved = code(film(edit=shrink)), code(film((500, 14), edit=shrink))
    assert (still.status, still.cause) == ("review", "small face")
    assert "small look" in still.reason
    assert (moved.look, moved.status) == ("image_right", "auto")


@pytest.mark.parametrize("seed", range(8))
def test_a_look_that_is_smeared_into_jitter_is_followed_and_not_none(film, code, seed):
    """A poor webcam makes the irises jitter, and spreads a saccade over three of its frames."""
    times_ms = np.arange(1, 18) * 1000 / 15
    degrees = np.interp(times_ms, (465, 665), (0, 8)) + np.random.default_rng(seed).normal(0, 1, 17)
    clip = film(*zip(times_ms - 60, degrees, strict=True), fps=15)
    found, (track,) = code(clip), track_windows(clip, [Window()])
    gaze_deg = [frame.gaze_deg for frame in track.frames]
    assert np.mean(gaze_deg[-5:]) - np.mean(gaze_deg[:5]) == pytest.approx(8, abs=3)
    assert found.look == "image_right" or found.status == "review"


def test_eyes_that_stay_shut_are_not_none(film, code):
    found = code(film(blinks_ms=tuple(range(200, 1200, 33))))
    assert (found.look, found.status, found.cause) == (None, "review", "eyes hidden")


def test_a_look_and_its_return_in_a_flutter_of_blinks_are_not_none(film, code):
    clip = film((270, 14), (870, 0), blinks_ms=(200, 400, 600, 800), fps=15, length_ms=1500)
    found = code(clip, length_ms=1500)
    assert (found.status, found.cause) == ("review", "eyes hidden")


def test_a_blink_as_the_window_opens_may_hide_a_look_whose_return_is_seen(film, code):
    found = code(film((100, 9), (700, 0), blinks_ms=(-80, 0, 60)))
    assert (found.status, found.cause) == ("review", "eyes hidden")


def test_a_look_in_a_blink_that_spans_the_end_of_the_window_is_not_none(film, code):
    found = code(film((470, -9), blinks_ms=(400,)), length_ms=490)
    assert (found.look, found.status, found.cause) == ("image_left", "review", "blink")
    assert code(film(blinks_ms=(400,)), length_ms=550).look == "none"


def test_a_face_that_slides_out_of_the_picture_is_not_none(film, code):
    def slide(time_ms, rgb):
        matrix = np.array([[1, 0, time_ms / 5], [0, 1, 0]])
        return cv2.warpAffine(rgb, matrix, rgb.shape[1::-1])

    found = code(film(edit=slide))
    assert (found.look, found.status, found.cause) == (None, "review", "face lost")


def test_a_still_photograph_is_not_none(film, code):
    found = code(film(edit=frozen(0, 9999), crf=0))
    assert (found.look, found.cause) == (None, "frozen")


def test_no_face(film, code):
    found = code(film(edit=lambda _, rgb: np.tile(rgb[300:, :96], (4, 2, 1))))
    assert (found.look, found.status, found.cause) == (None, "review", "no face")


def test_a_tiny_face_can_show_a_large_look_but_not_rule_out_a_small_one(film, code):
    def shrink(_, rgb):
        return cv2.resize(rgb, (84, 78), interpolation=cv2.INTER_AREA)

    assert code(film((500, -25), edit=shrink, crf=10)).look == "image_left"
    assert code(film(edit=shrink, crf=10)).status == "review"


def test_a_look_in_the_last_frame_of_a_short_video_is_not_complete(film):
    found = code_clip(film((1135, 9)))
    assert (found.look, found.status, found.cause) == ("image_right", "review", "cut off")


def test_a_short_video_keeps_its_look_but_is_never_none(film, code):
    assert code_clip(film((500, 9))).status == "auto"
    short = code_clip(film())
    assert (short.look, short.status, short.cause) == (None, "review", "cut off")
    assert "1200 ms" in short.reason


@pytest.mark.parametrize(
    ("length_ms", "cause"), [(1390, ""), (1420, "cut off"), (250, ""), (None, "cut off")]
)
def test_how_much_the_length_may_differ(film, code, length_ms, cause):
    assert code(film(), length_ms=length_ms).cause == cause


def test_a_long_recording_is_not_guessed_at(film, code):
    found = code(film((250, 9), length_ms=1700), length_ms=600)
    assert (found.look, found.status, found.cause) == (None, "unusable", "too long")
    assert "start_ms" in found.reason
