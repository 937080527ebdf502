"""New responses from a model whose parameters are known."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from whichside.errors import ModelError
from whichside.modelling.glmm.families import Family
from whichside.modelling.glmm.fit import MixedFit
from whichside.modelling.glmm.specification.columns import Floats
from whichside.modelling.glmm.specification.design import Design

MAX_SIMULATIONS = 100_000


@dataclass(frozen=True, eq=False)
class Truth:
    """Each of `factors` times its transpose is the covariance of one random term."""

    family: Family
    beta: Floats
    factors: list[Floats]
    sigma: float = 1.0

    @classmethod
    def of(cls, fit: MixedFit) -> Self:
        found = fit.estimate
        if found.separated_rows.any():
            raise ModelError(
                "Nothing can be simulated from this fit, because a cell is unanimous and so has no "
                "finite log odds. For power, state the rates that you expect with --rates; for "
                "intervals, use --bayes."
            )
        if not fit.converged:
            raise ModelError(f"Nothing can be simulated from this fit. {fit.diagnoses[0].message}")
        return cls(fit.family, found.beta, [term.factor for term in found.random], found.sigma)

    def draw_means(self, design: Design, rng: np.random.Generator) -> Floats:
        """Return each row's rate or mean, with new random effects for every group."""
        eta = self.beta @ design.x + design.offset
        for term, factor in zip(design.random, self.factors, strict=True):
            effects = factor @ rng.standard_normal((factor.shape[1], len(term.group.levels)))
            eta += np.einsum("ai,ai->i", term.z, effects[:, term.group.codes])
        return self.family.mean(eta)
