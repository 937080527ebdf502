"""What a coder is shown: the machine's frames, steadied, with nothing that gives the trial away."""

import cv2
import numpy as np
import pytest
from review.review_studies import read_frames, unpack, with_text, write_frames

from whichside.gaze import code_clip
from whichside.looks.track import Seat
from whichside.web.coder.eye_view import BAND_HEIGHT_PX
from whichside.web.coder.reels import Source, eye_reel, whole_reel


@pytest.fixture(scope="module")
def face(samples):
    return read_frames(samples / "videos" / "P01_TB.mp4")[0]


def eyes(path, start_ms=0, end_ms=3000, seat=None):
    header, sheets = unpack(eye_reel(Source(path, start_ms, end_ms, seat)))
    return header, [sheet.astype(float) for sheet in sheets]


def band(sheet, face=0):
    return sheet[face * BAND_HEIGHT_PX : (face + 1) * BAND_HEIGHT_PX]


def difference(a, b):
    return np.abs(a - b).mean()


def pupils_x(sheet):
    """The mean column of the darkest spots in the two eyes."""
    dark = cv2.GaussianBlur(band(sheet), (0, 0), 12)[60:110]
    return np.mean([left + dark[:, left : left + 110].min(0).argmin() for left in (75, 319)])


@pytest.mark.parametrize(("clip", "sign"), [("P01_TB.mp4", 1), ("P01_FB.mp4", -1)])
def test_the_eyes_move_at_the_machines_onset_and_to_its_side(samples, clip, sign):
    path = samples / "videos" / clip
    code = code_clip(path)
    assert code.look == {1: "image_right", -1: "image_left"}[sign]
    header, sheets = eyes(path)
    onset = np.searchsorted(header["times_ms"], code.onset_ms)
    assert abs(np.argmax(header["changes"][0][: onset + 9]) - onset) <= 1
    assert sign * (pupils_x(sheets[onset + 3]) - pupils_x(sheets[onset - 3])) > 2


def test_times_are_the_frames_own_and_count_from_the_window(tmp_path, face):
    path = write_frames(tmp_path / "uneven.mkv", [face] * 6, [0, 5000, 5030, 5170, 5200, 6000])
    source = Source(path, 4990, 5990)
    for header, images in (unpack(eye_reel(source)), unpack(whole_reel(source))):
        assert (header["times_ms"], header["length_ms"]) == ([10, 40, 180, 210], 1000)
        assert len(images) == 4


def test_a_moving_head_is_still_in_the_large_view_and_moves_in_the_small(tmp_path, face):
    frames = [np.roll(face, (step, 2 * step), axis=(0, 1)) for step in range(10)]
    _, sheets = eyes(write_frames(tmp_path / "moving.mkv", frames))
    first, last = sheets[0], sheets[-1]
    assert difference(band(first), band(last)) < 6
    assert difference(first[BAND_HEIGHT_PX:, :168], last[BAND_HEIGHT_PX:, :168]) > 20


def test_a_dim_face_is_shown_as_brightly_as_a_lit_one(tmp_path, face):
    _, (dim,) = eyes(write_frames(tmp_path / "dim.mkv", [face // 4]))
    _, (lit,) = eyes(write_frames(tmp_path / "lit.mkv", [face]))
    assert band(dim).mean() == pytest.approx(band(lit).mean(), rel=0.15)
    assert band(dim).std() > 0.6 * band(lit).std()


def test_a_caption_and_the_videos_size_do_not_show(tmp_path, face):
    captioned = with_text(with_text(face, "P01 FB target left", 0.06), "false belief", 0.98)
    _, (plain,) = eyes(write_frames(tmp_path / "plain.mkv", [face]))
    _, (marked,) = eyes(write_frames(tmp_path / "marked.mkv", [captioned]))
    _, (large,) = eyes(write_frames(tmp_path / "large.mkv", [cv2.resize(face, None, fx=2, fy=2)]))
    assert plain.shape == marked.shape == large.shape
    assert np.abs(cv2.blur(plain - marked, (15, 15))).max() < 40


def test_a_title_card_before_or_after_the_face_cannot_be_read(tmp_path, face):
    card = np.full_like(face, 60)
    for y_share in np.arange(0.1, 1, 0.06):
        card = with_text(card, "FALSE BELIEF target left " * 2, y_share)
    _, sheets = eyes(write_frames(tmp_path / "titled.mkv", [card] * 3 + [face] * 20 + [card] * 3))
    sharpness = [np.abs(np.diff(band(sheet))).max() for sheet in sheets]
    assert max(sharpness[:3] + sharpness[-3:]) <= 4
    assert min(sharpness[3:-3]) > 10


def test_without_a_face_no_pixel_is_sent_until_it_is_asked_for(tmp_path, face):
    card = with_text(np.full_like(face, 60), "FALSE BELIEF", 0.5)
    source = Source(write_frames(tmp_path / "card.mkv", [card] * 3), 0, 3000)
    header, images = unpack(eye_reel(source))
    assert (header["times_ms"], images) == ([0, 33, 67], [])
    assert difference(unpack(whole_reel(source))[1][0].astype(float), card) < 3


def test_each_of_two_faces_gets_its_own_band(samples):
    header, sheets = eyes(samples / "videos" / "P10_IG.mp4", end_ms=200)
    assert len(header["faces"]) == 2
    assert difference(band(sheets[-1], 0), band(sheets[-1], 1)) > 3
    assert min(np.abs(np.diff(band(sheets[-1], face))).max() for face in (0, 1)) > 10


def test_a_face_that_joins_another_gets_a_band_in_which_its_look_shows(tmp_path, samples, face):
    looker = read_frames(samples / "videos" / "P01_TB.mp4")[:30]  # to image right, in frame 19
    looker[:8] = [np.full_like(face, 90)] * 8
    path = write_frames(tmp_path / "joined.mkv", [np.hstack([late, face]) for late in looker])
    header, sheets = eyes(path, seat=Seat(0.25, 0.2, 0.2))
    assert (len(header["faces"]), header["blurred"], len(sheets)) == (2, True, 30)
    assert pupils_x(sheets[23]) - pupils_x(sheets[15]) > 2


def test_a_face_that_jumps_stays_one_face(tmp_path, face):
    wall = np.full_like(face, 90)
    frames = [np.hstack([face, wall])] * 12 + [np.hstack([wall, face])] * 14
    header, sheets = eyes(write_frames(tmp_path / "jump.mkv", frames))
    assert len(header["faces"]) == 1
    assert np.abs(np.diff(band(sheets[-1]))).max() > 10
