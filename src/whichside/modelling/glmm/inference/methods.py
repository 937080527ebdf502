"""The tests that lme4 and lmerTest make: Wald's for rates, and Satterthwaite's for measurements."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from whichside.modelling.glmm.likelihood.estimate import Estimate
from whichside.modelling.glmm.specification.columns import Floats
from whichside.modelling.intervals import TAIL, Z_95


class Uncertain(NamedTuple):
    """Values on the link's scale, with 95% limits. `p` is NaN where there is no test.

    `statistic` is z where `df` is infinite, and otherwise t.
    """

    estimate: Floats
    se: Floats
    low: Floats
    high: Floats
    statistic: Floats
    df: Floats
    p: Floats

    def rows(self) -> list[dict[str, Any]]:
        """Return each value's figures by name."""
        return [dict(zip(self._fields, row, strict=True)) for row in np.array(self).T.tolist()]


class JointTest(NamedTuple):
    """With infinite `df2`, `F` times `df1` is a chi-square."""

    F: float = math.nan
    df1: float = math.nan
    df2: float = math.nan
    p: float = math.nan


class Method(Protocol):
    name: ClassVar[str]

    def sums(self, weights: Floats) -> Uncertain:
        """Estimate each row of `weights` times the coefficients, and test it against zero."""

    def joint(self, weights: Floats) -> JointTest:
        """Test whether all those sums are zero."""


@dataclass(frozen=True)
class Wald:
    name: ClassVar[str] = "wald"
    estimate: Estimate

    def sums(self, weights: Floats) -> Uncertain:
        values, errors = self.estimate.combine(weights)
        z = values / np.where(errors > 0, errors, np.nan)
        p = np.array([math.erfc(abs(value) / math.sqrt(2)) for value in z.tolist()])
        low, high = values - Z_95 * errors, values + Z_95 * errors
        return Uncertain(values, errors, low, high, z, np.full(len(z), np.inf), p)

    def joint(self, weights: Floats) -> JointTest:
        values, errors = self.estimate.combine(weights)
        if not (errors > 0).all():
            return JointTest()
        covariance = weights @ self.estimate.covariance @ weights.T
        chisq = float(values @ np.linalg.solve(covariance, values))
        return JointTest(chisq / len(values), len(values), math.inf, chisq_p(chisq, len(values)))


@dataclass(frozen=True)
class Satterthwaite:
    """A variance that is known to within a share s of itself has 2 / s² degrees of freedom."""

    name: ClassVar[str] = "satterthwaite"
    estimate: Estimate

    def sums(self, weights: Floats) -> Uncertain:
        values, errors = self.estimate.combine(weights)
        ways = np.array(self.estimate.covariance_errors)
        doubt = (((weights @ ways) * weights).sum(axis=2) ** 2).sum(axis=0)
        return t_tests(values, errors, 2 * errors**4 / np.where(doubt > 0, doubt, np.nan))

    def joint(self, weights: Floats) -> JointTest:
        """Fai and Cornelius's F, from the t-tests of independent sums."""
        _, axes = np.linalg.eigh(weights @ self.estimate.covariance @ weights.T)
        parts, df1 = self.sums(axes.T @ weights), len(weights)
        if np.isnan(parts.p).any():
            return JointTest()
        if np.ptp(parts.df) < 1e-8:
            df2 = parts.df[0]
        else:
            df2 = 2 + df1 / (1 / (parts.df - 2)).sum() if parts.df.min() > 2 else 2.0
        return f_test((parts.statistic**2).mean(), df1, df2)


def t_tests(values: Floats, errors: Floats, df: Floats, null: float = 0.0) -> Uncertain:
    from scipy.special import stdtr, stdtrit  # slow to load, and Wald's tests do without

    t, half = (values - null) / np.where(errors > 0, errors, np.nan), stdtrit(df, 1 - TAIL) * errors
    return Uncertain(values, errors, values - half, values + half, t, df, 2 * stdtr(df, -np.abs(t)))


def f_test(ratio: float, df1: float, df2: float) -> JointTest:
    from scipy.special import fdtrc

    return JointTest(float(ratio), df1, float(df2), float(fdtrc(df1, df2, ratio)))


def chisq_p(chisq: float, df: int) -> float:
    """The upper tail, which for whole degrees of freedom is a short sum."""
    half = max(chisq / 2, 1e-300)
    powers = [df / 2 - step for step in range(1, df // 2 + 1)]
    tail = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, tail + df % 2 * math.erfc(math.sqrt(half)))
