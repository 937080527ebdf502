"""Markers are found to the frame among speech and noise, and nothing else passes for one."""

import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import chirp
from scipy.signal.windows import tukey

from benchmarks.sync_sessions import beep, buzzed, chime, lit, room, write_recording
from whichside.errors import InputError
from whichside.gaze.video import Video
from whichside.sync.beeps import Beep, distinct
from whichside.sync.clock import AMBIGUOUS, NOT_FOUND, fit_clock
from whichside.sync.evidence import Evidence, Mark, Search
from whichside.sync.finding import find_marks, read_sound

STILL = [np.zeros((48, 64), np.uint8)] * 2


def heard(path, markers, search=None, seed=0, music=False, **options):
    sound = room(np.random.default_rng(seed), 12, markers, level=0.1, espeak=False, music=music)
    found = find_marks(write_recording(path, sound, STILL, **options), search or Search("beep"))
    return [mark.time_ms for mark in found.marks]


@pytest.mark.parametrize(
    ("name", "sound"),
    [
        ("a.mp4", beep()),
        ("a.mkv", beep(440, 500)),
        ("a.mp4", beep(880, 300, square=True)),
        ("a.mkv", beep(3000, 100)),
    ],
    ids=range(4),
)
def test_beeps_of_any_kind_are_timed(tmp_path, name, sound):
    found = heard(tmp_path / name, [(1234, sound), (9876, sound)])
    assert found == pytest.approx([1234, 9876], abs=10)


@pytest.mark.parametrize("pitch_hz", [450, 1050])
def test_a_short_beep_is_found_under_a_louder_voice(tmp_path, pitch_hz):
    time_s = np.arange(48_000) / 16_000
    sound = sum(0.06 * np.sin(2 * np.pi * 300 * n * time_s) / n**0.5 for n in range(1, 12))
    sound[16_000:17_600] += 0.06 * beep(pitch_hz, 100)
    found = find_marks(write_recording(tmp_path / "a.mkv", sound, STILL), Search("beep"))
    assert [mark.time_ms for mark in found.marks] == pytest.approx([1000], abs=10)


def test_a_beep_is_on_the_players_clock_where_the_picture_starts_late(tmp_path):
    found = heard(tmp_path / "a.mkv", [(3000, beep())], picture_from_ms=500)
    with Video(tmp_path / "a.mkv") as video:
        picture_ms = video.next_frame().time_ms
    assert picture_ms > 480
    assert found == pytest.approx([picture_ms + 2500], abs=10)


def test_a_recording_may_change_its_sound_format_midway(tmp_path, ffmpeg):
    sound = write_recording(tmp_path / "a.wav", np.pad(beep() / 4, (16_000, 16_000)))
    for name, options in {"a.aac": "-ar 16000 -ac 1", "b.aac": "-ar 44100 -ac 2"}.items():
        subprocess.run([ffmpeg, "-v", "error", "-i", sound, *options.split(), tmp_path / name])
    joined = tmp_path / "joined.aac"
    joined.write_bytes(b"".join((tmp_path / name).read_bytes() for name in ("a.aac", "b.aac")))
    loud = abs(read_sound(joined)) > 0.1
    assert np.ptp(np.flatnonzero(loud)) / 16 == pytest.approx(2400, abs=120)


def test_a_beep_is_found_far_from_its_logged_time(tmp_path):
    found = heard(tmp_path / "a.mp4", [(3000, beep())], Search(near_ms=(304_000.0,)))
    assert found == pytest.approx([3000], abs=10)


@pytest.mark.parametrize("kind", ["chime", "speech", "beep", "sweep", "pips"])
def test_a_given_sound_is_told_from_others(tmp_path, kind):
    sound = {
        "chime": chime(),
        "speech": buzzed(np.random.default_rng(5)),
        "beep": beep(),
        "sweep": chirp(np.arange(8000) / 16_000, 300, 0.5, 1800),
        "pips": np.tile(np.pad(beep(1000, 100), (0, 3200)), 3),
    }[kind]
    sound = np.pad(sound / abs(sound).max() / 2, (1600, 0))  # it opens with 100 ms of silence
    search = Search("sound", str(write_recording(tmp_path / "marker.wav", sound)))
    others = [(1000, beep(1500)), (9000, chime((700, 930, 520, 1180)))]
    assert heard(tmp_path / "a.mp4", [(4321, sound), *others], search) == pytest.approx(
        [4321], abs=10
    )
    assert heard(tmp_path / "b.mp4", others, search) == []


def test_a_louder_playing_soon_after_does_not_hide_the_first(tmp_path):
    clock = np.arange(2400) / 16_000
    sound = np.concatenate(
        [np.sin(2 * np.pi * hz * clock) * np.exp(-10 * clock) for hz in (660, 880, 1320)]
    )
    recording = np.random.default_rng(0).normal(0, 0.02, 14 * 16_000)
    for at, gain in ((80_000, 0.025), (92_800, 0.1)):
        recording[at : at + len(sound)] += gain * sound
    search = Search("sound", str(write_recording(tmp_path / "marker.wav", sound / 2)))
    found = find_marks(write_recording(tmp_path / "a.mp4", recording, STILL), search)
    assert fit_clock([5000.0], found).cause == AMBIGUOUS


def test_a_long_sound_is_placed_though_the_recording_missed_its_start(tmp_path):
    sound = room(np.random.default_rng(9), 16, espeak=False)
    search = Search("sound", str(write_recording(tmp_path / "stimulus.wav", sound)))
    assert heard(tmp_path / "a.mp4", [(-4000, sound)], search) == pytest.approx([-4000], abs=10)


