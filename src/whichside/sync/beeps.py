"""Find beeps of unknown pitch and length among speech and noise.

A spectrogram proposes narrow peaks that start suddenly. One is a beep if its pitch wanders less
than a voice's can, and if it is not one of a row of harmonics. Under speech it may wander more,
if it is switched on and off at once and nothing else starts with it.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from whichside.sync.audio import RATE_HZ, SAMPLES_PER_MS, Block, Samples
from whichside.sync.company import escort, harmonic_company

PITCH_HZ = (240.0, 7000.0)
BEFORE, AFTER = RATE_HZ // 2, 3 * RATE_HZ  # the samples needed around an onset

FRAME, HOP = 512, 256  # 32 ms tell a voice's harmonics apart
LEAD_FRAMES, TAIL_FRAMES = 8, 4
MIN_PEAK = 10.0  # in power, over the neighbouring pitches and over the moment before
MIN_SHARE = 0.02  # of all the power at that moment
MAX_BEND = 0.55  # of a peak's course over three frames, in radians or nepers
SILENCE = 1e-4  # power in a bin; digital silence would make any rounding a sudden peak

STEP = 32  # samples to each value of the tone's own band: 2 ms
SMOOTHING = np.hanning(11) / 5  # leaves about 50 Hz either side of the pitch
MIN_LENGTH_MS = 44.0
SYLLABLE_MS = 88.0  # for less than this, one harmonic of a voice can be as steady as a beep
MIN_WEIGHT_MS = 45.0  # a tone's length times its share of the power
LOW_HZ = 400.0  # below it, a voice's fundamental can outweigh all its other harmonics
MIN_EDGE = 0.65  # of a switched tone's amplitude, gained or lost within 10 ms
MAX_ESCORT = 0.012

type Band = NDArray[np.complex128]


class Shape(NamedTuple):
    """How much a tone is like a beep. A perfect one has 1 for steadiness and rise, and else 0."""

    steadiness: float
    """The share of the power near its pitch that one fixed sinusoid explains."""
    wander: float
    """How far its phase strays in each cycle."""
    rise: float
    """The share of its amplitude that it gains in its first 20 ms."""
    before: float
    """The power near its pitch in the moment before, as a share of its own."""

    def meets(self, limit: "Shape") -> bool:
        return (
            self.steadiness >= limit.steadiness
            and self.wander <= limit.wander
            and self.rise >= limit.rise
            and self.before <= limit.before
        )


MASKED = Shape(0.6, 1e-3, 0.5, 1 / 4)
SWITCHED = Shape(0.93, 7e-4, 0.7, 1 / 14)
LIMITS = (  # the least pitch and length, and the shape that no voice then takes
    (0.0, 0.0, Shape(0.97, 4e-4, 0.7, 1 / 14)),
    (LOW_HZ, 0.0, Shape(0.8, 4e-4, 0.7, 1 / 14)),
    (LOW_HZ, 2 * SYLLABLE_MS, MASKED._replace(wander=2.5e-4)),
)


class Beep(NamedTuple):
    sample: int
    pitch_hz: float
    length_ms: float
    amplitude: float
    is_clear: bool
    """If not, speech masks it, and it counts only as the twin of a clear one."""

    def resembles(self, other: "Beep") -> bool:
        is_in_tune = abs(self.pitch_hz - other.pitch_hz) < 1 + 500 / other.length_ms
        return is_in_tune and 0.7 < self.length_ms / other.length_ms < 1.4

    def is_twin(self, other: "Beep") -> bool:
        return self.resembles(other) and 0.6 < self.amplitude / other.amplitude < 1.6


def beeps_in(block: Block) -> Iterator[Beep]:
    """Yield the beeps that start in a block. A buzzy one comes once for each strong overtone."""
    for start, pitch_hz, n_frames in _proposals(block):
        first = start - LEAD_FRAMES * HOP
        samples = block.samples[first : start + (n_frames + TAIL_FRAMES) * HOP]
        if beep := _beep(samples, pitch_hz, n_frames):
            yield beep._replace(sample=block.first + first + beep.sample)


def distinct(beeps: Iterable[Beep]) -> list[Beep]:
    """Return the clear beeps and their twins, without overtones and echoes."""
    beeps = sorted(beeps)
    kinds = list({(round(b.pitch_hz), b.length_ms // 8): b for b in beeps if b.is_clear}.values())
    kept: list[Beep] = []
    for beep in beeps:
        if not (beep.is_clear or any(map(beep.is_twin, kinds))):
            continue
        gap_ms = (beep.sample - kept[-1].sample) / SAMPLES_PER_MS if kept else math.inf
        if not kept or gap_ms > kept[-1].length_ms + 20:
            kept.append(beep)
        elif gap_ms < 20 and beep.amplitude > kept[-1].amplitude:
            kept[-1] = beep
    return kept


def band_of(samples: Samples, pitch_hz: float) -> Band:
    """Return the amplitude and phase at one pitch, for every `STEP` samples."""
    steps = samples[: len(samples) // STEP * STEP].reshape(-1, STEP)
    turn = -2j * np.pi * pitch_hz / RATE_HZ
    within, between = np.exp(turn * np.arange(STEP)), np.exp(turn * STEP * np.arange(len(steps)))
    return np.asarray(steps @ within * between * 2 / STEP)


def _proposals(block: Block) -> Iterator[tuple[int, float, int]]:
    """Yield the first sample, rough pitch and number of frames of each sudden, level peak."""
    frames = sliding_window_view(block.samples, FRAME)[::HOP]
    spectrum = fft.rfft(frames * np.hanning(FRAME).astype(np.float32))
    power = np.abs(spectrum) ** 2 + np.float32(SILENCE)
    rows, bins = _sudden_peaks(spectrum, power, block.own)
    proposed = set(zip(rows.tolist(), bins.tolist(), strict=True))
    for row, at in sorted(proposed):
        if not any((row - 1, at + up) in proposed for up in (-1, 0, 1)):
            course = power[row + 1 : row + AFTER // HOP - 2 * TAIL_FRAMES, at]
            n_frames = 1 + int(np.argmax(np.append(course < course[0] / 8, True)))
            yield row * HOP, at * RATE_HZ / FRAME, n_frames


def _sudden_peaks(
    spectrum: NDArray[np.complex64], power: Samples, own: range
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the frames and bins at which a peak starts that might prove to be a beep."""
    low, high = (round(hz * FRAME / RATE_HZ) for hz in PITCH_HZ)
    first, stop, total = own.start // HOP, -(-own.stop // HOP), power.sum(axis=1)
    next_frames = slice(first + 1, stop + 1)
    rows, bins = np.nonzero(power[next_frames, low:high] > MIN_SHARE * total[next_frames, None])
    rows, bins = rows + first, bins + low

    def near(frames: int, bins_up: int = 0) -> Samples:
        return np.asarray(power[rows + frames, bins + bins_up])

    def is_level(frames: int) -> NDArray[np.bool_]:
        """Whether amplitude and phase keep their pace over three frames."""
        before, now, after = (spectrum[rows + frames + step, bins] for step in (-1, 0, 1))
        return np.asarray(abs(before * after - now**2) < MAX_BEND * near(frames))

    held = np.minimum.reduce([near(0), near(1), near(2)])
    beside = np.minimum(near(1, -3) + near(1, -4), near(1, 3) + near(1, 4)) / 2
    earlier = (near(-2) + near(-3) + near(-4)) / 3
    fits = (near(1) >= near(1, -1)) & (near(1) > near(1, 1))
    fits &= held > MIN_PEAK * np.maximum(beside, earlier)
    fits &= held > np.maximum(near(1), near(2)) / 2
    is_alone = near(1, -1) + near(1) + near(1, 1) > 0.75 * total[rows + 1]
    fits &= (is_level(1) & is_alone) | (is_level(2) & is_level(3))
    return rows[fits], bins[fits]


