"""Does a look to the target go with choosing it, trial by trial?

With one trial each, people are compared, by Fisher's exact test. With repeated trials each person
is compared with themselves, and with the target on the same side. Otherwise someone who is good at
both, or who looks and points to the left whatever happens, would pass for a prediction.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from whichside.modelling.classical.rates import CodedResponses, Ints, paired_trials
from whichside.modelling.intervals import Z_95, Interval


@dataclass(frozen=True)
class PredictionTest:
    """`odds_ratio` is Mantel and Haenszel's. `informative` people varied in gaze and choice."""

    task: str
    n: int
    within_participants: bool
    informative: int
    choice_after_target_gaze: float
    choice_after_other_gaze: float
    odds_ratio: float
    low: float
    high: float
    p: float


def prediction_tests(coded: CodedResponses, target_side: Ints) -> list[PredictionTest]:
    return [
        _test(task, gaze, choice, coded.participant[rows], target_side[rows])
        for task, rows, gaze, choice in paired_trials(coded)
        if len(rows)
    ]


def _test(task: str, gaze: Ints, choice: Ints, who: Ints, side: Ints) -> PredictionTest:
    is_within = 2 * len(np.unique(who)) <= len(who)
    if not is_within:  # the few repeats would not be independent
        once = np.unique(who, return_index=True)[1]
        gaze, choice, who, side = gaze[once], choice[once], 0 * once, 0 * once
    strata, stratum = np.unique(np.stack([who, side]), axis=1, return_inverse=True)
    cells = np.bincount(4 * stratum.ravel() + 2 * gaze + choice, minlength=4 * strata.shape[1])
    neither, choice_only, gaze_only, both = cells.reshape(-1, 4).T
    n = neither + choice_only + gaze_only + both
    alike, unlike = both * neither / n, gaze_only * choice_only / n
    # Sato (1990): alike - odds_ratio × unlike has the variance odds_ratio × spread.
    spread = (((both + neither + 1) * unlike + (gaze_only + choice_only + 1) * alike) / n).sum()
    r, s = (np.bincount(strata[0], part) for part in (alike, unlike))
    between_people = float(s @ s), -2 * float(r @ s), float(r @ r)
    variances = [(0.0, float(spread), 0.0), *[between_people] * is_within]
    limits = [_limits(r.sum(), s.sum(), *variance) for variance in variances]
    if not spread:
        p = math.nan
    elif is_within:
        p = math.erfc(abs(r.sum() - s.sum()) / math.sqrt(2 * max(map(math.fsum, variances))))
    else:
        p = _fisher(int(both[0]), int(gaze.sum()), int(choice.sum()), len(gaze))
    return PredictionTest(
        task,
        len(gaze),
        is_within,
        int((r + s > 0).sum()) if is_within else len(gaze) * bool(spread),
        _rate(choice[gaze == 1]),
        _rate(choice[gaze == 0]),
        float(r.sum() / s.sum()) if s.any() else math.inf if r.any() else math.nan,
        min(low for low, _ in limits),
        max(high for _, high in limits),
        p,
    )


def _rate(responses: Ints) -> float:
    return float(responses.mean()) if len(responses) else math.nan


def _limits(r: float, s: float, square: float, linear: float, constant: float) -> Interval:
    """Return the odds ratios x at which r - x s is within 1.96 SD of 0, given its variance in x."""
    a, b, c = s * s - Z_95**2 * square, -2 * r * s - Z_95**2 * linear, r * r - Z_95**2 * constant
    roots = sorted(x.real for x in np.roots([a, b, c]) if not x.imag and x.real > 0)
    low = roots[0] if c > 0 and roots else 0.0
    return float(low), float(roots[-1]) if a > 0 and roots else math.inf


def _fisher(both: int, gazes: int, choices: int, n: int) -> float:
    """Return the chance of a table with these margins that is no more probable than this one."""
    possible = np.arange(max(0, gazes + choices - n), min(gazes, choices) + 1)
    cells = [possible, gazes - possible, choices - possible, n - gazes - choices + possible]
    chances = special.softmax(-special.gammaln(np.array(cells) + 1).sum(axis=0))
    return min(1.0, float(chances[chances <= chances[both - possible[0]] * (1 + 1e-7)].sum()))