@pytest.mark.parametrize("seed", range(4))
def test_talk_is_no_beep(tmp_path, seed):
    assert heard(tmp_path / "a.mp4", [], seed=seed) == []


@pytest.mark.parametrize("seed", range(4))
def test_the_notes_of_a_tune_neither_pass_for_a_beep_nor_hide_a_high_one(tmp_path, seed):
    assert heard(tmp_path / "a.mp4", [], seed=seed, music=True) == []
    found = heard(tmp_path / "a.mp4", [(5000, beep(2000, 500))], seed=seed, music=True)
    assert found == pytest.approx([5000], abs=10)


def test_a_high_voice_that_is_nearly_a_pure_tone_is_no_beep(tmp_path):
    time_s, sound = np.arange(2400) / 16_000, np.random.default_rng(0).normal(0, 0.003, 96_000)
    for second, (pitch_hz, glide) in enumerate([(440, 60), (470, -80), (520, 100), (400, -50)], 1):
        vowel = np.sin(2 * np.pi * (pitch_hz + glide * time_s / 2) * time_s)
        sound[16_000 * second :][:2400] += 0.2 * vowel * tukey(2400, 0.3)
    assert find_marks(write_recording(tmp_path / "a.mp4", sound, STILL), Search("beep")).marks == ()


def tones(*scores, pitches_hz=(500, 700, 900, 1100, 1300)):
    return [
        Beep(16_000 * at, pitch_hz, 200, 0.1, score)
        for at, (score, pitch_hz) in enumerate(zip(scores, pitches_hz, strict=False))
    ]


@pytest.mark.parametrize(
    ("heard_tones", "kept"),
    [
        (tones(9, -1), [0]),
        (tones(2, 0), [0, 1]),  # either may be the marker
        (tones(9, -4, pitches_hz=(500, 500)), [0, 1]),  # a masked twin
        (tones(2, 1, 1, 0), []),  # music
        (tones(2, 1, 9, 1, 0), [2]),
        (tones(2, 2, 2, 2, pitches_hz=[500] * 4), [0, 1, 2, 3]),  # a beep for every trial
    ],
)
def test_a_beep_must_stand_out_from_the_other_tones(heard_tones, kept):
    assert distinct(heard_tones) == [heard_tones[at] for at in kept]


@pytest.mark.parametrize("length_ms", [34, 100, 800])
def test_a_flash_is_found_where_there_is_no_sound(tmp_path, length_ms):
    pictures = lit(np.random.default_rng(0), 12, [(7010, length_ms)])
    found = find_marks(write_recording(tmp_path / "a.mp4", None, pictures), Search())
    assert (found.signal, [m.time_ms for m in found.marks]) == (
        "flash",
        [pytest.approx(7010, abs=17)],
    )


def test_movement_and_a_lamp_are_no_flash(tmp_path):
    pictures = lit(np.random.default_rng(1), 20, [])
    assert find_marks(write_recording(tmp_path / "a.mp4", None, pictures), Search()).marks == ()


def test_files_that_cannot_be_searched_say_why(tmp_path):
    (tmp_path / "a.mp4").write_text("no video")
    assert "not a video" in find_marks(tmp_path / "a.mp4", Search()).fault
    silent = write_recording(tmp_path / "b.mp4", None, STILL)
    assert find_marks(silent, Search("beep")).fault == "it has no sound"
    for path in (tmp_path / "a.mp4", silent, tmp_path / "absent.wav"):
        with pytest.raises(InputError, match=path.name):
            read_sound(path)


def clock(logged_ms, found_ms):
    return fit_clock(logged_ms, Evidence("beep", tuple(Mark(ms, "") for ms in found_ms)))


@pytest.mark.parametrize(
    ("logged_ms", "found_ms", "cause"),
    [
        ([5000], [], NOT_FOUND),
        ([5000], [1000, 9000], AMBIGUOUS),
        ([5000, 65_000], [1000], NOT_FOUND),
        ([5000, 65_000], [1000, 50_000], NOT_FOUND),
        ([0, 10_000, 20_000], [500, 10_500], AMBIGUOUS),  # the first was missed, or the last
        ([0, 10_000], [500, 10_500, 20_500], AMBIGUOUS),
    ],
)
def test_a_doubtful_match_is_refused(logged_ms, found_ms, cause):
    assert clock(logged_ms, found_ms).cause == cause


def test_stray_beeps_and_a_missed_one_do_not_mislead():
    fitted = clock([0, 7000, 19_000, 40_000], [100, 2500, 9500, 30_000, 42_500])
    assert fitted.pairs == ((0, 2500), (7000, 9500), (40_000, 42_500))


@given(st.floats(-60_000, 60_000), st.floats(-0.01, 0.01), st.floats(0, 900_000))
def test_two_markers_correct_offset_and_drift(offset_ms, drift, at_ms):
    logged_ms = [61_000, 600_000]
    fitted = clock(logged_ms, [offset_ms + ms * (1 + drift) for ms in logged_ms])
    assert fitted.recording_ms(at_ms) == pytest.approx(offset_ms + at_ms * (1 + drift), abs=0.01)


def test_the_jitter_of_two_close_markers_is_not_stretched_over_an_hour():
    assert clock([0, 2000], [100, 2110]).recording_ms(3_600_000) == pytest.approx(3_600_100, abs=34)
