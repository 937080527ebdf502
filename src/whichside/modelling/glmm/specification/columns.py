"""A table's columns as R would hold them: numbers, or factors with levels in R's order."""

import difflib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from whichside.errors import InputError
from whichside.tables.spellings import are_numbers, is_missing, name_key, read_numbers
from whichside.tables.values import to_numbers

type Floats = NDArray[np.float64]
type Ints = NDArray[np.intp]
type Flags = NDArray[np.bool_]

LOGICAL = ("FALSE", "TRUE")
_LOGICAL_CODES = {"false": 0, "f": 0, "true": 1, "t": 1}
# Among words, only what programs write for a gap is one: "null" or "N/A" may name a condition.
_GAPS_AMONG_WORDS = frozenset({"", "NA", "NaN", "nan", "#N/A"})
# Past this many different numbers, a word among them is a slip and not one more category.
_MAX_NUMBERED_CATEGORIES = 12
# R sorts as ICU does: these signs, then digits, then letters without regard to case.
_SIGNS = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_SIGN_RANKS = {ord(sign): rank for rank, sign in enumerate(_SIGNS)}


@dataclass(frozen=True, eq=False)
class Factor:
    """Each row's position in `levels`, or -1 where it is missing."""

    codes: Ints
    levels: tuple[str, ...]
    logical: bool = False

    def level_at(self, row: int) -> str:
        return self.levels[self.codes[row]]

    def take(self, rows: Flags | Ints) -> "Factor":
        """Return these rows, without the levels that they do not use."""
        codes = self.codes[rows]
        used = np.bincount(codes + 1, minlength=len(self.levels) + 1)[1:] > 0
        if used.all():
            return Factor(codes, self.levels, self.logical)
        kept = [level for level, occurs in zip(self.levels, used, strict=True) if occurs]
        return Factor(codes, self.levels).reordered(kept)

    def reordered(self, levels: Sequence[str]) -> "Factor":
        """Return the factor with these levels. Rows with any other become missing."""
        position = {level: at for at, level in enumerate(levels)}
        new = np.array([*(position.get(level, -1) for level in self.levels), -1])
        return Factor(new[self.codes], tuple(levels))

    def with_baseline(self, baseline: str, name: str) -> "Factor":
        alike = [level for level in self.levels if level.casefold() == baseline.casefold()]
        if baseline not in self.levels and len(alike) != 1:
            raise InputError(
                f"{name} has no level {baseline!r} in the rows that the model uses. "
                f"Its levels are: {', '.join(self.levels[:20])}."
            )
        first = baseline if baseline in self.levels else alike[0]
        return self.reordered([first, *(level for level in self.levels if level != first)])


type Column = Floats | Factor


def as_factor(column: Column) -> Factor:
    if isinstance(column, Factor):
        return column
    if column.ndim > 1:
        raise InputError("poly() gives several columns, which cannot be a factor.")
    present = ~np.isnan(column)
    values, positions = np.unique(column[present], return_inverse=True)
    codes = np.full(len(column), -1)
    codes[present] = positions
    return Factor(codes, tuple(map(spell, values.tolist())))


def spell(value: object) -> str:
    """Return a value as the name of a level."""
    if isinstance(value, bool | np.bool_):
        return LOGICAL[bool(value)]
    if isinstance(value, float):
        return f"{value:z.0f}" if value.is_integer() else f"{value:.15g}"
    return str(value)


def combinations(factors: Sequence[Factor], n_rows: int) -> tuple[Ints, Ints]:
    """Return each row's combination of levels, first factor slowest, and a row of each."""
    codes, examples = np.zeros(n_rows, np.intp), np.zeros(1, np.intp)
    for factor in factors:
        _, examples, codes = np.unique(
            codes * (len(factor.levels) + 1) + factor.codes, return_index=True, return_inverse=True
        )
    return codes, examples


