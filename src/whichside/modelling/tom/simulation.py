"""Agents playing each other: one pairing, a tournament, or a study in the paper's design."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from whichside.defaults import SEED
from whichside.errors import InputError
from whichside.modelling.tom.agents import PAPER_OPPONENTS, Agent, make_agent, signs_of
from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.games import MAX_TRIALS, Game, trial_table
from whichside.modelling.tom.kernels.kinds import MISSED
from whichside.modelling.tom.labels import NON_SOCIAL, SOCIAL
from whichside.modelling.tom.presets import ONE_PROCESS
from whichside.modelling.tom.running import play_games
from whichside.parallel import Workers, parallel_map

PAPER_TRIALS, PAPER_PARTICIPANTS = 60, 26
USUAL_PLAYERS = {SOCIAL: "2-ToM", NON_SOCIAL: "RL"}
DEADLINE_MS = 1300
# Made-up reaction times, log-normal, of which 0.5% pass the deadline as in the paper.
MEDIAN_RT_MS, LOG_RT_SD = 500, 0.371
PARTICIPANT_SD = 0.25  # of each parameter, between simulated participants
MAX_SIMULATED_GAMES, MAX_SIMULATED_TRIALS = 250_000, 20_000_000
MAX_TABLE_TRIALS = 5_000_000  # a table of them takes some 200 MB on disk
GAMES_PER_TASK = 250


@dataclass(frozen=True)
class Match:
    """A batch of games. ``role`` is the player's; the seed makes it the same wherever it runs."""

    player: Agent
    opponent: Agent
    role: str
    trials: int
    games: int
    seed: tuple[int, ...]


@dataclass(frozen=True)
class Tournament:
    """``earnings`` is the player's wins less losses, by player, opponent and game."""

    players: tuple[Agent, ...]
    opponents: tuple[Agent, ...]
    role: str
    trials: int
    earnings: Integers

    @property
    def mean(self) -> Floats:
        return self.earnings.mean(axis=2)

    @property
    def standard_error(self) -> Floats:
        games = self.earnings.shape[2]
        return self.earnings.std(axis=2, ddof=1) / games**0.5 if games > 1 else np.nan * self.mean


def play_match(match: Match) -> Integers:
    """Choices by game, side (the player first) and trial."""
    draws = np.random.default_rng(match.seed).random((match.games, 2, match.trials))
    return play_games(match.player, match.opponent, signs_of(match.role, match.trials), draws)


def load_simulator() -> None:
    """Compile or load the kernel here, so that workers need not each do it."""
    play_match(Match(make_agent("Nash"), make_agent("Nash"), "seeker", 1, 1, (0,)))


def check_size(games: int, trials: int, limit: int = MAX_SIMULATED_TRIALS) -> None:
    if games < 1 or not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"Simulate at least one game, of 1 to {MAX_TRIALS:,} trials.")
    if games > MAX_SIMULATED_GAMES or games * trials > limit:
        raise InputError(
            f"That is {games * trials:,} trials in {games:,} games; the limit is {limit:,} trials "
            f"in {MAX_SIMULATED_GAMES:,} games."
        )


def play_tournament(
    players: Sequence[Agent],
    opponents: Sequence[Agent],
    *,
    role: str = "seeker",
    trials: int = PAPER_TRIALS,
    games: int = 1000,
    seed: int = SEED,
    workers: Workers = ONE_PROCESS,
) -> tuple[Tournament, Integers]:
    """Every player against every opponent; also the choices, by pairing, game, side and trial."""
    check_size(len(players) * len(opponents) * games, trials)
    matches = [
        Match(player, opponent, role, trials, min(GAMES_PER_TASK, games - done), (seed, i, j, done))
        for i, player in enumerate(players)
        for j, opponent in enumerate(opponents)
        for done in range(0, games, GAMES_PER_TASK)
    ]
    load_simulator()
    choices = np.concatenate(parallel_map(play_match, matches, workers))
    matched = (choices[:, 0] == choices[:, 1]).sum(axis=1).reshape(len(players), len(opponents), -1)
    earnings = (2 * matched - trials) * (1 if role == "seeker" else -1)
    result = Tournament(tuple(players), tuple(opponents), role, trials, earnings)
    return result, choices.reshape(-1, games, 2, trials)


def tournament_games(tournament: Tournament, choices: Integers) -> pd.DataFrame:
    """A games table in which each player is a condition, and each repetition a participant."""
    check_size(tournament.earnings.size, tournament.trials, MAX_TABLE_TRIALS)
    pairings = [(one, other) for one in tournament.players for other in tournament.opponents]
    no_times = np.full(tournament.trials, np.nan)
    return trial_table(
        [
            _game(f"S{number}", player.name, opponent.name, tournament.role, sides, no_times)
            for (player, opponent), games in zip(pairings, choices, strict=True)
            for number, sides in enumerate(games, start=1)
        ]
    )


@dataclass(frozen=True)
class _Participant:
    number: int
    players: Mapping[str, Agent]
    opponents: Sequence[Agent]
    role: str
    trials: int
    seed: int


def simulate_study(
    players: Mapping[str, Agent] | None = None,
    opponents: Sequence[Agent] | None = None,
    *,
    participants: int = PAPER_PARTICIPANTS,
    role: str = "seeker",
    trials: int = PAPER_TRIALS,
    seed: int = SEED,
    workers: Workers = ONE_PROCESS,
) -> pd.DataFrame:
    """A games table in which everyone meets every opponent in every condition.

    ``players`` says who plays in each condition: by default 2-ToM in the social framing and RL
    in the other. Each participant's parameters are scattered around that agent's.
    """
    players = players or {condition: make_agent(name) for condition, name in USUAL_PLAYERS.items()}
    opponents = opponents or [make_agent(name) for name in PAPER_OPPONENTS]
    check_size(participants * len(players) * len(opponents), trials, MAX_TABLE_TRIALS)
    people = [
        _Participant(number, players, opponents, role, trials, seed)
        for number in range(1, participants + 1)
    ]
    load_simulator()
    return trial_table(
        [game for games in parallel_map(_take_part, people, workers) for game in games]
    )


def _take_part(person: _Participant) -> list[Game]:
    rng = np.random.default_rng((person.seed, person.number))
    games = []
    for position, (condition, typical) in enumerate(person.players.items()):
        parameters = rng.normal(typical.parameters, PARTICIPANT_SD)
        player = typical if typical.is_biased else replace(typical, parameters=tuple(parameters))
        for opponent in person.opponents:
            if opponent.is_biased and (person.number + position) % 2:  # counterbalanced
                opponent = replace(opponent, parameters=(-opponent.parameters[0],))
            rt_ms = np.round(rng.lognormal(np.log(MEDIAN_RT_MS), LOG_RT_SD, person.trials))
            draws = np.where(rt_ms > DEADLINE_MS, np.nan, rng.random((1, 2, person.trials)))
            sides = play_games(player, opponent, signs_of(person.role, person.trials), draws)[0]
            name = f"S{person.number:02d}"
            games.append(_game(name, condition, opponent.name, person.role, sides, rt_ms))
    return games


def _game(
    participant: str, condition: str, opponent: str, role: str, sides: Integers, rt_ms: Floats
) -> Game:
    own, other = sides
    rt_ms = np.where(own == MISSED, np.nan, rt_ms)
    signs, recorded = signs_of(role, len(own)), np.ones(len(own), bool)
    return Game(participant, condition, opponent, "", "", 1, signs, own, other, recorded, rt_ms)
