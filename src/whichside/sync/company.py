"""What else sounds with a tone. A voice's harmonics start and stop together; a beep is alone."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from whichside.sync.audio import RATE_HZ, Samples

VOICE_HZ = (70.0, 650.0)  # from a man's to an infant's
SPEECH_HZ = (80.0, 4000.0)
OWN_HZ = 70.0  # either side of a pitch, as far as `MOMENT` blurs it
EARLIER, MOMENT, GAP = 1024, 640, 60  # samples: 64, 40 and 4 ms


def harmonic_company(during: Samples, before: Samples, pitch_hz: float) -> tuple[float, float]:
    """Return the tone's share of the power, and that of its harmonic neighbours which began too.

    The second is for the voice that fits best. A square wave's odd overtones do not count.
    """
    size = fft.next_fast_len(4 * len(during) + EARLIER)
    now, earlier = _spectrum(during, size), _spectrum(before[-EARLIER - GAP : -GAP], size)
    pitch, width = pitch_hz * size / RATE_HZ, round(2.5 * size / len(during))
    numbers = np.arange(math.ceil(pitch_hz / VOICE_HZ[1]), pitch_hz // VOICE_HZ[0] + 1)
    steps = np.array([[-3], [-2], [-1], [1], [2], [3]])
    counts = (numbers + steps > 0) & ((numbers > 1) | (steps % 2 == 1))
    at = np.clip(np.rint(pitch + pitch / numbers * steps).astype(int), width, len(now) - width - 1)
    is_peak = now[at] > 4 * np.maximum(now[at - width], now[at + width])
    began = is_peak & (now[at] > 3 * earlier[at]) & (now[at] > now[round(pitch)] / 2000)
    harmonics = (began & counts).sum(axis=0) / np.maximum(counts.sum(axis=0), 3)
    share = now[round(pitch) - width : round(pitch) + width].sum() / now.sum()
    return float(share), float(harmonics.max())


def escort(during: Samples, before: Samples, pitch_hz: float) -> float:
    """Return the power at other pitches that starts with the tone and lasts, over the tone's.

    Talk that was under way, or that begins later, adds nothing. Nor do odd overtones.
    """
    moments = before[-MOMENT - GAP : -GAP], during[:MOMENT], during[-MOMENT:]
    earlier, first, last = (_spectrum(moment, 2 * EARLIER) for moment in moments)
    hz = fft.rfftfreq(2 * EARLIER, 1 / RATE_HZ)
    is_other = abs(hz % (2 * pitch_hz) - pitch_hz) > OWN_HZ
    is_other &= (hz > SPEECH_HZ[0]) & (hz < SPEECH_HZ[1])
    new = np.maximum(np.minimum(first, last) - 3 * earlier, 0)
    return float(new[is_other].sum() / first[abs(hz - pitch_hz) <= OWN_HZ].sum())


def _spectrum(samples: Samples, size: int) -> NDArray[np.float64]:
    return np.asarray(abs(fft.rfft(samples * np.hanning(len(samples)), size) / len(samples)) ** 2)
