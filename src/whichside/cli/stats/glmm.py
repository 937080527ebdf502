"""`whichside stats glmm`."""

from contextlib import nullcontext
from typing import Annotated

import typer

from whichside.cli import _options as common
from whichside.cli._output import next_step, progress_bar
from whichside.cli.stats import _glmm as shared
from whichside.defaults import SEED
from whichside.errors import InputError


def command(
    data: common.Data,
    formula: shared.Formula = None,
    outcome: shared.Outcome = None,
    factors: shared.Factors = None,
    preset: shared.Preset = None,
    link: shared.LinkName = "logit",
    agq: shared.Agq = 1,
    baseline: shared.Baseline = None,
    contrasts: shared.Contrasts = None,
    weights: shared.Weights = None,
    small_sample: shared.SmallSample = False,
    compare: shared.Compare = None,
    bootstrap: shared.Bootstrap = None,
    bayes_factor: Annotated[
        list[str] | None,
        typer.Option(metavar="TERM", help="Give this term's Bayes factor. Repeatable."),
    ] = None,
    prior_sd: Annotated[
        float | None,
        typer.Option(metavar="S", help="Its normal prior on each coefficient.  [default: 2]"),
    ] = None,
    random_prior_sd: Annotated[
        float | None,
        typer.Option(metavar="S", help="Its half-normal prior on each random SD.  [default: 1]"),
    ] = None,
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
    """Fit a binomial mixed model from an lme4 formula, with the numbers that glmer gives.

    Without a formula, it models on_target by task and measure, with the random effects that the
    design calls for and tests that take the participant as the unit.
    """
    from whichside.api.models import fit_glmm, sample_posterior
    from whichside.api.request import Model
    from whichside.modelling.glmm.priors import Prior
    from whichside.parallel import Workers

    if not bayes_factor and (prior_sd, random_prior_sd) != (None, None):
        raise InputError("--prior-sd and --random-prior-sd go with --bayes-factor TERM.")
    model = Model(
        outcome=outcome,
        factors=factors,
        preset=preset,
        link=link,
        agq=agq,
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
        output.show_posterior(
            lambda: sample_posterior(
                formula, data, family="binomial", draws=draws, seed=seed, jobs=jobs, **model
            ),
            *(compare, bootstrap is not None, bayes_factor, scheduler, small_sample, agq != 1),
        )
    else:
        output.check(data, continuous=False)
        with progress_bar("Bootstrap") if bootstrap else nullcontext() as progress:
            fit = fit_glmm(
                formula,
                data,
                compare=compare or (),
                bootstrap=bootstrap,
                bayes_factor=bayes_factor or (),
                prior_sd=Prior.prior_sd if prior_sd is None else prior_sd,
                random_prior_sd=Prior.random_prior_sd
                if random_prior_sd is None
                else random_prior_sd,
                seed=seed,
                workers=Workers(jobs, scheduler, progress),
                **model,
            )
        output.show(fit)
    if not (columns or values or where or outcome or factors or weights):
        if formula is None and not bayes and len(fit.design.factors) == 2:
            next_step("stats", "mixing", data, why="for the mixing models")
        else:
            next_step("stats", "power", data, *filter(None, [formula]), why="to plan another study")
