"""Whether a design can tell the models apart, and recover their parameters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import numpy as np
import pandas as pd

from whichside.defaults import SEED
from whichside.errors import InputError
from whichside.modelling.intervals import Z_95
from whichside.modelling.tom.agents import MAX_PARAMETER, Agent, live_opponents, make_agent
from whichside.modelling.tom.arrays import Floats
from whichside.modelling.tom.fitting import FitSettings, fit_game, load_kernels
from whichside.modelling.tom.games import Game, read_games
from whichside.modelling.tom.kernels import kinds
from whichside.modelling.tom.models import Model
from whichside.modelling.tom.presets import ONE_PROCESS
from whichside.modelling.tom.running import play_games
from whichside.modelling.tom.simulation import check_size, load_simulator
from whichside.parallel import Workers, parallel_map

# Learning parameters come from the prior. Choices are tamer: under the prior, half of all players
# would choose nearly at random, and a third would be too biased to show what they had learnt.
LOG_TEMPERATURE, LOG_TEMPERATURE_SD = -1.0, 0.5
BIAS_SD, VOLTERRA_WEIGHT_SD = 0.25, 0.4


@dataclass(frozen=True)
class Recovery:
    """``by_player`` and ``by_game`` count the winning model (columns) for each true one (rows).

    ``estimates`` has model, parameter, true, estimate and sd: one row for each game and parameter,
    from the true model's own fit. ``replayed`` names the opponents whose choices were reused.
    """

    settings: FitSettings
    players: int
    log_temperature: float
    design: tuple[Game, ...]
    replayed: tuple[str, ...]
    by_player: pd.DataFrame
    by_game: pd.DataFrame
    estimates: pd.DataFrame

    @property
    def parameters(self) -> pd.DataFrame:
        """For each parameter: correlation with the truth, bias, RMSE, and 95% coverage."""
        rows = []
        for (model, name), each in self.estimates.groupby(["model", "parameter"], sort=False):
            true, estimate = each["true"].to_numpy(), each["estimate"].to_numpy()
            error = estimate - true
            varies = np.ptp(true) > 0 and np.ptp(estimate) > 0
            r = np.corrcoef(true, estimate)[0, 1] if varies else np.nan
            covered = (np.abs(error) <= Z_95 * each["sd"]).mean()
            rows.append((model, name, r, error.mean(), np.sqrt((error**2).mean()), covered))
        return pd.DataFrame(rows, columns=["model", "parameter", "r", "bias", "rmse", "coverage"])


@dataclass(frozen=True)
class _Player:
    model: Model
    sessions: tuple[tuple[Game, Agent | None], ...]
    seed: tuple[int, ...]


def recover(
    games: pd.DataFrame,
    settings: FitSettings | None = None,
    *,
    opponents: Iterable[Agent] = (),
    players: int = 20,
    log_temperature: float = LOG_TEMPERATURE,
    seed: int = SEED,
    workers: Workers = ONE_PROCESS,
) -> Recovery:
    """Let ``players`` agents of each model play the design of ``games``, and fit every model.

    Each takes the place of one participant in one condition: the same opponents, roles, lengths
    and missed trials. An opponent that bears a model's name plays live, at its usual settings or
    as given in ``opponents``. Any other repeats its recorded choices.
    """
    settings = settings or FitSettings.of()
    if not abs(log_temperature) <= MAX_PARAMETER:
        raise InputError(f"The log-temperature must lie within ±{MAX_PARAMETER:g}.")
    design = read_games(games)
    live = live_opponents({game.opponent for game in design}, opponents)
    live = {name: agent for name, agent in live.items() if not agent.is_biased}
    places = [
        tuple((game, live.get(game.opponent)) for game in played)
        for _, played in groupby(design, key=lambda game: (game.participant, game.condition))
    ]
    order = np.random.default_rng(seed).permutation(len(places))
    most = max(map(len, places))
    check_size(players * len(settings.models) * most, max(len(game.own) for game in design))
    cast = [
        _Player(model, places[order[number % len(places)]], (seed, position, number))
        for position, model in enumerate(settings.models)
        for number in range(players)
    ]
    load_simulator()
    load_kernels(settings.exact)
    results = parallel_map(partial(_play_and_fit, settings, log_temperature), cast, workers)
    by_player = [scores.sum(axis=0, keepdims=True) for scores, _ in results]
    return Recovery(
        settings,
        players,
        log_temperature,
        tuple(design),
        tuple(dict.fromkeys(game.opponent for game in design if game.opponent not in live)),
        _confusion(settings.models, cast, by_player),
        _confusion(settings.models, cast, [scores for scores, _ in results]),
        pd.DataFrame(
            [row for _, rows in results for row in rows],
            columns=["model", "parameter", "true", "estimate", "sd"],
        ),
    )


def _draw_parameters(model: Model, log_temperature: float, rng: np.random.Generator) -> Floats:
    mean, sd = np.array(model.prior_mean), np.ones(len(model.parameters))
    if model.kind == kinds.VOLTERRA:
        sd[:] = VOLTERRA_WEIGHT_SD
    if model.temperature_sign:
        # RL's and WSLS's values are further apart than a believer's, so they start at 0.
        inverse = LOG_TEMPERATURE - log_temperature
        mean[-2] = log_temperature if model.temperature_sign > 0 else inverse
        sd[-2] = LOG_TEMPERATURE_SD
    sd[-1] = BIAS_SD
    return rng.normal(mean, sd)


def _play_and_fit(
    settings: FitSettings, log_temperature: float, player: _Player
) -> tuple[Floats, list[tuple[str, str, float, float, float]]]:
    """Each game's evidence for each model, and the true model's estimates."""
    rng, model = np.random.default_rng(player.seed), player.model
    truth = tuple(_draw_parameters(model, log_temperature, rng))
    agent = Agent(model.name, model, truth, settings.stake)
    columns = settings.estimate_columns(model)
    scores, estimates = [], []
    for game, opponent in player.sessions:
        fits = fit_game(settings, _play_instead(agent, game, opponent, rng))
        scores.append([fit[settings.measure] for fit in fits])
        own = fits[settings.models.index(model)]
        estimates += [
            (model.name, name, true, own[column], own[f"{column}_sd"])
            for name, column, true in zip(model.parameters, columns, truth, strict=True)
        ]
    return np.array(scores), estimates


def _play_instead(
    agent: Agent, game: Game, opponent: Agent | None, rng: np.random.Generator
) -> Game:
    draws = rng.random((1, 2, len(game.own)))
    if opponent is None:  # a draw of 0 makes any agent choose 1, and a draw of 1 makes it choose 0
        opponent, draws[0, 1] = make_agent("Nash"), 1 - game.other
    own, other = play_games(agent, opponent, game.signs, np.where(game.answered, draws, np.nan))[0]
    return replace(game, own=own, other=other)


def _confusion(
    models: Sequence[Model], cast: Sequence[_Player], scores: Sequence[Floats]
) -> pd.DataFrame:
    counts = np.zeros((len(models), len(models)), np.int64)
    for player, rows in zip(cast, scores, strict=True):
        counts[models.index(player.model)] += np.bincount(rows.argmax(axis=1), None, len(models))
    names = [model.name for model in models]
    return pd.DataFrame(counts, names, names)
