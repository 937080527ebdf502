"""Bayes factors for the fixed effects of a binomial model, from marginal likelihoods.

Given the covariances, coefficients and random effects are all normal a priori, so their posterior
is near a normal one around its mode. Both they and the covariances are integrated out by importance
sampling, with the same random numbers for the model and its null, whose errors then partly cancel.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, special

from whichside.errors import InputError, ModelError
from whichside.modelling.glmm.likelihood.blocks import Grouping, Layout
from whichside.modelling.glmm.likelihood.deviance import Deviance, Mode, Observations
from whichside.modelling.glmm.likelihood.links import Link
from whichside.modelling.glmm.likelihood.standardise import pooled
from whichside.modelling.glmm.priors import Prior, correlation_factor, partial_shape
from whichside.modelling.glmm.specification.columns import Flags, Floats
from whichside.modelling.glmm.specification.design import Design
from whichside.modelling.glmm.specification.matrix import INTERCEPT
from whichside.modelling.glmm.specification.rank import left_out
from whichside.modelling.threads import one_thread

MAX_PRIOR_SD = 100.0
AIMED_MCSE = 0.025
_BATCHES, _BATCH_POINTS, _MAX_DOUBLINGS = 8, 16, 4
_PAIRS = 8  # of mirrored draws of the effects, at each point
_TAILS = 5  # degrees of freedom of the t distribution that proposes the covariances
_STEP = 1e-4


@dataclass(frozen=True)
class Evidence:
    """`mcse` is the Monte Carlo standard error of `log_bf10`."""

    log_bf10: float
    mcse: float
    bf10: float
    prior_sd: float
    random_prior_sd: float


@dataclass(frozen=True)
class BayesFactor(Evidence):
    """For the model against the same one without `term`, whose random slopes stay."""

    term: str
    wider: Evidence


def bayes_factors(
    design: Design, link: Link, terms: Sequence[str], prior: Prior, seed: int
) -> list[BayesFactor]:
    """Each of `terms` names a coefficient, or a term with all its coefficients."""
    if not all(1 / MAX_PRIOR_SD**2 <= sd <= MAX_PRIOR_SD for sd in vars(prior).values()):
        raise InputError(
            f"A prior's SD is from {1 / MAX_PRIOR_SD**2:g} to {MAX_PRIOR_SD:g} logits."
        )
    terms = [INTERCEPT if term.lower() in ("1", "intercept") else term for term in terms]
    tested = {term: _columns_of(design, term) for term in terms}
    design = pooled(replace(design, unit=None))
    with one_thread(), np.errstate(all="ignore"):
        stated, wider = (
            _evidence(design, link, list(tested.values()), own, seed)
            for own in (prior, prior.widened)
        )
    return [
        BayesFactor(**vars(first), term=term, wider=second)
        for term, first, second in zip(tested, stated, wider, strict=True)
    ]


def _columns_of(design: Design, name: str) -> Flags:
    def key(parts: Sequence[str]) -> list[str]:
        return sorted(part.replace(" ", "").casefold() for part in parts)

    wanted = key(name.split(":"))
    kept = ~left_out(design.standardiser)
    for names in (
        [column.split(":") for column in design.names],
        [[node.text for node in term] for term in design.column_terms],
        [[node.label for node in term] for term in design.column_terms],
    ):
        if (columns := np.array([key(parts) == wanted for parts in names], bool) & kept).any():
            return columns
    raise InputError(
        f"The model has no term or coefficient {name!r} for a Bayes factor. Its coefficients are: "
        f"{', '.join(design.names[:40]) or 'none'}."
    )


def _evidence(
    design: Design, link: Link, tested: list[Flags], prior: Prior, seed: int
) -> list[Evidence]:
    kept = ~left_out(design.standardiser)
    models = [_Posterior(design, link, prior, kept & ~off) for off in (~kept, *tested)]
    sums = np.full((len(models), _BATCHES), -np.inf)  # logs, of the weights in each batch
    done = 0
    for doublings in range(_MAX_DOUBLINGS + 1):
        numbers = range(done, done := _BATCH_POINTS * 2**doublings)
        sums = np.logaddexp(
            sums, [[m.batch(numbers, [seed, b]) for b in range(_BATCHES)] for m in models]
        )
        totals = special.logsumexp(sums, axis=1)
        shares = np.exp(sums - totals[:, None])
        errors = (shares[0] - shares[1:]).std(axis=1, ddof=1) * np.sqrt(_BATCHES)
        if errors.max() < AIMED_MCSE:
            break
    if not np.isfinite(totals).all():
        raise ModelError("The Bayes factor could not be computed. Rescale extreme predictors.")
    return [
        Evidence(float(log), float(error), float(np.exp(log)), *vars(prior).values())
        for log, error in zip(totals[0] - totals[1:], errors, strict=True)
    ]


class _Posterior:
    """The coefficients are one more random term, with a single level and a known SD.

    A point holds each term's square roots of its SDs, and then Fisher's z of its partial
    correlations: a scale on which their posterior is nearly normal, even against zero.
    """

    def __init__(self, design: Design, link: Link, prior: Prior, included: Flags) -> None:
        self.prior, self.fixed_sds = prior, prior.prior_sd * included
        self.widths = [len(term.z) for term in design.random]
        groups = [Grouping(t.group.codes, len(t.group.levels), len(t.z)) for t in design.random]
        everyone = Grouping(np.zeros(len(design.rows), np.intp), 1, len(design.x))
        ones, zeros = design.outcome.totals, design.outcome.trials - design.outcome.totals
        z = np.concatenate([*(term.z for term in design.random), design.x])
        data = Observations(design.x[:0], z, design.offset, ones, zeros)
        self.deviance = Deviance(data, Layout([*groups, everyone]), link, 1)
        self.near: Mode | None = None
        self.centre, self.spread = self._approximation()

    def batch(self, numbers: range, seed: list[int]) -> float:
        """Return the log of the summed weights of some points of a randomly shifted lattice."""
        size = len(self.centre)
        root = optimize.brentq(lambda x: x ** (size + 2) - x - 1, 1, 2)  # Roberts's sequence
        steps, shift = root ** -np.arange(1.0, size + 1), np.random.default_rng(seed).random(size)
        t = special.stdtrit(_TAILS, (shift + np.array(numbers)[:, None] * steps) % 1)
        log_density = -(_TAILS + 1) / 2 * np.log1p(t**2 / _TAILS).sum(axis=1)
        log_density -= np.linalg.slogdet(self.spread)[1]
        weights = [
            self._log_joint(point, np.random.default_rng([*seed, number]))
            for point, number in zip(self.centre + t @ self.spread.T, numbers, strict=True)
        ]
        return float(special.logsumexp(weights - log_density))

    def _factor(self, point: Floats) -> tuple[Floats, float]:
        """Return Lambda, and the log of the prior density but for a constant."""
        factor: Floats = np.diag(np.append(np.zeros(sum(self.widths)), self.fixed_sds))
        log_prior, first, values = 0.0, 0, iter(point.tolist())
        for width in self.widths:
            roots = np.array([next(values) for _ in range(width)])
            partial = [[np.tanh(next(values)) for _ in range(row)] for row in range(width)]
            log_prior += (np.log(roots) - (roots**2 / self.prior.random_prior_sd) ** 2 / 2).sum()
            for row, own in enumerate(correlation_factor(partial)):
                factor[first + row, first : first + row + 1] = roots[row] ** 2 * np.array(own)
                for column, correlation in enumerate(partial[row]):
                    log_prior += partial_shape(width, column) * np.log1p(-(correlation**2))
            first += width
        return factor.ravel(), log_prior

    def _log_joint(self, point: Floats, rng: np.random.Generator) -> float:
        factor, log_prior = self._factor(point)
        if not log_prior > -1e6:  # a negative root lies outside, and gives NaN
            return -np.inf
        data, index = self.deviance.data, self.deviance.layout.index
        mode = self.deviance.mode(factor, self.near, 0.05)
        normal = rng.standard_normal((len(mode.u), _PAIRS))
        moves = mode.curvature.spread(normal)
        moves = np.hstack([moves, -moves]) + mode.step[:, None]
        eta = mode.eta + np.einsum("ai,aid->di", mode.loadings, moves[index])
        loss = self.deviance.link.rows(eta, data.successes, data.failures).loss.sum(axis=1)
        squares = ((mode.u[:, None] + moves) ** 2).sum(axis=0) - np.tile((normal**2).sum(axis=0), 2)
        inner = np.logaddexp.reduce(-loss - squares / 2)
        return float(log_prior + inner - mode.curvature.log_determinant() / 2)

    def _laplace(self, point: Floats) -> tuple[float, Floats]:
        """Return minus the log posterior, by Laplace's approximation, and its gradient."""
        factor, log_prior = self._factor(point)
        at = self.deviance.at(factor, self.near, 1e-6)
        self.near, gradient = at.state, np.zeros(len(point))
        for place, step in enumerate(np.eye(len(point)) * 1e-7):
            moved, moved_prior = self._factor(point + step)
            gradient[place] = (at.gradient @ (moved - factor) / 2 - moved_prior + log_prior) / 1e-7
        return at.deviance / 2 - log_prior, gradient

    def _approximation(self) -> tuple[Floats, Floats]:
        """Return the posterior's mode, and a factor of its covariance."""
        is_root = np.array([at < w for w in self.widths for at in range(w * (w + 1) // 2)], bool)
        if not len(is_root):
            return np.zeros(0), np.zeros((0, 0))
        start = is_root * np.sqrt(min(0.5, self.prior.random_prior_sd))
        bounds = [(1e-4, 10.0) if root else (-5.0, 5.0) for root in is_root]
        mode = optimize.minimize(self._laplace, start, jac=True, bounds=bounds, tol=1e-7).x
        moved = [self._laplace(mode + step)[1] for step in np.eye(len(mode)) * _STEP]
        hessian = (np.array(moved) - self._laplace(mode)[1]) / _STEP
        curvatures, axes = np.linalg.eigh((hessian + hessian.T) / 2)
        return mode, (axes / np.sqrt(np.maximum(curvatures, 0.5))) @ axes.T
