"""Tell beeps of unknown pitch and length from the other tones in a room.

A beep is switched on and off, and is alone. Talk can spoil any one sign of that, so they are
weighed together into a score: the log of the odds that a tone is a beep. The weights are a logistic
regression's, fitted to simulated rooms with real and synthetic speech, music, whistles and chimes.
"""

import math
from bisect import bisect
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whichside.sync.audio import RATE_HZ, SAMPLES_PER_MS, Block
from whichside.sync.company import Company, company_of
from whichside.sync.tones import MARGIN, STEP, Band, Tone, tones_in

SMOOTHING = np.hanning(11) / 5  # leaves about 50 Hz either side of the pitch
EDGE = 12  # steps either side of a tone's start or end
SWITCH = np.convolve(np.arange(-EDGE, 2 * EDGE) >= 0, SMOOTHING, "same")[: 2 * EDGE]
SYLLABLE_MS = 88.0  # for less than this, one harmonic of a voice can be as steady as a beep
SUNG_HZ = (550.0, 800.0)  # a high voice is nearly a pure tone up to about here
LOW_HZ = 450.0  # below it, a voice's fundamental can outweigh all its other harmonics

SURE, CLEAR, KNOWN, TWIN = 5.0, 1.0, -1.0, -5.0  # see `distinct`
LEAD, NEARBY = 3.0, 15 * RATE_HZ
MIN_SHARPNESS = 0.15  # with less, a tone cannot be timed, whatever else speaks for it


class Shape(NamedTuple):
    """A tone's own course. All but the three shares are logs."""

    misfit: float
    """The power by which its start differs from a switch."""
    rise: float
    """The share of its amplitude that it gains within 12 ms."""
    fall: float
    sharpness: float
    """The share of its two edges that lies within 8 ms."""
    asymmetry: float
    """In any room, a switched tone's end undoes its start. This is the power that is left."""
    before: float
    """Its amplitude in the moment before."""
    after: float
    """The power that follows it at its pitch."""
    wavering: float
    """How much more its phase varies than its amplitude. Other sounds disturb both alike."""
    singing: float
    """The same, where its pitch could be a voice's own."""
    length: float
    brevity: float
    lowness: float


BASE, ROUND_WEIGHT = -23.05, 2.0
SHAPE_WEIGHTS = Shape(
    misfit=-1.04,
    rise=3.73,
    fall=3.57,
    sharpness=2.15,
    asymmetry=-0.95,
    before=-0.86,
    after=-0.56,
    wavering=-0.64,
    singing=-1.71,
    length=1.6,
    brevity=-5.18,
    lowness=-10.56,
)
COMPANY_WEIGHTS = Company(harmonics=-4.18, in_step=-4.19, chorus=-9.12, octave=-1.25, masking=-1.91)


class Beep(NamedTuple):
    sample: int
    pitch_hz: float
    length_ms: float
    amplitude: float
    score: float

    def resembles(self, other: "Beep") -> bool:
        is_in_tune = abs(self.pitch_hz - other.pitch_hz) < 1 + 500 / other.length_ms
        return is_in_tune and 0.7 < self.length_ms / other.length_ms < 1.4

    def is_twin(self, other: "Beep") -> bool:
        is_as_long = abs(self.length_ms - other.length_ms) < 30  # or its start may be misplaced
        return is_as_long and self.resembles(other) and 0.6 < self.amplitude / other.amplitude < 1.6


def beeps_in(block: Block) -> Iterator[Beep]:
    """Yield the tones of a block that could be beeps. A buzzy one comes with its overtones."""
    for tone in tones_in(block):
        start, stop = tone.on * STEP, tone.off * STEP
        if (shape := _shape(tone)).sharpness < MIN_SHARPNESS:
            continue
        score = BASE + np.dot(SHAPE_WEIGHTS, shape) + ROUND_WEIGHT * _is_round(tone)
        if score > TWIN:  # company can only lower it
            score += np.dot(COMPANY_WEIGHTS, company_of(block.samples, start, stop, tone.pitch_hz))
        if score > TWIN:
            yield Beep(
                block.first + start, tone.pitch_hz, tone.length_ms, tone.amplitude, float(score)
            )


