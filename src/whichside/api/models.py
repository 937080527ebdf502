"""The jobs of ``stats glmm`` and ``stats lmm``."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from whichside.api.request import Model, Request, several
from whichside.api.sources import Data
from whichside.defaults import SEED
from whichside.modelling.glmm import MixedFit
from whichside.modelling.glmm.families import Binomial
from whichside.modelling.glmm.priors import Prior
from whichside.parallel import Workers
from whichside.tables.notice import notice_of

if TYPE_CHECKING:
    from whichside.modelling.glmm.bayes import BayesFit


def fit_glmm(
    formula: str | None = None,
    data: "Data | None" = None,
    *,
    compare: Sequence[str] = (),
    bootstrap: int | None = None,
    bayes_factor: Sequence[str] = (),
    prior_sd: float = Prior.prior_sd,
    random_prior_sd: float = Prior.random_prior_sd,
    seed: int = SEED,
    workers: Workers | None = None,
    **model: Unpack[Model],
) -> MixedFit:
    """Fit a binomial mixed model from an lme4 formula, with the numbers that `glmer` gives.

    ``fit_glmm(data="my-study")`` fits the model that the design calls for. `compare` holds other
    formulas, `bootstrap` a number of replicates, and `bayes_factor` the terms that get one. The
    other options are the command's, such as ``baseline={"task": "CL"}`` and ``weights="n"``.
    ``fit["rates"]`` reads any key of the JSON.
    """
    fit = Request.read(formula, data, "binomial", model).fit(compare, bootstrap, seed, workers)
    if not bayes_factor:
        return fit
    from whichside.modelling.glmm.evidence import bayes_factors  # loads SciPy

    assert isinstance(fit.family, Binomial)
    terms, prior = several(bayes_factor), Prior(prior_sd, random_prior_sd)
    return replace(
        fit, bayes_factors=bayes_factors(fit.design, fit.family.link, terms, prior, seed)
    )


def fit_lmm(
    formula: str | None = None,
    data: "Data | None" = None,
    *,
    compare: Sequence[str] = (),
    bootstrap: int | None = None,
    seed: int = SEED,
    workers: Workers | None = None,
    **model: Unpack[Model],
) -> MixedFit:
    """Fit a linear mixed model from an lme4 formula, with the numbers that lmerTest gives.

    ``fit_lmm(data="my-study", outcome="onset_ms")`` fits the model that the design calls for.
    It uses REML unless ``ml=True``. The other options are as for `fit_glmm`.
    """
    return Request.read(formula, data, "gaussian", model).fit(compare, bootstrap, seed, workers)


def sample_posterior(
    formula: str | None = None,
    data: "Data | None" = None,
    *,
    family: Literal["binomial", "gaussian"] | None = None,
    draws: int = 2000,
    seed: int = SEED,
    jobs: int | None = None,
    **model: Unpack[Model],
) -> "BayesFit":
    """Sample a mixed model's posterior under weakly informative priors, as ``--bayes`` does.

    The `family` is by default binomial for counts or two values, and otherwise Gaussian.
    """
    request = Request.read(formula, data, family, model)
    design = replace(request.design(), unit=None)
    from whichside.modelling.glmm.bayes import fit_bayes  # loads PyMC

    fit = fit_bayes(design, request.family, seed, draws, jobs)
    return replace(fit, notice=notice_of(request.table))


def export_r(fit: MixedFit, folder: Path | str, *, overwrite: bool = False) -> Path:
    """Write the data and an R script that refits `fit` in lme4, and return the script's path."""
    from whichside.files import check_free, write_bytes
    from whichside.report.glmm.rscript import file_names, r_export
    from whichside.tables.writing import write_table

    data_path, script_path = (Path(folder, name) for name in file_names(fit.family.continuous))
    check_free([data_path, script_path], overwrite=overwrite)
    table, script = r_export(fit)
    write_table(data_path, table, overwrite=overwrite)
    write_bytes(script_path, script.encode(), overwrite=overwrite)
    return script_path
