"""How well a model predicts each participant when it is fitted without them."""

from functools import cache, partial

import numpy as np
import pandas as pd

from whichside.errors import ModelError
from whichside.modelling.glmm.families import Binomial
from whichside.modelling.glmm.fit import MixedFit
from whichside.modelling.glmm.likelihood.blocks import Grouping, Layout
from whichside.modelling.glmm.likelihood.deviance import Deviance, Observations, hermite_rule
from whichside.modelling.glmm.likelihood.estimate import Estimate
from whichside.modelling.glmm.likelihood.links import Link
from whichside.modelling.glmm.specification.columns import Floats, Ints
from whichside.modelling.glmm.specification.design import Design, same_groups
from whichside.parallel import Workers, parallel_map

MAX_REFITS = 60
MANY_LEVELS, FOLDS_OF_MANY = 200, 10  # a tenth fewer of so many levels hardly changes a fit
_GRID_POINTS = 4000  # five nodes in each of five directions, centred on the participant's mode
_MAX_NODES, _MIN_NODES = 30, 3


def held_out_log_likelihood(fit: MixedFit, workers: Workers | None = None) -> "pd.Series[float]":
    """Return, by level of the one grouping factor, log p(its responses | the others').

    The random effects are integrated out by adaptive quadrature, and no binomial coefficient is
    included. Levels with the same responses share a refit. If that still takes more than
    `MAX_REFITS`, levels are held out in folds, which errs slightly low.
    `attrs["folds"]` is their number, or None if each level was held out alone.
    """
    design, family = fit.design, fit.family
    assert isinstance(family, Binomial)
    if not design.random or not all(same_groups(design.random[0], t) for t in design.random):
        raise ModelError("Holding out needs a model with exactly one grouping factor.")
    group = design.random[0].group
    members = np.split(
        np.argsort(group.codes, kind="stable"), np.bincount(group.codes).cumsum()[:-1]
    )
    twins = _first_with_same_data(design, members)
    distinct, levels = np.unique(twins), np.arange(len(members))
    n_folds = MAX_REFITS if len(levels) <= MANY_LEVELS else FOLDS_OF_MANY
    alone = len(distinct) <= n_folds
    folds = list(distinct[:, None]) if alone else [levels[k::n_folds] for k in range(n_folds)]
    scored = parallel_map(
        partial(_score_fold, design, family, fit.estimate),
        [[(twins[level], members[level]) for level in fold] for fold in folds],
        workers or Workers(jobs=1),
    )
    values = np.zeros(len(members))
    values[np.concatenate(folds)] = np.concatenate(scored)
    result = pd.Series(values[twins] if alone else values, list(group.levels))
    result.attrs["folds"] = None if alone else n_folds
    return result


def _first_with_same_data(design: Design, members: list[Ints]) -> Ints:
    outcome = design.outcome
    columns = [design.x, *(t.z for t in design.random), design.offset]
    table = np.vstack([*columns, outcome.totals, outcome.trials]).T
    seen: dict[tuple[bytes, ...], int] = {}
    keys = (tuple(sorted(row.tobytes() for row in table[rows])) for rows in members)
    return np.array([seen.setdefault(key, level) for level, key in enumerate(keys)])


def _score_fold(
    design: Design, family: Binomial, whole: Estimate, members: list[tuple[int, Ints]]
) -> list[float]:
    """`members` holds each level's twin and rows."""
    others = np.delete(np.arange(len(design.rows)), np.concatenate([rows for _, rows in members]))
    found = family.estimate(design.take(others), near=whole)
    lost = (found.aliased & design.standardiser.any(axis=0)).any()
    if lost or found.separated_rows.any() or not found.converged:
        term, (_, rows) = design.random[0], members[0]
        raise ModelError(
            f"Without {term.group_name} {term.group.level_at(rows[0])} the mixed model has "
            "no finite estimate (a cell is empty or unanimous), so it cannot predict them."
        )
    scores = {
        twin: _marginal(design, found, family.link, rows) for twin, rows in dict(members).items()
    }
    return [scores[twin] for twin, _ in members]


def _marginal(design: Design, found: Estimate, link: Link, rows: Ints) -> float:
    loadings = np.concatenate(
        [part.factor.T @ t.z[:, rows] for t, part in zip(design.random, found.random, strict=True)]
    )
    loadings = loadings[np.append(True, loadings[1:].any(axis=1))]
    successes = design.outcome.totals[rows]
    failures = design.outcome.trials[rows] - successes
    data = Observations(design.x[:, rows], loadings, design.offset[rows], successes, failures)
    layout = Layout([Grouping(np.zeros(len(rows), np.intp), 1, len(loadings))])
    point = np.append(np.eye(len(loadings)), found.beta)
    mode = Deviance(data, layout, link, 1).mode(point, None, 1e-3)
    spread = np.linalg.cholesky(mode.curvature.block_inverses[0])
    nodes, log_weights = _grid(len(loadings))
    shifts = nodes @ spread.T
    loss = link.rows(mode.eta + shifts @ loadings, successes, failures).loss.sum(axis=1)
    log_mass = log_weights - loss - ((mode.u + shifts) ** 2).sum(axis=1) / 2
    peak = log_mass.max()
    return float(peak + np.log(np.exp(log_mass - peak).sum() * spread.diagonal().prod()))


@cache
def _grid(n_dimensions: int) -> tuple[Floats, Floats]:
    """Return product-rule nodes, and log weights with the normal density divided out."""
    per_axis = min(_MAX_NODES, int(_GRID_POINTS ** (1 / n_dimensions)))
    if per_axis < _MIN_NODES:
        raise ModelError(f"{n_dimensions} random effects are too many to integrate accurately.")
    nodes, weights = hermite_rule(per_axis)
    at = np.indices([per_axis] * n_dimensions).reshape(n_dimensions, -1).T
    return nodes[at], (np.log(weights) + nodes**2 / 2)[at].sum(axis=1)
