"""The default analysis: the first of a design's models that gives a sound fit, and its tests."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from whichside.errors import InputError, ModelError
from whichside.modelling.glmm.advice import AMPLE_PARTICIPANTS
from whichside.modelling.glmm.compare import compare, fit_formulas
from whichside.modelling.glmm.diagnose import poor_approximations
from whichside.modelling.glmm.families import Family
from whichside.modelling.glmm.fit import MixedFit
from whichside.modelling.glmm.fitting import UNIT, fit_design
from whichside.modelling.glmm.inference.methods import Wald
from whichside.modelling.glmm.inference.participants import ByParticipant
from whichside.modelling.glmm.paper import FORMULAS
from whichside.modelling.glmm.recipe import CONDITIONS, Recipe, recipe_for
from whichside.modelling.glmm.results import ComparedModel
from whichside.modelling.glmm.specification.columns import combinations
from whichside.modelling.glmm.specification.design import Coding, Design, is_within
from whichside.modelling.levels import PROPORTION
from whichside.tables.notice import notice_of

# With ample participants, and this many 1s and 0s in each cell, the paper's tests keep their level.
AMPLE_OF_EACH_RESPONSE = 5
_SIMPLER = {
    "simple": "a random intercept alone",
    "plain": "no random effects, whose tests still take the participant as the unit",
}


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
    _check_groups(fit.design)
    if outcome == PROPORTION and chance is not None and 0 < chance < 1:
        _check_shares(fit.design)
    if name != (first := next(iter(recipe.random))):
        fit = replace(fit, notes=[_simplified(recipe, first, name)])
    if others or fit.origin == "paper" or (compared and len(recipe.conditions) == 2):
        fit = _with_comparison(fit, recipe, name, others or {}, compared)
    return replace(fit, chance=chance, table=recipe.table, notice=notice_of(table))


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


def _check_groups(design: Design) -> None:
    if design.unit is None:
        return
    between = {
        n.label: f for n, f in design.cell_factors.items() if is_within(design.unit, f.codes)
    }
    _, groups = combinations(list(between.values()), len(design.rows))
    if len(groups) == len(np.unique(design.unit)):
        raise ModelError(
            f"Each level of {' by '.join(between)} has just one participant, so its effect cannot "
            "be told from theirs. Pool the levels or, for a number such as age, give a formula."
        )


def _check_shares(design: Design) -> None:
    low, high = design.outcome.values.min(), design.outcome.values.max()
    if low < 0 or high > 1:
        raise InputError(
            f"{PROPORTION} runs from {low:g} to {high:g}, but a share lies from 0 to 1. Correct "
            "the values. For percentages, divide them by 100 or give `stats lmm --chance 50`."
        )


def _is_ample(design: Design) -> bool:
    assert design.unit is not None
    cells, _ = combinations(list(design.cell_factors.values()), len(design.rows))
    ones, trials = (np.bincount(cells, n) for n in (design.outcome.totals, design.outcome.trials))
    return (
        len(np.unique(design.unit)) >= AMPLE_PARTICIPANTS
        and np.minimum(ones, trials - ones).min() >= AMPLE_OF_EACH_RESPONSE
    )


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
    fit: MixedFit, recipe: Recipe, name: str, others: Mapping[str, str], in_full: bool
) -> MixedFit:
    def fitted(formulas: Mapping[str, str]) -> dict[str, MixedFit]:
        return fit_formulas(
            formulas, recipe.table, recipe.family, replace(recipe.coding, unit=None)
        )

    task = recipe.conditions[0] if recipe.as_in_paper else "task"
    published = {model: text.replace("task", task) for model, text in FORMULAS.items()}
    published = {model: text for model, text in published.items() if in_full or model != "maximal"}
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
