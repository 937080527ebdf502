"""Find a given sound, such as a stimulus's sound track, by correlating excerpts of it.

Both sounds are whitened first, moment by moment, so that neither a loud voice nor the loudspeaker
and the room have much say. Excerpts are short, since two sound cards never keep quite one pace.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft, ndimage

from whichside.sync.audio import RATE_HZ, Block, Samples

FRAME, HOP = 512, 256
BAND = slice(5, 128)  # 150 to 4000 Hz, which any loudspeaker and microphone pass
WHITENING_BINS = 31
EXCERPT = 2 * RATE_HZ
MAX_EXCERPTS = 3
BLOCK = 1 << 19  # samples transformed at once
LENGTH, BEFORE, AFTER = BLOCK - 160 * HOP, 8 * HOP, 152 * HOP
POOL = 64  # samples to each score: 4 ms
DECOY_HZ = 47.0
MAX_DECOY_SHARE = 0.3  # of the score that the sound gives itself

MIN_SCORES = (8.0, 14.0)  # in standard deviations of a match with noise: for a click, and a tune
OVER_DECOY = 1.6
RIVAL_SHARE = 0.6  # of the best match; a weaker one is a part of the sound, or its echo
PART_SHARE = 0.85  # of a match that overlaps it
SAME_MATCH = 60  # scores, within which excerpts speak of one start


class Excerpt(NamedTuple):
    start: int
    """Its first sample in the sound."""
    halves: NDArray[np.complex64]
    """Their spectra. Both must match, as a voice can hit one note of a tune by chance."""
    decoy: NDArray[np.complex64]
    """The same out of tune, which shows how well the room matches by chance."""


class Match(NamedTuple):
    sample: int
    """Where the excerpt that matched best begins in the recording."""
    lead: int
    """The samples from the sound's start to that excerpt."""
    score: float

    def is_part_of(self, other: "Match", overlap: int) -> bool:
        """A sound that repeats itself, such as three pips, also fits where some of them do."""
        is_near = abs(self.sample - self.lead - other.sample + other.lead) < overlap
        return is_near and self.score < PART_SHARE * other.score


