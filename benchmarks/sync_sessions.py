"""Simulated sessions for finding sync markers: a room with speech and noise, and its recording.

The speech is eSpeak's, in voices from a man's to a child's, where eSpeak is installed. A plain
buzz of harmonics talks too, since its unwavering pitch is the hardest to tell from a beep.
"""

import io
import shutil
import subprocess
import wave
from fractions import Fraction
from functools import cache

import av
import numpy as np
from scipy import signal

RATE = 16_000
SENTENCES = (
    "Look at the middle of the screen, and try to keep still.",
    "Ooh, where did the moon go? Mummy, I see you!",
    "We need a minute. Are you seated comfortably, or shall we move?",
    "Now, which card do you think she will choose?",
    "Hello! Hmm, no, I mean the blue one.",
    "Peekaboo! Who is a good baby? Yes, you are.",
)
VOICES = ("en", "en+f2", "en+f4", "en-us+m3", "de+f3", "fr+f5", "en+m7", "es+f1")


@cache
def spoken(sentence, voice, pitch):
    command = ["espeak-ng", "--stdout", "-v", voice, "-p", str(pitch), "-s", "150", sentence]
    with wave.open(io.BytesIO(subprocess.run(command, capture_output=True).stdout)) as file:
        samples = np.frombuffer(file.readframes(10**7), "<i2").astype(np.float32)
        return signal.resample_poly(samples, RATE, file.getframerate())


