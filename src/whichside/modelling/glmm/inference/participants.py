"""Tests that take the participant as the unit, and so keep their level in small studies.

A sum's variance is the larger of the model's and the one found by leaving out each participant
in turn, so it does not rest on the random effects being right. Its degrees of freedom are the
effective number of participants less one (Carter, Schnepel & Steigerwald, 2017), and joint tests
are Rao and Scott's. As in Agresti and Coull's interval, rates are tested with half a success and
half a failure added to each cell, so that a unanimous cell has a test too.
"""

import math
from dataclasses import replace
from typing import ClassVar

import numpy as np

from whichside.errors import ModelError
from whichside.modelling.glmm.families import Binomial, Family
from whichside.modelling.glmm.inference.methods import JointTest, Uncertain, f_test, t_tests
from whichside.modelling.glmm.likelihood.blocks import MAX_STORED_CELLS, Curvature, Layout
from whichside.modelling.glmm.likelihood.deviance import Deviance, Observations
from whichside.modelling.glmm.likelihood.estimate import Estimate, RandomPart
from whichside.modelling.glmm.likelihood.links import Link
from whichside.modelling.glmm.likelihood.standardise import pooled
from whichside.modelling.glmm.specification.columns import Factor, Floats, Ints
from whichside.modelling.glmm.specification.design import Design, is_within
from whichside.modelling.glmm.specification.outcome import Outcome

_LEAST_DF = 0.9  # below this a sum rests on one participant
# Variation between a participant's cells flattens log odds, and single trials cannot show it.
# Outer limits then allow for an SD of 1.2 logits, beside the latent error's 1.7.
_UNSEEN_FLATTENING = math.hypot(1, 1.2 / 1.7)


class ByParticipant:
    name: ClassVar[str] = "participant"

    def __init__(self, design: Design, family: Family, estimate: Estimate) -> None:
        design = pooled(design)
        self.estimate = self.tested = estimate
        if not family.continuous:
            self.tested = family.estimate(with_half_responses(design), estimate)
        is_blind = not family.continuous and _cannot_show_spread(design, family, self.tested)
        self.stretch = _UNSEEN_FLATTENING if is_blind else 1.0
        scores, information = _by_participant(design, family, self.tested)
        total, change = information.sum(axis=0), design.standardiser
        inverse = np.linalg.pinv(total, hermitian=True)
        scores -= information @ (inverse @ scores.sum(axis=0))
        without = total - information + 1e-10 * total.trace() * np.eye(len(total))
        self.shifts = np.linalg.solve(without, scores[..., None])[..., 0] @ change
        self.shifts *= np.sqrt(1 - 1 / len(scores))
        self.shares = change.T @ inverse @ information @ inverse @ change

    def sums(self, weights: Floats) -> Uncertain:
        """The estimates stay the model's own, and their limits reach at least to them."""
        centres, errors = self.tested.combine(weights)
        errors = np.maximum(errors, np.linalg.norm(self.shifts @ weights.T, axis=0))
        df = np.array([self._df(row[None]) for row in weights])
        found, values = t_tests(centres, errors, df), self.estimate.combine(weights)[0]
        reach = np.where(np.isnan(values), centres, values)
        low = np.min([found.low, found.low * self.stretch, reach], axis=0)
        high = np.max([found.high, found.high * self.stretch, reach], axis=0)
        return found._replace(estimate=values, low=low, high=high)

    def joint(self, weights: Floats) -> JointTest:
        centres, errors = self.tested.combine(weights)
        if not (errors > 0).all():
            return JointTest()
        root = np.linalg.cholesky(weights @ self.tested.covariance @ weights.T)
        independent, z = np.linalg.solve(root, weights), np.linalg.solve(root, centres)
        shifts = self.shifts @ independent.T
        inflations, axes = np.linalg.eigh(shifts.T @ shifts)
        inflations = inflations.clip(0) + max(0.0, 1 - inflations.mean())
        df1 = float(inflations.sum() ** 2 / (inflations**2).sum())
        df2 = self._df((axes * np.sqrt(inflations)).T @ independent)
        return f_test(float(z @ z) / inflations.sum(), df1, df2)

    def _df(self, sums: Floats) -> float:
        """Satterthwaite's, for the total variance of the rows of `sums`.

        A participant who did every level bears on each contrast, and one in a group on just one.
        """
        parts = sums @ self.shares @ sums.T
        shares = np.trace(parts, axis1=1, axis2=2)
        df = shares.sum() ** 2 / max(float(shares @ shares), 1e-300) - 1
        return float(df * (shares @ shares) / (parts**2).sum()) if df >= _LEAST_DF else np.nan


