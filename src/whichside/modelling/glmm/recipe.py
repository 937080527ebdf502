"""The model that a design calls for, when the user gives no formula.

Conditions are crossed. Participants get a random intercept, and another for each combination of
the conditions in which they have repeated trials, as in a repeated-measures analysis of variance.
Those terms stay estimable where a full matrix of random slopes does not.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations as subsets_of

import pandas as pd

from whichside.errors import InputError, ModelError
from whichside.modelling.glmm.advice import REPEATED
from whichside.modelling.glmm.families import Binomial, Family, Gaussian
from whichside.modelling.glmm.fitting import UNIT
from whichside.modelling.glmm.paper import control_first, paper_table
from whichside.modelling.glmm.specification.columns import Columns, Factor, combinations
from whichside.modelling.glmm.specification.design import Coding, Design, build_design
from whichside.modelling.glmm.specification.formula import parse_formula
from whichside.modelling.glmm.specification.outcome import is_binary
from whichside.modelling.glmm.specification.syntax import name_node, parse
from whichside.modelling.responses import as_text, check_responses, task_column
from whichside.tables.spellings import are_numbers, read_numbers
from whichside.wording import shortlist

CONDITIONS = ("task", "measure")
MAX_CONDITIONS = 4
_FOR_A_SLOPE = 4  # tasks, as in the paper; with fewer, its random slope often runs away


@dataclass(frozen=True, eq=False)
class Recipe:
    """`random` maps the name of each model that is tried, in turn, to its random terms."""

    table: pd.DataFrame
    outcome: str
    conditions: list[str]
    random: dict[str, list[str]]
    family: Family
    coding: Coding

    @property
    def as_in_paper(self) -> bool:
        return "parsimonious" in self.random

    def formula(self, name: str, joint: str = " * ") -> str:
        fixed = joint.join(self.conditions) or "1"
        return " + ".join([f"{self.outcome} ~ {fixed}", *self.random[name]])

    def designs(self) -> Iterator[Design]:
        for name in self.random:
            yield build_design(parse_formula(self.formula(name)), self.table, self.coding)


def recipe_for(
    table: pd.DataFrame,
    outcome: str,
    conditions: Sequence[str],
    unit: str,
    family: Family | None,
    coding: Coding | None,
    preset: str | None = None,
) -> Recipe:
    is_responses = (outcome, unit) == ("on_target", UNIT) and set(conditions) <= set(CONDITIONS)
    if preset not in (None, "paper") or (preset and not is_responses):
        raise InputError("The one preset is 'paper', for on_target by task and measure.")
    given = [name for name in conditions if name not in CONDITIONS or Columns(table).has(name)]
    if is_responses:
        table = paper_table(table) if preset else control_first(check_responses(table))
    else:
        _refuse_copies(table)
        table = _spelled_alike(table, given)
    columns = Columns(table)
    response = name_node(outcome) if columns.has(outcome) else parse(outcome)
    family = family or (Binomial() if is_binary(response, columns) else Gaussian())
    coding = replace(coding or Coding("centred"), continuous=family.continuous, unit=unit)
    who = name_node(unit).text
    plain = build_design(parse_formula(f"{response.text} ~ 1"), table, replace(coding, baseline={}))
    if _n_groups(plain, []) < 2:
        raise ModelError(f"Every response is from one {unit}, and the model needs at least two.")
    factors = _varying(columns, given, plain)
    groups = _repeated_groups(plain, factors)
    random = {"design": [f"(1 | {':'.join([who, *group])})" for group in groups]}
    single = is_responses and list(factors) == list(CONDITIONS) and not family.continuous
    if preset or (single and _is_like_the_papers(plain, factors)):
        random = {"parsimonious": ["(1 + measure | participant)"]}
    for name, terms in (("simple", [f"(1 | {who})"] if groups or preset else []), ("plain", [])):
        random |= {} if terms in random.values() else {name: terms}
    names = [_as_levels(name, factor) for name, factor in factors.items()]
    return Recipe(table, response.text, names, random, family, coding)


def _refuse_copies(table: pd.DataFrame) -> None:
    """Rows without a trial's name may be alike by chance."""
    columns = Columns(table)
    if not columns.has("trial"):
        return
    copies = table.index[table.duplicated().to_numpy() & (columns.labels("trial").codes >= 0)]
    if len(copies):
        raise InputError(
            f"{table.attrs.get('source', 'The table')} has trials that repeat an earlier row in "
            f"every column, and would count twice. Remove row {shortlist(list(map(str, copies)))}."
        )


def _spelled_alike(table: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Letter case never makes a second condition."""
    columns = Columns(table)
    for name in conditions:
        levels, column = columns.labels(name).levels, columns.series(name)
        if len({level.lower() for level in levels}) < len(levels):
            table = table.assign(**{str(column.name): task_column(as_text(column)).astype(str)})
    return table


def _varying(columns: Columns, conditions: Sequence[str], plain: Design) -> dict[str, Factor]:
    factors = {name_node(name).text: columns.labels(name).take(plain.rows) for name in conditions}
    factors = {name: factor for name, factor in factors.items() if len(factor.levels) > 1}
    if len(factors) > MAX_CONDITIONS:
        raise InputError(f"Without a formula, at most {MAX_CONDITIONS} factors can be crossed.")
    return factors


def _n_groups(plain: Design, factors: Iterable[Factor]) -> int:
    assert plain.unit is not None
    return len(combinations([Factor(plain.unit, ()), *factors], len(plain.rows))[1])


def _repeated_groups(plain: Design, factors: Mapping[str, Factor]) -> list[tuple[str, ...]]:
    """Return each set of conditions that divides participants' trials anew, into several each.

    One binary trial in each cell supports no more than the empty set: a random intercept.
    """
    n_trials = len(plain.rows) if plain.coding.continuous else plain.outcome.trials.sum()
    sizes: dict[tuple[str, ...], int] = {}
    for count in range(len(factors) + 1):
        for names in subsets_of(factors, count):
            size = _n_groups(plain, [factors[name] for name in names])
            coarser = [n for other, n in sizes.items() if set(other) < set(names)]
            if n_trials >= REPEATED * size > REPEATED * max(coarser, default=1):
                sizes[names] = size
    is_single = n_trials < REPEATED * size and not plain.coding.continuous
    return list(sizes)[: 1 if is_single else None]


def _is_like_the_papers(plain: Design, factors: Mapping[str, Factor]) -> bool:
    """One trial a cell, and enough of each measure from a participant."""
    n_rows = len(plain.rows)
    return (
        _n_groups(plain, factors.values()) == n_rows
        and len(factors["task"].levels) >= _FOR_A_SLOPE
        and n_rows > _FOR_A_SLOPE * _n_groups(plain, [])
    )


def _as_levels(name: str, factor: Factor) -> str:
    """Numbered levels would be read as a covariate by anyone who refits the printed formula."""
    is_numbered = read_numbers(factor.levels) or are_numbers(factor.levels)
    return f"factor({name})" if is_numbered else name