def buzzed(rng):
    """Syllables of harmonics under two formants, each on one pitch or a gliding one."""
    syllables, base_hz = [], rng.uniform(90, 320)
    for _ in range(rng.integers(3, 12)):
        time_s = np.arange(int(rng.uniform(0.08, 0.35) * RATE), dtype=np.float32) / RATE
        pitch_hz = base_hz * rng.uniform(0.85, 1.2)
        glide = rng.choice([0, rng.uniform(-0.6, 0.6)])
        phase = (2 * np.pi * pitch_hz * (time_s + glide * time_s**2 / 2)).astype(np.float32)
        harmonics = np.arange(1, 3500 // pitch_hz + 1, dtype=np.float32)
        formants = np.array([[rng.uniform(300, 850)], [rng.uniform(900, 2400)]])
        gains = (1 / (1 + ((harmonics * pitch_hz - formants) / 110) ** 2)).sum(0) + 0.1 / harmonics
        voice = gains.astype(np.float32) @ np.sin(np.outer(harmonics, phase))
        syllables += [voice * signal.windows.tukey(len(voice), rng.uniform(0.1, 1))]
        syllables += [np.zeros(int(rng.uniform(0, 0.15) * RATE))]
    return np.concatenate(syllables)


def utterance(rng, espeak=True):
    if espeak and shutil.which("espeak-ng") and rng.random() < 0.7:
        return spoken(rng.choice(SENTENCES), rng.choice(VOICES), rng.choice([20, 50, 99]))
    return buzzed(rng)


def beep(pitch_hz=1000.0, length_ms=200.0, square=False):
    phase = 2 * np.pi * pitch_hz * np.arange(int(length_ms * RATE / 1000)) / RATE
    harmonics = range(1, int(7500 / pitch_hz) + 1, 2) if square else [1]
    tone = sum(np.sin(n * phase) / n for n in harmonics)
    return tone * signal.windows.tukey(len(tone), 10 / length_ms)


def chime(pitches_hz=(660, 880, 1320, 990)):
    notes = [beep(hz, 180) for hz in pitches_hz]
    return np.concatenate([note * np.exp(-np.linspace(0, 2, len(note))) for note in notes])


def tune(rng, length_s):
    """Notes with a few harmonics, which are plucked, sung with vibrato or held as on an organ."""
    track, at_s, manner = np.zeros(int(length_s * RATE), np.float32), 0.0, rng.integers(3)
    root_hz, beat_s, n_harmonics = rng.uniform(130, 400), rng.uniform(0.15, 0.5), rng.integers(2, 7)
    while at_s < length_s:
        note_s = beat_s * rng.choice([1, 1, 2])
        time_s = np.arange(int((note_s + 0.4 * (manner == 0)) * RATE)) / RATE
        pitch_hz = root_hz * 2 ** (rng.choice([0, 2, 4, 5, 7, 9, 12, 14, 16]) / 12)
        phase = 2 * np.pi * pitch_hz * (time_s + (manner == 1) * np.sin(35 * time_s) / 4000)
        note = sum(np.sin(n * phase) / n**1.3 for n in range(1, n_harmonics + 1))
        note *= signal.windows.tukey(len(note), (0.02, 0.3, 0.1)[manner])
        add(track, note * np.exp(-4 * time_s * (manner == 0)), 1000 * at_s, 1)
        at_s += note_s
    return track


def add(track, sound, at_ms, level):
    """Mix in a sound whose root mean square is `level`."""
    at = round(at_ms * RATE / 1000)
    piece = (sound * level / np.sqrt(np.mean(sound**2)))[max(-at, 0) : max(len(track) - at, 0)]
    track[max(at, 0) :][: len(piece)] += piece


def room(rng, length_s, markers=(), level=0.05, espeak=True, music=False):
    """Return talk at a level of 0.05 for most of the time, with hum, hiss, knocks and echo.

    `markers` are pairs of a time in ms and a sound. Nobody falls silent for them.
    """
    track = np.zeros(int(length_s * RATE), np.float32)
    at_ms = rng.uniform(-1000, 1000)
    while at_ms < 1000 * length_s:
        words = utterance(rng, espeak)
        add(track, words, at_ms, 0.05 * rng.uniform(0.5, 1.5))
        at_ms += 1000 * len(words) / RATE + rng.exponential(1200)
    for at_ms in rng.uniform(0, 1000 * length_s, int(length_s / 10)):
        add(track, rng.normal(size=1300) * np.exp(-np.arange(1300) / 170), at_ms, 0.05)
    if music:
        add(track, tune(rng, length_s), 0, rng.uniform(0.015, 0.05))
    for at_ms, sound in markers:
        add(track, sound, at_ms, level)
    echo = rng.normal(size=RATE // 3) * np.exp(
        -np.arange(RATE // 3) / (rng.uniform(0.02, 0.06) * RATE)
    )
    echo *= rng.uniform(0.1, 0.6) / np.linalg.norm(echo)
    echo[0] = 1
    track = signal.oaconvolve(track, echo.astype(np.float32))[: len(track)]
    hiss = signal.lfilter([1], [1, -0.5], rng.standard_normal(len(track), np.float32))
    mains = np.sin(2 * np.pi * 50 * np.outer([1, 2, 3, 6], np.arange(RATE)) / RATE).sum(0)
    add(track, hiss, 0, rng.uniform(0.003, 0.02))
    add(track, np.resize(mains, len(track)), 0, 0.004)
    return track


def lit(rng, length_s, flashes, fps=30):
    """Yield small grey pictures of a head that sways and jerks, under a lamp that is switched.

    `flashes` are pairs of a time and a length in ms. They light the head far more than the wall.
    """
    down, across = np.mgrid[:48, :64]
    wall = 60 + across / 2
    jerks = np.cumsum(
        rng.normal(0, 5, int(length_s * fps)) * (rng.random(int(length_s * fps)) < 0.01)
    )
    lamp_ms, gain = rng.uniform(0, 1000 * length_s), rng.uniform(0.12, 0.4)
    for index, jerk in enumerate(jerks):
        time_ms = 1000 * index / fps
        centre = 32 + 12 * np.sin(jerk / 12) + 3 * np.sin(time_ms / 700)
        head = np.clip(6 - 6 * np.hypot((across - centre) / 13, (down - 26) / 18), 0, 1)
        flash = gain * any(0 <= time_ms - at_ms < length_ms for at_ms, length_ms in flashes)
        picture = wall * (1 - head) * (1 + flash / 8) + 130 * head * (1 + flash)
        picture *= (1.15 if time_ms > lamp_ms else 1) + 0.03 * np.sin(time_ms / 3000)
        yield (picture + rng.normal(0, 2, picture.shape)).clip(0, 255).astype(np.uint8)


def write_recording(path, sound=None, pictures=(), fps=30, picture_from_ms=0):
    """Write sound as AAC or, in a .webm or .mkv, as Opus; and grey or RGB pictures as H.264."""
    with av.open(path, "w") as container:
        pictures = iter(pictures)
        if (picture := next(pictures, None)) is not None:
            options = {"preset": "ultrafast", "threads": "1", "g": str(10 * fps)}
            video = container.add_stream("libx264", rate=fps, options=options)
            video.codec_context.height, video.codec_context.width = picture.shape[:2]
        if sound is not None:
            codec = {".mp4": "aac", ".wav": "pcm_s16le"}.get(path.suffix, "libopus")
            fast = {"aac_coder": "fast"} if codec == "aac" else {"compression_level": "1"}
            audio = container.add_stream(codec, rate=RATE, layout="mono", options=fast)
            for at in range(0, len(sound), RATE):
                piece = np.ascontiguousarray(sound[None, at : at + RATE], np.float32)
                frame = av.AudioFrame.from_ndarray(piece, format="flt", layout="mono")
                frame.sample_rate, frame.pts = RATE, at
                container.mux(audio.encode(frame))
            container.mux(audio.encode())
        index = round(picture_from_ms * fps / 1000)
        while picture is not None:
            frame = av.VideoFrame.from_ndarray(picture, "gray" if picture.ndim == 2 else "rgb24")
            frame.pts, frame.time_base = index, Fraction(1, fps)
            container.mux(video.encode(frame))
            picture, index = next(pictures, None), index + 1
            if picture is None:
                container.mux(video.encode())
    return path
