"""What the search for a maximum finds in either family: numbers only, in the design's own units."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from whichside.errors import ModelError
from whichside.modelling.glmm.likelihood.blocks import Grouping, Layout
from whichside.modelling.glmm.likelihood.optimise import principal_axes
from whichside.modelling.glmm.likelihood.separation import Separation
from whichside.modelling.glmm.specification.columns import Flags, Floats, Ints
from whichside.modelling.glmm.specification.design import Design
from whichside.modelling.glmm.specification.rank import left_out

SINGULAR_SD = 1e-4  # lme4's threshold, here for standardised predictors
BROKE_DOWN = (
    "The fit did not converge: its arithmetic broke down. Look for an extreme value in a "
    "predictor or an offset, or simplify the random terms."
)


@dataclass(frozen=True, eq=False)
class TermEstimate:
    """`factor @ factor.T` is the covariance. `modes` has a row for each level of the group."""

    factor: Floats
    modes: Floats
    singular: bool

    @property
    def sd(self) -> Floats:
        return np.sqrt((self.factor**2).sum(axis=1))


@dataclass(frozen=True, eq=False)
class Estimate:
    """Under separation `beta` is only one of many solutions: read it through `combine`.

    `sigma` is the residual SD of a measurement. `covariance_errors` are independent ways in which
    `covariance` may itself be off, each by one standard error.
    """

    beta: Floats
    covariance: Floats
    covariance_given_theta: Floats
    random: tuple[TermEstimate, ...]
    log_likelihood: float
    converged: bool
    ran_away: bool
    standardiser: Floats
    separated_rows: Flags
    separation: Separation | None = None
    sigma: float = 1.0
    covariance_errors: Sequence[Floats] = ()

    @property
    def aliased(self) -> Flags:
        return left_out(self.standardiser)

    def combine(self, weights: Floats) -> tuple[Floats, Floats]:
        """Return each row of `weights` times the coefficients, and its standard error.

        A value that separation drives off is infinite, one that it leaves open is NaN, and
        neither has a standard error. Nor has any value of a fit that did not converge.
        """
        values = weights @ self.beta
        errors = np.sqrt(np.maximum(((weights @ self.covariance) * weights).sum(axis=1), 0))
        if not self.converged:
            errors[:] = np.nan
        if self.separation is None:
            return values, errors
        standard, known = weights @ self.standardiser.T, self.separation.known
        size = np.linalg.norm(standard, axis=1)
        outside = standard - (standard @ known.T / (known**2).sum(axis=1)) @ known
        unknown = np.linalg.norm(outside, axis=1) > 1e-6 * size
        drift = outside @ self.separation.escape
        limits = np.where(np.abs(drift) > 1e-6 * size, np.copysign(np.inf, drift), np.nan)
        return np.where(unknown, limits, values), np.where(unknown, np.nan, errors)

    def linear_predictor(self, design: Design) -> Floats:
        """Return each row's, given its groups' conditional modes."""
        eta = self.beta @ design.x + design.offset
        for term, found in zip(design.random, self.random, strict=True):
            eta += np.einsum("ai,ia->i", term.z, found.modes[term.group.codes])
        return eta


class RandomPart:
    """The random terms of some rows of a design, with each term's columns turned by `changes`.

    `blocks` are the terms' places along the diagonal of Lambda.
    """

    def __init__(self, design: Design, changes: Sequence[Floats], rows: Ints) -> None:
        widths = [len(change) for change in changes]
        if not all(widths):
            name = design.random[widths.index(0)].names[0]
            raise ModelError(f"{name} is zero in every row, so it can have no random slope.")
        self.changes = changes
        self.blocks = [slice(*ends) for ends in pairwise(accumulate(widths, initial=0))]
        groups = [term.group.take(rows) for term in design.random]
        self.layout = Layout(
            [Grouping(g.codes, len(g.levels), w) for g, w in zip(groups, widths, strict=True)]
        )
        self.seen = [
            np.bincount(term.group.codes[rows], minlength=len(term.group.levels)) > 0
            for term in design.random
        ]

    def estimates(self, factor: Floats, u: Floats, sigma: float = 1.0) -> tuple[TermEstimate, ...]:
        found = []
        terms = zip(self.blocks, self.layout.slots, self.changes, self.seen, strict=True)
        for block, slots, change, seen in terms:
            axes, sds, turn = principal_axes(factor[block, block])
            sds[sds < SINGULAR_SD] = 0
            own, modes = change.T @ axes * (sds * sigma), np.zeros((len(seen), change.shape[1]))
            modes[seen] = u[slots] @ (own @ turn).T
            found.append(TermEstimate(own, modes, not sds.all()))
        return tuple(found)
