"""Search one recording for its markers."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import av
import numpy as np

from whichside.errors import InputError
from whichside.gaze.video import Video, VideoError
from whichside.sync import beeps, flashes, sounds, tones
from whichside.sync.audio import RATE_HZ, SAMPLES_PER_MS, WHOLE, Audio, Block, Samples
from whichside.sync.clock import NOT_FOUND, fit_clock
from whichside.sync.evidence import CLOSE_UP_MS, Evidence, Mark, Search, Trace
from whichside.sync.traces import trace_of

SOUND_REACH_MS = 300_000.0  # from the logged times; further only if that finds no match
FLASH_REACH_MS = 90_000.0  # and never further, as pictures take far longer to decode
MAX_SOUND_S = 600  # of a longer sound, the rest is not used
LOUDNESS_STEP = RATE_HZ // 10
BEEP_BLOCK = 500 * tones.HOP


def find_marks(path: Path, search: Search) -> Evidence:
    """Return all that could be a marker. A recording that cannot be searched has a `fault`."""
    try:
        with Video(path) as video:
            if search.signal == "flash":
                return _flashes(video, search.near_ms)
            heard = _listen(path, video.origin_ms, search)
            if heard.marks or search.signal != "auto":
                return heard
            seen = _flashes(video, search.near_ms)
            return seen if seen.marks or heard.fault else heard
    except VideoError as error:
        return Evidence("beep", fault=error.reason)
    except av.FFmpegError:
        return Evidence("beep", fault="its sound cannot be decoded")


def read_sound(path: Path) -> Samples:
    """Return a sound file's samples, or a video's."""
    try:
        pieces = list(islice(Audio(path).pieces(), MAX_SOUND_S))
    except (av.FFmpegError, OSError):
        raise InputError(f"{path} cannot be read as a sound. Give a WAV, MP3 or video.") from None
    sound = np.concatenate([np.zeros(0, np.float32), *pieces])
    if np.count_nonzero(abs(sound) > 1e-3) < tones.MIN_STEPS * tones.STEP / 2:
        raise InputError(f"{path} holds no sound, or one too short to be found.")
    return sound


def _listen(path: Path, origin_ms: float, search: Search) -> Evidence:
    sound = read_sound(Path(search.sound)) if search.sound else None
    reach_ms = SOUND_REACH_MS + (0 if sound is None else len(sound) / SAMPLES_PER_MS)
    for stretches in (list(_reaches(search.near_ms, reach_ms)), WHOLE):
        audio = Audio(path, origin_ms, stretches)
        heard = _beeps(audio) if sound is None else _sounds(audio, sound)
        if audio.is_whole or fit_clock(search.near_ms or [0.0], heard).cause != NOT_FOUND:
            break
    return heard._replace(near_ms=search.near_ms)


def _beeps(audio: Audio, like: beeps.Beep | None = None) -> Evidence:
    """`like` is the beep of a sound file, where nothing else will do."""
    heard, close_ups = [], {}
    loudness_db = []
    for block in audio.blocks(BEEP_BLOCK, tones.REACH, tones.REACH):
        for beep in beeps.beeps_in(block):
            heard.append(beep)
            close_ups[beep.sample, beep.pitch_hz] = _level_db(block, beep)
        own = block.samples[block.own.start : block.own.stop]
        peaks = np.maximum.reduceat(abs(own), np.arange(0, len(own), LOUDNESS_STEP))
        loudness_db += (20 * np.log10(peaks + 1e-4)).tolist()
    if not loudness_db:
        return Evidence("beep", fault="it has no sound")
    found = beeps.distinct(heard, like)
    lead_ms = like.sample / SAMPLES_PER_MS if like else 0.0
    marks = []
    for beep in found:
        time_ms, level_db = float(audio.time_ms(beep.sample)), close_ups[beep.sample, beep.pitch_hz]
        times_ms = np.linspace(-CLOSE_UP_MS, CLOSE_UP_MS, len(level_db))
        words = f"a beep of {beep.pitch_hz:.0f} Hz"
        marks.append(Mark(time_ms - lead_ms, words, trace_of(times_ms, level_db)))
    times_ms = audio.time_ms(np.arange(len(loudness_db)) * LOUDNESS_STEP)
    return Evidence("beep", tuple(marks), trace_of(times_ms, loudness_db))


def _level_db(block: Block, beep: beeps.Beep) -> Samples:
    reach, at = int(CLOSE_UP_MS * SAMPLES_PER_MS), beep.sample - block.first
    band = tones.band_of(block.samples[max(at - reach, 0) : at + reach], beep.pitch_hz)
    return np.asarray(20 * np.log10(abs(np.convolve(band, beeps.SMOOTHING, "same")[::4]) + 1e-4))


def _sounds(audio: Audio, sound: Samples) -> Evidence:
    if beep := _plain_beep(sound):
        return _beeps(audio, beep)  # a voice that passes its pitch would correlate with it
    matcher = sounds.Matcher(sound)
    for block in audio.blocks(sounds.LENGTH, sounds.BEFORE, sounds.AFTER):
        matcher.add(block)
    if not len(scores := matcher.best_scores()):
        return Evidence("sound", fault="it has no sound")
    times_ms = audio.time_ms(np.arange(len(scores)) * sounds.POOL)
    marks = []
    for match in matcher.matches():
        time_ms = float(audio.time_ms(match.sample))
        close_up = _close_up(times_ms, scores, time_ms)
        words = f"the sound (score {match.score:.0f})"
        marks.append(Mark(time_ms - match.lead / SAMPLES_PER_MS, words, close_up))
    return Evidence("sound", tuple(marks), trace_of(times_ms, scores))


def _plain_beep(sound: Samples) -> beeps.Beep | None:
    """Return the beep that is all there is to a sound."""
    samples = np.pad(sound[: 10 * RATE_HZ], 2 * tones.REACH)
    block = Block(-2 * tones.REACH, samples, range(tones.REACH, len(samples) - tones.REACH))
    if len(found := beeps.distinct(beeps.beeps_in(block))) != 1:
        return None
    power = found[0].amplitude ** 2 / 2 * found[0].length_ms * SAMPLES_PER_MS
    return found[0] if power > 0.9 * np.sum(sound**2) else None


def _flashes(video: Video, near_ms: tuple[float, ...]) -> Evidence:
    marks, all_times_ms, levels = [], [], []
    for start_ms, end_ms in _reaches(near_ms, FLASH_REACH_MS):
        times_ms, cells = flashes.thumbnails(video.frames(max(start_ms, 0), end_ms))
        level = cells.mean(axis=1)
        marks += [
            Mark(at_ms, f"a flash of {rise:.0f} grey levels", _close_up(times_ms, level, at_ms))
            for at_ms, rise in flashes.flashes_in(times_ms, cells)
        ]
        all_times_ms += times_ms.tolist()
        levels += level.tolist()
    return Evidence("flash", tuple(marks), trace_of(all_times_ms, levels), near_ms=near_ms)


def _reaches(near_ms: Sequence[float], reach_ms: float) -> Iterator[tuple[float, float]]:
    """Yield the stretches within reach of the logged times, joined where they overlap."""
    times_ms = np.sort(near_ms or [0.0])
    for group in np.split(times_ms, np.flatnonzero(np.diff(times_ms) > 2 * reach_ms) + 1):
        yield group[0] - reach_ms, group[-1] + reach_ms


def _close_up(times_ms: np.ndarray, values: np.ndarray, at_ms: float) -> Trace:
    near = slice(*np.searchsorted(times_ms, [at_ms - CLOSE_UP_MS, at_ms + CLOSE_UP_MS]))
    return trace_of(times_ms[near] - at_ms, values[near])
