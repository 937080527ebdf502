"""Differences, correlations, covariates and mediation, on one row per participant and cell.

Except for the ``paper``, the p of a t or an F is never below that of its permutation test.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from whichside.errors import InputError
from whichside.modelling import multiplicity
from whichside.modelling.intervals import TAIL
from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.behaviour import shuffling
from whichside.modelling.tom.behaviour.jackknife import jackknife
from whichside.modelling.tom.labels import MAX_PAIRED_LEVELS, as_text, refuse, with_columns
from whichside.tables.values import to_numbers

ALL_OPPONENTS = "all"
MAX_COVARIATES = 50
FEWEST_FOR_WELCH = 6  # with a smaller group Welch's degrees of freedom are too many; its own serve
_T_TEST = ("difference", "low", "high", "t", "df", "p")


def holm(p_values: "pd.Series[float]") -> "pd.Series[float]":
    """Holm's adjustment for the number of tests; a test that could not be made is not counted."""
    made = p_values.dropna()
    return pd.Series(multiplicity.holm(np.asarray(made, np.float64)), made.index).reindex(
        p_values.index
    )


def evened_earnings(cells: pd.DataFrame) -> "pd.Series[float]":
    """Earnings as if against the condition's average opponent.

    A participant's mean then does not depend on which opponents they happened to meet.
    """
    cell = cells.groupby(["condition", "opponent"], observed=True)["earnings"]
    typical = cell.mean().groupby("condition", observed=True).mean().to_dict()
    return (
        cells["earnings"] - cell.transform("mean") + cells["condition"].map(typical).astype(float)
    )


def _pairs(
    cells: pd.DataFrame, factor: str, within: str
) -> Iterator[tuple[tuple[str, str, str], "pd.Series[float]", "pd.Series[float]"]]:
    """Participants' mean earnings at two levels of ``factor``, for each level of ``within``."""
    if cells[factor].nunique() > MAX_PAIRED_LEVELS:
        return
    for label, part in cells.groupby(within, observed=True):
        by_level = {
            str(level): rows.groupby("participant", observed=True)["earnings"].mean()
            for level, rows in part.groupby(factor, observed=True)
        }
        for (first, one), (second, other) in combinations(by_level.items(), 2):
            yield (str(label), first, second), one, other


def differences(cells: pd.DataFrame, factor: str, within: str, paper: bool = False) -> pd.DataFrame:
    """t-tests on earnings: paired if most people are at both levels, and otherwise Welch's.

    Either leaves out the others. A test that cannot be made has a row with no ``p``.
    """
    rows = []
    for labels, one, other in _pairs(cells, factor, within):
        change = (one - other).dropna()
        one, other = one.drop(change.index), other.drop(change.index)
        if len(change) >= min(len(one), len(other)) and len(change):
            row = ("paired", len(change), *_against_zero(change, paper))
        else:
            row = ("Welch", len(one) + len(other), *_welch(one, other, paper))
        rows.append((*labels, *row))
    table = pd.DataFrame(rows, columns=[within, "first", "second", "test", "n", *_T_TEST])
    return table.assign(p_holm=holm(table["p"]))


def against_guessing(cells: pd.DataFrame, trials: int, paper: bool = False) -> pd.DataFrame:
    """t-tests of what was earned beyond guessing, which breaks even but for the trials missed.

    Earnings near ± ``trials`` are skewed, so an interval also holds the one worked out in log odds.
    """
    rows = [
        (*labels, len(part), *_against_zero(part["beyond_guessing"], paper))
        for labels, part in cells.groupby(["condition", "opponent"], observed=True)
    ]
    table = pd.DataFrame(rows, columns=["condition", "opponent", "n", *_T_TEST])
    share = (table["difference"] / trials).clip(-1 + 1e-9, 1 - 1e-9)
    half = (table["high"] - table["difference"]) / trials / (1 - share**2)
    table["low"] = np.minimum(table["low"], trials * np.tanh(np.arctanh(share) - half))
    table["high"] = np.maximum(table["high"], trials * np.tanh(np.arctanh(share) + half))
    return table.assign(p_holm=holm(table["p"]))


def _against_zero(values: "pd.Series[float]", paper: bool) -> tuple[float, ...]:
    error = float(stats.sem(values)) if len(values) > 1 else np.nan
    *figures, p = _t_test(float(values.mean()), error, len(values) - 1)
    least = 0.0 if paper or np.isnan(p) else shuffling.of_mean(np.asarray(values, float))
    return *figures, max(p, least)


def _welch(one: "pd.Series[float]", other: "pd.Series[float]", paper: bool) -> tuple[float, ...]:
    variances, sizes = np.array([one.sem(), other.sem()]) ** 2, np.array([len(one), len(other)])
    total = variances.sum()
    df = total**2 / (variances**2 / (sizes - 1)).sum() if total > 0 else np.nan
    df = sizes.min() - 1 if sizes.min() < FEWEST_FOR_WELCH else df
    *figures, p = _t_test(one.mean() - other.mean(), np.sqrt(total), df)
    groups = np.asarray(one, float), np.asarray(other, float)
    return *figures, max(p, 0.0 if paper or np.isnan(p) else shuffling.of_groups(*groups))


def _t_test(difference: float, error: float, df: float) -> tuple[float, ...]:
    if not error > 1e-9:
        return difference, *(np.nan,) * 5
    half, t = stats.t.isf(TAIL, df) * error, difference / error
    return difference, difference - half, difference + half, t, df, 2 * stats.t.sf(abs(t), df)


