"""The two kinds of response. Formula, design, optimiser and report are the same for both."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from whichside.errors import InputError, ModelError
from whichside.modelling.glmm.likelihood.binomial import estimate_binomial
from whichside.modelling.glmm.likelihood.estimate import Estimate
from whichside.modelling.glmm.likelihood.gaussian import estimate_gaussian
from whichside.modelling.glmm.likelihood.links import LINKS, Link
from whichside.modelling.glmm.specification.columns import Floats
from whichside.modelling.glmm.specification.design import Design
from whichside.modelling.glmm.specification.outcome import Outcome
from whichside.modelling.threads import one_thread

MAX_NODES = 100  # as in lme4


@dataclass(frozen=True)
class Binomial:
    """Successes out of trials. `n_nodes` is for quadrature; 1 is Laplace's approximation."""

    name: ClassVar[str] = "binomial"
    continuous: ClassVar[bool] = False
    link: Link = LINKS["logit"]
    n_nodes: int = 1

    def __post_init__(self) -> None:
        if self.n_nodes not in range(1, MAX_NODES + 1):
            raise InputError(f"Quadrature takes from 1 to {MAX_NODES} nodes; not {self.n_nodes}.")

    @property
    def link_name(self) -> str:
        return self.link.name

    def estimate(self, design: Design, near: Estimate | None = None) -> Estimate:
        if self.n_nodes > 1 and [len(term.names) for term in design.random] not in ([], [1]):
            raise ModelError(
                "As in lme4, quadrature needs a model with just one random effect, such as "
                "(1 | participant). Leave --agq out to use Laplace's approximation."
            )
        with one_thread(), np.errstate(all="ignore"):
            return estimate_binomial(design, self.link, self.n_nodes, near)

    def mean(self, eta: Floats) -> Floats:
        return self.link.rate(eta)

    def score(self, outcome: Outcome, eta: Floats, sigma: float) -> tuple[Floats, Floats]:
        """Return the slope of each row's log-likelihood in `eta`, and that slope's variance."""
        rows = self.link.rows(eta, outcome.totals, outcome.trials - outcome.totals)
        return rows.score, rows.information(outcome.trials)

    def draw(
        self, outcome: Outcome, means: Floats, sigma: float, rng: np.random.Generator
    ) -> Outcome:
        if (outcome.trials % 1).any():
            raise ModelError("Responses can be simulated only if their weights are whole numbers.")
        successes = rng.binomial(outcome.trials.astype(np.int64), means)
        return replace(outcome, totals=successes.astype(float))


@dataclass(frozen=True)
class Gaussian:
    """Measurements with normal residuals, and the identity for a link."""

    name: ClassVar[str] = "gaussian"
    continuous: ClassVar[bool] = True
    link_name: ClassVar[str] = "identity"
    reml: bool = True

    def estimate(self, design: Design, near: Estimate | None = None) -> Estimate:
        with one_thread(), np.errstate(all="ignore"):
            return estimate_gaussian(design, self.reml)

    def mean(self, eta: Floats) -> Floats:
        return eta

    def score(self, outcome: Outcome, eta: Floats, sigma: float) -> tuple[Floats, Floats]:
        return (outcome.totals - outcome.trials * eta) / sigma**2, outcome.trials / sigma**2

    def draw(
        self, outcome: Outcome, means: Floats, sigma: float, rng: np.random.Generator
    ) -> Outcome:
        noise = rng.normal(0, sigma * np.sqrt(outcome.trials))
        return replace(outcome, totals=outcome.trials * means + noise)


type Family = Binomial | Gaussian
