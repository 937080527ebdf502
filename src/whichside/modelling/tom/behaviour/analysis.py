"""The paper's behavioural analyses, as far as a games table allows them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from whichside.defaults import SEED
from whichside.modelling.tom.agents import Agent, live_opponents, make_agent, opponent_level
from whichside.modelling.tom.arrays import Floats
from whichside.modelling.tom.behaviour import associations, volterra
from whichside.modelling.tom.behaviour.anova import COLUMNS, anova, opponent_levels
from whichside.modelling.tom.behaviour.earnings import Curve, earnings_curves, fair_majority
from whichside.modelling.tom.behaviour.unfinished import find_unfinished
from whichside.modelling.tom.games import Game, label_table, read_games
from whichside.modelling.tom.labels import GAME_LABELS, in_order
from whichside.modelling.tom.models import MAX_ORDER
from whichside.modelling.tom.presets import ONE_PROCESS, is_paper
from whichside.modelling.tom.simulation import GAMES_PER_TASK, Match, load_simulator
from whichside.parallel import Workers, parallel_map

TREND = "trend"
CELL = ["condition", "opponent"]
# Simulations are sized in trials: long games are the less noisy, so fewer of them do as well.
BEST_RESPONSE_TRIALS = 60_000  # 1,000 games of the paper's length
COIN_TRIALS = 24_000
KERNEL_COLUMNS = (*volterra.WEIGHTS, *volterra.SHAPES, *volterra.ACCURACIES)


@dataclass(frozen=True)
class Analysis:
    """A table is empty where the data do not allow its test.

    ``games`` has each finished game's measures, and ``cells`` their means for each participant,
    condition and opponent. Where they differ in length, earnings are scaled to ``usual_trials``.
    ``unfinished`` names the games that were left out. ``as_published`` tests pool the variance.
    """

    games: pd.DataFrame
    cells: pd.DataFrame
    unfinished: pd.DataFrame
    as_published: bool
    usual_trials: int
    chance_tests: pd.DataFrame
    curves: list[Curve]
    anovas: pd.DataFrame
    framing_tests: pd.DataFrame
    group_tests: pd.DataFrame
    correlations: pd.DataFrame
    covariate_tests: pd.DataFrame | None
    covariate_slopes: pd.DataFrame | None
    coin_accuracy: dict[str, float]
    best_responses: dict[str, tuple[Agent, Floats]]
    mediation: pd.DataFrame

    def summary(self, measure: str) -> pd.DataFrame:
        """The number of participants, mean and standard error in each condition and opponent."""
        grouped = self.cells.groupby(CELL, observed=True)[measure]
        return grouped.agg(n="count", mean="mean", se="sem").reset_index()

    @property
    def earnings_by_condition(self) -> pd.DataFrame:
        """The number, mean and SD of participants' earnings, with every opponent weighed alike."""
        evened = self.cells.assign(earnings=associations.evened_earnings(self.cells))
        people = evened.groupby(["condition", "participant"], observed=True)["earnings"].mean()
        grouped = people.groupby("condition", observed=True)
        return grouped.agg(n="count", mean="mean", sd="std").reset_index()

    def anova_of(self, *outcomes: str) -> pd.DataFrame:
        return self.anovas[self.anovas["outcome"].isin(outcomes)]


