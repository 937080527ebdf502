from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from whichside.cli._options import (
    Figures,
    Jobs,
    Json,
    Overwrite,
    Scheduler,
    Seed,
)
from whichside.cli._output import next_step, note, present
from whichside.cli.tom import _shared
from whichside.defaults import SEED
from whichside.errors import InputError


def command(
    agents: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="AGENTS",
            help="Models or RB, with any settings: 2-ToM, RB:p_one=0.8, RL:bias=0.5.",
        ),
    ] = None,
    tournament: Annotated[
        bool, typer.Option("--tournament", help="Let every agent play every agent.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the games table here.")
    ] = None,
    games: Annotated[
        int | None, typer.Option(min=1, help="Games for each pairing.  [default: 1000]")
    ] = None,
    participants: Annotated[
        int | None, typer.Option(min=1, help="In a study.  [default: 26]")
    ] = None,
    player: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONDITION=AGENT",
            help="Who plays in each condition of a study.  [default: social=2-ToM, non-social=RL]",
        ),
    ] = None,
    opponent: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT", help="A study's opponents.  [default: RB, 0-, 1-, 2-ToM]"),
    ] = None,
    trials: Annotated[int, typer.Option(min=1, help="In each game.")] = 60,
    role: Annotated[Literal["seeker", "hider"], typer.Option(help="The player's.")] = "seeker",
    stake: Annotated[
        int, typer.Option(min=1, max=2, metavar="1|2", help="A win less a loss, to the agents.")
    ] = 2,
    as_json: Json = False,
    figures: Figures = None,
    overwrite: Overwrite = False,
    seed: Seed = SEED,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Simulate a pairing, a tournament or a whole study.

    \b
    A pairing:     whichside tom simulate 2-ToM 1-ToM
    A tournament:  whichside tom simulate --tournament [AGENTS]...
    A study:       whichside tom simulate --out games.csv
    """
    from whichside.api.games import TOURNAMENT, play_tournament, simulate_games
    from whichside.modelling.tom.agents import PAPER_OPPONENTS
    from whichside.modelling.tom.simulation import PAPER_PARTICIPANTS, USUAL_PLAYERS
    from whichside.report.tom.simulation import study_section, tournament_json, tournament_section

    _check_request(agents, tournament, bool(participants or player or opponent), games, out)
    with _shared.working("Simulating", jobs, scheduler) as workers:
        shared: dict[str, Any] = {"trials": trials, "role": role, "stake": stake, "seed": seed}
        shared |= {"out": out, "overwrite": overwrite, "workers": workers}
        if agents or tournament:
            everyone = agents or TOURNAMENT
            sides = (everyone, everyone) if tournament else (everyone[:1], everyone[1:])
            played = play_tournament(*sides, games=games or 1000, **shared)
            section, result = tournament_section(played), tournament_json(played)
        else:
            cast, others = _cast(player) if player else USUAL_PLAYERS, opponent or PAPER_OPPONENTS
            people = participants or PAPER_PARTICIPANTS
            table = simulate_games(cast, others, participants=people, **shared)
            section = study_section(table, cast, others, stake)
            result = {"participants": people, "trials": len(table), "out": str(out)}
    present(lambda: section, lambda: result, "", figures, as_json, overwrite)
    if out:
        note(f"\nWrote {out}.")
        next_step("tom", "analyse", out)
    else:
        next_step("tom", "simulate", "--out", "games.csv", why="for a whole study")


def _check_request(
    agents: list[str] | None, tournament: bool, of_study: bool, games: int | None, out: Path | None
) -> None:
    if (agents or tournament) and of_study:
        raise InputError("--participants, --player and --opponent are for a study only.")
    if agents and not tournament and len(agents) != 2:
        raise InputError("A pairing is a player and an opponent. For more, add --tournament.")
    if not (agents or tournament) and (games or not out):
        raise InputError(
            "Name two agents, or give --tournament; --games is for those. "
            "For a whole study, give --out FILE."
        )


def _cast(players: list[str]) -> dict[str, str]:
    cast = {}
    for condition, _, description in (text.partition("=") for text in players):
        if not condition.strip() or ":" in condition or not description or condition in cast:
            raise InputError("Give --player once for each condition, as in social=2-ToM.")
        cast[condition] = description
    return cast
