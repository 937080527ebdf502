"""With two faces, one is followed throughout, and an unsettled choice is never sure."""

import cv2
import numpy as np
import pytest

from whichside.gaze import Window, subject
from whichside.gaze.tracking import track_windows


def beside(scale, from_ms=0, main_until_ms=np.inf):
    """Add the mirror image, which looks the other way, at a smaller size on the right."""

    def edit(time_ms, rgb):
        other, small = np.zeros_like(rgb), cv2.resize(rgb[:, ::-1], None, fx=scale, fy=scale)
        other[: len(small), : small.shape[1]] = small * (time_ms >= from_ms)
        return np.hstack([rgb * (time_ms < main_until_ms), other])

    return edit


@pytest.fixture
def smaller_is_child(monkeypatch):
    """No child's face may be shipped, so size stands in for the proportions that tell one."""
    monkeypatch.setattr(subject, "_is_child", lambda _, face: face.size_px < 130)


@pytest.mark.parametrize("from_ms", [0, 200])
def test_a_second_face_is_a_doubt_whenever_it_comes(film, code, from_ms):
    found = code(film((500, 9), edit=beside(1, from_ms)))
    assert (found.status, found.cause) == ("review", "two faces")
    assert found.confidence <= 0.5


def test_a_small_adult_in_the_background_is_no_doubt(film, code):
    found = code(film((500, 9), edit=beside(0.35)))
    assert (found.look, found.status) == ("image_right", "auto")


def test_a_child_is_followed_when_asked_for_and_is_a_doubt_when_not(film, code, smaller_is_child):
    clip = film((500, 14), edit=beside(0.5))
    child, largest = code(clip, face="child"), code(clip)
    assert (child.look, child.status) == ("image_left", "auto")
    assert (largest.look, largest.status, largest.cause) == ("image_right", "review", "two faces")
    seats = [track_windows(clip, [Window()], face)[0].seat for face in ("largest", "child")]
    assert seats[0].x < 0.5 < seats[1].x


def test_an_adult_is_not_taken_for_a_child(film, code):
    found = code(film((500, 14), edit=beside(0.5)), face="child")
    assert (found.look, found.status, found.cause) == ("image_left", "review", "no child")


def test_the_track_does_not_jump_to_another_face(film, code):
    found = code(film((700, 14), edit=beside(0.5, main_until_ms=300)))
    assert (found.look, found.status) == (None, "review")