def analyse_games(
    games: pd.DataFrame,
    covariates: pd.DataFrame | None = None,
    *,
    opponents: Iterable[Agent] = (),
    preset: str = "default",
    seed: int = SEED,
    workers: Workers = ONE_PROCESS,
) -> Analysis:
    """Analyse a games table, with scores on secondary tasks (one row a participant) if given.

    ``opponents`` are those whose settings were not the usual ones; best responses depend on them.
    """
    begun, paper = read_games(games), is_paper(preset)
    played = _finished(begun)
    scores = None if covariates is None else associations.read_covariates(covariates)
    live = live_opponents({game.opponent for game in begun}, opponents)
    load_simulator()
    best = _best_responses(played, live, seed, workers)
    table = pd.concat([_counted(played), _kernels(played, best, workers)], axis=1)
    cells = _cells(table)
    evened = cells.assign(
        earnings=associations.evened_earnings(cells), group=cells.get("group", "")
    )
    curves = earnings_curves(played)
    tests, slopes = (
        (None, None) if scores is None else associations.covariate_models(cells, scores, paper)
    )
    return Analysis(
        games=table,
        cells=cells,
        unfinished=_unfinished(begun, played),
        as_published=paper,
        usual_trials=_usual_trials(played),
        chance_tests=associations.against_guessing(cells, _usual_trials(played), paper),
        curves=[curves[cell] for cell in cells.groupby(CELL, observed=True).size().index],
        anovas=_anovas(cells, paper),
        framing_tests=associations.differences(cells, "condition", "opponent", paper),
        group_tests=associations.differences(evened, "group", "condition", paper),
        correlations=associations.correlations(cells, paper),
        covariate_tests=tests,
        covariate_slopes=slopes,
        coin_accuracy=_coin_accuracy(played, seed, workers),
        best_responses=best,
        mediation=_mediation(cells, paper),
    )


def earnings_cells(games: Sequence[Game]) -> pd.DataFrame:
    """The ``cells`` of an analysis, without the measures that need kernels."""
    return _cells(_counted(_finished(games)))


def earnings_tests(cells: pd.DataFrame) -> list[dict[str, Any]]:
    """The default ANOVA of earnings, and their trend where the opponents' names give a ladder."""
    rows = anova(cells, "earnings")
    if opponent_levels(cells["opponent"]) is None or cells["opponent"].nunique() < 3:
        return rows
    trends = (row for row in anova(cells, "earnings", trend=True) if "opponent" in row["effect"])
    return rows + [row | {"effect": f"{row['effect']} {TREND}"} for row in trends]


def _finished(games: Sequence[Game]) -> list[Game]:
    return [game for game, left in zip(games, find_unfinished(games), strict=True) if not left]


def _unfinished(begun: Sequence[Game], finished: Sequence[Game]) -> pd.DataFrame:
    table, kept = label_table(begun), set(finished)
    table["answered"] = [int(game.answered.sum()) for game in begun]
    return table[[game not in kept for game in begun]]


def _usual_trials(games: Sequence[Game]) -> int:
    return int(np.median([game.recorded.sum() for game in games]))


def _cells(games: pd.DataFrame) -> pd.DataFrame:
    keys = [name for name in (*GAME_LABELS, "group") if name in games]
    return games.groupby(keys, observed=True).mean(numeric_only=True).reset_index()


def _kernels(
    games: Sequence[Game], best: dict[str, tuple[Agent, Floats]], workers: Workers
) -> pd.DataFrame:
    volterra.describe_game(games[0])  # compiles here what the workers will need
    kernels = pd.DataFrame(parallel_map(volterra.describe_game, games, workers))
    kernels = kernels.reindex(columns=KERNEL_COLUMNS, index=range(len(games)))
    kernels["optimality"] = [
        volterra.optimality(weights, best[game.opponent][1]) if game.opponent in best else np.nan
        for game, weights in zip(games, kernels[list(volterra.WEIGHTS)].to_numpy(), strict=True)
    ]
    return kernels


def _counted(games: Sequence[Game]) -> pd.DataFrame:
    labels, usual_trials = label_table(games), _usual_trials(games)
    for name in labels:
        labels[name] = pd.Categorical(labels[name], in_order(str(name), labels[name].unique()))
    counts = pd.DataFrame([_count(game, usual_trials) for game in games])
    answered = (counts["trials"] - counts["missed"]).to_numpy()
    counts["fair_majority"] = fair_majority(answered)
    return pd.concat([labels, counts], axis=1)


def _count(game: Game, usual_trials: int) -> dict[str, object]:
    trials, answered = int(game.recorded.sum()), int(game.answered.sum())
    share_one = game.other[game.answered].mean()
    times = game.rt_ms[~np.isnan(game.rt_ms)]
    return {
        "role": game.role,
        "trials": trials,
        "missed": trials - answered,
        "earnings": game.outcomes.sum() * usual_trials / trials,
        "beyond_guessing": game.outcomes[game.answered].sum() * usual_trials / trials,
        "opponent_majority": 0.5 + abs(share_one - 0.5),
        "opponent_share_one": share_one,
        "rt_ms": times.mean() if len(times) else np.nan,
    }


