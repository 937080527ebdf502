"""How fast the k-ToM analysis is, beside tomsup.

Usage: python benchmarks/tom_speed.py [PYTHON_WITH_TOMSUP]
"""

import json
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from measure import WHICHSIDE, print_table, run

from whichside.modelling.tom import choice_probabilities, fit_games, make_agent, simulate_study
from whichside.modelling.tom.running import play_games


def cpu_s(function, repeats=1):
    started = time.process_time()
    for _ in range(repeats):
        function()
    return (time.process_time() - started) / repeats


def one_game(peer):
    """Each figure is the least of five, and ours includes the call from Python."""
    theirs = json.loads(run(peer, Path(__file__).with_name("tom_peer.py")).stdout)
    rng = np.random.default_rng(0)
    own, other = rng.integers(2, size=(2, 60)).tolist()
    rows = []
    for level in range(4):
        agent = make_agent(f"{level}-ToM")
        ours = (
            partial(choice_probabilities, agent, "seeker", own, other),
            lambda agent=agent: play_games(agent, agent, np.ones(60), rng.random((1, 2, 60))),
        )
        for task, call, peer_s in zip(("Follow", "Play"), ours, theirs[level], strict=True):
            own_s = min(cpu_s(call, 100) for _ in range(5))
            cells = (f"{own_s * 1e6:,.0f}", f"{peer_s * 1e6:,.0f}", f"{peer_s / own_s:,.0f}")
            rows.append([task, agent.name, *cells])
    print_table(["One game", "Agent", "whichside, µs", "tomsup, µs", "Ratio"], sorted(rows))


def fits():
    rows = []
    fit_games(simulate_study(participants=1, trials=5))
    for participants, trials in ((26, 60), (2, 600)):
        games = simulate_study(participants=participants, trials=trials, seed=7)
        costs = [cpu_s(partial(fit_games, games, exact=exact)) for exact in (False, True)]
        rows.append(
            [8 * participants, trials, f"{112 * participants:,}", *(f"{s:.2f}" for s in costs)]
        )
    print_table(["Games", "Trials", "Fits", "Laplace, CPU s", "With exact evidence, CPU s"], rows)


def commands(folder):
    games, evidence = folder / "games.csv", folder / "evidence.csv"
    steps = {
        "simulate --out": ("simulate", "--out", games),
        "simulate --tournament": ("simulate", "--tournament"),
        "fit --laplace-only": ("fit", games, "--out", evidence, "--laplace-only"),
        "fit": ("fit", games, "--out", evidence),
        "compare": ("compare", evidence),
        "analyse --no-models": ("analyse", games, "--no-models"),
    }
    costs = {f"`tom {name}`": run(WHICHSIDE, "tom", *words) for name, words in steps.items()}
    run(WHICHSIDE, "tom", "simulate", "--out", games, "--participants", 2)
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "empty")
    for cache in ("nothing compiled", "compiled"):
        costs[f"`tom analyse`, 16 games, {cache}"] = run(WHICHSIDE, "tom", "analyse", games)
    print_table(["Command", "CPU, s"], [[name, f"{c.cpu_s:.1f}"] for name, c in costs.items()])


if __name__ == "__main__":
    if len(sys.argv) > 1:
        one_game(sys.argv[1])
    fits()
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))
