"""Each cell's rate as the participants show it, and a model's rates held against that.

The mixing models fix how people differ, and allow no one a knack for a single cell. Where that is
wrong, their population rates are too sure or lie off the data.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from whichside.modelling.intervals import TAIL, participants_mean, wilson_limits
from whichside.modelling.mixing.counts import Counts, Floats, Ints

# A model misses a rate if it lies this many standard errors from it, and by enough to matter.
MISS_SE, MISS_RATE = 1.3, 0.02
_CERTAIN = 1e-12  # a rate is kept this far from 0 and 1, to have log odds


@dataclass(frozen=True)
class ObservedRates:
    """By cell. `rate` is the mean of participants' own rates, as a population rate is.

    `worth` is the number of independent responses that would tell as much.
    """

    hits: Ints
    trials: Ints
    rate: Floats
    worth: Floats

    @classmethod
    def of(cls, counts: Counts) -> "ObservedRates":
        cells = zip(counts.hits.T, counts.trials.T, strict=True)
        means = [participants_mean(hits[trials > 0], trials[trials > 0]) for hits, trials in cells]
        return cls(counts.hits.sum(axis=0), counts.trials.sum(axis=0), *np.array(means).T)

    @property
    def limits(self) -> Floats:
        """Each cell's 95% interval, in rows, with the participant as the unit."""
        return np.array(list(map(wilson_limits, self.rate, self.worth)))

    def missed_by(self, draws: Floats) -> list[int]:
        """Return the cells whose rates a model misses. The draws' last axis is by cell."""
        smoothed = (self.rate * self.worth + 0.5) / (self.worth + 1)
        standard_error = np.sqrt(smoothed * (1 - smoothed) / (self.worth + 2))
        middle = np.median(draws, axis=(0, 1))
        # Any prior may draw a rate towards one half by half a response each way.
        gap = np.abs(middle - middle.clip(*np.sort([self.rate, smoothed], axis=0)))
        matters = np.abs(middle - self.rate) > MISS_RATE
        return np.flatnonzero((gap > MISS_SE * standard_error) & matters).tolist()

    def widened(self, draws: Floats) -> Floats:
        """Stretch each side of each rate's draws, in log odds, until it reaches `limits`."""
        log_odds = logit(draws.clip(_CERTAIN, 1 - _CERTAIN))
        middle, *ends = np.quantile(log_odds, [0.5, TAIL, 1 - TAIL], axis=(0, 1))
        needed = (logit(self.limits.T) - middle) / (ends - middle)
        down, up = np.where(np.isfinite(needed), np.maximum(needed, 1), 1)  # 0 and 1 ask nothing
        return expit(middle + np.where(log_odds < middle, down, up) * (log_odds - middle))
