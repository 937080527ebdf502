"""The cells of a design, and the pairs of them that are contrasted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations as pairs_of

import numpy as np

from whichside.modelling.glmm.likelihood.deviance import hermite_rule
from whichside.modelling.glmm.likelihood.links import Link
from whichside.modelling.glmm.specification.columns import (
    Column,
    Factor,
    Flags,
    Floats,
    Ints,
    combinations,
)
from whichside.modelling.glmm.specification.design import Design, is_two_valued
from whichside.modelling.glmm.specification.matrix import model_matrix
from whichside.modelling.glmm.specification.rank import left_out
from whichside.modelling.glmm.specification.syntax import Node

MAX_CELLS = 100
MAX_CONTRASTS = 300
_AVERAGING_NODES = 60


@dataclass(frozen=True, eq=False)
class Cell:
    """A combination of levels that occurs. `weights` turn coefficients into its mean."""

    levels: dict[str, str]
    weights: Floats
    rows: Ints


@dataclass(frozen=True, eq=False)
class Pair:
    """`level` against `versus` of one factor, `within` levels of other factors.

    `n_levels` is how many levels are compared there.
    """

    factor: str
    level: str
    versus: str
    within: dict[str, str]
    n_levels: int
    weights: Floats


def cells_of(design: Design) -> list[Cell]:
    """Return the cells, with covariates at their means; none if there are over `MAX_CELLS`."""
    factors = design.cell_factors
    slowest_first = list(factors.values())[:: -1 if design.coding.continuous else 1]
    codes, examples = combinations(slowest_first, len(design.rows))
    has_no_means = design.coding.continuous and not factors and design.unit is None
    if len(examples) > MAX_CELLS or has_no_means or not design.names:
        return []
    variables: dict[Node, Column] = {}
    for node, value in design.variables.items():
        if isinstance(value, Factor):
            variables[node] = Factor(value.codes[examples], value.levels)
        elif node in factors:
            variables[node] = value[examples]
        else:
            variables[node] = np.repeat(_typical(design, node, value), len(examples), axis=-1)
    *_, weights = model_matrix(
        design.formula.fixed, variables, design.coding.contrasts, len(examples)
    )
    weights[:, ~_determined(design, weights)] = np.nan
    return [
        Cell(
            {node.label: factor.level_at(row) for node, factor in factors.items()},
            weights[:, at],
            np.flatnonzero(codes == at),
        )
        for at, row in enumerate(examples)
    ]


def pairs_between(design: Design, cells: Sequence[Cell]) -> list[Pair]:
    """Return every comparison of two levels, once; none if there are over `MAX_CONTRASTS`."""
    pairs = [pair for node in design.cell_factors for pair in _pairs(design, cells, node)]
    return pairs if len(pairs) <= MAX_CONTRASTS else []


def population_rate(link: Link, eta: Floats, sd: Floats) -> Floats:
    """Return the mean rate over groups whose linear predictors vary around `eta`."""
    nodes, weights = hermite_rule(_AVERAGING_NODES)
    return link.rate(eta[..., None] + sd[..., None] * nodes) @ weights


def _typical(design: Design, node: Node, value: Floats) -> Floats:
    if not design.coding.continuous:
        return np.average(value, -1, design.outcome.trials, keepdims=True)
    if is_two_valued(value):
        return np.array([(value.min() + value.max()) / 2])
    return design.at_means.get(node, value.mean(axis=-1, keepdims=True))


def _pairs(design: Design, cells: Sequence[Cell], node: Node) -> Iterator[Pair]:
    """Rates are compared within the factors that `node` interacts with; means as by emmeans."""
    continuous, name = design.coding.continuous, node.label
    terms = [term for term in design.formula.fixed.terms if continuous or node in term]
    partners = {other.label for term in terms for other in term} - {name}
    own = _columns_with(design, node)
    strata: dict[tuple[tuple[str, str], ...], dict[str, Cell]] = {}
    for cell in cells:
        within = tuple(item for item in cell.levels.items() if item[0] in partners)
        strata.setdefault(within, {}).setdefault(cell.levels[name], cell)
    rank = design.cell_factors[node].levels.index
    for within, by_level in strata.items():
        pairs = list(pairs_of(sorted(by_level, key=rank), 2))
        for versus, level in sorted(pairs, key=lambda pair: rank(pair[continuous])):
            weights = (by_level[level].weights - by_level[versus].weights) * own
            if not _determined(design, weights[:, None])[0]:
                weights = weights * np.nan
            yield Pair(name, level, versus, dict(within), len(by_level), weights)


def _columns_with(design: Design, node: Node) -> Floats:
    """Mark the model's columns that involve a variable: a contrast holds the others equal."""
    return np.array([node in term for term in design.column_terms], float)


def _determined(design: Design, weights: Floats) -> Flags:
    """Which combinations do not depend on the choice of column to drop from a deficient design."""
    change = design.standardiser
    dropped = left_out(change)
    if not dropped.any():
        return np.ones(weights.shape[1], bool)
    relation = (design.x[dropped] @ (change @ design.x).T / design.x.shape[1]) @ change
    implied = relation @ weights
    size = np.abs(design.x[dropped]).max(axis=1, keepdims=True) + np.abs(implied)
    return (np.abs(implied - weights[dropped]) <= 1e-6 * size).all(axis=0)
