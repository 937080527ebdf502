"""The results of simulated games."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from whichside.modelling.tom.agents import Agent, parse_agent
from whichside.modelling.tom.simulation import Tournament
from whichside.report import apa
from whichside.report.citations import DEVAINE
from whichside.report.document import Block, Plot, Section, Table
from whichside.report.style import BLUE, GREY
from whichside.report.tom.drawing import heat_map
from whichside.wording import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def tournament_section(tournament: Tournament) -> Section:
    games = tournament.earnings.shape[2]
    played = f"{apa.count(games, 'game')} of {apa.count(tournament.trials, 'trial')}"
    blocks: list[Block]
    if tournament.mean.size == 1:
        player, opponent = tournament.players[0].name, tournament.opponents[0].name
        text = (
            f"As {tournament.role} against {opponent}, {player} earned "
            f"{apa.number(tournament.mean.item())} (SE "
            f"{apa.number(tournament.standard_error.item())}) on average over {played}. "
            "Earnings are wins less losses."
        )
        caption = f"{player}'s earnings in each game against {opponent}."
        blocks = [text, Plot("tom_pairing", caption, partial(_histogram, tournament), (5.0, 3.0))]
    else:
        caption = (
            f"Mean earnings (wins less losses) of the {tournament.role}, in rows, over {played}. "
            f"No standard error exceeds {apa.number(tournament.standard_error.max())}."
        )
        rows = [
            [player.name, *(apa.number(mean, 1) for mean in means)]
            for player, means in zip(tournament.players, tournament.mean, strict=True)
        ]
        header = [tournament.role.capitalize(), *(agent.name for agent in tournament.opponents)]
        size = (max(5.0, 2 + 0.4 * len(header)), max(3.8, 1.2 + 0.35 * len(rows)))
        plot = Plot("tom_tournament", caption, partial(_heat_map, tournament), size)
        blocks = [Table(header, rows, caption), plot]
    blocks.append(agents_table([*tournament.players, *tournament.opponents]))
    return Section("Simulated games", blocks, f"Each pairing played {played}.", [DEVAINE])


def tournament_json(tournament: Tournament) -> dict[str, Any]:
    return {
        "role": tournament.role,
        "trials": tournament.trials,
        "games": tournament.earnings.shape[2],
        "pairings": [
            {
                "player": tournament.players[row].name,
                "opponent": tournament.opponents[column].name,
                "earnings": mean,
                "se": tournament.standard_error[row, column],
            }
            for (row, column), mean in np.ndenumerate(tournament.mean)
        ],
    }


def study_section(
    games: pd.DataFrame, cast: Mapping[str, str], others: Sequence[str], stake: int
) -> Section:
    players = {condition: parse_agent(name, stake) for condition, name in cast.items()}
    opponents = [parse_agent(name, stake) for name in others]
    casting = listed([f"{agent.name} in {name}" for name, agent in players.items()])
    people = apa.count(games["participant"].nunique(), "simulated participant")
    text = (
        f"{people} played as {casting}, against {listed([agent.name for agent in opponents])}, "
        f"and missed {int(games['choice'].isna().sum()):,} of {apa.count(len(games), 'trial')}. "
        "Each one's parameters are scattered around those below. Reaction times are made up."
    )
    return Section("A simulated study", [text, agents_table([*players.values(), *opponents])])


def agents_table(agents: list[Agent]) -> Table:
    rows = []
    for agent in dict.fromkeys(agents):
        values = zip(agent.model.parameters, agent.parameters, strict=True)
        text = ", ".join(f"{name} {value:.3g}" for name, value in values if value)
        rows.append([agent.name, f"{agent.stake:g}", text or "all 0"])
    return Table(["Agent", "Stake", "Parameters other than 0"], rows, "The agents:", 3)


def _histogram(tournament: Tournament, figure: "Figure") -> None:
    axes = figure.subplots()
    values, counts = np.unique(tournament.earnings, return_counts=True)
    axes.bar(values, counts, width=1.8, color=BLUE)
    axes.axvline(0, color=GREY, linestyle=":", linewidth=0.8)
    axes.set(xlabel="Earnings", ylabel="Games")


def _heat_map(tournament: Tournament, figure: "Figure") -> None:
    axes = figure.subplots()
    reach = max(np.abs(tournament.mean).max(), 1.0)
    rows, columns = ([a.name for a in side] for side in (tournament.players, tournament.opponents))
    colours = {"cmap": "RdBu", "vmin": -reach, "vmax": reach}
    image = heat_map(axes, tournament.mean, rows, columns, "z.1f", **colours)
    other = "Hider" if tournament.role == "seeker" else "Seeker"
    axes.set(xlabel=other, ylabel=tournament.role.capitalize())
    figure.colorbar(image, label=f"The {tournament.role}'s mean earnings")