def with_half_responses(design: Design) -> Design:
    """Add a copy of each row, with no random effects, weighted by its leverage as Firth's are."""
    n_rows = len(design.rows)
    leverage = ((design.standardiser @ design.x) ** 2).mean(axis=0) * len(design.standardiser)
    added = np.maximum(leverage / n_rows, 1e-12)
    old = design.outcome
    totals, trials = np.append(old.totals, added / 2), np.append(old.trials, added)
    random = tuple(
        replace(
            term,
            group=Factor(
                np.append(term.group.codes, term.group.codes[:1].repeat(n_rows)), term.group.levels
            ),
            z=np.hstack([term.z, np.zeros_like(term.z)]),
        )
        for term in design.random
    )
    return replace(
        design,
        outcome=Outcome(totals, trials, np.zeros(2 * n_rows), old.label),
        x=np.tile(design.x, 2),
        offset=np.tile(design.offset, 2),
        random=random,
        rows=np.tile(design.rows, 2),
        variables={},
        unit=None,
    )


def _cannot_show_spread(design: Design, family: Family, found: Estimate) -> bool:
    """Whether a participant's cell holds at most half a response of the rarer kind, on average."""
    if not set(design.formula.fixed.variables) <= design.cell_factors.keys():
        return False
    rarer = family.mean(-np.abs(found.beta @ design.x))
    return bool((design.outcome.trials * rarer).mean() <= 0.5)


def _by_participant(design: Design, family: Family, found: Estimate) -> tuple[Floats, Floats]:
    """Return each participant's score and information, for the standardised coefficients."""
    x, unit = design.standardiser @ design.x, _units(design)
    score, weights = family.score(design.outcome, found.linear_predictor(design), found.sigma)
    left = x
    if design.random:
        factors = [term.factor.T for term in found.random]
        layout = RandomPart(design, factors, np.arange(len(unit))).layout
        loadings = np.concatenate([f @ t.z for f, t in zip(factors, design.random, strict=True)])
        if isinstance(family, Binomial):
            score = _marginal_score(design, family.link, found, layout, loadings)
        taken = Curvature(layout, loadings, weights).solve_each(
            layout.totals(loadings, x * weights)
        )
        left = x - np.einsum("ai,aip->pi", loadings, taken[layout.index])
    order = np.argsort(unit, kind="stable")
    starts = np.flatnonzero(np.diff(unit[order], prepend=-1))
    x, left = x[:, order], (left * weights)[:, order]
    information = np.array([np.add.reduceat(left * row, starts, axis=1) for row in x])
    return np.add.reduceat(x * score[order], starts, axis=1).T, information.T


def _marginal_score(
    design: Design, link: Link, found: Estimate, layout: Layout, loadings: Floats
) -> Floats:
    """Each row's score under Laplace's approximation, whose determinant also moves with eta."""
    totals, trials = design.outcome.totals, design.outcome.trials
    data = Observations(design.x, loadings, design.offset, totals, trials - totals)
    deviance = Deviance(data, layout, link, n_nodes=1)
    mode = deviance.mode(np.append(np.eye(len(loadings)), found.beta), None, tolerance=1e-8)
    return -deviance.with_slopes(mode)[1] / 2


def _units(design: Design) -> Ints:
    assert design.unit is not None
    if wider := [t.group_name for t in design.random if not is_within(t.group.codes, design.unit)]:
        raise ModelError(
            f"Tests by participant need every random term to lie within participants, and that "
            f"of {wider[0]} does not. Leave --small-sample out."
        )
    if (design.unit.max() + 1) * len(design.names) ** 2 > MAX_STORED_CELLS:
        raise ModelError(
            f"Participants times the square of {len(design.names)} coefficients is past the limit "
            f"of {MAX_STORED_CELLS:,} for tests by participant. Give a formula."
        )
    return design.unit
