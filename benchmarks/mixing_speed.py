"""The mixing models' speed: beside JAGS (needs R, rjags and ../shared), and by size of study.

python benchmarks/mixing_speed.py [rates] [command]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from measure import ROOT, SHARED, WHICHSIDE, print_table, run
from mixing_references import sample_with_jags
from mixing_studies import study

from whichside.modelling.mixing import fit_mixing
from whichside.modelling.mixing.counts import count_responses
from whichside.modelling.mixing.density import density_of
from whichside.modelling.mixing.models import specify
from whichside.modelling.mixing.sampling import sample

SAMPLE = ROOT / "samples/belief_tracking_reconstructed.csv"
PRIORS = {"SD 2.5": {"alpha_sd": 2.5}, "SD 100": {"preset": "paper"}}
SEEDS, DRAWS, JAGS_ITERATIONS = range(4), 2500, 2500


def jags(counts, model, folder):
    """Return the smallest bulk effective sample size per CPU second."""
    who, cell = np.nonzero(counts.trials)
    data = {"y": counts.hits[who, cell].tolist(), "a": (cell + 1).tolist(), "A": len(counts.cells)}
    data |= {"Nobs": len(who), "prec": model.alpha_sd**-2}
    data |= {"id": (who + 1).tolist(), "N": len(counts.participants)}
    name = f"model{model.number}{'' if model.own_beta else '_reparam'}.jags"
    job = {
        "file": str(SHARED / "stats/scripts/models" / name),
        "data": data,
        "n_betas": len(counts.participants) if model.own_beta else 1,
        "monitor": ["alpha"] + ["beta"] * (not model.own_beta) + ["theta"] * (not model.own_theta),
    }
    cpu_s, draws = sample_with_jags(job, folder, JAGS_ITERATIONS)
    return array_stats.ess(draws).min() / cpu_s


def per_second(chains_of):
    started = time.process_time()
    return sum(chains_of(seed).min_ess for seed in SEEDS) / (time.process_time() - started)


def rates_of(data, number, priors, folder):
    """JAGS's, then ours for sampling with its checks, and for all of `fit_mixing`."""
    counts, model = count_responses(data), specify(number, **priors)
    return (
        jags(counts, model, folder),
        per_second(lambda seed: sample(density_of(counts, model), DRAWS, seed)),
        per_second(lambda seed: fit_mixing(data, number, seed=seed, **priors).chains),
    )


def rates_beside_jags(folder):
    data, rows = pd.read_csv(SAMPLE), []
    fit_mixing(data, 1)  # loads the kernels
    for number in (2, 3, 4):
        for name, priors in PRIORS.items():
            theirs, *ours = rates_of(data, number, priors, folder)
            rows.append([number, name, f"{theirs:,.0f}", *(f"{own / theirs:.0f}" for own in ours)])
    print_table(
        ["Model", "Prior", "JAGS, ESS a second", "Sampling, times", "Whole fit, times"], rows
    )


def command_by_size(folder):
    rows = []
    for people, trials in ((5, 1), (2000, 1)):
        rng = np.random.default_rng([people, trials])
        study(rng, people, beta=rng.random(people), trials=trials).to_csv(folder / "study.csv")
        cost = run(WHICHSIDE, "stats", "mixing", folder / "study.csv")
        rows.append([f"{people:,}", trials, f"{cost.cpu_s:.1f}", f"{cost.peak_mb:.0f}"])
    print_table(["Participants", "Trials a cell", "CPU s", "Peak MB"], rows)


def main():
    parts = {"rates": rates_beside_jags, "command": command_by_size}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
