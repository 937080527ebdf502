"""`whichside stats mixing`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from whichside.cli._compiling import explaining_compilation
from whichside.cli._options import (
    Column,
    Data,
    Figures,
    Jobs,
    Json,
    Overwrite,
    Scheduler,
    Seed,
    Value,
    Where,
)
from whichside.cli._output import next_step, note, present, progress_bar
from whichside.defaults import SEED
from whichside.files import check_free


def command(
    data: Data,
    model: Annotated[
        list[int] | None,
        typer.Option(
            min=1,
            max=4,
            metavar="N",
            help="Participants differ in nothing (1), bias (2), weight (3) or both (4). "
            "Repeat to compare.",
        ),
    ] = None,
    ties: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="two_system, one_system, registrations, alternative, or your own, such as "
            "'gaze:FB=gaze:IG,choice:TB=choice:CL'. Repeat to compare.",
        ),
    ] = None,
    preset: Annotated[
        Literal["default", "paper"],
        typer.Option(
            case_sensitive=False, help="'paper' takes the published priors and ranks by DIC."
        ),
    ] = "default",
    alpha_sd: Annotated[
        float | None,
        typer.Option(
            metavar="SD",
            help="A normal prior for alpha, with this SD.  [default: a Cauchy prior; paper: 100]",
        ),
    ] = None,
    hierarchical: Annotated[
        bool, typer.Option("--hierarchical", help="Put a gamma prior on the precision of theta.")
    ] = False,
    precision_prior: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="SHAPE RATE", help="That gamma prior; implies --hierarchical.  [default: 2 2]"
        ),
    ] = None,
    draws: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Draws to keep of each chain.  "
            "[default: 1000, or 400 past 300 participants; paper: 2500]",
        ),
    ] = None,
    save_draws: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Save each fit's draws here, as netCDF for ArviZ."),
    ] = None,
    columns: Column = None,
    values: Value = None,
    where: Where = None,
    figures: Figures = None,
    overwrite: Overwrite = False,
    seed: Seed = SEED,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Fit and compare Bayesian log-odds mixing models of gaze and choice.

    Without --model or --ties it fits the set of Lages & Scheel (2016) and asks: which model, one
    system or two, and Registrations or Alternative?
    """
    if save_draws:
        check_free(save_draws.glob("model[1-4]_*.nc"), overwrite=overwrite)

    from whichside.api import mixing
    from whichside.parallel import Workers
    from whichside.report.mixing.results import mixing_section, withheld

    with explaining_compilation(), progress_bar("Fitting") as progress:
        analysis = mixing.analyse_mixing(
            data,
            model or (),
            ties or (),
            preset=preset,
            alpha_sd=alpha_sd,
            hierarchical=hierarchical,
            precision_prior=precision_prior,
            draws=draws,
            seed=seed,
            workers=Workers(jobs, scheduler, progress),
            columns=columns,
            values=values,
            where=where,
        )
    present(
        lambda: mixing_section(analysis, full=True),
        lambda: {**analysis.to_dict(), "messages": withheld(analysis)},
        analysis.notice,
        figures,
        as_json,
        overwrite,
    )
    if save_draws:
        paths = mixing.save_draws(analysis.fits, save_draws, overwrite=overwrite)
        note(f"Draws saved in {save_draws}: {', '.join(path.name for path in paths)}")
    if data.is_dir():
        next_step("report", data)
    elif not (columns or values or where):
        next_step("stats", "power", data, why="to plan another study")
