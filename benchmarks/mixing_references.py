"""Make the JAGS numbers that tests/mixing holds whichside to. Needs R with rjags and jsonlite.

python benchmarks/mixing_references.py
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from measure import ROOT, run
from mixing_studies import ALPHA, CELLS, study

from whichside.modelling.mixing.counts import count_responses
from whichside.modelling.mixing.models import specify
from whichside.modelling.mixing.ties import alpha_index

FOLDER = ROOT / "tests/mixing/jags"
ITERATIONS = 15_000
CASES = [
    *({"model": number, "alpha_sd": 2.5} for number in (1, 2, 3, 4)),
    *({"model": number} for number in (2, 3, 4)),
    {"model": 3, "ties": "one_system", "preset": "paper"},
    {"model": 2, "alpha_sd": 2.5, "hierarchical": True},
]
# Observing 0 from Normal(alpha, SD) multiplies the Cauchy prior by that normal one.
MODEL = """model {
  for (n in 1:length(y)) {
    y[n] ~ dbin(ilogit(beta[b[n]] * alpha[a[n]] + (1 - beta[b[n]]) * theta[t[n]]), k[n])
  }
  for (j in 1:max(a)) { ALPHA }
  for (i in 1:max(b)) { beta[i] ~ dunif(0, 1) }
  for (i in 1:max(t)) { theta[i] ~ dnorm(0, precision) }
  PRECISION
  theta_sd <- 1 / sqrt(precision)
}"""


def sample_with_jags(job, folder, iterations=ITERATIONS):
    """Return the CPU seconds of four chains, and their draws (parameter, chain, draw)."""
    job = job | {"iterations": iterations, "out": str(folder / "draws")}
    (folder / "job.json").write_text(json.dumps(job))
    cpu_s = float(run("Rscript", ROOT / "benchmarks/mixing_jags.R", folder / "job.json").stdout)
    return cpu_s, np.fromfile(folder / "draws").reshape(4, -1, iterations).swapaxes(0, 1)


def reference(counts, options, folder):
    model, (who, cell) = specify(**options), np.nonzero(counts.trials)
    alpha = np.array(alpha_index(model.ties, counts.cells))
    data = {"y": counts.hits[who, cell], "k": counts.trials[who, cell], "a": alpha[cell] + 1}
    data |= {"b": who * model.own_beta + 1, "t": who * model.own_theta + 1}
    prior = f"alpha[j] ~ dnorm(0, {model.alpha_sd**-2})"
    if model.cauchy_scale:
        data["zero"] = np.zeros(alpha.max() + 1)
        prior = f"alpha[j] ~ dt(0, {model.cauchy_scale**-2}, 1)\n"
        prior += f"zero[j] ~ dnorm(alpha[j], {model.alpha_sd**-2})"
    precision = f"~ dgamma{model.precision_prior}" if model.hierarchical else "<- 1"
    text = MODEL.replace("ALPHA", prior).replace("PRECISION", f"precision {precision}")
    (folder / "model.jags").write_text(text)
    names = [f"alpha[{counts.cells[at]}]" for at in np.unique(alpha, return_index=True)[1]]
    for name, own in {"beta": model.own_beta, "theta": model.own_theta}.items():
        names += [f"{name}[{person}]" for person in counts.participants] if own else [name]
    job = {
        "file": str(folder / "model.jags"),
        "data": {name: values.tolist() for name, values in data.items()},
        "n_betas": int(data["b"].max()),
        "monitor": ["alpha", "beta", "theta"] + ["theta_sd"] * model.hierarchical,
    }
    draws = sample_with_jags(job, folder)[1]
    summary = np.transpose(
        [draws.mean(axis=(1, 2)), draws.std(axis=(1, 2)), array_stats.mcse(draws)]
    )
    names += ["theta_sd"] * model.hierarchical
    return {
        "options": options,
        "mean_sd_mcse": dict(zip(names, summary.round(4).tolist(), strict=True)),
    }


def main():
    rng, cells = np.random.default_rng(15), [0, 1, 4, 5]
    table = study(
        rng, 10, ALPHA[cells], rng.random(10), trials=3, cells=[CELLS[at] for at in cells]
    )
    FOLDER.mkdir(exist_ok=True)
    table.astype({"on_target": "Int64"}).to_csv(FOLDER / "responses.csv", index=False)
    counts = count_responses(pd.read_csv(FOLDER / "responses.csv"))
    with tempfile.TemporaryDirectory() as folder:
        fits = [json.dumps(reference(counts, options, Path(folder))) for options in CASES]
    (FOLDER / "fits.jsonl").write_text("\n".join(fits) + "\n")


if __name__ == "__main__":
    main()