def _beep(samples: Samples, rough_hz: float, n_frames: int) -> Beep | None:
    core = slice(*((LEAD_FRAMES + 1 + n) * HOP // STEP for n in (0, n_frames - 1)))
    pitch_hz = rough_hz + _detuning_hz(band_of(samples, rough_hz)[core])
    band = band_of(samples, pitch_hz)
    tone = band[core].mean()
    band /= tone  # so the tone is 1, and its absence 0
    evidence = np.cumsum(np.append(0, band.real - 0.5))
    middle = (core.start + core.stop) // 2
    on, off = int(np.argmin(evidence[:middle])), middle + int(np.argmax(evidence[middle:]))
    length_ms = (off - on) * STEP / SAMPLES_PER_MS
    if length_ms < MIN_LENGTH_MS or on * STEP < 5 * HOP:
        return None
    if not (shape := _shape(band, on, off, pitch_hz)).meets(MASKED):
        return None
    during, before = samples[on * STEP : off * STEP], samples[: on * STEP]
    share, harmonics = harmonic_company(during, before, pitch_hz)
    is_alone = share >= 0.8
    stands_out = is_alone or (length_ms >= SYLLABLE_MS and share * length_ms >= MIN_WEIGHT_MS)
    most_harmonics = 0.1 if pitch_hz < LOW_HZ else 0.5 if is_alone else 0.3
    is_even = any(pitch_hz >= hz and length_ms >= ms and shape.meets(s) for hz, ms, s in LIMITS)
    is_clear = is_even and stands_out and harmonics < most_harmonics
    if not is_clear and pitch_hz >= LOW_HZ and length_ms >= SYLLABLE_MS and harmonics <= 0.5:
        is_switched = shape.meets(SWITCHED) and min(_edge(band, on), _edge(band, off)) >= MIN_EDGE
        is_clear = is_switched and escort(during, before, pitch_hz) < MAX_ESCORT
    beep = Beep(on * STEP, pitch_hz, length_ms, abs(tone), is_clear)
    return beep if harmonics < 2 / 3 else None


def _shape(band: Band, on: int, off: int, pitch_hz: float) -> Shape:
    smooth = np.convolve(band, SMOOTHING, "same")
    inner = smooth[on + 4 : off - 4]
    steadiness = min(abs(inner.mean()) ** 2 / np.mean(abs(inner) ** 2), 1)
    cycles = pitch_hz * (off - on) * STEP / RATE_HZ
    return Shape(
        steadiness,
        wander=math.sqrt(1 - steadiness) / (2 * np.pi * cycles),
        rise=abs(band[on + 2 : on + 10].mean()) - abs(band[on - 10 : on - 2].mean()),
        before=np.mean(abs(smooth[on - 35 : on - 6]) ** 2),
    )


def _edge(band: Band, at: int) -> float:
    return float(abs(band[at + 1 : at + 5].sum() - band[at - 5 : at - 1].sum()) / 4)


def _detuning_hz(band: Band) -> float:
    size = 8 * fft.next_fast_len(len(band))
    offsets_hz = fft.fftfreq(size, STEP / RATE_HZ)
    strengths = abs(fft.fft(band, size)) * (abs(offsets_hz) < RATE_HZ / FRAME)
    return float(offsets_hz[np.argmax(strengths)])
