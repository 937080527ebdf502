"""The left-hand side of a formula: successes out of trials, or measurements with their weights."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from whichside.errors import InputError
from whichside.modelling.glmm.specification.columns import (
    Columns,
    Factor,
    Flags,
    Floats,
    Ints,
    as_factor,
)
from whichside.modelling.glmm.specification.expressions import evaluate, numbers
from whichside.modelling.glmm.specification.syntax import Node, name_node
from whichside.modelling.levels import PROPORTION
from whichside.tables.spellings import is_missing, name_key
from whichside.tables.values import place

MAX_COUNT = 1e9
LARGEST_VALUE = 1e100  # so that sums of squares stay finite
COUNTED = "each trial counted in "
_SHARE_ROUNDING = 0.00501  # a share may have been saved with two decimals


@dataclass(frozen=True, eq=False)
class Outcome:
    """A row's response is `totals / trials`. A missing one has NaN `trials`.

    A measurement's weight is its `trials`. `constants` is the part of each row's log-likelihood
    that no parameter changes. `label` says in words what is measured, or counts as 1.
    """

    totals: Floats
    trials: Floats
    constants: Floats
    label: str

    @classmethod
    def of(cls, values: Floats, label: str) -> "Outcome":
        return cls(values, np.where(np.isnan(values), np.nan, 1.0), np.zeros(len(values)), label)

    @property
    def values(self) -> Floats:
        return self.totals / self.trials

    def take(self, rows: Ints) -> "Outcome":
        return Outcome(self.totals[rows], self.trials[rows], self.constants[rows], self.label)

    def weighted(self, weights: Floats) -> "Outcome":
        parts = (weights * part for part in (self.totals, self.trials, self.constants))
        totals, trials, constants = parts
        return Outcome(totals, trials, constants, self.label)

    def saturated_log_likelihood(self) -> float:
        """For counts."""
        mixed = (self.totals > 0) & (self.totals < self.trials)
        k, n = self.totals[mixed], self.trials[mixed]
        return float(self.constants.sum() + k @ np.log(k / n) + (n - k) @ np.log1p(-k / n))


def is_binary(node: Node, columns: Columns) -> bool:
    """Whether a response holds counts, categories, or only 0s and 1s.

    A share of looking time is a measurement, even if every trial went wholly to one side.
    """
    if node.kind == "name" and name_key(node.head) == name_key(PROPORTION):
        return False
    if node.calls("cbind") or isinstance(value := evaluate(node, columns), Factor):
        return True
    return bool(((value == 0) | (value == 1) | np.isnan(value)).all())


def read_measurements(node: Node, columns: Columns, weights: str | None) -> Outcome:
    if node.calls("cbind"):
        raise InputError(f"{node.text} holds counts; analyse those with `stats glmm`.")
    values = numbers(node, columns)
    _refuse_rows(np.abs(values) > LARGEST_VALUE, values, columns, f"{node.text} is too large.")
    if weights is None:
        return Outcome.of(values, node.text)
    sizes = np.where(np.isnan(values), np.nan, _weights(weights, columns))
    return Outcome(values * sizes, sizes, np.log(np.where(sizes > 0, sizes, 1)) / 2, node.text)


def read_successes(
    node: Node, columns: Columns, baseline: Mapping[str, str], weights: str | None
) -> Outcome:
    """As in `glmer`, the weight of a share is its number of trials."""
    sizes = None if weights is None else _weights(weights, columns)
    if node.calls("cbind"):
        outcome = _counts(node, columns)
    else:
        value = evaluate(node, columns)
        if named := baseline.keys() & node.aliases:
            value = as_factor(value).with_baseline(baseline[min(named)], node.text)
        if isinstance(value, Factor):
            outcome = _two_levels(node, value)
        elif sizes is not None and ((value > 0) & (value < 1)).any():
            return _shares(node, columns, sizes)
        else:
            outcome = _zeros_and_ones(node, columns)
    return outcome if sizes is None else outcome.weighted(sizes)


def _weights(name: str, columns: Columns) -> Floats:
    weights = numbers(name_node(name), columns)
    if np.isnan(weights).all():
        raise InputError(f"There is no value in any row of {name}, which holds the weights.")
    headline = f"The weights in {name} must be from 0 to {MAX_COUNT:,.0f}."
    _refuse_rows((weights < 0) | (weights > MAX_COUNT), weights, columns, headline)
    return weights


def _zeros_and_ones(node: Node, columns: Columns) -> Outcome:
    value = numbers(node, columns)
    _refuse_rows(
        ~np.isnan(value) & (value != 0) & (value != 1),
        value,
        columns,
        f"The response {node.text} must be 1, 0 or empty. For counts write cbind(successes, "
        f"failures); for two other codes, factor({node.text}); for shares, name their numbers of "
        "trials with --weights. Analyse a measurement with `stats lmm`.",
    )
    return Outcome.of(value, f"{node.text} = 1")


def _shares(node: Node, columns: Columns, trials: Floats) -> Outcome:
    shares = numbers(node, columns)
    successes = np.round(shares * trials)
    inexact = np.abs(shares * trials - successes) > _SHARE_ROUNDING * trials
    _refuse_rows(
        (shares < 0) | (shares > 1) | inexact | (trials % 1 > 0),
        shares,
        columns,
        f"{node.text} must be a share from 0 to 1 that, times its weight, is a whole number of "
        "trials. Analyse a share of time with `stats lmm`.",
    )
    return _counted(successes, trials - successes, node)


def _two_levels(node: Node, value: Factor) -> Outcome:
    if len(value.levels) != 2:
        value = value.reordered([level for level in value.levels if not is_missing(level)])
        value = value.take(np.arange(len(value.codes)))
    if len(value.levels) != 2:
        raise InputError(
            f"The response {node.text} must have two values, but has {len(value.levels)}: "
            f"{', '.join(level[:30] for level in value.levels[:8])}. To count one of them as 1, "
            f'write I({node.text} == "value").'
        )
    is_test = value.logical and node.kind == "call"
    success = node.text if is_test else f"{node.text} = {value.levels[1]}"
    return Outcome.of(np.where(value.codes >= 0, value.codes, np.nan), success)


def _counts(node: Node, columns: Columns) -> Outcome:
    if len(node.args) != 2 or node.options:
        raise InputError("cbind() takes two counts: cbind(successes, failures).")
    successes, failures = (numbers(arg, columns) for arg in node.args)
    present = ~np.isnan(successes + failures)
    for arg, counts in zip(node.args, (successes, failures), strict=True):
        whole = np.abs(counts - np.round(counts)) < 1e-6
        _refuse_rows(
            present & ~(whole & (counts > -0.5) & (counts <= MAX_COUNT)),
            counts,
            columns,
            f"{arg.text} must be a count: a whole number from 0 to {MAX_COUNT:,.0f}.",
        )
    return _counted(np.round(successes), np.round(failures), node.args[0])


def _counted(successes: Floats, failures: Floats, node: Node) -> Outcome:
    mixed, log_orderings = (successes > 0) & (failures > 0), np.zeros(len(successes))
    log_orderings[mixed] = [
        math.lgamma(k + m + 1) - math.lgamma(k + 1) - math.lgamma(m + 1)
        for k, m in zip(successes[mixed].tolist(), failures[mixed].tolist(), strict=True)
    ]
    return Outcome(successes, successes + failures, log_orderings, COUNTED + node.text)


def _refuse_rows(wrong: Flags, values: Floats, columns: Columns, headline: str) -> None:
    if wrong.any():
        rows = zip(columns.table.index[wrong], values[wrong], strict=True)
        problems = [f"{place(columns.table, row)}: {value:g}" for row, value in rows]
        raise InputError.listing(headline, problems)
