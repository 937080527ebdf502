"""Logistic regression without random effects: starting values, and the test for separation.

Data are separated if some combination of the predictors pushes a set of rows towards their own
outcomes and leaves every other row alone. The likelihood then rises for ever along it. Newton's
steps turn into exactly that combination, so each step is checked for being one.
"""

from dataclasses import dataclass, replace

import numpy as np

from whichside.modelling.glmm.likelihood.deviance import Observations
from whichside.modelling.glmm.likelihood.links import LINKS, Link
from whichside.modelling.glmm.specification.columns import Flags, Floats

_MAX_STEPS = 100
_UNMOVED = 1e-8  # of the largest movement of any row
_MOVED = 1e-4
_PROVES_OVERLAP = 0.3  # in separated data, every step moves some row by a logit or more


@dataclass(frozen=True, eq=False)
class Regression:
    """`escape` is the direction of separation, if there is one; `beta` then means nothing."""

    beta: Floats
    converged: bool
    escape: Floats | None = None


@dataclass(frozen=True, eq=False)
class Separation:
    """What is left to estimate once the perfectly predicted `rows` are set aside.

    The rows of `known` span the combinations of coefficients that the other rows determine, and
    standardise those rows. `escape` is where the rest head. `beta`, in terms of `known`, is roughly
    the logistic regression of the other rows.
    """

    rows: Flags
    known: Floats
    escape: Floats
    beta: Floats


def find_separation(data: Observations) -> Separation:
    """`data.x` must be standardised: its rows orthogonal, with a mean square of 1."""
    n_fixed, n_rows = data.x.shape
    separated, known, escape = np.zeros(n_rows, bool), np.eye(n_fixed), np.zeros(n_fixed)
    left = data
    while len(known):
        regression = regress(left, LINKS["logit"], _PROVES_OVERLAP)
        if regression.escape is None:
            return Separation(separated, known, escape, regression.beta)
        direction = regression.escape @ known
        movement = np.abs(direction @ data.x) * ~separated
        # A later direction must not undo an earlier one, so it counts for much less.
        escape = escape / _MOVED + direction / movement.max()
        separated = separated | (movement > _MOVED * movement.max())
        x = data.x[:, ~separated]
        sizes, axes = np.linalg.eigh(x @ x.T)
        spanned = sizes > 1e-12 * n_rows
        known = (axes[:, spanned] * np.sqrt(x.shape[1] / sizes[spanned])).T
        left = remaining(data, separated, known)
    return Separation(separated, known, escape, np.zeros(0))


def remaining(data: Observations, separated: Flags, known: Floats) -> Observations:
    kept = Observations(*(values[..., ~separated] for values in vars(data).values()))
    return replace(kept, x=known @ kept.x)


def regress(data: Observations, link: Link, tolerance: float = 1e-7) -> Regression:
    """Stop at the first step that moves no row's predictor by as much as `tolerance`."""
    x, successes, failures = data.x, data.successes, data.failures
    outward = (failures == 0) * 1.0 - (successes == 0)
    beta = -(x @ data.offset) / x.shape[1]
    step, lowest = beta, np.inf
    for count in range(_MAX_STEPS):
        rows = link.rows(beta @ x + data.offset, successes, failures)
        deviance = 2 * rows.loss.sum()
        if not deviance <= lowest * (1 + 1e-12):
            step = step / 2
            beta = beta - step
            continue
        lowest, information = deviance, (x * rows.curvature) @ x.T
        ridge = 1e-15 * information.trace() * np.eye(len(x)) + 1e-300
        step = np.linalg.solve(information + ridge, x @ rows.score)
        beta = beta + step
        if np.abs(step @ x).max() < tolerance:
            return Regression(beta, True)
        if count > 3:  # an ordinary fit is all but over by now
            for direction in (step, beta):
                movement = direction @ x
                wrong_way = np.where(outward == 0, np.abs(movement), -outward * movement)
                if wrong_way.max() < _UNMOVED * np.abs(movement).max():
                    return Regression(beta, False, direction)
    return Regression(beta, False)
