"""Fit a formula to a table, as lme4 and lmerTest do."""

from collections.abc import Mapping

import pandas as pd

from whichside.modelling.glmm.families import Binomial, Family, Gaussian
from whichside.modelling.glmm.fit import MixedFit
from whichside.modelling.glmm.inference.participants import ByParticipant
from whichside.modelling.glmm.likelihood.links import link_named
from whichside.modelling.glmm.results import usual_method
from whichside.modelling.glmm.specification.design import Coding, Design, build_design
from whichside.modelling.glmm.specification.formula import parse_formula

UNIT = "participant"


def fit_glmm(
    formula: str,
    data: pd.DataFrame,
    *,
    link: str = "logit",
    agq: int = 1,
    baseline: Mapping[str, str] | None = None,
    contrasts: str = "treatment",
    weights: str | None = None,
    small_sample: bool = False,
) -> MixedFit:
    """Fit a binomial mixed model by maximum likelihood, as lme4's `glmer` does.

    `agq` is the number of quadrature nodes; 1 is Laplace's approximation. Levels are in R's
    alphabetical order, or a categorical column's own, and `baseline` moves one to the front.
    `contrasts` is "treatment", "sum" or "centred". `weights` names a column of prior weights.
    `small_sample` makes the tests take the participant as the unit. Rows with a missing value are
    dropped. Read `diagnoses` before the numbers: trouble is reported there and does not raise.
    """
    coding = Coding(contrasts, dict(baseline or {}), False, weights, UNIT if small_sample else None)
    design = build_design(parse_formula(formula), data, coding)
    return fit_design(design, Binomial(link_named(link), agq))


def fit_lmm(
    formula: str,
    data: pd.DataFrame,
    *,
    ml: bool = False,
    baseline: Mapping[str, str] | None = None,
    contrasts: str = "treatment",
    weights: str | None = None,
    small_sample: bool = False,
) -> MixedFit:
    """Fit a linear mixed model by REML or, with `ml`, by maximum likelihood, as lmerTest does.

    The other arguments are those of `fit_glmm`.
    """
    coding = Coding(contrasts, dict(baseline or {}), True, weights, UNIT if small_sample else None)
    return fit_design(build_design(parse_formula(formula), data, coding), Gaussian(reml=not ml))


def fit_design(design: Design, family: Family) -> MixedFit:
    """Tests are by participant if the design says whose each row is."""
    found = family.estimate(design)
    if design.unit is None or not design.names:
        return MixedFit(design, family, found, usual_method(family, found))
    return MixedFit(design, family, found, ByParticipant(design, family, found))
