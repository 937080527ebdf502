"""The framing × opponent ANOVA."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from whichside.modelling.tom.agents import opponent_level
from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.behaviour.jackknife import basis, beyond, jackknife, sums

COLUMNS = ["effect", "F", "df1", "df2", "p", "estimate", "p_robust", "p_pooled"]
MAX_CATEGORIES = 12  # of conditions or opponents
INTERACTION = "framing × opponent"
NO_TEST = (np.nan, np.nan, np.nan)


class _Tests(NamedTuple):
    """Each test is its F, second df and p."""

    df1: int
    estimate: float
    robust: tuple[float, float, float]
    pooled: tuple[float, float, float]


def opponent_levels(opponents: pd.Series) -> Floats | None:
    """Each row's step on the ladder RB, 0-ToM, 1-ToM, …; None if an opponent is not on it."""
    names = opponents.astype(str)
    levels = {name: opponent_level(name) for name in names.unique()}
    return None if None in levels.values() else names.map(levels).to_numpy(float)


def anova(
    cells: pd.DataFrame, outcome: str, *, trend: bool = False, pooled: bool = False
) -> list[dict[str, Any]]:
    """F-tests of framing, opponent and their product, each given the others.

    ``cells`` has one row for each participant, condition and opponent. Opponents are categories,
    or with ``trend`` steps of their ladder. ``estimate`` is the first of two categories less the
    second, or the slope for one step. An effect that the design lacks has no row.

    ``p_robust`` takes the participant as the unit. ``p_pooled`` pools the variance as the paper
    does, which assumes that an effect is the same in everyone. ``pooled`` says which of them ``F``,
    ``df2`` and ``p`` are for.
    """
    cells = cells[cells[outcome].notna()]
    response, terms = cells[outcome].to_numpy(float), _terms(cells, trend)
    if not terms or np.ptp(response) < 1e-12:
        return []
    person, rows = cells["participant"].factorize()[0], []
    within = {name: _within(columns, person) for name, columns in terms.items()}
    for effect in terms:
        tests = _test(effect, within, _within(response[:, None], person)[:, 0], person)
        if not pooled and (tests is None or np.isnan(tests.robust[0])):
            # An effect that lies between participants has no test with an intercept for each.
            across = _test(effect, terms | {"mean": np.ones((len(cells), 1))}, response, person)
            tests = across._replace(pooled=tests.pooled if tests else NO_TEST) if across else tests
        if tests:
            f, df2, p = tests.pooled if pooled else tests.robust
            row = (effect, f, tests.df1, df2, p, tests.estimate, tests.robust[2], tests.pooled[2])
            rows.append(dict(zip(COLUMNS, row, strict=True)))
    return rows


def _test(
    effect: str, terms: dict[str, Floats], response: Floats, person: Integers
) -> _Tests | None:
    rest = {name: columns for name, columns in terms.items() if name != effect}
    others = np.hstack([np.zeros((len(response), 1)), *rest.values()])
    own = beyond(terms[effect], others)
    df1 = basis(own).shape[1]
    if df1 < basis(terms[effect]).shape[1] and INTERACTION in rest:  # a cell of the design is empty
        additive = {name: columns for name, columns in terms.items() if name != INTERACTION}
        return _test(effect, additive, response, person)
    if not df1:
        return None
    is_one_slope = own.shape[1] == 1
    fit = jackknife(own if is_one_slope else basis(own), others, response, person)
    whole = np.hstack([own, others])
    residual = float((beyond(response, whole) ** 2).sum())
    df2, pooled = len(response) - person.max() - 1 - basis(whole).shape[1], NO_TEST
    if df2 >= 1 and residual > 1e-12 * (1 + response @ response):
        f = float(((response @ basis(own)) ** 2).sum() / df1 / (residual / df2))
        pooled = (f, df2, stats.f.sf(f, df1, df2))
    return _Tests(df1, fit.slopes[0] if is_one_slope else np.nan, fit.test(), pooled)


def _terms(cells: pd.DataFrame, trend: bool) -> dict[str, Floats]:
    levels = opponent_levels(cells["opponent"]) if trend else None
    factors = {
        "framing": _indicators(cells["condition"]),
        "opponent": _indicators(cells["opponent"]) if levels is None else levels[:, None],
    }
    terms = {
        name: columns - columns.mean(axis=0)
        for name, columns in factors.items()
        if 0 < columns.shape[1] < MAX_CATEGORIES and len(columns) and np.ptp(columns) > 0
    }
    if len(terms) == 2:
        product = terms["framing"][:, :, None] * terms["opponent"][:, None, :]
        terms[INTERACTION] = product.reshape(len(cells), -1)
    return terms


def _indicators(labels: pd.Series) -> Floats:
    codes, names = labels.factorize(sort=True)
    return (codes[:, None] == np.arange(min(len(names) - 1, MAX_CATEGORIES))).astype(float)


def _within(columns: Floats, person: Integers) -> Floats:
    """Each participant's mean taken out, which is the same as giving each an intercept."""
    return columns - (sums(columns, person) / np.bincount(person)[:, None])[person]