def distinct(tones: Iterable[Beep], like: Beep | None = None) -> list[Beep]:
    """Return the clear beeps in order, with their twins and rivals, but no overtones or echoes.

    A `CLEAR` score will do, or `KNOWN` for a beep `like` a given one. Where many tones come near
    that, a beep must `LEAD` them, and amid music an unknown one must be `SURE`. A tone that the
    best beep does not lead might be the marker instead, and so is returned too.
    """
    tones = sorted(tones, key=lambda tone: -tone.score)
    events = _apart(tones)
    starts, least = [each.sample for each in events], KNOWN if like else CLEAR
    least = max(least, min(_crowd(events) + LEAD, SURE))

    def is_clear(tone: Beep) -> bool:
        nearby = events[bisect(starts, tone.sample - NEARBY) : bisect(starts, tone.sample + NEARBY)]
        return tone.score > SURE or like is not None or _crowd(nearby) < TWIN

    tones = [tone for tone in tones if not like or tone.resembles(like)]
    if not (clear := [tone for tone in tones if tone.score > least and is_clear(tone)]):
        return []
    kinds = {(round(beep.pitch_hz), beep.length_ms // 8): beep for beep in clear}.values()
    rivals = [t for t in tones if t.score > clear[0].score - LEAD or any(map(t.is_twin, kinds))]
    return _apart(list({*clear, *rivals}))


def _apart(tones: list[Beep]) -> list[Beep]:
    """Tones that start together are the loudest of them. One within a better one is its echo."""
    kept: list[Beep] = []
    for tone in sorted(tones):
        gap_ms = (tone.sample - kept[-1].sample) / SAMPLES_PER_MS if kept else math.inf
        if gap_ms < 20:
            loudest = max(kept[-1], tone, key=lambda each: each.amplitude)
            kept[-1] = loudest._replace(score=max(kept[-1].score, tone.score))
        elif not kept or gap_ms > kept[-1].length_ms + 20 or tone.score > kept[-1].score:
            kept.append(tone)
    return kept


def _crowd(tones: list[Beep]) -> float:
    """Return the score of the third best kind of tone, among kinds that are never `SURE`."""
    kinds: list[Beep] = []
    for tone in sorted(tones, key=lambda tone: -tone.score):
        if not any(map(tone.resembles, kinds)):
            kinds.append(tone)
        if sum(kind.score <= SURE for kind in kinds) == 3:
            return tone.score
    return -math.inf


def _is_round(tone: Tone) -> bool:
    """Most beeps are a multiple of 50 or 440 Hz. Short, low vowels too often hit one by chance."""
    off_hz = min(abs(math.remainder(tone.pitch_hz, step_hz)) for step_hz in (50, 440))
    return off_hz < 0.1 + 70 / tone.length_ms and (tone.length_ms > 140 or tone.pitch_hz > 700)


def _shape(tone: Tone) -> Shape:
    band, on, off = tone.band, MARGIN, len(tone.band) - MARGIN
    smooth = np.convolve(band, SMOOTHING, "same")
    start = smooth[on - EDGE : on + min(off - on - 4, 28)]
    slack = min(EDGE, (off - on) // 4)
    earliest = off - slack - 16  # an echo draws the end out
    ends = np.arange(earliest, off + slack + 1)[:, None] + np.arange(-EDGE, len(start) - EDGE)
    left = _variance(start + smooth[ends])
    end = earliest + int(left.argmin())
    edges = smooth[on - 14 : on + 14] - smooth[end - 14 : end + 14]
    height = (edges[-6:].sum() - edges[:6].sum()) / 6
    inner = smooth[on + 4 : off - 4]
    wavering = max(math.log((_variance(inner.imag) + 1e-3) / (_variance(inner.real) + 1e-3)), 0)
    return Shape(
        misfit=_log_power(smooth[on - EDGE : on + EDGE] - SWITCH),
        rise=min(abs(band[on : on + 3].sum() - band[on - 3 : on].sum()) / 3, 1),
        fall=min(abs(band[off - 5 : off - 1].sum() - band[off + 1 : off + 5].sum()) / 4, 1),
        sharpness=min(((edges[14:19] - edges[10:15]) / height).real.max(), 0.65),
        asymmetry=math.log(left.min() / abs(height / 2) ** 2 + 1e-3),
        before=math.log(abs(band[on - 30 : on - 5].sum()) / 25 + 0.03),
        after=_log_power(smooth[off + 6 : off + 35]),
        wavering=wavering,
        singing=wavering * float(np.interp(tone.pitch_hz, SUNG_HZ, (1, 0))),
        length=math.log(min(tone.length_ms, 1000)),
        brevity=max(math.log(SYLLABLE_MS / tone.length_ms), 0),
        lowness=min(max(math.log(LOW_HZ / tone.pitch_hz), 0), 0.3),
    )


def _variance(rows: NDArray[Any]) -> Any:
    """On so few values, NumPy's own takes three times as long."""
    count = rows.shape[-1]
    return np.vecdot(rows, rows).real / count - abs(rows.sum(axis=-1) / count) ** 2


def _log_power(band: Band) -> float:
    return math.log(np.vdot(band, band).real / len(band) + 1e-3)
