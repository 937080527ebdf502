"""A design as a bambi model, with weakly informative priors.

bambi evaluates its formulas as Python, so it never sees the user's: it gets our model matrices,
standardised, under names that are made up here.
"""

from typing import Any

import bambi
import numpy as np
import pandas as pd
import pymc

from whichside.modelling.glmm.families import Binomial, Family
from whichside.modelling.glmm.likelihood.links import LINKS
from whichside.modelling.glmm.priors import correlation_factor, partial_shape
from whichside.modelling.glmm.specification.columns import Floats
from whichside.modelling.glmm.specification.design import Design
from whichside.modelling.glmm.specification.rank import left_out

# In logits or SDs of a measurement, per SD of a covariate or per step between two levels.
COEFFICIENT_SD = 2.5
RANDOM_SD_SCALE = 1.5


def prior_unit(family: Family) -> float:
    """Return the size of one logit on the link's scale. A measurement is in its own SDs."""
    return family.link.noise_sd / LINKS["logit"].noise_sd if isinstance(family, Binomial) else 1.0


def response_centre(design: Design) -> float:
    centred = design.coding.continuous and design.formula.fixed.intercept
    return float((design.outcome.values - design.offset).mean()) if centred else 0.0


def response_scale(design: Design) -> float:
    """A measurement's SD or, where no intercept takes up its mean, its root mean square."""
    left = design.outcome.values - design.offset - response_centre(design)
    return float(np.sqrt((left**2).mean())) if design.coding.continuous else 1.0


def column_scales(columns: Floats) -> Floats:
    """A covariate's unit is its SD. That of a contrast, with two or three values, is one step."""
    scales = []
    for column in columns:
        n_steps = len(np.unique(column)) - 1
        scales.append(np.ptp(column) / n_steps if n_steps in (1, 2) else column.std())
    return np.where(np.ptp(columns, axis=1) > 0, scales, columns[:, 0])


def prior_standardiser(design: Design) -> Floats:
    """Scale the columns and, given an intercept, centre them, so that one prior suits them all."""
    x = design.x[~left_out(design.standardiser)]
    change = np.eye(len(x))
    if design.formula.fixed.intercept:
        change[1:, 0] = -x[1:].mean(axis=1)
    return change / column_scales(x)[:, None]


def build_model(design: Design, family: Family, x: Floats) -> tuple[pymc.Model, list[str]]:
    """Return the model, and the names of its coefficients, SDs and partial correlations."""
    unit, outcome = prior_unit(family), design.outcome
    # bambi takes a constant column only as its own intercept.
    data: dict[str, Any] = {
        f"x{at}" if np.ptp(column) else "Intercept": column for at, column in enumerate(x)
    }
    priors = {name: bambi.Prior("Normal", mu=0, sigma=COEFFICIENT_SD * unit) for name in data}
    names = list(data)
    terms = ["1" if "Intercept" in data else "0", *(n for n in data if n != "Intercept")]
    effects = [effect_names(at, len(term.z)) for at, term in enumerate(design.random)]
    for term, own in zip(design.random, effects, strict=True):
        for name, column in zip(own, term.z / column_scales(term.z)[:, None], strict=True):
            slope, group = name.split("|")
            data |= {slope: column, group: pd.Categorical(term.group.codes)}
            sd = bambi.Prior("HalfNormal", sigma=RANDOM_SD_SCALE * unit)
            priors[name] = bambi.Prior("Normal", mu=0, sigma=sd)
            terms.append(f"(0 + {name})")
            names.append(f"{name}_sigma")
    if family.continuous:
        data["y"] = (outcome.values - design.offset - response_centre(design)) / response_scale(
            design
        )
        priors["sigma"] = bambi.Prior("HalfNormal", sigma=RANDOM_SD_SCALE)
        formula, names = f"y ~ {' + '.join(terms)}", [*names, "sigma"]
    else:
        data |= {"k": outcome.totals.astype(int), "n": outcome.trials.astype(int)}
        formula, data["known"] = f"p(k, n) ~ {' + '.join(terms)} + offset(known)", design.offset
    built = bambi.Model(
        formula,
        pd.DataFrame(data),
        family=family.name,
        link=family.link_name,
        priors=priors,
        auto_scale=False,
        center_predictors=False,
    )
    built.build()
    model = _correlated(built.backend.model, effects)
    return model, names + [rv.name for rv in model.free_RVs if rv.name.startswith("corr")]


def effect_names(term: int, width: int) -> list[str]:
    return [f"z{term}_{column}|g{term}" for column in range(width)]


def _correlated(model: pymc.Model, effects: list[list[str]]) -> pymc.Model:
    """bambi's random effects are independent; those of one term here share an LKJ prior.

    That prior is built from its partial correlations, which compile faster than PyMC's matrix.
    """
    mixed = {}
    with model:
        for at, own in enumerate(effects):
            partial = [
                [
                    2 * pymc.Beta(f"corr{at}_{row}_{k}", *[partial_shape(len(own), k)] * 2) - 1
                    for k in range(row)
                ]
                for row in range(len(own))
            ]
            for name, row in zip(own[1:], correlation_factor(partial)[1:], strict=True):
                parts = (weight * model[f"{own[k]}_offset"] for k, weight in enumerate(row))
                mixed[name] = model[f"{name}_sigma"] * sum(parts)
    return pymc.do(model, mixed) if mixed else model
