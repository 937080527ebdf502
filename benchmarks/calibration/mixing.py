"""`stats mixing`: its rates and their differences, and its three questions.

No truth here is a mixing model. People differ in every cell by a normal amount in log odds, half of
whose variance is shared by all their cells. `rate` is that of choices in TB and CL, and its
complement that in FB and IG. Gaze has the same rates less `effect` of their distance from one half,
so that there is one system if that is 0. In the variant "registrations", gaze is at .6 throughout.
"""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, roots_hermitenorm

from benchmarks.calibration import Truth, Verdict
from benchmarks.mixing_studies import CELLS
from whichside.modelling.mixing import compare_mixing
from whichside.modelling.mixing.analysis import featured_among
from whichside.modelling.mixing.counts import count_responses
from whichside.modelling.mixing.fit import FEWER_DRAWS, fit_counts
from whichside.modelling.mixing.models import Model
from whichside.modelling.mixing.questions import plan_paper
from whichside.modelling.mixing.rates import ObservedRates

STUDIES = 80
TRUTHS = [
    Truth(40, 1, 0.96),
    Truth(12, 1, 0.97, effect=0.7),
    Truth(12, 16, 0.8, spread=0.8),
    Truth(24, 4, 0.97, spread=0.8, dropouts=True),
    Truth(45, 1, 0.8, variant="registrations"),
    Truth(30, 4, 0.5),
    Truth(24, 50, 0.9, variant="registrations"),
    Truth(45, 4, 0.9, spread=0.8, effect=0.7),
    Truth(500, 1, 0.97, spread=0.8, dropouts=True),
    Truth(5, 1, 0.9),
]


def true_rates(truth):
    choice = np.array([truth.rate, 1 - truth.rate, 1 - truth.rate, truth.rate])
    gaze = 0.5 + (choice - 0.5) * (1 - truth.effect)
    return np.append(np.full(4, 0.6) if truth.variant == "registrations" else gaze, choice)


def simulate(truth, rng):
    z, weights = roots_hermitenorm(31)

    def surplus(centre, rate):
        return np.average(expit(centre + truth.spread * z), weights=weights) - rate

    centres = [brentq(surplus, -20, 20, rate) for rate in true_rates(truth)]
    own = rng.normal(size=(truth.people, 1)) + rng.normal(size=(truth.people, len(CELLS)))
    chance = expit(centres + truth.spread * own / np.sqrt(2))
    responses = (rng.random((truth.trials, *chance.shape)) < chance).astype(float)
    if truth.dropouts:  # a quarter stop at some point
        turn = np.arange(truth.trials * len(CELLS)).reshape(truth.trials, 1, -1)
        stop = rng.integers(1, turn.size, (truth.people, 1))
        responses[(turn >= stop) & (np.arange(truth.people) % 4 == 0)[:, None]] = np.nan
    rows = [(f"P{person}", *cell) for person in range(truth.people) for cell in CELLS]
    table = pd.DataFrame(rows * truth.trials, columns=["participant", "measure", "task"])
    return table.assign(on_target=responses.ravel())


def judge(truth, rng):
    """The fits of the default command, with fewer draws and without its refits."""
    counts, rates = count_responses(simulate(truth, rng)), true_rates(truth)
    plan = plan_paper(Model(), counts.cells)
    fits = {model: fit_counts(counts, model, FEWER_DRAWS, seed=0) for model in plan.models}
    rivals = {name: [fits[model] for model in each] for name, each in plan.questions.items()}
    yield from _coverage("observed rate", *ObservedRates.of(counts).limits.T, rates)
    featured, _ = featured_among(rivals["model"])
    yield Verdict("a model's estimates are shown", "power", featured is not None)
    for sentence, fit in [("population rate", featured), ("Model 3's rate", fits[Model(3)])]:
        if fit and fit.converged and not fit.missed_cells:
            yield from _posterior_coverage(sentence, fit.draws["population_rate"], rates)
    if featured:
        draws = featured.draws["population_rate"]
        gaps = draws[..., :4] - draws[..., 4:], rates[:4] - rates[4:]
        yield from _posterior_coverage("gaze less choice", *gaps)
    yield Verdict("every fit passes its checks", "power", all(f.converged for f in fits.values()))
    answers = {name: compare_mixing(each) for name, each in rivals.items()}
    yield from _questions(truth, rates, answers)


def _questions(truth, rates, answers):
    systems, hypothesis = answers["systems"].preferred, answers["hypothesis"].preferred
    two, apart = not np.allclose(rates[:4], rates[4:]), not np.isclose(rates[0], rates[1])
    ranked = [rank.label for rank in answers["model"].ranks if rank.worse]
    claims = {
        "two systems": (systems == "Model 3", two),
        "one system": (systems == "Model 3 (one system)", not two),
        "Alternative": (hypothesis == "Model 3 (Alternative)", apart),
        "Registrations": (hypothesis == "Model 3 (Registrations)", not apart),
        "people differ": ("Model 1" in ranked, truth.spread > 0),
    }
    for sentence, (claimed, is_true) in claims.items():
        yield Verdict(sentence, "power" if is_true else "false finding", claimed)


def _posterior_coverage(sentence, draws, truths):
    return _coverage(sentence, *np.quantile(draws, [0.025, 0.975], axis=(0, 1)), truths)


def _coverage(sentence, low, high, truths):
    return [Verdict(sentence, "coverage", held) for held in (low <= truths) & (truths <= high)]
