"""How right the k-ToM analysis is: the integrals, false alarms and power.

Usage: python benchmarks/tom_accuracy.py [integrals] [errors] [false-alarms] [power]
"""

import sys

import numpy as np
from measure import print_table
from scipy.special import logsumexp

from whichside.modelling.tom import fit_games, make_agent, simulate_study
from whichside.modelling.tom.games import read_games
from whichside.modelling.tom.models import PAPER_MODELS, model_named
from whichside.modelling.tom.running import Replay
from whichside.modelling.tom.selection.comparison import partitions
from whichside.modelling.tom.selection.evidence import GUESSING, read_evidence
from whichside.modelling.tom.selection.questions import Method, select

GROUP_SIZE, RUNS = 26, 100
RECHECKS = 40  # further runs of brute force, for a game in which the first disagrees


def brute_force(replay, mean, sd, draws_each=75_000, seed=0):
    """The log evidence from a dense grid, or from draws, half of them from the prior."""
    prior_mean = np.array(replay.model.prior_mean)
    count = len(mean)
    if count <= 3:
        sizes = (601, 45, 21)[-count:]
        axes = [
            np.linspace(m - 6 * s, m + 6 * s, n) for m, s, n in zip(mean, sd, sizes, strict=True)
        ]
        points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, count)
        log_volume = sum(np.log(axis[1] - axis[0]) for axis in axes) - count / 2 * np.log(2 * np.pi)
    else:
        draws = np.random.default_rng(seed).standard_normal((2, draws_each, count))
        points = np.vstack([prior_mean + draws[0], mean + 1.2 * sd * draws[1]])
        near = -0.5 * (((points - mean) / (1.2 * sd)) ** 2).sum(axis=1) - np.log(1.2 * sd).sum()
        far = -0.5 * ((points - prior_mean) ** 2).sum(axis=1)
        log_volume = -np.logaddexp(near, far) - np.log(draws.shape[1])
    log_prior = -0.5 * ((points - prior_mean) ** 2).sum(axis=1)
    return logsumexp(replay.log_likelihoods(points) + log_prior + log_volume)


def integrals():
    """One game of each model's player against 1-ToM, and every model's evidence for it."""
    players = {name: make_agent(name) for name in PAPER_MODELS}
    table = simulate_study(players, [make_agent("1-ToM")], participants=1, seed=0)
    evidence = fit_games(table).set_index(["model", "condition"])
    rows = []
    for model in map(model_named, PAPER_MODELS):
        gaps = []
        for game in read_games(table):
            fit = evidence.loc[model.name, game.condition]
            mean, sd = (
                np.array([fit[name + end] for name in model.parameters]) for end in ("", "_sd")
            )
            truth = brute_force(Replay(model, game.own, game.other, game.signs, 2), mean, sd)
            gaps.append(np.abs([fit["log_evidence"] - truth, fit["free_energy"] - truth]))
        summary = np.array([np.median(gaps, axis=0), np.max(gaps, axis=0)]).T.ravel()
        rows.append([model.name, *(f"{gap:.3f}" for gap in summary)])
    print_table(
        ["Model", "Exact, median", "Exact, largest", "Laplace, median", "Laplace, largest"], rows
    )


def errors():
    """How often the influence models' evidence lies further from brute force than it says.

    One lucky draw on a spike throws brute force too, so a disagreement is judged on many more.
    """
    players = {name: make_agent(name) for name in ("1-Inf", "2-Inf", "2-ToM", "RL")}
    table = simulate_study(players, [make_agent("0-ToM"), make_agent("1-ToM")], participants=16)
    rows = []
    for model in map(model_named, ("1-Inf", "2-Inf")):
        fits, names = fit_games(table, models=[model.name]), list(model.parameters)
        means, sds = fits[names].to_numpy(), fits[[f"{name}_sd" for name in names]].to_numpy()
        truths = []
        for game, mean, sd, fit in zip(
            read_games(table), means, sds, fits.itertuples(), strict=True
        ):
            replay = Replay(model, game.own, game.other, game.signs, 2)
            runs = [brute_force(replay, mean, sd, 250_000)]
            if abs(runs[0] - fit.log_evidence) > 2 * fit.evidence_error:
                runs += [brute_force(replay, mean, sd, 250_000, 1 + n) for n in range(RECHECKS)]
            truths.append(logsumexp(runs) - np.log(len(runs)))
        gaps = (fits["log_evidence"] - truths).abs()
        beyond = [(gaps > times * fits["evidence_error"]).sum() for times in (1, 2, 3)]
        rows.append([model.name, len(gaps), f"{gaps.median():.3f}", f"{gaps.max():.2f}", *beyond])
    print_table(["Model", "Games", "Median gap", "Largest", "Over 1 error", "2", "3"], rows)


def alarms(groups, method):
    """In how many groups the T+ exceedance passes 0.95. A fifteenth column is the fair coin."""
    families = partitions([*PAPER_MODELS, GUESSING][: groups.shape[2]])["T"]
    selections = [select(group, families, method) for group in groups]
    return sum(s.frequencies.exceedance[s.names.index("T+")] > 0.95 for s in selections)


def draw_groups(table, runs, rng):
    pool = read_evidence(fit_games(table), "log_evidence", (), coin=True).summed().to_numpy()
    return np.array([rng.choice(pool, GROUP_SIZE, replace=False) for _ in range(runs)])


def false_alarms():
    """Groups of random players are drawn from a pool of 156, so they overlap."""
    rng, sampler, toolbox = np.random.default_rng(0), Method(), Method(toolbox=True)
    noise = rng.normal(0, 1.5, (RUNS, GROUP_SIZE, len(PAPER_MODELS)))
    rows = [["Noise, SD 1.5", "–", alarms(noise, sampler), alarms(noise, toolbox)]]
    for share, trials in ((0.5, 60), (0.65, 60), (0.5, 20)):
        players = {"only": make_agent("RB", p_one=share)}
        table = simulate_study(players, participants=6 * GROUP_SIZE, trials=trials, seed=0)
        groups = draw_groups(table, RUNS, rng)
        fitted = groups[:, :, :-1]
        counts = (alarms(groups, sampler), alarms(fitted, sampler), alarms(fitted, toolbox))
        rows.append([f"{share:.0%} coins, four games of {trials} trials", *counts])
    print_table(["Evidence", "Default", "Sampler, no coin", "Toolbox's iteration"], rows)


def power():
    """What the coin costs where everyone mentalizes: 30 groups from a pool of 52."""
    rows = []
    for name, log_temperature, trials in (
        *(("3-ToM", -1, 60), ("2-ToM", 0, 60)),
        *(("2-ToM", -1, 20), ("3-ToM", -1, 20), ("1-ToM", 0, 20)),
    ):
        players = {"only": make_agent(name, log_temperature=log_temperature)}
        table = simulate_study(players, participants=2 * GROUP_SIZE, trials=trials, seed=11)
        groups = draw_groups(table, 30, np.random.default_rng(0))
        counts = (alarms(groups, Method()), alarms(groups[:, :, :-1], Method()))
        rows.append([name, log_temperature, trials, *counts])
    print_table(["Players", "Log-temperature", "Trials", "Default", "No coin"], rows)


if __name__ == "__main__":
    parts = {"integrals": integrals, "errors": errors, "false-alarms": false_alarms, "power": power}
    for name in sys.argv[1:] or parts:
        parts[name]()