def _anovas(cells: pd.DataFrame, paper: bool) -> pd.DataFrame:
    """Every outcome's ANOVA. Holm's adjustment is for each effect over the weights, or shapes."""
    alone = [(name,) for name in ("earnings", "opponent_majority", "rt_ms", "optimality")]
    tables = []
    for outcomes in (*alone, volterra.WEIGHTS, volterra.SHAPES):
        rows = [row | {"outcome": name} for name in outcomes for row in _tests(cells, name, paper)]
        table = pd.DataFrame(rows, columns=[*COLUMNS, "outcome"]).astype({"p": float})
        tables.append(
            table.assign(p_holm=table.groupby("effect")["p"].transform(associations.holm))
        )
    return pd.concat(tables, ignore_index=True).infer_objects()


def _tests(cells: pd.DataFrame, outcome: str, paper: bool) -> list[dict[str, Any]]:
    if outcome == "earnings" and not paper:
        return earnings_tests(cells)
    return anova(cells, outcome, trend=paper, pooled=paper)


def _best_responses(
    games: Sequence[Game], live: dict[str, Agent], seed: int, workers: Workers
) -> dict[str, tuple[Agent, Floats]]:
    """For each opponent on the ladder, the agent one level up and its mean kernel."""
    matches: dict[str, list[Match]] = {}
    for name in in_order("opponent", {game.opponent for game in games}):
        level = opponent_level(name)
        if level is None or level == MAX_ORDER:
            continue
        opponent = live[name]
        player = make_agent(f"{level + 1}-ToM", opponent.stake)
        lengths = [len(game.own) for game in games if game.opponent == name]
        trials = max(int(np.median(lengths)), volterra.MIN_TRIALS)
        count = min(-(-BEST_RESPONSE_TRIALS // (4 * trials)), GAMES_PER_TASK)
        matches[name] = [
            Match(player, opponent, "seeker", trials, count, (seed, level + 1, quarter))
            for quarter in range(4)
        ]
    batches = [match for quarters in matches.values() for match in quarters]
    kernels = iter(parallel_map(volterra.mean_kernel, batches, workers))
    return {
        name: (quarters[0].player, np.mean([next(kernels) for _ in quarters], axis=0))
        for name, quarters in matches.items()
    }


def _coin_accuracy(games: Sequence[Game], seed: int, workers: Workers) -> dict[str, float]:
    usable = [game for game in games if game.answered.sum() >= volterra.MIN_TRIALS]
    if not usable:
        return {}
    count = int(COIN_TRIALS / np.mean([len(game.own) for game in usable]))
    picks = np.linspace(0, len(usable), np.clip(count, 20, 600), endpoint=False).astype(int)
    tasks = [(usable[pick], (seed, number)) for number, pick in enumerate(picks)]
    means = np.mean(parallel_map(volterra.coin_accuracies, tasks, workers), axis=0)
    return dict(zip(volterra.ACCURACIES, means.tolist(), strict=True))


def _mediation(cells: pd.DataFrame, paper: bool) -> pd.DataFrame:
    """Whether framing, or the opponent's level, acts on earnings through optimality."""
    cells = cells[cells["optimality"].notna()]
    factors = {"opponent": opponent_levels(cells["opponent"])}
    if cells["condition"].nunique() == 2:
        first = cells["condition"].factorize(sort=True)[0] == 0
        factors = {"framing": first.astype(float), **factors}
    rows, person = [], None if paper else cells["participant"].factorize()[0]
    for name, factor in factors.items():
        mediator, outcome = cells["optimality"].to_numpy(), cells["earnings"].to_numpy()
        if factor is not None and (test := associations.sobel(factor, mediator, outcome, person)):
            rows.append({"factor": name, **test})
    return pd.DataFrame(rows)