def _excerpts_of(sound: Samples, opening: int) -> list[Excerpt]:
    """Take the opening and, of a long sound, loud stretches from the rest of it."""
    starts = np.arange(opening, max(len(sound) - EXCERPT // 2, opening + 1), EXCERPT)
    chosen = [opening]
    for group in np.array_split(starts[1:], MAX_EXCERPTS - 1):
        loudness = [np.median(abs(sound[start : start + EXCERPT])) for start in group]
        chosen += [int(group[np.argmax(loudness)])] if any(loudness) else []
    templates = {at: _template(sound[at : at + EXCERPT]) for at in chosen}
    return [Excerpt(at, halves, _decoy(halves)) for at, halves in templates.items()]


class Matcher:
    """Scores every start of each excerpt of a sound, block by block."""

    def __init__(self, sound: Samples) -> None:
        is_loud = abs(sound) > 0.05 * abs(sound).max()
        opening, close = int(np.argmax(is_loud)), len(sound) - int(np.argmax(is_loud[::-1]))
        self._excerpts = _excerpts_of(sound, opening)
        self._min_score = float(np.clip(0.13 * np.sqrt(len(sound) - opening), *MIN_SCORES))
        # Two matches within so many samples overlap, and may be of one playing.
        self._overlap = min(close - opening, EXCERPT // 2)
        self._scores: list[list[Samples]] = [[np.zeros(0, np.float32)] for _ in self._excerpts]
        self._by_chance = [0.0 for _ in self._excerpts]

    def add(self, block: Block) -> None:
        heard = fft.rfft(_whitened(block.samples), BLOCK)[: BLOCK // 4]
        own = slice(block.own.start // POOL, block.own.stop // POOL)
        for at, (_, halves, decoy) in enumerate(self._excerpts):
            self._scores[at].append(_scores(heard * halves)[own])
            by_chance = float(_scores(heard * decoy)[own].max(initial=0))
            self._by_chance[at] = max(self._by_chance[at], by_chance)

    def best_scores(self) -> Samples:
        return np.asarray(np.max([np.concatenate(scores) for scores in self._scores], axis=0))

    def matches(self) -> list[Match]:
        """Return the best match and any that rival it, in order."""
        groups: list[list[Match]] = []
        for match in sorted(self._peaks(), key=lambda match: match.sample - match.lead):
            last = groups[-1][-1] if groups else None
            gap = match.sample - match.lead - (last.sample - last.lead) if last else np.inf
            if gap > SAME_MATCH * POOL:
                groups.append([])
            groups[-1].append(match)
        found = [
            min(group, key=lambda match: match.lead)._replace(score=sum(m.score for m in group))
            for group in groups
        ]
        least = RIVAL_SHARE * max((match.score for match in found), default=0)
        rivals = [match for match in found if match.score >= least]
        return [m for m in rivals if not any(m.is_part_of(r, self._overlap) for r in rivals)]

    def _peaks(self) -> Iterable[Match]:
        for excerpt, pieces, chance in zip(
            self._excerpts, self._scores, self._by_chance, strict=True
        ):
            scores = np.concatenate(pieces)
            is_peak = scores == ndimage.maximum_filter1d(scores, 2 * SAME_MATCH + 1)
            is_peak &= scores > max(self._min_score, OVER_DECOY * chance)
            for at in np.flatnonzero(is_peak):
                yield Match(int(at) * POOL + POOL // 2, excerpt.start, float(scores[at]))


def _template(excerpt: Samples) -> NDArray[np.complex64]:
    """Only the excerpt's own quiet parts stay quiet, as the room will drown them."""
    white = _whitened(np.pad(excerpt, (FRAME, 2 * FRAME)), floor_share=0.02)[FRAME:]
    energy = np.cumsum(white**2)
    is_early = energy < energy[-1] / 2
    halves = np.array([white * is_early, white * ~is_early]) / (np.sqrt(energy[-1]) or 1)
    return np.asarray(fft.rfft(halves, BLOCK)[:, : BLOCK // 4].conj(), np.complex64)


def _decoy(halves: NDArray[np.complex64]) -> NDArray[np.complex64]:
    """A sweep out of tune is still the same sweep, a little later, so that is reversed as well."""
    decoy = np.roll(halves, round(DECOY_HZ * BLOCK / RATE_HZ), axis=1)
    own, detuned = (_scores(halves.sum(axis=0).conj() * each).max() for each in (halves, decoy))
    return decoy if detuned < MAX_DECOY_SHARE * own else decoy.conj()


def _whitened(samples: Samples, floor_share: float = 0.0) -> Samples:
    """Return the sound with about the same power at every moment and pitch of `BAND`."""
    window = np.sin(np.pi * (np.arange(FRAME, dtype=np.float32) + 0.5) / FRAME)
    spectra = fft.rfft(sliding_window_view(samples, FRAME)[::HOP] * window)
    power = ndimage.uniform_filter1d(abs(spectra[:, BAND]) ** 2, WHITENING_BINS, axis=1)
    white = np.zeros_like(spectra)
    white[:, BAND] = spectra[:, BAND] / np.sqrt(abs(power) + floor_share * power.max() + 1e-6)
    frames = fft.irfft(white) * window
    halves = np.pad(frames[:, :HOP], ((0, 1), (0, 0))) + np.pad(frames[:, HOP:], ((1, 0), (0, 0)))
    return np.asarray(halves.ravel() * np.float32(np.sqrt(HOP)))


def _scores(product: NDArray[np.complex64]) -> Samples:
    """Return the geometric mean of the halves' correlations, at its best in each `POOL`."""
    envelope = np.sqrt(abs(fft.ifft(product)).prod(axis=0))
    return np.asarray(np.maximum.reduceat(envelope, np.arange(0, len(envelope), POOL // 4)))
