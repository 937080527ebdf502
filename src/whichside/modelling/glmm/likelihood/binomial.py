"""Maximum likelihood for successes out of trials."""

from dataclasses import dataclass

import numpy as np

from whichside.errors import ModelError
from whichside.modelling.glmm.likelihood.deviance import Deviance, Mode, Observations
from whichside.modelling.glmm.likelihood.estimate import (
    BROKE_DOWN,
    Estimate,
    RandomPart,
    TermEstimate,
)
from whichside.modelling.glmm.likelihood.links import LINKS, Link
from whichside.modelling.glmm.likelihood.optimise import Minimum, fixed_information, minimise
from whichside.modelling.glmm.likelihood.separation import (
    Separation,
    find_separation,
    regress,
    remaining,
)
from whichside.modelling.glmm.likelihood.standardise import Standardised, standardise
from whichside.modelling.glmm.specification.columns import Floats
from whichside.modelling.glmm.specification.design import Design

_STARTING_SDS = (0.55, 0.1, 1.5)  # in SDs of the latent error; each is tried if the last failed
_OFF_THE_SADDLE = 0.1  # the least SD at which a search starts from another fit


@dataclass(frozen=True, eq=False)
class _Solution:
    """`beta` and its information are for standardised predictors."""

    beta: Floats
    information: Floats
    information_given_theta: Floats
    random: tuple[TermEstimate, ...]
    deviance: float
    converged: bool
    ran_away: bool = False


def estimate_binomial(
    design: Design, link: Link, n_nodes: int, near: Estimate | None = None
) -> Estimate:
    """`near` is a fit of the same model to much the same data, from which the search starts."""
    standard = standardise(design)
    separation = find_separation(standard.data)
    solution = _solve(design, standard, separation, link, n_nodes, near)
    change = separation.known @ standard.fixed
    return Estimate(
        solution.beta @ change,
        change.T @ _inverse(solution.information) @ change,
        change.T @ _inverse(solution.information_given_theta) @ change,
        solution.random,
        float(design.outcome.constants.sum() - solution.deviance / 2),
        solution.converged,
        solution.ran_away,
        standard.fixed,
        separation.rows[standard.merged],
        separation if separation.rows.any() else None,
    )


def _inverse(information: Floats) -> Floats:
    """Only a fit that did not converge can have singular information, and no error uses it."""
    sizes, axes = np.linalg.eigh(information)
    return (axes / np.maximum(sizes, 1e-100)) @ axes.T


def _solve(
    design: Design,
    standard: Standardised,
    separation: Separation,
    link: Link,
    n_nodes: int,
    near: Estimate | None,
) -> _Solution:
    data = standard.data
    if separation.rows.all():
        return _nothing_left(design)
    if separation.rows.any():
        data, near = remaining(data, separation.rows, separation.known), None
    if not design.random:
        return _without_random_effects(data, link)
    random = RandomPart(design, standard.random, standard.example[~separation.rows])
    deviance = Deviance(data, random.layout, link, n_nodes)
    starts = [_cold_start(deviance, separation.beta, sd) for sd in _STARTING_SDS]
    if near is not None and near.converged and near.separation is None:
        starts.insert(0, _warm_start(near, standard, random))
    minimum = _search(deviance, random.blocks, starts)
    (factor, beta), mode = deviance.split(minimum.at.point), minimum.at.state
    information = fixed_information(minimum.hessian, len(beta))
    return _Solution(
        beta,
        information,
        deviance.shift_information(mode, data.x),
        random.estimates(factor, mode.u + mode.step),
        minimum.at.deviance,
        minimum.converged and bool((np.linalg.eigvalsh(information) > 0).all()),
        minimum.ran_away,
    )


def _cold_start(deviance: Deviance, logistic_beta: Floats, sd: float) -> Floats:
    """Random effects flatten the marginal curve, so beta starts that much steeper."""
    factor = np.eye(deviance.width) * (sd / deviance.width**0.5)
    beta = logistic_beta * ((1 + sd**2) ** 0.5 / LINKS["logit"].noise_sd)
    return deviance.link.noise_sd * np.concatenate([factor.ravel(), beta])


def _warm_start(near: Estimate, standard: Standardised, random: RandomPart) -> Floats:
    factor = np.zeros((random.blocks[-1].stop,) * 2)
    for block, change, term in zip(random.blocks, standard.random, near.random, strict=True):
        own = np.linalg.lstsq(change.T, term.factor)[0]
        factor[block, block] = np.linalg.cholesky(
            own @ own.T + _OFF_THE_SADDLE**2 * np.eye(len(own))
        )
    return np.append(factor, np.linalg.lstsq(standard.fixed.T, near.beta)[0])


def _search(deviance: Deviance, blocks: list[slice], starts: list[Floats]) -> Minimum[Mode]:
    try:
        for start in starts:
            if (minimum := minimise(deviance, blocks, start)).converged:
                break
    except np.linalg.LinAlgError:
        raise ModelError(BROKE_DOWN) from None
    return minimum


def _without_random_effects(data: Observations, link: Link) -> _Solution:
    fit = regress(data, link)
    rows = link.rows(fit.beta @ data.x + data.offset, data.successes, data.failures)
    information = (data.x * rows.information(data.successes + data.failures)) @ data.x.T
    return _Solution(fit.beta, information, information, (), 2 * rows.loss.sum(), fit.converged)


def _nothing_left(design: Design) -> _Solution:
    random = tuple(
        TermEstimate(
            np.full((len(term.z),) * 2, np.nan),
            np.full((len(term.group.levels), len(term.z)), np.nan),
            False,
        )
        for term in design.random
    )
    return _Solution(np.zeros(0), np.zeros((0, 0)), np.zeros((0, 0)), random, np.nan, False)
