"""REML and maximum likelihood for measurements.

The coefficients and the residual variance have closed forms given Lambda, the factor of the
random effects' covariance in units of the residual SD. So the search is over Lambda alone, and
works on sums of squares and products: its cost does not grow with the number of rows.
"""

from typing import NamedTuple

import numpy as np

from whichside.errors import ModelError
from whichside.modelling.glmm.likelihood.estimate import (
    BROKE_DOWN,
    Estimate,
    RandomPart,
    TermEstimate,
)
from whichside.modelling.glmm.likelihood.optimise import FLAT, Evaluation, Minimum, minimise
from whichside.modelling.glmm.specification.columns import Floats, Ints
from whichside.modelling.glmm.specification.design import Design
from whichside.modelling.glmm.specification.rank import orthonormaliser

_MAX_SCORING_STEPS = 12
_NO_RESIDUAL = 1e-11  # of the response's size: what is left is rounding


class Profile(NamedTuple):
    """`corner` is the inverse Cholesky factor of [x y]' V^-1 [x y].

    `pull` is Z' V^-1 times the residuals, over sigma. `slope` is the deviance's in Lambda Lambda'.
    """

    corner: Floats
    pull: Floats
    slope: Floats


class ProfiledDeviance:
    """`fixed` holds x and then y. Both join the border of H, as effects with no prior."""

    largest_sd = 1e5

    def __init__(self, fixed: Floats, z: Floats, random: RandomPart, reml: bool) -> None:
        layout, (n_fixed, n_rows) = random.layout, fixed.shape
        self.random, self.width, self.n_fixed = random, len(z), n_fixed
        self.residual_df = n_rows - reml * (n_fixed - 1)
        cells = layout.products(z, z)
        self.blocks, (cross, border) = layout.blocks(cells), layout.border(cells)
        by_fixed = layout.totals(z, fixed)
        inner, outer = by_fixed[: layout.in_blocks], by_fixed[layout.in_blocks :]
        self.cross = np.concatenate([cross, inner.reshape(*cross.shape[:2], -1)], axis=2)
        self.border = np.concatenate(
            [np.hstack([border, outer]), np.hstack([outer.T, fixed @ fixed.T])]
        )
        sizes = [len(border), n_fixed - 1, 1]
        self.powers = np.repeat([1.0, reml, self.residual_df], sizes)  # of the factor's diagonal
        self.prior = np.diag(np.repeat([1.0, 0, 0], sizes))
        self.identity = layout.block_identity
        self.in_block, self.in_border = self._entries()
        self.entries = np.concatenate([self.in_block.ravel(), self.in_border.ravel()])

    def _entries(self) -> tuple[Ints, Ints]:
        """Return which entry of Lambda lies at each place of a block, and of the border.

        The two numbers after Lambda's own stand for 0 and 1.
        """
        layout, zero = self.random.layout, self.width**2
        in_block, in_border = np.full(self.identity.shape, zero), np.full(self.border.shape, zero)
        np.fill_diagonal(in_border, zero + 1)
        numbers = np.arange(zero).reshape(self.width, -1)
        for block, slots in zip(self.random.blocks, layout.slots, strict=True):
            inner = slots[0, 0] < layout.in_blocks
            own = slots % layout.block_size if inner else slots - layout.in_blocks
            (in_block if inner else in_border)[own[..., None], own[:, None]] = numbers[block, block]
        return in_block, in_border

    def at(
        self, point: Floats, near: Profile | None = None, tolerance: float = 0.0
    ) -> Evaluation[Profile]:
        """The result is exact, so a neighbour and a tolerance are of no use."""
        factor, padded = point.reshape(self.width, -1), np.concatenate([point, (0.0, 1.0)])
        block_factor, border_factor = padded[self.in_block], padded[self.in_border]
        block_covariance, size = block_factor @ block_factor.T, len(self.border)
        widened = self.blocks @ block_covariance + self.identity
        shrink = np.linalg.inv(widened)
        cross = shrink @ self.cross
        taken = (block_covariance @ cross).reshape(-1, size)
        border = self.border - self.cross.reshape(-1, size).T @ taken
        root = np.linalg.cholesky(border_factor.T @ border @ border_factor + self.prior)
        deviance = np.linalg.slogdet(widened)[1].sum() + 2 * np.log(root.diagonal()) @ self.powers

        inverse = np.linalg.inv(root)
        directions = border_factor @ inverse.T * np.sqrt(self.powers)
        inner, outer = cross.reshape(-1, size) @ directions, border @ directions
        by_block = inner.reshape(cross.shape)
        slopes = [
            (shrink @ self.blocks - by_block @ by_block.mT).sum(axis=0).ravel(),
            (border - outer @ outer.T).ravel(),
        ]
        slope = np.bincount(self.entries, np.concatenate(slopes))[:-2].reshape(factor.shape)
        corner = inverse[-self.n_fixed :, -self.n_fixed :].copy()
        pull = np.concatenate([inner[:, -1], outer[: -self.n_fixed, -1]])
        return Evaluation(
            point,
            float(deviance),
            2 * (slope @ factor).ravel(),
            Profile(corner, pull, slope),
            watched=_covariance(corner, self.residual_df),
        )

    def information(self, at: Evaluation[Profile], chart: Floats) -> Floats:
        """The average information, as if the levels of a group were independent and alike."""
        seen, expected, n_levels = self._moments(at.state)
        changes = chart.reshape(-1, *seen.shape) @ at.point.reshape(seen.shape).T
        changes = changes + changes.mT
        with_sigma = (changes * seen).sum(axis=(1, 2))
        own = np.einsum("iab,jba->ij", changes @ (expected / n_levels), changes @ seen)
        sizes, axes = np.linalg.eigh(own - np.outer(with_sigma, with_sigma) / self.residual_df)
        return (axes * np.abs(sizes)) @ axes.T

    def start(self) -> Floats:
        """A few steps of Fisher's scoring find the size of the covariances, whatever it is."""
        factor = np.eye(self.width) / 2
        for _ in range(_MAX_SCORING_STEPS):
            seen, expected, n_levels = self._moments(self.at(factor.ravel()).state)
            inverse = np.linalg.inv(factor.T @ expected @ factor + FLAT * np.eye(self.width))
            change = inverse @ factor.T @ ((seen - expected) * n_levels) @ factor @ inverse
            for block in self.random.blocks:
                growths, axes = np.linalg.eigh(change[block, block])
                factor[block, block] = factor[block, block] @ axes * np.sqrt(1 + growths.clip(-0.9))
            if change.diagonal().max() < 3:
                break
        return factor.ravel()

    def _moments(self, profile: Profile) -> tuple[Floats, Floats, Floats]:
        """Return the pulls' sums of squares by term, those expected, and each column's levels."""
        seen, n_levels = np.zeros((self.width, self.width)), np.zeros(self.width)
        for block, slots in zip(self.random.blocks, self.random.layout.slots, strict=True):
            pull = profile.pull[slots]
            seen[block, block], n_levels[block] = pull.T @ pull, len(slots)
        return seen, profile.slope + seen, n_levels


