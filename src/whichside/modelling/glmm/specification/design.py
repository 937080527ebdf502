"""From a formula and a table to the matrices of a model, named and ordered as in lme4.

Every matrix has one row per model column and the observations along its last axis.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from whichside.errors import InputError, ModelError
from whichside.modelling.glmm.specification.columns import (
    Column,
    Columns,
    Factor,
    Flags,
    Floats,
    Ints,
    as_factor,
    combinations,
)
from whichside.modelling.glmm.specification.expressions import at_means, evaluate, is_straight
from whichside.modelling.glmm.specification.formula import Bar, Formula, Term
from whichside.modelling.glmm.specification.gaps import Gap, gaps_of, has_value, no_rows
from whichside.modelling.glmm.specification.matrix import model_matrix
from whichside.modelling.glmm.specification.outcome import (
    Outcome,
    read_measurements,
    read_successes,
)
from whichside.modelling.glmm.specification.rank import orthonormaliser
from whichside.modelling.glmm.specification.syntax import Node, name_node

CONTRASTS = ("treatment", "sum", "centred")
MAX_RANDOM_COLUMNS = 30


@dataclass(frozen=True)
class Coding:
    """How a table becomes numbers. `baseline` maps a factor to the level that comes first.

    `continuous` reads the response as a measurement. `weights` and `unit` name the columns of the
    prior weights and of the participants.
    """

    contrasts: str = "treatment"
    baseline: Mapping[str, str] = field(default_factory=dict)
    continuous: bool = False
    weights: str | None = None
    unit: str | None = None


@dataclass(frozen=True, eq=False)
class RandomTerm:
    group_name: str
    group: Factor
    names: tuple[str, ...]
    z: Floats


@dataclass(frozen=True, eq=False)
class Design:
    """`rows` holds the positions in the table of the observations that are used.

    `complete` marks the table's rows with no missing value. It includes counts of 0 out of 0,
    which say nothing but which lme4 counts as observations. `unit` numbers each row's participant.
    `at_means` has a measurement's curved predictors, such as log(age), at their columns' means.
    """

    formula: Formula
    coding: Coding
    outcome: Outcome
    names: tuple[str, ...]
    column_terms: tuple[Term, ...]
    x: Floats
    offset: Floats
    random: tuple[RandomTerm, ...]
    variables: Mapping[Node, Column]
    rows: Ints
    complete: Flags
    gaps: tuple[Gap, ...] = ()
    unit: Ints | None = None
    at_means: Mapping[Node, Floats] = field(default_factory=dict)

    @property
    def factors(self) -> dict[Node, Factor]:
        return {node: value for node, value in self.variables.items() if isinstance(value, Factor)}

    @cached_property
    def standardiser(self) -> Floats:
        return orthonormaliser(self.x)

    @cached_property
    def cell_factors(self) -> dict[Node, Factor]:
        """The fixed effects' factors, and their numbers with two values, such as -0.5 and 0.5.

        A measurement's means average over such numbers if there is a factor, as emmeans's do.
        """
        nodes = list(dict.fromkeys(node for term in self.formula.fixed.terms for node in term))
        named = [name for node in nodes for name in node.columns()]
        found = {}
        for node in nodes:
            value = self.variables[node]
            alone = all(named.count(name) == 1 for name in node.columns())
            if isinstance(value, Factor) or (alone and is_two_valued(value)):
                found[node] = as_factor(value)
        proper = {node: factor for node, factor in found.items() if node in self.factors}
        return proper if proper and self.coding.continuous else found

    def take(self, rows: Ints) -> "Design":
        """Return the design of these observations, with the same model columns."""
        return replace(
            self,
            outcome=self.outcome.take(rows),
            x=self.x[:, rows],
            offset=self.offset[rows],
            random=tuple(replace(t, group=t.group.take(rows), z=t.z[:, rows]) for t in self.random),
            variables={node: _take(value, rows) for node, value in self.variables.items()},
            rows=self.rows[rows],
            unit=None if self.unit is None else self.unit[rows],
        )


def build_design(
    formula: Formula, table: pd.DataFrame, coding: Coding, within: Flags | None = None
) -> Design:
    """Return the design of the complete rows, or of those of them that `within` marks."""
    if coding.contrasts not in CONTRASTS:
        raise InputError(f"Contrasts are {', '.join(CONTRASTS)}; not {coding.contrasts!r}.")
    columns = Columns(table)
    if coding.continuous:
        outcome = read_measurements(formula.response, columns, coding.weights)
    else:
        outcome = read_successes(formula.response, columns, coding.baseline, coding.weights)
    variables = {node: evaluate(node, columns) for node in formula.predictors}
    unit = [] if coding.unit is None else [name_node(coding.unit)]
    grouping = dict.fromkeys([*(node for bar in formula.bars for node in bar.group), *unit])
    groups = {node: _labels(node, columns) for node in grouping}
    present = {formula.response: ~np.isnan(outcome.trials)}
    present |= {node: has_value(value) for node, value in (variables | groups).items()}
    complete = np.all([*present.values(), *([] if within is None else [within])], axis=0)
    gaps = () if complete.all() else gaps_of(present, columns)
    rows = np.flatnonzero(complete & (outcome.trials > 0))
    if not len(rows):
        raise no_rows(gaps, len(table))
    variables = {node: _take(value, rows) for node, value in variables.items()}
    variables |= _baselines(variables, coding.baseline, formula.response)
    names, terms, x = model_matrix(formula.fixed, variables, coding.contrasts, len(rows))
    offset = sum((np.asarray(variables[n]) for n in formula.fixed.offsets), np.zeros(len(rows)))
    groups = {node: factor.take(rows) for node, factor in groups.items()}
    random = _random_terms(formula.bars, variables, groups, coding.contrasts)
    return Design(
        formula,
        coding,
        outcome.take(rows),
        names,
        terms,
        x,
        offset,
        random,
        variables,
        rows,
        complete,
        gaps,
        groups[unit[0]].codes if unit else None,
        _curved_at_means(variables, columns, rows) if coding.continuous else {},
    )


def is_two_valued(value: Floats) -> bool:
    return value.ndim == 1 and bool(np.all((value == value.min()) != (value == value.max())))


def is_within(group: Ints, unit: Ints) -> bool:
    """Whether each level of `group` belongs to one level of `unit`."""
    owner = np.zeros(group.max() + 1, np.intp)
    owner[group] = unit
    return bool((owner[group] == unit).all())


def same_groups(a: RandomTerm, b: RandomTerm) -> bool:
    """Whether two terms divide the rows alike, under whatever names."""
    return len(a.group.levels) == len(b.group.levels) and is_within(a.group.codes, b.group.codes)


def _curved_at_means(
    variables: Mapping[Node, Column], columns: Columns, rows: Ints
) -> dict[Node, Floats]:
    return {
        node: np.reshape(at_means(node, columns, rows), (*value.shape[:-1], 1))
        for node, value in variables.items()
        if not (isinstance(value, Factor) or is_straight(node))
        and not any(isinstance(columns.values(name), Factor) for name in node.columns())
    }


def _baselines(
    variables: Mapping[Node, Column], baseline: Mapping[str, str], response: Node
) -> dict[Node, Column]:
    changed: dict[Node, Column] = {}
    for name, level in baseline.items():
        found = {
            node: value.with_baseline(level, name)
            for node, value in variables.items()
            if isinstance(value, Factor) and name in node.aliases
        }
        if not found and (name not in response.aliases or response.calls("cbind")):
            raise InputError(
                f"A baseline was given for {name!r}, which is not a factor in the formula. "
                f"If it is a column of numbers, write factor({name})."
            )
        changed |= found
    return changed


def _random_terms(
    bars: tuple[Bar, ...],
    variables: Mapping[Node, Column],
    groups: Mapping[Node, Factor],
    contrasts: str,
) -> tuple[RandomTerm, ...]:
    # As with glmer's contrasts argument, sum coding reaches the fixed effects only.
    contrasts = "treatment" if contrasts == "sum" else contrasts
    terms: list[RandomTerm] = []
    for bar in bars:
        group = _crossed([groups[node] for node in bar.group])
        if len(group.levels) < 2:
            raise ModelError(
                f"{bar.group_name} has one level, so nothing can vary by it. Take its term out."
            )
        names, _, z = model_matrix(bar.effects, variables, contrasts, len(group.codes))
        terms.append(RandomTerm(bar.group_name, group, names, z))
        if sum(len(term.names) for term in terms) > MAX_RANDOM_COLUMNS:
            raise ModelError(
                f"The random terms have more than the limit of {MAX_RANDOM_COLUMNS} columns."
            )
    sizes = [len(term.group.levels) for term in terms]
    if sizes != sorted(sizes, reverse=True):  # lme4 then reverses terms of equal size, too
        terms = sorted(terms, key=lambda term: len(term.group.levels))[::-1]
    return tuple(terms)


def _crossed(factors: list[Factor]) -> Factor:
    if len(factors) == 1:
        return factors[0]
    codes, examples = combinations(factors, len(factors[0].codes))
    parts = [[factor.levels[code] for code in factor.codes[examples]] for factor in factors]
    return Factor(codes, tuple(":".join(names) for names in zip(*parts, strict=True)))


def _labels(node: Node, columns: Columns) -> Factor:
    if node.kind == "name":
        return columns.labels(node.head)
    if len(node.args) == 1 and node.args[0].kind == "name" and not node.options:
        return _labels(node.args[0], columns)
    return as_factor(evaluate(node, columns))


def _take(value: Column, rows: Ints) -> Column:
    return value.take(rows) if isinstance(value, Factor) else value[..., rows]