def correlations(cells: pd.DataFrame, paper: bool = False) -> pd.DataFrame:
    """Pearson's r between people's earnings in two conditions, by opponent and over all."""
    if cells["opponent"].nunique() > 1:
        overall = cells.assign(opponent=ALL_OPPONENTS, earnings=evened_earnings(cells))
        pairs = [*_pairs(cells, "condition", "opponent"), *_pairs(overall, "condition", "opponent")]
    else:
        pairs = list(_pairs(cells, "condition", "opponent"))
    rows = []
    for labels, one, other in pairs:
        one, other = one.align(other, join="inner")
        if len(one) > 3 and one.std() > 0 and other.std() > 0:
            test, pair = stats.pearsonr(one, other), np.column_stack([one, other])
            least = 0.0 if paper else shuffling.of_regression(pair[:, 0], pair[:, 1:])[0]
            limits, p = test.confidence_interval(), max(test.pvalue, least)
            rows.append((*labels, len(one), test.statistic, *limits, p))
    columns = ["opponent", "first", "second", "n", "r", "low", "high", "p"]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(p_holm=holm(table["p"]))


@dataclass(frozen=True)
class _Regression:
    """Least squares with an intercept, which the arrays leave out."""

    slopes: Floats
    variances: Floats
    df: int
    r_squared: float


def _regress(response: Floats, predictors: Floats) -> _Regression | None:
    """None if the data are too few, constant or collinear."""
    df = len(response) - predictors.shape[1] - 1
    if df < 1:
        return None
    predictors, response = predictors - predictors.mean(axis=0), response - response.mean()
    slopes, residual, rank, _ = np.linalg.lstsq(predictors, response, rcond=1e-9)
    if rank < predictors.shape[1] or residual[0] <= 1e-12 * (response @ response):
        return None
    variances = residual[0] / df * np.linalg.inv(predictors.T @ predictors).diagonal()
    return _Regression(slopes, variances, df, 1 - residual[0] / (response @ response))


def sobel(
    factor: Floats, mediator: Floats, outcome: Floats, person: Integers | None = None
) -> dict[str, float] | None:
    """Sobel's test of factor → mediator (``a``) → outcome (``b``), if the data allow one.

    It takes rows as independent, as the paper does, unless ``person`` says whose each is.
    """
    first = _regress(mediator, factor[:, None])
    second = _regress(outcome, np.column_stack([mediator, factor]))
    if first is None or second is None:
        return None
    a, var_a, b, var_b = first.slopes[0], first.variances[0], second.slopes[0], second.variances[0]
    df = np.inf
    if person is not None:
        given = np.column_stack([np.ones(len(factor)), factor])
        path_a = jackknife(factor[:, None], given[:, :1], mediator, person)
        path_b = jackknife(mediator[:, None], given, outcome, person)
        var_a, var_b = path_a.covariance.item(), path_b.covariance.item()
        if (df := min(path_a.people, path_b.people) - 1) < 1:
            return None
    z = a * b / np.sqrt(a**2 * var_b + b**2 * var_a)
    paths = {"a": a, "var_a": var_a, "b": b, "var_b": var_b, "direct": second.slopes[1]}
    return {"n": len(outcome), **paths, "z": z, "p": 2 * stats.t.sf(abs(z), df)}


def read_covariates(table: pd.DataFrame) -> pd.DataFrame:
    """Scores by participant, for those who have them all."""
    table = with_columns(table, ["participant"], [], "covariates")
    names = [name for name in table.columns if name != "participant"]
    if not 1 <= len(names) <= MAX_COVARIATES:
        raise InputError(f"Give 1 to {MAX_COVARIATES} columns of scores beside participant.")
    participant = as_text(table["participant"])
    refuse(table, participant.duplicated(), "The covariates need one row for each participant.")
    scores = pd.DataFrame({name: to_numbers(table, name) for name in names})
    scores = scores.set_axis(participant.tolist()).dropna().sort_index()
    if constant := [str(name) for name in names if scores[name].nunique() < 2]:
        raise InputError(
            f"{', '.join(constant)} does not vary among the {len(scores)} participants who have "
            "every score; remove that column or fill in the gaps."
        )
    return scores


def covariate_models(
    cells: pd.DataFrame, scores: pd.DataFrame, paper: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Earnings on all scores at once, in each cell: the omnibus tests, and the slopes.

    A slope is in earnings for one standard deviation of the score.
    """
    scores = scores[scores.index.isin(cells["participant"])]
    if scores.empty:
        raise InputError("The covariates name none of the participants in the games.")
    scores = (scores / scores.std()).fillna(0.0).replace([np.inf, -np.inf], 0.0)
    omnibus, slopes = [], []
    scored = cells[cells["participant"].isin(scores.index)]
    for labels, part in scored.groupby(["condition", "opponent"], observed=True):
        predictors = scores.loc[part["participant"].tolist()].to_numpy()
        if (fit := _regress(earnings := part["earnings"].to_numpy(), predictors)) is None:
            continue
        df1 = len(scores.columns)
        f = fit.r_squared / df1 / ((1 - fit.r_squared) / fit.df)
        least, least_each = (0.0, 0.0) if paper else shuffling.of_regression(earnings, predictors)
        p, se = max(stats.f.sf(f, df1, fit.df), least), np.sqrt(fit.variances)
        omnibus.append((*labels, len(part), fit.r_squared, f, df1, fit.df, p))
        p_each = np.maximum(2 * stats.t.sf(np.abs(fit.slopes / se), fit.df), least_each)
        slopes += [(*labels, *row) for row in zip(scores, fit.slopes, se, p_each, strict=True)]
    cell = ["condition", "opponent"]
    tests = pd.DataFrame(omnibus, columns=[*cell, "n", "r_squared", "F", "df1", "df2", "p"])
    each = pd.DataFrame(slopes, columns=[*cell, "covariate", "slope", "se", "p"])
    return tests.assign(p_holm=holm(tests["p"])), each.assign(p_holm=holm(each["p"]))
