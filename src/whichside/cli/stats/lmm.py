"""`whichside stats lmm`."""

from contextlib import nullcontext
from typing import Annotated

import typer

from whichside.cli import _options as common
from whichside.cli._output import progress_bar
from whichside.cli.stats import _glmm as shared
from whichside.defaults import SEED


def command(
    data: common.Data,
    formula: shared.Formula = None,
    outcome: shared.Outcome = None,
    factors: shared.Factors = None,
    ml: Annotated[bool, typer.Option("--ml", help="Use maximum likelihood, not REML.")] = False,
    chance: Annotated[
        float | None,
        typer.Option(metavar="VALUE", help="Test each mean against this.  [for prop_target: 0.5]"),
    ] = None,
    baseline: shared.Baseline = None,
    contrasts: shared.Contrasts = None,
    weights: shared.Weights = None,
    small_sample: shared.SmallSample = False,
    compare: shared.Compare = None,
    bootstrap: shared.Bootstrap = None,
    modes: shared.Modes = False,
    export_r: shared.ExportR = None,
    bayes: shared.Bayes = False,
    draws: shared.Draws = 2000,
    columns: common.Column = None,
    values: common.Value = None,
    where: common.Where = None,
    figures: common.Figures = None,
    overwrite: common.Overwrite = False,
    seed: common.Seed = SEED,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
    as_json: common.Json = False,
) -> None:
    """Fit a linear mixed model from an lme4 formula, with the numbers that lmerTest gives.

    Without a formula, it models prop_target, or the --outcome that you name, by task, with the
    random effects that the design calls for and tests that take the participant as the unit.
    """
    from whichside.api.models import fit_lmm, sample_posterior
    from whichside.api.request import Model
    from whichside.parallel import Workers

    model = Model(
        outcome=outcome,
        factors=factors,
        ml=ml,
        chance=chance,
        baseline=shared.baselines(baseline),
        contrasts=contrasts,
        weights=weights,
        small_sample=small_sample,
        columns=columns,
        values=values,
        where=where,
    )
    output = shared.Output(figures, as_json, overwrite, modes, export_r)
    if bayes:
        return output.show_posterior(
            lambda: sample_posterior(
                formula, data, family="gaussian", draws=draws, seed=seed, jobs=jobs, **model
            ),
            *(compare, bootstrap is not None, scheduler, small_sample, ml),
        )
    output.check(data, continuous=True)
    with progress_bar("Bootstrap") if bootstrap else nullcontext() as progress:
        workers = Workers(jobs, scheduler, progress)
        fit = fit_lmm(
            formula,
            data,
            compare=compare or (),
            bootstrap=bootstrap,
            seed=seed,
            workers=workers,
            **model,
        )
    return output.show(fit)
