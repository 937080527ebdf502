"""`whichside stats lmm`."""

from typing import Annotated

import typer

from whichside.cli.stats._glmm import Job, taking_job


@taking_job
def command(
    job: Job,
    *,
    ml: Annotated[bool, typer.Option("--ml", help="Use maximum likelihood, not REML.")] = False,
    chance: Annotated[
        float | None,
        typer.Option(metavar="VALUE", help="Test each mean against this.  [for prop_target: 0.5]"),
    ] = None,
) -> None:
    """Fit a linear mixed model from an lme4 formula, with the numbers that lmerTest gives.

    Without a formula, it models prop_target, or the --outcome that you name, by task, with the
    random effects that the design calls for and tests that take the participant as the unit.
    """
    from whichside.api.models import fit_lmm

    job.run("gaussian", fit_lmm, {"ml": ml, "chance": chance}, needs_fit=ml)
