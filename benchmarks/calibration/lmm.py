"""`stats lmm` with no formula, on shares of looking time whose mean is the truth's `rate`.

Shares are skewed near 0 and 1, as latencies are. A `spread` or `effect` is in logits.
"""

from collections.abc import Iterator

import numpy as np
from scipy import optimize

from benchmarks.calibration import Truth, Verdict
from benchmarks.calibration._models import cells, on_effects
from whichside.defaults import ALPHA
from whichside.modelling.glmm.default import fit_default
from whichside.modelling.glmm.families import Gaussian
from whichside.modelling.glmm.inference.cells import population_rate
from whichside.modelling.glmm.likelihood.links import LINKS

STUDIES = 400
PRECISION = 4  # of the beta distribution of one person's trials: an SD of .22 around .5
TRUTHS = [
    *(Truth(12, trials, 0.5, spread) for trials in (1, 16) for spread in (0.8, 0.0)),
    *(Truth(12, trials, rate, 0.8) for trials, rate in ((1, 0.97), (4, 0.8), (50, 0.03))),
    Truth(12, 16, 0.5, 0.8, variant="uneven"),
    Truth(12, 8, 0.5, 0.8, dropouts=True),
    Truth(12, 4, 0.5, 0.8, variant="card game"),
    *(Truth(12, 16, 0.5, 0.8, unequal_groups=True, variant=v) for v in ("", "three tasks")),
    Truth(40, 4, 0.97, 0.8),
    Truth(500, 1, 0.03, 0.8),
    Truth(5, 50, 0.5, 0.8),
    *(Truth(people, 8, 0.5, 0.8, effect=0.6) for people in (12, 30)),
]


def judge(truth: Truth, rng: np.random.Generator) -> Iterator[Verdict]:
    table, logit = cells(truth, rng), LINKS["logit"]
    sd = np.array(truth.spread * 2**0.5)

    def mean(centre: float) -> float:
        return float(population_rate(logit, np.array(centre), sd))

    centre = optimize.brentq(lambda centre: mean(centre) - truth.rate, -20, 20)
    table = table.iloc[np.repeat(np.arange(len(table)), table["trials"])]
    own = logit.rate(centre + table["departure"].to_numpy())
    table = table.assign(share=rng.beta(PRECISION * own, PRECISION * (1 - own)))
    fit = fit_default(table, "share", family=Gaussian(), chance=truth.rate, compared=False)
    yield from on_effects("lmm", truth, fit, mean(centre + truth.effect) - truth.rate)
    first = fit.means[0]
    yield Verdict("lmm: a mean", "coverage", first.low <= truth.rate <= first.high)
    if truth.effect:
        found = fit.fixed_as_in_r[1].p < ALPHA
        yield Verdict("lmm: effect of task, by Satterthwaite's test", "power", found)
    elif truth.rate == 0.5:
        found = min(cell.p for cell in fit.means) * len(fit.means) < ALPHA
        yield Verdict("lmm: any mean against chance, after Holm", "false finding", found)
