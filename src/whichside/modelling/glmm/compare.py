"""Compare models of the same responses, as R's `anova` does, but test only nested ones."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from whichside.errors import InputError, ModelError
from whichside.modelling.glmm.families import Family, Gaussian
from whichside.modelling.glmm.fit import MixedFit
from whichside.modelling.glmm.fitting import fit_design
from whichside.modelling.glmm.inference.methods import chisq_p
from whichside.modelling.glmm.results import UNRELIABLE, ComparedModel
from whichside.modelling.glmm.specification.columns import Floats
from whichside.modelling.glmm.specification.design import Coding, Design, build_design, same_groups
from whichside.modelling.glmm.specification.formula import parse_formula
from whichside.modelling.glmm.specification.rank import orthonormaliser

MAX_MODELS = 20


def fit_formulas(
    formulas: Mapping[str, str], data: pd.DataFrame, family: Family, coding: Coding
) -> dict[str, MixedFit]:
    """Fit named formulas to the rows that are complete for all."""
    if len(formulas) > MAX_MODELS:
        raise InputError(f"At most {MAX_MODELS} models can be compared at once.")
    parsed = [parse_formula(formula) for formula in formulas.values()]
    named = {name for formula in parsed for name in formula.names}
    codings = [
        replace(
            coding,
            baseline={k: v for k, v in coding.baseline.items() if k in f.names or k not in named},
        )
        for f in parsed
    ]
    designs = [build_design(f, data, own) for f, own in zip(parsed, codings, strict=True)]
    common = np.all([design.complete for design in designs], axis=0)
    designs = [
        d if (d.complete == common).all() else build_design(d.formula, data, d.coding, common)
        for d in designs
    ]
    return {name: fit_design(d, family) for name, d in zip(formulas, designs, strict=True)}


def compare(fits: Mapping[str, MixedFit]) -> list[ComparedModel]:
    """Return a row for each model, from the fewest parameters to the most.

    REML likelihoods of different fixed effects cannot be compared, so such fits are redone by ML.
    """
    ordered = [
        (name, fit_design(fit.design, Gaussian(reml=False)) if fit.REML else fit)
        for name, fit in sorted(fits.items(), key=lambda item: item[1].df)
    ]
    first = ordered[0][1]
    if not all(_same_responses(first.design, fit.design) for fit in fits.values()):
        raise ModelError("Models can be compared only on the same response in the same rows.")
    rows = []
    for at, (name, fit) in enumerate(ordered):
        figures = (name, fit.formula, fit.df, fit.AIC, fit.BIC, fit.logLik)
        if not fit.converged:
            unknown = (math.nan, math.nan, math.nan)
            rows.append(ComparedModel(*figures[:3], *unknown, note="it did not converge"))
        elif at == 0:
            rows.append(ComparedModel(*figures))
        elif obstacle := _obstacle(ordered[at - 1][1], fit):
            rows.append(ComparedModel(*figures, note=obstacle))
        else:
            rows.append(ComparedModel(*figures, *_likelihood_ratio(ordered[at - 1][1], fit)))
    return rows


def _likelihood_ratio(small: MixedFit, large: MixedFit) -> tuple[float, int, float, str]:
    chisq, df = max(0.0, 2 * (large.logLik_full - small.logLik_full)), large.df - small.df
    sizes = [sum(len(term.terms) for term in fit.random) for fit in (small, large)]
    note = "conservative, since a variance of 0 lies on the boundary" if sizes[1] > sizes[0] else ""
    if any(found.kind == "approximation" for fit in (small, large) for found in fit.diagnoses):
        note = UNRELIABLE
    return chisq, df, chisq_p(chisq, df), note


def _obstacle(small: MixedFit, large: MixedFit) -> str:
    if not small.converged:
        return "the model above did not converge"
    if not _nested(small.design, large.design):
        return "the model above is not nested in it; compare AIC or BIC"
    if small.df == large.df:
        return "it has no more parameters than the model above"
    if large.logLik_full < small.logLik_full - 1e-4:
        return "its fit stopped below the model above, at a local optimum"
    return ""


def _same_responses(a: Design, b: Design) -> bool:
    return (
        np.array_equal(a.rows, b.rows)
        and np.array_equal(a.outcome.totals, b.outcome.totals)
        and np.array_equal(a.outcome.trials, b.outcome.trials)
    )


def _nested(small: Design, large: Design) -> bool:
    return _spans(large.x, np.vstack([small.x, small.offset - large.offset])) and all(
        any(same_groups(term, wide) and _spans(wide.z, term.z) for wide in large.random)
        for term in small.random
    )


def _spans(columns: Floats, others: Floats) -> bool:
    basis = orthonormaliser(columns) @ columns
    left = others - (others @ basis.T / basis.shape[1]) @ basis
    return bool((np.linalg.norm(left, axis=1) <= 1e-6 * np.linalg.norm(others, axis=1)).all())
