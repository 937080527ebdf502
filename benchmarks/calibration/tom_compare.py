"""`tom compare`: which family and model prevail, and whether conditions or groups differ.

The evidence is made up, so that many studies can be run; `tom_accuracy.py` fits real play. A share
`rate` of people follow 1-ToM and the rest RL, whose log evidence leads the other 13 models' by
0.1 for each of `trials`, with noise of SD `spread`. `effect` is the share who change family in the
second condition: at one half, neither keeping nor changing is the more common.
"""

import numpy as np

from benchmarks.calibration import Truth, Verdict
from whichside.modelling.tom.models import PAPER_MODELS
from whichside.modelling.tom.selection.comparison import partitions
from whichside.modelling.tom.selection.questions import (
    DECISIVE,
    Method,
    between_conditions,
    between_groups,
    select,
)

STUDIES = 100
TRUTHS = [
    Truth(26, 0, spread=1.5, effect=0.5),
    Truth(12, 50, spread=1.5, effect=0.5),
    Truth(26, 50, spread=1.5, effect=0.5),
    Truth(26, 20, spread=1.5, effect=0.5, unequal_groups=True),
    Truth(100, 50, spread=1.5, effect=0.5, unequal_groups=True),
    Truth(12, 50, 0.97, spread=1.5),
    Truth(26, 20, 0.8, spread=1.5, effect=0.9),
    Truth(5, 50, 0.97, spread=1.5),
    Truth(5, 50, spread=1.5, effect=0.5),
    Truth(500, 20, spread=1.5, effect=0.5),
]
FAMILIES = partitions(PAPER_MODELS)["T"]
METHOD = Method(tolerance=0.05)  # the default's is finer, and five times as slow


def simulate(truth, mentalizes, rng):
    followed = np.where(mentalizes, PAPER_MODELS.index("1-ToM"), PAPER_MODELS.index("RL"))
    lead = 0.1 * truth.trials * np.eye(len(PAPER_MODELS))[followed]
    return rng.normal(lead - 40, truth.spread)


def judge(truth, rng):
    mentalizes = rng.random(truth.people) < truth.rate
    changes = rng.random(truth.people) < truth.effect
    first, second = simulate(truth, mentalizes, rng), simulate(truth, mentalizes ^ changes, rng)
    kind = "false finding" if truth.rate == 0.5 else "power"
    yield Verdict("a family is favoured", kind, select(first, FAMILIES, METHOD).is_settled)
    yield Verdict("a model is favoured", kind, select(first, PAPER_MODELS, METHOD).is_settled)
    kept = between_conditions(first, second, FAMILIES, METHOD)
    kind = "false finding" if truth.effect == 0.5 else "power"
    yield Verdict("most keep or change their family", kind, kept.is_settled)
    groups = np.split(first, [truth.people // (4 if truth.unequal_groups else 2)])
    differ = between_groups(groups, METHOD).value < 1 - DECISIVE
    yield Verdict("groups differ", "false finding", differ)
