"""Find where one pitch is held for a while: the beeps, and many vowels and notes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from whichside.sync.audio import RATE_HZ, SAMPLES_PER_MS, Block, Samples

PITCH_HZ = (240.0, 7000.0)
LOW_HZ = 380.0  # voices hold so many lower pitches that only the plainest are worth a look
FRAME, HOP = 512, 256  # 32 ms tell a voice's harmonics apart
RUN, FAR = 3, 6  # frames: over which a peak must be steady, and at which its phase is checked
MIN_SHARE = 0.03  # of all the power at that moment
MAX_UNREST = 0.2  # the part of a peak that is no one sinusoid, as against that share
MIN_PEAK = 10.0  # in power, over the pitches beside it
MIN_EDGE = 30.0  # in power, over the moment just before or after
SILENCE = 1e-4  # power in a bin; digital silence would make any rounding a sudden peak

STEP = 32  # samples to each value of a tone's own band: 2 ms
MARGIN = 64  # steps that are kept either side of a tone
MIN_STEPS, MAX_STEPS = 20, 1600
REACH = 220 * HOP  # the samples needed either side of a block

type Band = NDArray[np.complex128]
type Indices = NDArray[np.intp]


class Tone(NamedTuple):
    """A sinusoid that fits the steps from `on` to `off` of a block."""

    on: int
    off: int
    pitch_hz: float
    amplitude: float
    band: Band
    """Those steps and a `MARGIN`, at its pitch. The tone is 1, and its absence 0."""

    @property
    def length_ms(self) -> float:
        return (self.off - self.on) * STEP / SAMPLES_PER_MS


def tones_in(block: Block) -> Iterator[Tone]:
    """Yield each tone that sounds in a block. The next block may yield it again."""
    recent: list[Tone] = []
    for row, pitch_hz in _steady_peaks(block):
        on, off = (row * HOP + HOP // 2) // STEP, ((row + RUN) * HOP + HOP // 2) // STEP
        recent = [tone for tone in recent if tone.off > on]
        if any(t.on < off and abs(t.pitch_hz - pitch_hz) < 5 for t in recent):
            continue
        if tone := _grown(block.samples, on, off, pitch_hz):
            recent.append(tone)
            yield tone


def band_of(samples: Samples, pitch_hz: float) -> Band:
    """Return the amplitude and phase at one pitch, for every `STEP` samples."""
    steps = samples[: len(samples) // STEP * STEP].reshape(-1, STEP)
    turn = -2j * np.pi * pitch_hz / RATE_HZ
    within = (np.exp(turn * np.arange(STEP)) * (2 / STEP)).astype(np.complex64)
    sums = (steps @ within.view(np.float32).reshape(STEP, 2)).view(np.complex64)[:, 0]
    return np.asarray(sums * np.exp(turn * STEP * np.arange(len(steps))))


def _steady_peaks(block: Block) -> Iterator[tuple[int, float]]:
    """Give the first frame and the pitch of each run that is steadier than those beside it.

    It must start or end suddenly or, as talk can hide both, keep its phase for long.
    """
    first, stop = block.own.start // HOP - FAR, -(-block.own.stop // HOP) + RUN - 1 + FAR
    frames = sliding_window_view(block.samples, FRAME)[::HOP][first:stop]
    spectrum = fft.rfft(frames * np.hanning(FRAME).astype(np.float32))
    rows, bins, power, total = _peaks(spectrum)

    def near(*frames: int) -> NDArray[np.complex64]:
        return np.asarray(spectrum[rows + 1 + np.array(frames)[:, None], bins])

    before, middle, after = near(-1, 0, 1)
    turn = np.angle(middle * before.conj() + after * middle.conj())
    unwind = np.exp(1j * turn)
    held = abs(before * unwind + middle + after / unwind) ** 2 / RUN
    unrest, share = 1 - held / power, held / total
    is_sudden = held / RUN > MIN_EDGE * (abs(near(-3, 3)).min(axis=0) ** 2 + SILENCE)
    far = near(-FAR, FAR) * unwind ** np.array([[FAR], [-FAR]])
    fits = is_sudden | (abs(far - middle).min(axis=0) < 0.4 * abs(middle))
    fits &= unrest < MAX_UNREST * share
    fits &= (bins > LOW_HZ * FRAME / RATE_HZ) | ((unrest < 0.02) & (share > 0.4))
    pitches_hz = (bins + (turn / np.pi - bins + 1) % 2 - 1) * RATE_HZ / FRAME
    rows, bins, unrest = rows[fits], bins[fits], unrest[fits]
    is_beside = (abs(rows - rows[:, None]) <= 2) & (bins == bins[:, None])
    is_best = ~(is_beside & (unrest < unrest[:, None])).any(axis=1)
    return zip((first + rows[is_best]).tolist(), pitches_hz[fits][is_best].tolist(), strict=True)


def _peaks(spectrum: NDArray[np.complex64]) -> tuple[Indices, Indices, Samples, Samples]:
    """Return the first frame, the bin and the power of each run's peaks, and all of its power."""
    power = abs(spectrum) ** 2 + np.float32(SILENCE)
    power = power[:-2] + power[1:-1] + power[2:]
    total = power.sum(axis=1)
    low, high = (round(hz * FRAME / RATE_HZ) for hz in PITCH_HZ)
    rows, bins = np.nonzero(power[FAR:-FAR, low:high] > MIN_SHARE * total[FAR:-FAR, None])
    rows, bins = rows + FAR, bins + low
    near = power[rows, bins + np.arange(-4, 5)[:, None]]
    is_peak = near[4] > MIN_PEAK * np.minimum(near[0] + near[1], near[7] + near[8]) / 2
    is_peak &= (near[4] >= near[3]) & (near[4] > near[5])
    return rows[is_peak], bins[is_peak], near[4, is_peak], total[rows[is_peak]]


def _grown(samples: Samples, on: int, off: int, pitch_hz: float) -> Tone | None:
    """Fit a sinusoid to some steps, take all that it explains, and repeat until that settles."""
    middle = (on + off) // 2
    for turn in range(6):
        reach = MARGIN + 2 * (off - on)
        first, stop = max(on - reach, middle - MAX_STEPS), min(off + reach, middle + MAX_STEPS)
        first, stop = first - MARGIN, stop + MARGIN
        band = band_of(samples[first * STEP : stop * STEP], pitch_hz)
        tone = band[on - first : off - first].sum() / (off - on)
        band *= 1 / (tone or 1)
        gain = (band.real[MARGIN:-MARGIN] - 0.5).cumsum()
        at, former = middle - first - MARGIN, (on, off)
        on, off = middle - at + 1 + int(gain[:at].argmin()), middle + 1 + int(gain[at:].argmax())
        if off - on < MIN_STEPS:
            return None
        if turn and abs(on - former[0]) + abs(off - former[1]) <= (off - on) / 8:
            break
        pitch_hz += _detuning_hz(band[on - first : off - first])
    return Tone(on, off, pitch_hz, abs(tone), band[on - first - MARGIN : off - first + MARGIN])


def _detuning_hz(band: Band) -> float:
    """Return the strongest pitch within 15 Hz of a band's own."""
    coarse = np.add.reduceat(band, np.arange(0, len(band), 8))
    size, rate_hz = 16 << len(coarse).bit_length(), RATE_HZ / STEP / 8
    nearby = np.arange(-(size // 4), size // 4 + 1)
    return float(nearby[abs(np.fft.fft(coarse, size)[nearby]).argmax()] * rate_hz / size)
