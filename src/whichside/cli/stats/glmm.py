"""`whichside stats glmm`."""

from functools import partial
from typing import Annotated, Any

import typer

from whichside.cli._output import next_step
from whichside.cli.stats import _glmm as shared
from whichside.errors import InputError


@shared.taking_job
def command(
    job: shared.Job,
    *,
    preset: shared.Preset = None,
    link: shared.LinkName = "logit",
    agq: shared.Agq = 1,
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
) -> None:
    """Fit a binomial mixed model from an lme4 formula, with the numbers that glmer gives.

    Without a formula, it models on_target by task and measure, with the random effects that the
    design calls for and tests that take the participant as the unit.
    """
    from whichside.api.models import fit_glmm

    given = {"prior_sd": prior_sd, "random_prior_sd": random_prior_sd}
    priors: dict[str, Any] = {name: sd for name, sd in given.items() if sd is not None}
    if priors and not bayes_factor:
        raise InputError("--prior-sd and --random-prior-sd go with --bayes-factor TERM.")
    fit = job.run(
        "binomial",
        partial(fit_glmm, bayes_factor=bayes_factor or (), **priors),
        {"preset": preset, "link": link, "agq": agq},
        needs_fit=bool(bayes_factor) or agq != 1,
    )
    if job.columns or job.values or job.where or job.outcome or job.factors or job.weights:
        return
    if job.formula is None and fit is not None and len(fit.design.factors) == 2:
        next_step("stats", "mixing", job.data, why="for the mixing models")
    else:
        formula = filter(None, [job.formula])
        next_step("stats", "power", job.data, *formula, why="to plan another study")