class Columns:
    """Looks up a formula's names in a table, converting each column once."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table, self.headings = table, table.columns.tolist()
        self.known: dict[str, Column] = {}

    def values(self, name: str) -> Column:
        if name not in self.known:
            self.known[name] = _read(self.series(name))
        return self.known[name]

    def labels(self, name: str) -> Factor:
        """Return a column of group names, in which 1.1 and 1.10 stay different."""
        series = self.series(name)
        if series.dtype.kind in "biuf" or isinstance(series.dtype, pd.CategoricalDtype):
            return as_factor(_read(series))
        cells = _cells(series)
        words = _present(cells)
        if all(word.isdecimal() and len(word) < 20 for word in words):
            return cells.reordered(sorted(words, key=int))
        return _categories(cells)

    def gap_words(self, name: str, rows: Flags) -> list[str]:
        """Return how these rows of a column spell a gap, if they do not just leave it empty."""
        series = self.series(name)
        if series.dtype.kind in "biuf":
            return []
        return [
            word for word in dict.fromkeys(_cells(series[rows]).levels) if word and is_missing(word)
        ]

    def has(self, name: str) -> bool:
        return bool(self._headings(name))

    def _headings(self, name: str) -> list[str]:
        found = [heading for heading in self.headings if heading == name]
        return found or [h for h in self.headings if name_key(str(h)) == name_key(name)]

    def series(self, name: str) -> pd.Series:
        found = self._headings(name)
        if len(found) == 1:
            return self.table[found[0]]
        source = self.table.attrs.get("source", "The table")
        if found:
            raise InputError(f"{source} has several columns that {name!r} could mean.")
        headings = [str(heading)[:40] for heading in self.headings]
        close = difflib.get_close_matches(name, headings, 1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise InputError(
            f"{source} has no column {name!r}.{hint} It has: {', '.join(headings[:40])}."
        )


def _read(series: pd.Series) -> Column:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return Factor(
            np.asarray(series.cat.codes, np.intp), tuple(map(spell, series.cat.categories))
        )
    if series.dtype.kind in "iuf":
        return series.to_numpy(float)
    cells = _cells(series)
    words = cells.reordered(_present(cells))
    if words.levels and all(level.lower() in _LOGICAL_CODES for level in words.levels):
        truth = np.array([*(_LOGICAL_CODES[level.lower()] for level in words.levels), -1])
        # R knows only capitals as logical; other spellings stay in its term names.
        keep = sorted(truth) == [-1, 0, 1] and not "".join(words.levels).isupper()
        levels = tuple(sorted(words.levels, key=str.lower)) if keep else LOGICAL
        return Factor(truth[words.codes], levels, logical=True)
    numbers = read_numbers(words.levels, str(series.name))
    if len(numbers) == len(words.levels):
        return np.array([*(numbers[level] for level in words.levels), np.nan])[words.codes]
    # R would silently make a factor of a measurement with one mistyped value.
    slipped = len(numbers) > max(_MAX_NUMBERED_CATEGORIES, len(words.levels) - len(numbers))
    if slipped or are_numbers(words.levels):
        return np.asarray(to_numbers(series.to_frame(), str(series.name)), float)  # or refuses
    return _categories(cells)


def _cells(series: pd.Series) -> Factor:
    """Levels are in no order, include the gaps, and may repeat."""
    codes, distinct = series.array.factorize()
    return Factor(codes, tuple(spell(value).strip() for value in distinct.tolist()))


def _present(cells: Factor) -> list[str]:
    return list(dict.fromkeys(word for word in cells.levels if not is_missing(word)))


def _categories(cells: Factor) -> Factor:
    return cells.reordered(sorted({*cells.levels} - _GAPS_AMONG_WORDS, key=_collation_key))


def _collation_key(level: str) -> tuple[str, str, str]:
    plain = level.casefold()
    if not plain.isascii():
        letters = unicodedata.normalize("NFD", plain)
        plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return plain.translate(_SIGN_RANKS), level.casefold(), level.swapcase()
