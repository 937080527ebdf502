"""Compute a formula's variables from a fixed list of R's functions and operators."""

import inspect
import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from whichside.errors import InputError
from whichside.modelling.glmm.specification.columns import (
    LOGICAL,
    Column,
    Columns,
    Factor,
    Floats,
    Ints,
    as_factor,
    spell,
)
from whichside.modelling.glmm.specification.syntax import Node

MAX_DEGREE = 10

# An array has the table's rows on its last axis; poly() gives one row of it per degree.
type Value = Column | float | str | bool | list[Value]

_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
_TESTS: dict[str, np.ufunc] = {
    **{"==": np.equal, "!=": np.not_equal, "&": np.logical_and, "|": np.logical_or},
    **{"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal},
}
_signature = cache(inspect.signature)


class _UnsuitableError(Exception):
    """An argument is of the wrong kind. `evaluate` adds the expression to the message."""


def evaluate(node: Node, columns: Columns) -> Column:
    """Return the variable for every row of the table, as R does before it drops any."""
    with np.errstate(all="ignore"):
        value = _value(node, columns)
    if not isinstance(value, Factor | np.ndarray) or not _has_rows(value):
        raise InputError(f"{node.text} is a constant; it must depend on a column.")
    if not isinstance(value, Factor) and np.isinf(value).any():
        row = columns.table.index[np.nonzero(np.isinf(value))[-1][0]]
        raise InputError(
            f"{node.text} is infinite in row {row}. Empty that cell, or mend the formula."
        )
    return value


def numbers(node: Node, columns: Columns) -> Floats:
    value = evaluate(node, columns)
    try:
        return _numeric(value)
    except _UnsuitableError as error:
        raise InputError(f"{node.text} cannot be used: {error}.") from None


def is_straight(node: Node) -> bool:
    """Whether the variable's mean is sure to be its value at its column's mean."""
    return node.kind == "name" or (node.calls("scale") and is_straight(node.args[0]))


def at_means(node: Node, columns: Columns, rows: Ints) -> Any:
    """Return a variable of numbers where each column is at its mean over `rows`."""
    if node.kind == "name":
        return _numeric(columns.values(node.head))[rows].mean()
    if node.kind == "literal" or node.calls("mean", "sd"):
        return _value(node, columns)
    if node.calls("scale", "poly"):  # polynomials, whose coefficients come from the whole column
        inner, outer = (
            numbers(node.args[0], columns)[rows],
            np.atleast_2d(np.asarray(evaluate(node, columns))),
        )
        curves = [np.polynomial.Polynomial.fit(inner, row[rows], len(outer)) for row in outer]
        return np.squeeze([curve(at_means(node.args[0], columns, rows)) for curve in curves])
    if isinstance(_value(node, columns), Factor):
        return _as_numeric(_value(node, columns))[rows].mean()
    return _call(node, columns, lambda arg: at_means(arg, columns, rows))


def _value(node: Node, columns: Columns) -> Value:
    if node.kind == "literal":
        return node.value
    if node.kind == "name":
        return columns.values(node.head)
    return _call(node, columns, partial(_value, columns=columns))


def _call(node: Node, columns: Columns, value_of: Callable[[Node], Value]) -> Value:
    function = _FUNCTIONS.get(node.head)
    if function is None and node.head not in (*_ARITHMETIC, *_TESTS):
        known = ", ".join(f"{name}()" for name in _FUNCTIONS if name[0].isalpha())
        raise InputError(f"{node.text} is not supported. A formula may use {known}.")
    args = list(map(value_of, node.args))
    options = {name.replace(".", "_"): _option(value, columns) for name, value in node.options}
    try:
        if function is None:
            return _operate(node.head, *args)
        try:
            _signature(function).bind(*args, **options)
        except TypeError as error:
            raise _UnsuitableError(error) from None
        return function(*args, **options)
    except _UnsuitableError as error:
        raise InputError(f"{node.text} cannot be computed: {error}.") from None


def _has_rows(column: Column) -> bool:
    return (column.codes if isinstance(column, Factor) else column).ndim > 0


def _option(node: Node, columns: Columns) -> Value:
    return node.text == "T" if node.text in ("T", "F") else _value(node, columns)


def _numeric(value: Value) -> Floats:
    if isinstance(value, Factor) and value.logical:
        return np.where(value.codes < 0, np.nan, value.codes)
    if isinstance(value, Factor):
        raise _UnsuitableError(f"it needs numbers, and got text such as {value.levels[:1]}")
    if isinstance(value, str | list) or np.ndim(value) > 1:
        raise _UnsuitableError("it needs one number for each row")
    return np.asarray(value, float)


def _constant(value: Value) -> float:
    if np.ndim(number := _numeric(value)):
        raise _UnsuitableError("its options must be single values")
    return float(number)


def _logical(truth: Any, missing: Any) -> Factor:
    return Factor(np.where(missing, -1, truth), LOGICAL, logical=True)


def _operate(sign: str, left: Value, right: Value | None = None) -> Value:
    if right is None:
        left, right = 0.0, left
    if sign in _ARITHMETIC:
        return _ARITHMETIC[sign](_numeric(left), _numeric(right))
    if sign in ("==", "!=") and any(_is_text(side) for side in (left, right)):
        a, b = _spelled(left), _spelled(right)
        return _logical((a == b) == (sign == "=="), (a == "") | (b == ""))
    a, b = _numeric(left), _numeric(right)
    missing = np.isnan(a) | np.isnan(b)
    if sign in "&|":  # one known side can settle it: NA & FALSE is FALSE
        for side in (a, b):
            missing = missing & (np.isnan(side) | ((side != 0) == (sign == "&")))
    return _logical(_TESTS[sign](a, b), missing)


def _is_text(value: Value) -> bool:
    return isinstance(value, str) or (isinstance(value, Factor) and not value.logical)


def _spelled(value: Value) -> Any:
    if isinstance(value, str | float | bool):
        return np.array(spell(value), object)
    factor = _factor(value)
    return np.array([*factor.levels, ""], object)[factor.codes]


def _not(x: Value) -> Factor:
    return _logical(_numeric(x) == 0, np.isnan(_numeric(x)))


def _within(x: Value, table: Value) -> Factor:
    return _logical(np.isin(_spelled(x), _names(table)), False)


def _names(value: Value) -> list[str]:
    items = value if isinstance(value, list) else [value]
    names = [item if isinstance(item, str) else spell(_constant(item)) for item in items]
    return list(dict.fromkeys(names))


def _factor(x: Value, levels: Value | None = None, labels: Value | None = None) -> Factor:
    column = x if isinstance(x, Factor) else _numeric(x)
    if not _has_rows(column):
        raise _UnsuitableError("it needs a column")
    factor = replace(as_factor(column), logical=False)
    if levels is not None:
        factor = factor.reordered(_names(levels))
    if labels is None:
        return factor
    if not isinstance(labels, list) or not len(labels) == len(_names(labels)) == len(factor.levels):
        raise _UnsuitableError(f"it needs {len(factor.levels)} different labels, one a level")
    return replace(factor, levels=tuple(_names(labels)))


def _relevel(x: Value, ref: Value) -> Factor:
    if not (isinstance(x, Factor) and isinstance(ref, str)):
        raise _UnsuitableError('write it as in relevel(factor(dose), ref = "10")')
    return _factor(x).with_baseline(ref, "The factor in relevel()")


def _as_numeric(x: Value) -> Floats:
    if isinstance(x, Factor) and not x.logical:
        return np.where(x.codes < 0, np.nan, x.codes + 1.0)
    return _numeric(x)


def _present(x: Value, na_rm: Value = True) -> Floats:
    values = np.atleast_1d(_numeric(x))
    present = values[~np.isnan(values)]
    if len(present) < len(values) and not _constant(na_rm):
        raise _UnsuitableError("some values are missing; add na.rm = TRUE")
    if len(present) < 2:
        raise _UnsuitableError("it needs at least two values")
    return present


def _scale(x: Value, center: Value = True, scale: Value = True) -> Floats:
    values = _numeric(x) - (_present(x).mean() if center is True else _constant(center))
    if scale is not True:
        return values / (_constant(scale) or 1.0)
    present = _present(values)
    if not present.any():
        raise _UnsuitableError("all its values are the same")
    return values / np.sqrt(present @ present / (len(present) - 1))


def _poly(x: Value, degree: Value = 1.0, *, raw: Value = False) -> Floats:
    values, highest = _numeric(x), _constant(degree)
    if highest not in range(1, min(MAX_DEGREE + 1, len(np.unique(_present(x))))):
        raise _UnsuitableError(
            f"the degree must be a whole number from 1 to {MAX_DEGREE}, and below the number of "
            "different values"
        )
    powers = np.arange(int(highest) + 1)[:, None]
    if _constant(raw):
        return values ** powers[1:]
    if not np.isfinite(values).all():
        raise _UnsuitableError("as in R, values may be missing only with raw = TRUE")
    q, r = np.linalg.qr((_scale(values) ** powers).T)
    return (q * np.sign(np.diag(r))).T[1:]


def _log(x: Value, base: Value = math.e) -> Floats:
    return _defined(np.log, x) / np.log(_constant(base))


def _defined(function: np.ufunc, x: Value) -> Floats:
    """R turns log(-1) into a missing value and drops the row, which is rarely what is meant."""
    values = _numeric(x)
    result = function(values)
    if (np.isnan(result) & ~np.isnan(values)).any():
        raise _UnsuitableError("it is not defined for the negative values in the data")
    return result


def _elementwise(function: np.ufunc) -> Callable[[Value], Floats]:
    return lambda x: _defined(function, x)


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "(": lambda x: x,
    "!": _not,
    "%in%": _within,
    "I": lambda x: x,
    "offset": lambda x: _numeric(x),
    "c": lambda *items: list(items),
    "factor": _factor,
    "as.factor": lambda x: _factor(x),
    "relevel": _relevel,
    "as.numeric": _as_numeric,
    "scale": _scale,
    "poly": _poly,
    "mean": lambda x, *, na_rm=False: float(_present(x, na_rm).mean()),
    "sd": lambda x, *, na_rm=False: float(_present(x, na_rm).std(ddof=1)),
    "log": _log,
    **{f.__name__: _elementwise(f) for f in (np.log2, np.log10, np.log1p, np.exp, np.sqrt)},
    "abs": _elementwise(np.abs),
    "qlogis": lambda p: _defined(np.log, _numeric(p) / (1 - _numeric(p))),
}
