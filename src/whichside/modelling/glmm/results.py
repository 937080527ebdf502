"""A fitted model's results, under the names that lme4 and lmerTest give them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise as in_pairs
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from whichside.modelling.glmm.advice import on_formula, on_residuals, on_words_among_numbers
from whichside.modelling.glmm.diagnose import Diagnosis, diagnose
from whichside.modelling.glmm.effects import (
    Bootstrap,
    Coefficient,
    Contrast,
    Effects,
    Mean,
    Rate,
    effects_of,
)
from whichside.modelling.glmm.families import Binomial, Family, Gaussian
from whichside.modelling.glmm.inference.methods import Method, Satterthwaite, Wald
from whichside.modelling.glmm.inference.terms import TermTest, term_tests
from whichside.modelling.glmm.likelihood.estimate import Estimate
from whichside.modelling.glmm.specification.columns import Floats
from whichside.modelling.glmm.specification.design import Design

if TYPE_CHECKING:
    from whichside.modelling.glmm.evidence import BayesFactor  # which loads SciPy

UNRELIABLE = "unreliable, since Laplace's approximation is poor for random effects this large"


@dataclass(frozen=True)
class RandomEffects:
    """A correlation with an effect that does not vary is NaN."""

    group: str
    terms: list[str]
    sd: list[float]
    corr: list[list[float]]

    @classmethod
    def of(cls, group: str, terms: tuple[str, ...], factor: Floats) -> "RandomEffects":
        sd = np.sqrt((factor**2).sum(axis=1))
        unit = factor / np.where(sd > 0, sd, np.nan)[:, None]
        correlation = np.clip(unit @ unit.T, -1, 1)
        np.fill_diagonal(correlation, 1)
        return cls(group, list(terms), sd.tolist(), correlation.tolist())


@dataclass(frozen=True)
class ComparedModel:
    """The test is against the row above. Where there is none, `note` says why."""

    model: str
    formula: str
    npar: int
    AIC: float
    BIC: float
    logLik: float
    chisq: float | None = None
    df: int | None = None
    p: float | None = None
    note: str = ""

    @property
    def sound_p(self) -> float:
        return math.nan if self.p is None or self.note == UNRELIABLE else self.p


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """Each figure is worked out when it is first read.

    `method` makes its tests and intervals. `origin` says who chose the formula, and `notes` why it
    is not the first choice.
    """

    design: Design
    family: Family
    estimate: Estimate
    method: Method
    origin: Literal["formula", "default", "paper"] = "formula"
    notes: Sequence[str] = ()
    chance: float | None = None
    comparison: Sequence[ComparedModel] = ()
    bootstrap: Bootstrap | None = None
    bayes_factors: "Sequence[BayesFactor]" = ()
    table: pd.DataFrame | None = None
    notice: str = ""

    @property
    def formula(self) -> str:
        return self.design.formula.text

    @cached_property
    def fixed(self) -> list[Coefficient]:
        return self.bootstrap.effects.coefficients if self.bootstrap else self._fixed(self.method)

    @cached_property
    def fixed_as_in_r(self) -> list[Coefficient]:
        """With lme4's or lmerTest's tests, where `fixed` has those by participant."""
        return self._fixed(usual_method(self.family, self.estimate))

    def _fixed(self, method: Method) -> list[Coefficient]:
        kept = np.flatnonzero(~self.estimate.aliased)
        rows = method.sums(np.eye(len(self.design.names))[kept]).rows()
        names = [self.design.names[at] for at in kept]
        return [Coefficient(**row, term=name) for name, row in zip(names, rows, strict=True)]

    @cached_property
    def random(self) -> list[RandomEffects]:
        return [
            RandomEffects.of(term.group_name, term.names, part.factor)
            for term, part in zip(self.design.random, self.estimate.random, strict=True)
        ]

    @cached_property
    def type3(self) -> list[TermTest]:
        return term_tests(self.design, self.family, self.method)

    @cached_property
    def effects(self) -> Effects:
        return effects_of(self)

    @property
    def rates(self) -> list[Rate]:
        return self.effects.rates

    @property
    def means(self) -> list[Mean]:
        return self.effects.means

    @property
    def pairwise(self) -> list[Contrast]:
        return self.effects.contrasts

    @property
    def interaction_test(self) -> ComparedModel | None:
        """The paper's models test the interaction by comparison with a model that has none."""
        for above, row in in_pairs(self.comparison if self.origin == "paper" else ()):
            if row.formula == self.formula and above.model.endswith("no_interaction"):
                return row
        return None

    @property
    def headline(self) -> dict[str, float]:
        """The p-value that the summary gives for each term, such as "task:measure"."""
        found = {":".join(test.variables): test.p for test in self.type3}
        if self.interaction_test:
            found[list(found)[-1]] = self.interaction_test.sound_p
        return found

    @cached_property
    def diagnoses(self) -> list[Diagnosis]:
        return diagnose(self.design, self.estimate, self.family, self.method.name == "participant")

    @property
    def messages(self) -> list[str]:
        return [*self.notes, *(diagnosis.message for diagnosis in self.diagnoses)]

    @property
    def advice(self) -> list[str]:
        advice = list(on_words_among_numbers(self.design)) if self.origin == "formula" else []
        if self.family.continuous and self.converged:
            advice += on_residuals(self.design, self.scaled_residuals)
        if self.method.name != "participant" and self.origin == "formula":
            advice += on_formula(self.design)
        return advice

    @property
    def REML(self) -> bool:
        return isinstance(self.family, Gaussian) and self.family.reml

    @property
    def nAGQ(self) -> int:
        return self.family.n_nodes if isinstance(self.family, Binomial) else 1

    @property
    def sigma(self) -> float:
        return self.estimate.sigma

    @property
    def logLik_full(self) -> float:
        return self.estimate.log_likelihood

    @property
    def logLik(self) -> float:
        """With quadrature and counts, lme4 leaves a constant out of this, `AIC` and `BIC`."""
        omitted = self.design.outcome.saturated_log_likelihood() if self.nAGQ > 1 else 0.0
        return self.logLik_full - omitted

    @property
    def df(self) -> int:
        covariances = sum(math.comb(len(term.names) + 1, 2) for term in self.design.random)
        return len(self.estimate.standardiser) + covariances + self.family.continuous

    @property
    def AIC(self) -> float:
        return 2 * self.df - 2 * self.logLik

    @property
    def BIC(self) -> float:
        return math.log(self.n_obs) * self.df - 2 * self.logLik

    @property
    def converged(self) -> bool:
        return self.estimate.converged

    @property
    def singular(self) -> bool:
        return any(term.singular for term in self.estimate.random)

    @property
    def n_obs(self) -> int:
        return int(self.design.complete.sum())

    @property
    def n_dropped(self) -> int:
        return len(self.design.complete) - self.n_obs

    @property
    def n_groups(self) -> dict[str, int]:
        return {term.group_name: len(term.group.levels) for term in self.design.random}

    @cached_property
    def conditional_modes(self) -> dict[str, pd.DataFrame]:
        """For each grouping factor, a row for each level and a column for each effect."""
        parts: dict[str, list[pd.DataFrame]] = {}
        for term, found in zip(self.design.random, self.estimate.random, strict=True):
            levels = pd.Index(term.group.levels, name="level")
            frame = pd.DataFrame(found.modes, levels, list(term.names))
            parts.setdefault(term.group_name, []).append(frame)
        return {group: pd.concat(frames, axis=1) for group, frames in parts.items()}

    @cached_property
    def fitted(self) -> Floats:
        """The rate or mean of each row that was used, given its groups' conditional modes."""
        means = self.family.mean(self.estimate.linear_predictor(self.design))
        return np.where(self.estimate.separated_rows, self.design.outcome.values, means)

    @property
    def scaled_residuals(self) -> Floats:
        outcome, fitted = self.design.outcome, self.fitted
        variance = self.sigma**2 if self.family.continuous else fitted * (1 - fitted)
        return (outcome.values - fitted) * np.sqrt(outcome.trials / np.maximum(variance, 1e-290))


def usual_method(family: Family, found: Estimate) -> Method:
    return Satterthwaite(found) if family.continuous else Wald(found)
