from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from whichside.cli._options import (
    Column,
    Figures,
    Jobs,
    Json,
    Overwrite,
    Scheduler,
    Seed,
    Value,
    Where,
)
from whichside.cli._output import next_step, present
from whichside.cli.tom import _shared
from whichside.defaults import SEED


def command(
    games: Annotated[
        Path | None,
        typer.Argument(
            metavar="GAMES",
            help="A games table or a study, real or from `tom simulate`, whose design to use.  "
            "[default: the paper's]",
        ),
    ] = None,
    players: Annotated[
        int, typer.Option(min=1, max=10_000, help="Simulated players of each model.")
    ] = 20,
    log_temperature: Annotated[
        float, typer.Option(help="The players' mean log-temperature; higher is noisier.")
    ] = -1.0,
    opponent: _shared.Opponents = None,
    models: _shared.Models = None,
    stake: _shared.Stake = None,
    preset: _shared.Preset = "default",
    laplace_only: _shared.LaplaceOnly = False,
    columns: Column = None,
    values: Value = None,
    where: Where = None,
    as_json: Json = False,
    figures: Figures = None,
    overwrite: Overwrite = False,
    seed: Seed = SEED,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """See which models and parameters a design can recover.

    Players of every model take your participants' places, and every model is fitted to them.
    """
    from whichside.api.games import recover_models
    from whichside.report.tom.recovery import recovery_json, recovery_section

    with _shared.working("Simulating and fitting", jobs, scheduler) as workers:
        recovery = recover_models(
            games,
            players=players,
            log_temperature=log_temperature,
            opponents=opponent or (),
            models=_shared.names_in(models),
            stake=stake,
            exact=not laplace_only,
            preset=preset,
            seed=seed,
            workers=workers,
            columns=columns,
            values=values,
            where=where,
        )
    section, result = partial(recovery_section, recovery), partial(recovery_json, recovery)
    present(section, result, "", figures, as_json, overwrite)
    longer = ("--trials", 2 * max(len(game.own) for game in recovery.design))
    next_step("tom", "simulate", *longer, "--out", "longer.csv", why="to try another design")
