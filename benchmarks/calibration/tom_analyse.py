"""`tom analyse`: earnings, their ANOVA and t-tests, correlations, covariates and mediation.

Players win a share `rate` of trials against each of three opponents in two framings. Their skill
varies by `spread`, in log odds, in each framing and again in each game. `effect` is added in the
social framing. Drop-outs stop within a game and play no more. With unequal groups, a quarter of the
players have the social framing alone and the rest the other.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit, roots_hermitenorm

from benchmarks.calibration import Truth, Verdict
from whichside.defaults import ALPHA
from whichside.modelling.tom.behaviour import associations
from whichside.modelling.tom.behaviour.analysis import earnings_cells, earnings_tests
from whichside.modelling.tom.games import read_games

STUDIES = 400
OPPONENTS = ("RB", "0-ToM", "1-ToM")
TRUTHS = [
    Truth(26, 60, spread=0.25),
    Truth(26, 60, spread=0.25, effect=0.2),
    Truth(12, 20, 0.8, spread=0.8),
    Truth(12, 1),
    Truth(12, 50, 0.97, spread=0.8),
    Truth(16, 20, spread=0.8, dropouts=True),
    Truth(12, 20, spread=0.8, unequal_groups=True),
    Truth(40, 8, 0.03, dropouts=True, unequal_groups=True),
    Truth(5, 20, spread=0.8),
    Truth(500, 4, spread=0.8, dropouts=True),
]


def simulate(truth, rng):
    shape = (truth.people, 2, len(OPPONENTS), truth.trials)
    person, framing, opponent, trial = np.indices(shape)
    skill = rng.normal(size=(*shape[:2], 1, 1)) + rng.normal(size=(*shape[:3], 1))
    log_odds = logit(truth.rate) + truth.spread * skill + truth.effect * (framing == 0)
    hidden, won = rng.integers(2, size=shape), rng.random(shape) < expit(log_odds)
    kept = np.ones(shape, bool)
    if truth.unequal_groups:
        kept &= (framing == 0) == (person % 4 == 0)
    if truth.dropouts:
        turn = np.arange(kept[0].size).reshape(shape[1:])
        kept &= (person % 5 != 1) | (turn < rng.integers(1, turn.size, (truth.people, 1, 1, 1)))
    columns = {
        "participant": person,
        "condition": np.array(["social", "non-social"])[framing],
        "opponent": np.array(OPPONENTS)[opponent],
        "trial": trial + 1,
        "choice": np.where(won, hidden, 1 - hidden),
        "opponent_choice": hidden,
    }
    return pd.DataFrame({name: each[kept] for name, each in columns.items()}).assign(role="seeker")


def true_earnings(truth, condition):
    z, weights = roots_hermitenorm(31)
    centre = logit(truth.rate) + truth.effect * (condition == "social")
    share = np.average(expit(centre + truth.spread * np.sqrt(2) * z), weights=weights)
    return truth.trials * (2 * share - 1)


def judge(truth, rng):
    """The parts of the default analysis that need no kernels."""
    cells = earnings_cells(read_games(simulate(truth, rng)))
    for test in earnings_tests(cells):
        is_true = truth.effect and test["effect"] == "framing"
        yield Verdict(test["effect"], "power" if is_true else "false finding", test["p"] < ALPHA)
    framing = associations.differences(cells, "condition", "opponent")
    gap = true_earnings(truth, "social") - true_earnings(truth, "non-social")
    kind = "power" if truth.effect else "false finding"
    yield Verdict("framing, for some opponent", kind, (framing["p_holm"] < ALPHA).any())
    for test in framing.dropna().itertuples():
        yield Verdict("framing, by opponent", "coverage", test.low <= gap <= test.high)
    chance = associations.against_guessing(cells, truth.trials)
    kind = "false finding" if truth.rate == 0.5 and not truth.effect else "power"
    yield Verdict("unlike guessing, somewhere", kind, (chance["p_holm"] < ALPHA).any())
    for test in chance.dropna().itertuples():
        held = test.low <= true_earnings(truth, test.condition) <= test.high
        yield Verdict("earnings beyond guessing", "coverage", held)
    if not truth.unequal_groups:
        correlated = (associations.correlations(cells)["p_holm"] < ALPHA).any()
        yield Verdict("correlated across framings", "false finding", correlated)
    if not truth.effect:  # a mediator that is bound up with earnings, and not with the framing
        mediator = cells["earnings"] + rng.normal(0, cells["earnings"].std(), len(cells))
        arrays = (cells["condition"] == "social", mediator, cells["earnings"])
        person = cells["participant"].factorize()[0]
        test = associations.sobel(*(each.to_numpy(float) for each in arrays), person)
        yield Verdict("mediation", "false finding", bool(test) and test["p"] < ALPHA)
    people = cells["participant"].unique()
    scores = {
        "normal": rng.normal(size=len(people)),
        "passed": (rng.random(len(people)) < 0.8) * 1.0,
        "skewed": rng.lognormal(0, 0.5, len(people)),
    }
    models = associations.covariate_models(cells, pd.DataFrame(scores, list(people)))
    for sentence, table in zip(("the scores together", "some score"), models, strict=True):
        yield Verdict(sentence, "false finding", (table["p_holm"] < ALPHA).any())