def estimate_gaussian(design: Design, reml: bool) -> Estimate:
    change, n_rows = design.standardiser, len(design.rows)
    fixed, plain_beta, scale = _standardised(design)
    residual_df = n_rows - reml * len(change)
    if design.random:
        random, minimum = _search(design, fixed, reml)
        corner, deviance = minimum.at.state.corner, minimum.at.deviance
    else:
        root, minimum = np.linalg.cholesky(fixed @ fixed.T), None
        corner, logs = np.linalg.inv(root), 2 * np.log(root.diagonal())
        deviance = reml * logs[:-1].sum() + residual_df * logs[-1]
    sigma = scale / corner[-1, -1] / residual_df**0.5
    deviance += residual_df * (1 + np.log(2 * np.pi * scale**2 / residual_df))
    deviance -= reml * 2 * np.log(np.abs(change[:, change.any(axis=0)].diagonal())).sum()
    covariance = _covariance(corner, residual_df)
    errors = [covariance * (2 / residual_df) ** 0.5]
    terms: tuple[TermEstimate, ...] = ()
    if minimum is not None:
        errors += _errors_from_lambda(minimum)
        factor = minimum.at.point.reshape(random.blocks[-1].stop, -1)
        terms = random.estimates(factor, _modes(random, factor, minimum.at.state), sigma)
    back = change * scale
    covariance = back.T @ covariance @ back
    return Estimate(
        (plain_beta - scale * corner[-1, :-1] / corner[-1, -1]) @ change,
        covariance,
        covariance,
        terms,
        float(design.outcome.constants.sum() - deviance / 2),
        converged=minimum is None or minimum.converged,
        ran_away=minimum is not None and minimum.ran_away,
        standardiser=change,
        separated_rows=np.zeros(n_rows, bool),
        sigma=float(sigma),
        covariance_errors=[back.T @ error @ back for error in errors],
    )


def _standardised(design: Design) -> tuple[Floats, Floats, float]:
    """Return weighted x above what it leaves of y, in units of `scale`; then beta, and `scale`."""
    x, y = design.standardiser @ design.x, design.outcome.values - design.offset
    beta = x @ y / len(y)
    left = y - beta @ x
    scale = float(np.sqrt(left @ left / len(y)))
    if not scale > _NO_RESIDUAL * np.abs(y).max():
        raise ModelError(
            f"Nothing is left to explain in {design.outcome.label}: it is the same in every row, "
            "or the fixed effects give it exactly. A model needs more rows than coefficients."
        )
    return np.vstack([x, left / scale]) * np.sqrt(design.outcome.trials), beta, scale


def _search(design: Design, fixed: Floats, reml: bool) -> tuple[RandomPart, Minimum[Profile]]:
    n_rows, weights = len(design.rows), np.sqrt(design.outcome.trials)
    for term in design.random:
        if len(term.z) * len(term.group.levels) >= n_rows:
            raise ModelError(
                f"The {len(term.z) * len(term.group.levels):,} random effects by {term.group_name} "
                f"cannot be told from the residuals of {n_rows:,} rows. An effect needs repeated "
                "rows in each group: take out the slope, or the term."
            )
    zs = [term.z * weights for term in design.random]
    random = RandomPart(design, [orthonormaliser(z) for z in zs], np.arange(n_rows))
    z = np.concatenate([change @ z for change, z in zip(random.changes, zs, strict=True)])
    deviance = ProfiledDeviance(fixed, z, random, reml)
    try:
        return random, minimise(deviance, random.blocks, deviance.start())
    except np.linalg.LinAlgError:
        raise ModelError(BROKE_DOWN) from None


def _covariance(corner: Floats, residual_df: int) -> Floats:
    """That of the coefficients."""
    return corner[:-1, :-1].T @ corner[:-1, :-1] / (corner[-1, -1] ** 2 * residual_df)


def _errors_from_lambda(minimum: Minimum[Profile]) -> list[Floats]:
    curvatures, axes = np.linalg.eigh(minimum.hessian)
    errors = axes * np.sqrt(2 / np.maximum(curvatures, FLAT))
    return list((minimum.watched_slopes.T @ errors).T)


def _modes(random: RandomPart, factor: Floats, profile: Profile) -> Floats:
    u = np.zeros(len(profile.pull))
    for block, slots in zip(random.blocks, random.layout.slots, strict=True):
        u[slots] = profile.pull[slots] @ factor[block, block]
    return u
