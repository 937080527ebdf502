"""What the model commands are asked for: a table, and a formula or the default model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from whichside.api.sources import Data, Reading, counted, responses_from
from whichside.defaults import SEED
from whichside.errors import InputError
from whichside.modelling.glmm import MixedFit
from whichside.modelling.glmm.compare import compare as compare_fits
from whichside.modelling.glmm.compare import fit_formulas
from whichside.modelling.glmm.default import fit_default
from whichside.modelling.glmm.families import Binomial, Family, Gaussian
from whichside.modelling.glmm.fitting import UNIT
from whichside.modelling.glmm.likelihood.links import link_named
from whichside.modelling.glmm.recipe import CONDITIONS, recipe_for
from whichside.modelling.glmm.simulation.bootstrap import bootstrap as resample
from whichside.modelling.glmm.specification.columns import Columns
from whichside.modelling.glmm.specification.design import Coding, Design, build_design
from whichside.modelling.glmm.specification.formula import parse_formula
from whichside.modelling.glmm.specification.outcome import is_binary
from whichside.modelling.glmm.specification.syntax import name_node, parse
from whichside.modelling.levels import PROPORTION
from whichside.parallel import Workers
from whichside.tables.notice import notice_of


class Model(Reading, total=False):
    """How a model is set up, besides ``columns``, ``values`` and ``where``.

    Without a formula, `outcome` and `factors` name the columns, and the "paper" `preset` gives the
    published models. `baseline` maps a factor to its first level, `contrasts` is "treatment",
    "sum" or "centred", and `weights` names a column. `small_sample` gives a formula the tests of
    the default model. Rates take `link` and `agq`, and measurements `ml` and `chance`.
    """

    outcome: str | None
    factors: Sequence[str] | None
    preset: str | None
    baseline: Mapping[str, str] | None
    contrasts: str | None
    weights: str | None
    small_sample: bool
    link: str
    agq: int
    ml: bool
    chance: float | None


@dataclass(frozen=True, eq=False)
class Request:
    """A table, and the model that is asked of it. Without a formula, that is the default."""

    table: pd.DataFrame
    formula: str | None
    outcome: str
    family: Family
    coding: Coding
    model: Model

    @classmethod
    def read(
        cls, formula: str | None, data: "Data | None", family: str | None, model: Model
    ) -> "Request":
        _check(formula, data, model)
        assert data is not None
        response = parse_formula(formula).response if formula else None  # before a long read
        reading: Reading = {k: model.get(k) for k in ("columns", "values", "where")}  # type: ignore[assignment]
        table = responses_from(data, () if formula else [UNIT], **reading)
        columns = Columns(table)
        outcome = model.get("outcome") or (PROPORTION if family == "gaussian" else "on_target")
        if response is None:
            if not (model.get("outcome") or columns.has(outcome)):
                raise InputError(
                    f"{table.attrs.get('source', 'The table')} has no column {outcome!r}. Give a "
                    "formula, or name the column to analyse with --outcome."
                )
            response = name_node(outcome) if columns.has(outcome) else parse(outcome)
        table = table[counted(table, response.columns())]
        if family is None:
            family = (
                "binomial"
                if model.get("weights") or is_binary(response, Columns(table))
                else "gaussian"
            )
        coding = Coding(
            model.get("contrasts") or ("treatment" if formula else "centred"),
            dict(model.get("baseline") or {}),
            family == "gaussian",
            model.get("weights"),
            UNIT if model.get("small_sample") else None,
        )
        return cls(table, formula, outcome, _family(coding.continuous, model), coding, model)

    @property
    def factors(self) -> Sequence[str]:
        return several(self.model.get("factors") or CONDITIONS)

    def design(self) -> Design:
        if self.formula:
            return build_design(parse_formula(self.formula), self.table, self.coding)
        parts = self.outcome, self.factors, UNIT, self.family, self.coding, self.model.get("preset")
        return next(recipe_for(self.table, *parts).designs())

    def fit(
        self,
        compare: Sequence[str] = (),
        bootstrap: int | None = None,
        seed: int = SEED,
        workers: Workers | None = None,
    ) -> MixedFit:
        first = 2 if self.formula else 4  # after the paper's three
        others = {f"model {number}": text for number, text in enumerate(several(compare), first)}
        chance = self.model.get("chance")
        if self.formula:
            fits = fit_formulas(
                {"model 1": self.formula, **others}, self.table, self.family, self.coding
            )
            fit = replace(
                fits["model 1"], chance=chance, table=self.table, notice=notice_of(self.table)
            )
            if chance is not None and not fit.means:
                raise InputError(
                    "--chance tests the conditions' means, and this formula gives none. Subtract "
                    f"it in the formula, as in I(y - {chance:g}) ~ 1, and read the intercept."
                )
            fit = replace(fit, models=fits, comparison=compare_fits(fits)) if others else fit
        else:
            fit = fit_default(
                self.table,
                self.outcome,
                self.factors,
                family=self.family,
                chance=0.5 if chance is None and self.outcome == PROPORTION else chance,
                preset=self.model.get("preset"),
                coding=self.coding,
                others=others,
            )
        if bootstrap is None:
            return fit
        return replace(fit, bootstrap=resample(fit, bootstrap, seed, workers))


def _check(formula: object, data: object, model: Model) -> None:
    if unknown := model.keys() - Model.__optional_keys__:
        raise TypeError(f"There is no argument {', '.join(map(repr, sorted(unknown)))}.")
    if data is None or not isinstance(formula, str | None):
        raise TypeError(
            "Give a formula and then the data or, for the default model, data=... alone."
        )
    if formula and any(map(model.get, ("outcome", "factors", "preset"))):
        raise InputError("--outcome, --factor and --preset choose a model, so take no FORMULA.")


def _family(continuous: bool, model: Model) -> Family:
    link, agq = model.get("link", "logit"), model.get("agq", 1)
    if continuous and (link, agq) != ("logit", 1):
        raise InputError("--link and --agq are for binary responses, and this is a measurement.")
    if not continuous and (model.get("ml") or model.get("chance") is not None):
        raise InputError("--ml and --chance are for measurements, and this response is binary.")
    return Gaussian(reml=not model.get("ml")) if continuous else Binomial(link_named(link), agq)


def several(given: Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given
