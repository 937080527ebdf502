"""`whichside stats power`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from whichside.cli import _options as common
from whichside.cli._output import next_step, present, progress_bar
from whichside.cli.stats import _glmm as shared
from whichside.defaults import ALPHA, SEED
from whichside.errors import InputError


def command(
    data: Annotated[
        Path | None,
        typer.Argument(
            metavar="DATA", help="A table or study whose fitted model is taken as true."
        ),
    ] = None,
    formula: shared.Formula = None,
    rates: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MEASURE:TASK=RATE,...",
            help="True rates on target, in place of DATA: gaze:FB=0.4,choice:FB=0.15.",
        ),
    ] = None,
    means: Annotated[
        list[str] | None,
        typer.Option(metavar="TASK=MEAN,...", help="True means, in place of DATA: A=500,B=550."),
    ] = None,
    between: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FACTOR",
            help="With --rates or --means: a factor, such as task, of which each participant has "
            "one level only.  [default: everyone does everything]",
        ),
    ] = None,
    sizes: Annotated[
        str, typer.Option(metavar="N,N,...", help="The sample sizes to simulate.")
    ] = "20,40,60,80,120",
    missing_gaze: Annotated[
        float, typer.Option(metavar="SHARE", help="Gaze responses lost at random, such as 0.06.")
    ] = 0.0,
    coding_error: Annotated[
        float, typer.Option(metavar="SHARE", help="Gaze responses coded the wrong way.")
    ] = 0.0,
    simulations: Annotated[int, typer.Option(metavar="N", help="Studies of each size.")] = 500,
    alpha: Annotated[float, typer.Option(metavar="P", help="The level of each test.")] = ALPHA,
    trials: Annotated[
        int | None,
        typer.Option(metavar="N", help="With --rates or --means: trials a cell.  [default: 1]"),
    ] = None,
    participant_sd: Annotated[
        float | None,
        typer.Option(
            metavar="SD", help="With --rates or --means: SD between people.  [for rates: 1 logit]"
        ),
    ] = None,
    cell_sd: Annotated[
        float | None,
        typer.Option(metavar="SD", help="How much more people differ in each cell.  [default: 0]"),
    ] = None,
    sd: Annotated[
        float | None,
        typer.Option("--sd", metavar="SD", help="With --means: SD of one person's trials."),
    ] = None,
    family: Annotated[
        Literal["binomial", "gaussian"] | None,
        typer.Option(help="With DATA.  [default: binomial for counts or two values]"),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="The group whose number varies.  [default: participant]"
        ),
    ] = None,
    outcome: shared.Outcome = None,
    factors: shared.Factors = None,
    preset: shared.Preset = None,
    link: shared.LinkName = "logit",
    agq: shared.Agq = 1,
    baseline: shared.Baseline = None,
    contrasts: shared.Contrasts = None,
    weights: shared.Weights = None,
    small_sample: shared.SmallSample = False,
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
    """Simulate studies of several sizes, and give the power of each test.

    The truth is either the model fitted to DATA (without a FORMULA, the default model), or the
    --rates or --means that you state. --figures saves the curve.
    """
    from whichside.api.power import simulate_power
    from whichside.parallel import Workers
    from whichside.report.glmm.power import power_section

    with progress_bar("Simulating") as progress:
        result = simulate_power(
            data,
            formula,
            rates=rates,
            means=means,
            between=between or (),
            trials=trials,
            participant_sd=participant_sd,
            cell_sd=cell_sd,
            sd=sd,
            family=family,
            by=by,
            sizes=_whole_numbers(sizes),
            simulations=simulations,
            alpha=alpha,
            missing_gaze=missing_gaze,
            coding_error=coding_error,
            seed=seed,
            workers=Workers(jobs, scheduler, progress),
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
    notice = result.scenario.notice
    present(lambda: power_section(result), result.to_dict, notice, figures, as_json, overwrite)
    next_step("serve", "STUDY", why="to run the study")


def _whole_numbers(text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"--sizes {text[:60]!r}: write whole numbers, as in 20,40,80.") from None
