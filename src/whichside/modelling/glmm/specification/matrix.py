"""Turn terms into columns by the rules of R's `model.matrix`."""

from collections.abc import Mapping, Sequence
from math import prod

import numpy as np

from whichside.errors import ModelError
from whichside.modelling.glmm.specification.columns import Column, Factor, Floats
from whichside.modelling.glmm.specification.formula import Term, Terms
from whichside.modelling.glmm.specification.outcome import LARGEST_VALUE
from whichside.modelling.glmm.specification.syntax import Node

INTERCEPT = "(Intercept)"
MAX_FIXED_COLUMNS = 300
MAX_MATRIX_CELLS = 60_000_000  # 480 MB, of which a fit holds a few copies


def model_matrix(
    side: Terms, variables: Mapping[Node, Column], contrasts: str, n_rows: int
) -> tuple[tuple[str, ...], tuple[Term, ...], Floats]:
    """Return each column's name and term, and the matrix, with a row for each column."""
    in_full = _factors_in_full(side, variables)
    _check_size(side, variables, in_full, n_rows)
    names, blocks = [INTERCEPT] * side.intercept, [np.ones((int(side.intercept), n_rows))]
    terms: list[Term] = [()] * side.intercept
    for term in side.terms:
        codings = ["full" if (term, node) in in_full else contrasts for node in term]
        labels, block = term_columns(term, variables, codings, n_rows)
        if not np.abs(block).max() < LARGEST_VALUE:
            raise ModelError(f"{labels[0]} has values too large to compute with; rescale it.")
        names += labels
        terms += [term] * len(labels)
        blocks.append(block)
    return tuple(names), tuple(terms), np.concatenate(blocks)


def term_columns(
    term: Term, variables: Mapping[Node, Column], codings: Sequence[str], n_rows: int
) -> tuple[list[str], Floats]:
    """Return the names and values of one term's columns, with a coding for each variable."""
    labels, block = [""], np.ones((1, n_rows))
    for node, coding in zip(term, codings, strict=True):
        suffixes, values = _coded(node, variables[node], coding)
        labels = [f"{label}:{node.text}{suffix}" for suffix in suffixes for label in labels]
        block = (values[:, None] * block).reshape(-1, n_rows)
    return [label[1:] for label in labels], block


def _factors_in_full(side: Terms, variables: Mapping[Node, Column]) -> set[tuple[Term, Node]]:
    """Return where R gives a factor a column for every level, in place of contrasts.

    That is where the rest of its term is in no earlier term, and for the first factor of a
    model without an intercept.
    """
    in_full = set()
    owes_intercept = not side.intercept
    sets = [set(term) for term in side.terms]
    for at, term in enumerate(side.terms):
        for node in term:
            if isinstance(variables[node], Factor):
                rest = sets[at] - {node}
                if owes_intercept or (rest and not any(rest <= other for other in sets[:at])):
                    in_full.add((term, node))
                owes_intercept = False
    return in_full


def _check_size(
    side: Terms, variables: Mapping[Node, Column], in_full: set[tuple[Term, Node]], n_rows: int
) -> None:
    def width(term: Term, node: Node) -> int:
        if not isinstance(value := variables[node], Factor):
            return len(np.atleast_2d(value))
        if len(value.levels) < 2:
            raise ModelError(
                f"{node.text} is {value.levels[0]!r} in every row that the model uses, so it can "
                "have no effect. Take it out of the formula."
            )
        return len(value.levels) - ((term, node) not in in_full)

    widths = {term: prod(width(term, node) for node in term) for term in side.terms}
    total = side.intercept + sum(widths.values())
    if total > MAX_FIXED_COLUMNS:
        widest = max(widths, key=widths.__getitem__)
        raise ModelError(
            f"The model needs {total:,} coefficients, and the limit is {MAX_FIXED_COLUMNS}. "
            f"{':'.join(node.text for node in widest)} alone needs {widths[widest]:,}. A factor "
            "with many levels belongs after a bar, as in (1 | item)."
        )
    if total * n_rows > MAX_MATRIX_CELLS:
        raise ModelError(
            f"{n_rows:,} rows by {total} coefficients is past the limit of {MAX_MATRIX_CELLS:,}."
        )


def _coded(node: Node, value: Column, coding: str) -> tuple[list[str], Floats]:
    """Return the suffix and the values of each column of one variable."""
    if not isinstance(value, Factor):
        values = np.atleast_2d(value)
        return [str(at + 1) for at in range(len(values))] if len(values) > 1 else [""], values
    count = len(value.levels)
    suffixes, weights = list(value.levels), np.eye(count)
    if coding == "sum":
        suffixes, weights = [str(at) for at in range(1, count)], weights[:-1] - weights[-1]
    elif coding != "full":
        suffixes, weights = suffixes[1:], weights[1:] - (coding == "centred") / count
    return suffixes, weights.take(value.codes, axis=1)
