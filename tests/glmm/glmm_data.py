"""Simulated tables with known effects."""

import numpy as np
import pandas as pd
from scipy.special import expit


def simulated(seed=0, groups=30, items=12, sd=0.9, slope_sd=0.0, item_sd=0.0, correlation=0.0):
    """The log odds are 0.3 + 0.8 x - 0.6 (f is b), plus the random effects."""
    rng = np.random.default_rng(seed)
    group, item = np.divmod(np.arange(groups * items), items)
    x, f = rng.normal(size=len(group)).round(3), np.array(["a", "b", "c"])[(group + item) % 3]
    intercepts, other = rng.normal(size=(2, groups))
    slopes = slope_sd * (correlation * intercepts + np.sqrt(1 - correlation**2) * other)
    eta = 0.3 + sd * intercepts[group] + (0.8 + slopes[group]) * x - 0.6 * (f == "b")
    eta += rng.normal(0, item_sd, items)[item]
    return pd.DataFrame(
        {
            "g": [f"G{number:02}" for number in group],
            "site": group % 5,
            "item": item,
            "x": x,
            "f": f,
            "h": rng.choice(["no", "yes"], len(group)),
            "y": rng.binomial(1, expit(eta)),
        }
    )


def repeated(seed=0, people=30, tasks=("TB", "FB"), trials=16, cell_sd=0.8, effect=0.0):
    """Responses in which each person's cells vary. The second task is higher by `effect` logits."""
    rng = np.random.default_rng(seed)
    levels = [[f"P{number}" for number in range(people)], tasks, ["gaze", "choice"], range(trials)]
    names = ["participant", "task", "measure", "trial"]
    table = pd.MultiIndex.from_product(levels, names=names).to_frame(index=False)
    eta = np.repeat(rng.normal(0, cell_sd, len(table) // trials), trials)
    eta += effect * (table["task"] == tasks[1]).to_numpy()
    return table.assign(on_target=rng.binomial(1, expit(eta)), ms=rng.normal(600 + 50 * eta, 80))


def long_sessions():
    """Three people are on target in 54 of 60 trials, and the other 21 in 1 of 4."""
    people = [(54, 60)] * 3 + [(1, 4)] * 21
    rows = [(f"P{who}", int(trial < k)) for who, (k, n) in enumerate(people) for trial in range(n)]
    return pd.DataFrame(rows, columns=["participant", "on_target"])


def saved(table, folder):
    table.to_csv(folder / "data.csv", index=False)
    return folder / "data.csv"


def estimates(fit):
    return {effect.term: effect.estimate for effect in fit.fixed}


def messages(fit, kind):
    return " ".join(found.message for found in fit.diagnoses if found.kind == kind)


def words(text):
    """Undo the terminal's line breaks."""
    return " ".join(text.split())
