"""`stats glmm` with no formula. A truth's `rate` is that of a typical person."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from benchmarks.calibration import Truth, Verdict
from benchmarks.calibration._models import cells, on_effects
from whichside.defaults import ALPHA
from whichside.modelling.glmm.default import fit_default
from whichside.modelling.glmm.inference.cells import population_rate
from whichside.modelling.glmm.likelihood.links import LINKS

STUDIES = 400
TRUTHS = [
    Truth(30, 16, 0.5, 0.8),
    *(
        Truth(12, trials, rate, spread)
        for trials, (rate, spread) in product(
            (1, 4, 50), ((0.5, 0.8), (0.97, 0.8), (0.5, 0.0), (0.03, 0.0))
        )
    ),
    *(Truth(people, 1, 0.5, 0.8, variant="card game") for people in (12, 30)),
    *(Truth(45, 1, rate, 0.0, variant="card game") for rate in (0.8, 0.97)),
    Truth(12, 16, 0.5, 0.8, variant="uneven"),
    *(Truth(12, 8, rate, 0.8, dropouts=True) for rate in (0.5, 0.97)),
    Truth(12, 16, 0.5, 0.8, variant="three tasks"),
    *(Truth(12, 16, 0.5, 0.8, unequal_groups=True, variant=v) for v in ("", "three tasks")),
    Truth(40, 4, 0.03, 0.8),
    Truth(500, 1, 0.97, 0.8),
    Truth(5, 50, 0.5, 0.8),
    *(Truth(people, 8, 0.5, 0.8, effect=0.8) for people in (12, 30)),
]


def judge(truth: Truth, rng: np.random.Generator) -> Iterator[Verdict]:
    table, logit = cells(truth, rng), LINKS["logit"]
    centre = np.log(truth.rate / (1 - truth.rate))
    ones = rng.binomial(table["trials"], logit.rate(centre + table["departure"].to_numpy()))
    # Counts give the same model as their trials, sooner.
    outcome = "on_target" if truth.trials == 1 else "cbind(on_target, trials - on_target)"
    fit = fit_default(table.assign(on_target=ones), outcome, compared=False)
    yield from on_effects("glmm", truth, fit, truth.effect)
    first, sd = fit.rates[0], truth.spread * (3 if truth.variant == "uneven" else 2**0.5)
    mean = population_rate(logit, centre, np.array(sd))
    yield Verdict(
        "glmm: a rate", "coverage", first.participant_low <= mean <= first.participant_high
    )
    yield Verdict(
        "glmm: a typical person's rate", "coverage", first.low <= truth.rate <= first.high
    )
    if truth.effect:
        found = fit.fixed_as_in_r[1].p < ALPHA
        yield Verdict("glmm: effect of task, by the uncorrected Wald test", "power", found)
