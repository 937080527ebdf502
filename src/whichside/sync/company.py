"""What else sounds with a tone. A voice or an instrument has harmonics; a beep is alone."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import fft

from whichside.sync.audio import RATE_HZ, Samples

VOICE_HZ = (70.0, 650.0)  # from a man's to an infant's
NEIGHBOURS = np.array([[-3], [-2], [-1], [1], [2], [3]])
MOMENT, GAP, LONGEST = 1024, 60, 8000  # samples: 64, 4 and 500 ms
FAINT = 1e-3  # of the tone's power


class Company(NamedTuple):
    """All are 0 for a tone that is alone. A square wave's odd overtones do not count."""

    harmonics: float
    """How loud its neighbours are, in the row of harmonics that fits best, while it lasts."""
    in_step: float
    """How clearly they start and stop with it."""
    chorus: float
    """The part of that which chance cannot explain."""
    octave: float
    """The log of the power that starts at twice its pitch, over `FAINT`."""
    masking: float
    """The log of all the power over twice its own, if that is more."""


def company_of(samples: Samples, start: int, stop: int, pitch_hz: float) -> Company:
    during = samples[start : min(stop, start + LONGEST)]
    size, moment = 2 << len(during).bit_length(), min(len(during), MOMENT)
    moments = during, samples[: start - GAP][-moment:], samples[stop + GAP :][:moment]
    windowed = np.zeros((3, size), np.float32)
    for row, each in zip(windowed, moments, strict=True):
        row[: len(each)] = each * _window(len(each))
    now, before, after = abs(fft.rfft(windowed)) ** 2 + 1e-15
    pitch, width = pitch_hz * size / RATE_HZ, round(2.5 * size / len(during))
    numbers = np.arange(math.ceil(pitch_hz / VOICE_HZ[1]), pitch_hz // VOICE_HZ[0] + 1)
    numbers = np.append(1, numbers)  # which harmonic the tone might be
    counts = (numbers + NEIGHBOURS > 0) & ((numbers > 1) | (NEIGHBOURS % 2 == 1))
    at = np.rint(pitch + pitch / numbers * NEIGHBOURS).astype(int).clip(width, len(now) - width - 1)
    own, there, beside = now[round(pitch)], now[at], np.maximum(now[at - width], now[at + width])

    def best_row(strengths: Samples) -> float:
        return float(np.max((strengths * counts).sum(axis=0) / np.maximum(counts.sum(axis=0), 3)))

    began, ended = (np.log10(there / other[at]).clip(0, 1) for other in (before, after))
    is_peak = np.log10(there / beside).clip(0, 1.5) * (there > own * FAINT / 3)
    octave = (there - 2 * np.maximum(beside, before[at]))[3, 0]
    passing = there - 2 * beside - np.minimum(before[at], after[at])
    in_step = best_row(is_peak * began * ended)
    power = float(now[round(pitch) - width :][: 2 * width].sum())
    return Company(
        harmonics=best_row(np.log10((passing / own / FAINT).clip(1, 300))),
        in_step=in_step,
        chorus=max(in_step - 0.5, 0),
        octave=math.log1p(max(octave, 0) / own / FAINT),
        masking=math.log(max(float(now.sum()) / power / 2, 1)),
    )


@cache
def _window(length: int) -> Samples:
    return (np.hanning(length) / length).astype(np.float32)
