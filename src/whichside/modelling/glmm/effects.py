"""What a paper reports of a model: coefficients, cells and contrasts, each with an interval.

All of them are weighted sums of the coefficients. Each method of testing, the bootstrap and the
posterior say in their own way how uncertain such a sum is.
"""

import math
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from whichside.modelling.glmm.families import Binomial, Family
from whichside.modelling.glmm.inference.cells import Cell, cells_of, pairs_between, population_rate
from whichside.modelling.glmm.inference.methods import Uncertain
from whichside.modelling.glmm.specification.columns import Floats
from whichside.modelling.glmm.specification.design import Design
from whichside.modelling.glmm.specification.rank import left_out
from whichside.modelling.intervals import Interval, rate_limits
from whichside.modelling.multiplicity import holm, tukey

if TYPE_CHECKING:
    from whichside.modelling.glmm.fit import MixedFit

_LARGEST_LOG_ODDS = 700  # whose exponential still fits in a float


@dataclass(frozen=True)
class Sum:
    """One with no finite estimate is infinite or NaN. Its odds ratios suit only a logit link."""

    estimate: float
    se: float
    low: float
    high: float
    statistic: float
    df: float
    p: float

    @property
    def z(self) -> float:
        return self.statistic

    t = z

    @property
    def odds_ratio(self) -> float:
        return _odds(self.estimate)

    @property
    def odds_ratio_low(self) -> float:
        return _odds(self.low)

    @property
    def odds_ratio_high(self) -> float:
        return _odds(self.high)

    def to_dict(self, family: Family) -> dict[str, Any]:
        own = asdict(self)
        own["t" if family.continuous else "z"] = own.pop("statistic")
        ratios = ("odds_ratio", "odds_ratio_low", "odds_ratio_high")
        return own | {key: getattr(self, key) for key in ratios if family.link_name == "logit"}


@dataclass(frozen=True)
class Coefficient(Sum):
    term: str


@dataclass(frozen=True)
class Mean(Sum):
    """A cell's estimated mean. Its test is against the fit's `chance`, if there is one."""

    cell: dict[str, str]
    n: int
    observed: float


@dataclass(frozen=True)
class Contrast(Sum):
    """`level` minus `versus`, on the link's scale. The limits are not adjusted."""

    factor: str
    level: str
    versus: str
    within: dict[str, str]
    p_holm: float
    p_tukey: float


@dataclass(frozen=True)
class Rate:
    """`rate` and its limits are for a typical group, whose random effects are zero.

    `population` is the mean over groups, which lies nearer one half, as `observed` does. That has
    limits of its own where the participants are known.
    """

    cell: dict[str, str]
    n: int
    observed: float
    observed_low: float
    observed_high: float
    rate: float
    low: float
    high: float
    population: float


@dataclass(frozen=True)
class SdInterval:
    group: str
    term: str
    sd: float
    low: float
    high: float


@dataclass(frozen=True)
class Effects:
    """A binomial model has `rates`, and a model of measurements `means`."""

    coefficients: list[Coefficient]
    rates: list[Rate]
    means: list[Mean]
    contrasts: list[Contrast]


class Targets:
    """The sums to be estimated for a design: `weights` has a row for each."""

    def __init__(self, design: Design) -> None:
        self.design = design
        kept = np.flatnonzero(~left_out(design.standardiser))
        self.terms = [design.names[at] for at in kept]
        self.cells = cells_of(design)
        self.pairs = pairs_between(design, self.cells)
        sums = [cell.weights for cell in self.cells] + [pair.weights for pair in self.pairs]
        self.weights = np.vstack([np.eye(len(design.names))[kept], *sums])
        self.offset = float(np.average(design.offset, weights=design.outcome.trials))

    def effects(
        self, family: Family, found: Uncertain, factors: list[Floats], chance: float | None = None
    ) -> Effects:
        """`factors` are those of the random terms' covariances."""
        rows = np.array(found).T
        terms, cells, pairs = np.split(rows, np.cumsum([len(self.terms), len(self.cells)]))
        cells[:, [0, 2, 3]] += self.offset
        return Effects(
            [Coefficient(*row, name) for name, row in zip(self.terms, terms.tolist(), strict=True)],
            self._rates(family, cells, factors) if isinstance(family, Binomial) else [],
            self._means(cells, chance) if family.continuous else [],
            self._contrasts(pairs, family.continuous),
        )

    def _contrasts(self, rows: Floats, with_tukey: bool) -> list[Contrast]:
        contrasts = []
        for pair, row, p_holm in zip(self.pairs, rows.tolist(), holm(rows[:, -1]), strict=True):
            p_tukey = tukey(row[4], pair.n_levels, row[5]) if with_tukey else math.nan
            named = pair.factor, pair.level, pair.versus, pair.within
            contrasts.append(Contrast(*row, *named, float(p_holm), p_tukey))
        return contrasts

    def _means(self, rows: Floats, chance: float | None) -> list[Mean]:
        from scipy.special import stdtr

        rows[:, 4] = np.nan if chance is None else (rows[:, 0] - chance) / rows[:, 1]
        rows[:, 6] = 2 * stdtr(rows[:, 5], -np.abs(rows[:, 4]))
        return [
            Mean(*row, cell.levels, len(cell.rows), self._observed(cell))
            for cell, row in zip(self.cells, rows.tolist(), strict=True)
        ]

    def _rates(self, family: Binomial, rows: Floats, factors: list[Floats]) -> list[Rate]:
        design, variance = self.design, np.zeros(len(self.design.rows))
        for term, factor in zip(design.random, factors, strict=True):
            variance += ((factor.T @ term.z) ** 2).sum(axis=0)
        rates = []
        for cell, row in zip(self.cells, rows, strict=True):
            trials = design.outcome.trials[cell.rows]
            sd = np.sqrt(np.average(variance[cell.rows], weights=trials))
            observed = self._observed(cell), *self._observed_limits(cell)
            typical = family.mean(row[[0, 2, 3]]).tolist()
            population = float(population_rate(family.link, row[0], sd))
            rates.append(Rate(cell.levels, int(trials.sum()), *observed, *typical, population))
        return rates

    def _observed(self, cell: Cell) -> float:
        outcome = self.design.outcome
        return float(outcome.totals[cell.rows].sum() / outcome.trials[cell.rows].sum())

    def _observed_limits(self, cell: Cell) -> Interval:
        unit, outcome = self.design.unit, self.design.outcome.take(cell.rows)
        if unit is None:
            return math.nan, math.nan
        ones, trials = (np.bincount(unit[cell.rows], n) for n in (outcome.totals, outcome.trials))
        return rate_limits(ones[trials > 0], trials[trials > 0])


def sd_intervals(design: Design, figures: Floats) -> list[SdInterval]:
    """Name the columns of `figures`, whose rows are the random effects' SDs and their limits."""
    names = [(term.group_name, name) for term in design.random for name in term.names]
    return [SdInterval(*name, *row) for name, row in zip(names, figures.T.tolist(), strict=True)]


def effects_of(fit: "MixedFit") -> Effects:
    """Return the fit's coefficients, its rates or means, and its contrasts, with 95% intervals."""
    if fit.bootstrap:
        return fit.bootstrap.effects
    targets = Targets(fit.design)
    factors = [term.factor for term in fit.estimate.random]
    return targets.effects(fit.family, fit.method.sums(targets.weights), factors, fit.chance)


def _odds(log_odds: float) -> float:
    return math.inf if log_odds > _LARGEST_LOG_ODDS else math.exp(log_odds)
