"""The model that a design calls for, when the user gives no formula.

Conditions are crossed. Participants get a random intercept, and another for each combination of
the conditions in which they have repeated trials, as in a repeated-measures analysis of variance.
Those terms stay estimable where a full matrix of random slopes does not.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations as subsets_of

import numpy as np
import pandas as pd

from whichside.errors import InputError, ModelError
from whichside.modelling.glmm.advice import AMPLE_PARTICIPANTS, REPEATED
from whichside.modelling.glmm.compare import ComparedModel, compare, fit_formulas
from whichside.modelling.glmm.diagnose import poor_approximations
from whichside.modelling.glmm.families import Binomial, Family, Gaussian
from whichside.modelling.glmm.fit import UNIT, MixedFit, fit_design
from whichside.modelling.glmm.inference.methods import Wald
from whichside.modelling.glmm.inference.participants import ByParticipant
from whichside.modelling.glmm.paper import FORMULAS, control_first, paper_table
from whichside.modelling.glmm.specification.columns import Columns, Factor, combinations
from whichside.modelling.glmm.specification.design import Coding, Design, build_design
from whichside.modelling.glmm.specification.formula import parse_formula
from whichside.modelling.glmm.specification.outcome import is_binary
from whichside.modelling.glmm.specification.syntax import name_node, parse
from whichside.modelling.responses import check_responses
from whichside.tables.notice import notice_of
from whichside.tables.spellings import are_numbers, read_numbers

CONDITIONS = ("task", "measure")
MAX_CONDITIONS = 4
# With ample participants, and this many 1s and 0s in each cell, the paper's tests keep their level.
AMPLE_OF_EACH_RESPONSE = 5
_FOR_A_SLOPE = 4  # tasks, as in the paper; with fewer, its random slope often runs away
_SIMPLER = {
    "simple": "a random intercept alone",
    "plain": "no random effects, whose tests still take the participant as the unit",
}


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


def fit_default(
    table: pd.DataFrame,
    outcome: str = "on_target",
    conditions: Sequence[str] = CONDITIONS,
    *,
    unit: str = UNIT,
    family: Family | None = None,
    chance: float | None = None,
    preset: str | None = None,
    coding: Coding | None = None,
    others: Mapping[str, str] | None = None,
    compared: bool = True,
) -> MixedFit:
    """Fit the model that the design calls for, with tests that take the participant as the unit.

    Conditions that are absent or constant are left out. A measurement's means are tested against
    `chance`. `others` are named formulas to compare with; without `compared`, only comparisons that
    the headline needs are made. The "paper" `preset` gives the models and tests of Lages & Scheel.
    """
    recipe = recipe_for(table, outcome, conditions, unit, family, coding, preset)
    if preset:
        name, fit = _as_published(recipe)
    else:
        tried, fit = first_sound(recipe.designs(), recipe.family, recipe.as_in_paper)
        name = list(recipe.random)[tried]
    if name != (first := next(iter(recipe.random))):
        fit = replace(fit, notes=[_simplified(recipe, first, name)])
    if others or fit.origin == "paper" or (compared and len(recipe.conditions) == 2):
        fit = _with_comparison(fit, recipe, name, others or {})
    return replace(fit, chance=chance, table=recipe.table, notice=notice_of(table))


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
    if is_responses:
        table = paper_table(table) if preset else control_first(check_responses(table))
    columns = Columns(table)
    response = name_node(outcome) if columns.has(outcome) else parse(outcome)
    family = family or (Binomial() if is_binary(response, columns) else Gaussian())
    coding = replace(coding or Coding("centred"), continuous=family.continuous, unit=unit)
    who = name_node(unit).text
    plain = build_design(parse_formula(f"{response.text} ~ 1"), table, replace(coding, baseline={}))
    factors = _varying(columns, conditions, plain)
    groups = _repeated_groups(plain, factors)
    random = {"design": [f"(1 | {':'.join([who, *group])})" for group in groups]}
    single = is_responses and list(factors) == list(CONDITIONS) and not family.continuous
    if preset or (single and _is_like_the_papers(plain, factors)):
        random = {"parsimonious": ["(1 + measure | participant)"]}
    for name, terms in (("simple", [f"(1 | {who})"] if groups or preset else []), ("plain", [])):
        random |= {} if terms in random.values() else {name: terms}
    names = [_as_levels(name, factor) for name, factor in factors.items()]
    return Recipe(table, response.text, names, random, family, coding)


def first_sound(
    designs: Iterable[Design], family: Family, as_in_paper: bool
) -> tuple[int, MixedFit]:
    """Return the number and fit of the first design that can be trusted. The last is plain."""
    for tried, design in enumerate(designs):
        if not design.random:
            break
        with suppress(ModelError):
            found = family.estimate(design)
            if not found.converged or any(poor_approximations(design, found, family)):
                continue
            if as_in_paper and not tried and _is_ample(design):
                return tried, MixedFit(design, family, found, Wald(found), "paper")
            if (method := ByParticipant(design, family, found)).tested.converged:
                return tried, MixedFit(design, family, found, method, "default")
    found = family.estimate(design)
    return tried, MixedFit(design, family, found, ByParticipant(design, family, found), "default")


def _varying(columns: Columns, conditions: Sequence[str], plain: Design) -> dict[str, Factor]:
    given = [name for name in conditions if name not in CONDITIONS or columns.has(name)]
    factors = {name_node(name).text: columns.labels(name).take(plain.rows) for name in given}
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


def _is_ample(design: Design) -> bool:
    assert design.unit is not None
    cells, _ = combinations(list(design.cell_factors.values()), len(design.rows))
    ones, trials = (np.bincount(cells, n) for n in (design.outcome.totals, design.outcome.trials))
    return (
        len(np.unique(design.unit)) >= AMPLE_PARTICIPANTS
        and np.minimum(ones, trials - ones).min() >= AMPLE_OF_EACH_RESPONSE
    )


def _as_levels(name: str, factor: Factor) -> str:
    """Numbered levels would be read as a covariate by anyone who refits the printed formula."""
    is_numbered = read_numbers(factor.levels) or are_numbers(factor.levels)
    return f"factor({name})" if is_numbered else name


def _as_published(recipe: Recipe) -> tuple[str, MixedFit]:
    """The parsimonious model or, if only that converges, the simple one."""
    fits = {}
    for name, design in zip(("parsimonious", "simple"), recipe.designs(), strict=False):
        fits[name] = replace(fit_design(replace(design, unit=None), recipe.family), origin="paper")
        if fits[name].converged:
            return name, fits[name]
    return "parsimonious", fits["parsimonious"]


def _simplified(recipe: Recipe, first: str, name: str) -> str:
    return (
        f"The {'parsimonious' if recipe.as_in_paper else 'full'} model did not converge to a sound "
        f"fit: these data cannot support {' + '.join(recipe.random[first])}. The results are those "
        f"of a model with {_SIMPLER[name]}."
    )


def _with_comparison(
    fit: MixedFit, recipe: Recipe, name: str, others: Mapping[str, str]
) -> MixedFit:
    def fitted(formulas: Mapping[str, str]) -> dict[str, MixedFit]:
        return fit_formulas(
            formulas, recipe.table, recipe.family, replace(recipe.coding, unit=None)
        )

    task = recipe.conditions[0] if recipe.as_in_paper else "task"
    published = {model: text.replace("task", task) for model, text in FORMULAS.items()}
    own = {name: fit.formula}
    if name == "parsimonious":
        own = published
    elif len(recipe.conditions) == 2:
        additive = "no_interaction" if name == "design" else f"{name}_no_interaction"
        own = {additive: recipe.formula(name, " + "), **own}
    fits = fitted({**own, **others})
    rows = compare(fits)
    if fit.origin == "default" and len(own) > 1 and not others:
        rows = [_by_participant(row, fit) if row.model == name else row for row in rows]
    tried = fitted(published) if recipe.as_in_paper and name != "parsimonious" else {}
    return replace(fit, models=tried | fits, comparison=rows)


def _by_participant(row: ComparedModel, fit: MixedFit) -> ComparedModel:
    """The interaction gets one p-value. The likelihood ratio's is too small in small studies."""
    p = fit.type3[-1].p
    note = "that of the interaction by participant, and not the χ²'s"
    return row if row.p is None or math.isnan(p) else replace(row, p=p, note=note)
