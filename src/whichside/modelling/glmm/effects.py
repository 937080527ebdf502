"""What a paper reports of a model: coefficients, cells and contrasts, each with an interval.

All of them are weighted sums of the coefficients. Each method of testing, the bootstrap and the
posterior say in their own way how uncertain such a sum is.
"""

import math
from dataclasses import asdict, dataclass
from typing import Any, Protocol

import numpy as np

from whichside.modelling.glmm.families import Binomial, Family
from whichside.modelling.glmm.inference.cells import Cell, cells_of, pairs_between, population_rate
from whichside.modelling.glmm.inference.methods import Method, Uncertain, t_tests
from whichside.modelling.glmm.likelihood.estimate import Estimate
from whichside.modelling.glmm.specification.columns import Floats
from whichside.modelling.glmm.specification.design import Design
from whichside.modelling.glmm.specification.rank import left_out
from whichside.modelling.intervals import participants_mean
from whichside.modelling.multiplicity import holm, tukey

_LARGEST_LOG_ODDS = 700  # whose exponential still fits in a float
_ON_THE_SCALE = ("estimate", "low", "high")

type Rows = list[dict[str, Any]]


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

    `population` is the mean over groups, which lies nearer one half, as the `observed` share of
    responses does. `participant_mean` weighs everyone alike, where the participants are known.
    """

    cell: dict[str, str]
    n: int
    observed: float
    participant_mean: float
    participant_low: float
    participant_high: float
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


@dataclass(frozen=True)
class Bootstrap:
    """Only the limits in `effects` are the bootstrap's: standard errors and tests stay the fit's.

    A replicate with separation counts with its infinite estimates, so a limit can be infinite.
    """

    effects: Effects
    sds: list[SdInterval]
    replicates: int
    failed: int
    unbounded: int
    seed: int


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
        rows, first_pair = found.rows(), len(self.terms) + len(self.cells)
        cells = [
            row | {key: row[key] + self.offset for key in _ON_THE_SCALE}
            for row in rows[len(self.terms) : first_pair]
        ]
        return Effects(
            [Coefficient(**row, term=name) for name, row in zip(self.terms, rows, strict=False)],
            self._rates(family, cells, factors) if isinstance(family, Binomial) else [],
            self._means(cells, chance) if family.continuous else [],
            self._contrasts(rows[first_pair:], family.continuous),
        )

    def _contrasts(self, rows: Rows, with_tukey: bool) -> list[Contrast]:
        adjusted = holm(np.array([row["p"] for row in rows])).tolist()
        return [
            Contrast(
                **row,
                factor=pair.factor,
                level=pair.level,
                versus=pair.versus,
                within=pair.within,
                p_holm=p_holm,
                p_tukey=tukey(row["statistic"], pair.n_levels, row["df"])
                if with_tukey
                else math.nan,
            )
            for pair, row, p_holm in zip(self.pairs, rows, adjusted, strict=True)
        ]

    def _means(self, rows: Rows, chance: float | None) -> list[Mean]:
        values, errors, df = (np.array([r[key] for r in rows]) for key in ("estimate", "se", "df"))
        tests = t_tests(values, errors, df, math.nan if chance is None else chance).rows()
        return [
            Mean(
                **test | {key: row[key] for key in _ON_THE_SCALE},
                cell=cell.levels,
                n=len(cell.rows),
                observed=self._observed(cell),
            )
            for cell, row, test in zip(self.cells, rows, tests, strict=True)
        ]

    def _rates(self, family: Binomial, rows: Rows, factors: list[Floats]) -> list[Rate]:
        design, variance = self.design, np.zeros(len(self.design.rows))
        for term, factor in zip(design.random, factors, strict=True):
            variance += ((factor.T @ term.z) ** 2).sum(axis=0)
        rates = []
        for cell, row in zip(self.cells, rows, strict=True):
            trials, eta = (
                design.outcome.trials[cell.rows],
                np.array([row[k] for k in _ON_THE_SCALE]),
            )
            sd = np.sqrt(np.average(variance[cell.rows], weights=trials))
            observed = self._observed(cell), *self._by_participant(cell)
            rate, low, high = family.mean(eta).tolist()
            mean = float(population_rate(family.link, eta[0], sd))
            rates.append(Rate(cell.levels, int(trials.sum()), *observed, rate, low, high, mean))
        return rates

    def _observed(self, cell: Cell) -> float:
        outcome = self.design.outcome
        return float(outcome.totals[cell.rows].sum() / outcome.trials[cell.rows].sum())

    def _by_participant(self, cell: Cell) -> tuple[float, float, float]:
        unit, outcome = self.design.unit, self.design.outcome.take(cell.rows)
        if unit is None:
            return math.nan, math.nan, math.nan
        ones, trials = (np.bincount(unit[cell.rows], n) for n in (outcome.totals, outcome.trials))
        mean = participants_mean(ones[trials > 0], trials[trials > 0])
        return mean.rate, *mean.limits


@dataclass(frozen=True, match_args=False)
class Fitted(Protocol):
    """The parts of a fit that its effects rest on."""

    design: Design
    family: Family
    estimate: Estimate
    method: Method
    chance: float | None
    bootstrap: Bootstrap | None


def effects_of(fit: Fitted) -> Effects:
    """Return the fit's coefficients, rates or means, and contrasts, with their intervals."""
    if fit.bootstrap:
        return fit.bootstrap.effects
    targets, factors = Targets(fit.design), [term.factor for term in fit.estimate.random]
    return targets.effects(fit.family, fit.method.sums(targets.weights), factors, fit.chance)


def sd_intervals(design: Design, figures: Floats) -> list[SdInterval]:
    """Name the columns of `figures`, whose rows are the random effects' SDs and their limits."""
    names = [(term.group_name, name) for term in design.random for name in term.names]
    return [SdInterval(*name, *row) for name, row in zip(names, figures.T.tolist(), strict=True)]


def _odds(log_odds: float) -> float:
    return math.inf if log_odds > _LARGEST_LOG_ODDS else math.exp(log_odds)
