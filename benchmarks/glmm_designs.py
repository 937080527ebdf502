"""Seeded random designs for comparing with lme4: data, a formula and its options."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from whichside.modelling import fit_glmm, fit_lmm

FIXED = (
    *("x", "x + f", "x * f", "f * h", "c * x", "c * f + w", "0 + f + x", "f / x", "h + f:h"),
    *("scale(age) + h", "x + I(x^2)", "factor(dose) + c", "(x + c + h)^2", "poly(w, 2) + f"),
    *("log(age) * h", "flag * x", "x + offset(o)", "I(age > 40) + w", "h * f - 1", "age + c"),
)
RANDOM = (
    *("(1 | g)", "(1 | g)", "(1 | g)", "(1 + x | g)", "(c | g)", "(1 + x || g)", "(h | g)"),
    *("(1 + x + c || g)", "(1 + f | g)", "(0 + h | g)", "(1 | g) + (0 + x | g)", "(x + c | g)"),
    *("(1 | item) + (1 | g)", "(1 + c | g) + (1 | item)", "(c | g) + (c | item)"),
    *("(1 | site/g)", "(1 | g) + (1 | g:f)", "(1 | site/g) + (1 | item)", "(1 | site/g/h)"),
)


@dataclass(frozen=True)
class Case:
    name: str
    formula: str
    data: pd.DataFrame
    link: str = "logit"  # or "identity", for a linear model
    agq: int = 1
    contrasts: str = "treatment"
    baseline: dict[str, str] = field(default_factory=dict)
    weights: str | None = None
    ml: bool = False

    @property
    def options(self) -> dict:
        own = ("ml",) if self.link == "identity" else ("link", "agq")
        return {key: getattr(self, key) for key in (*own, "contrasts", "baseline", "weights")}

    def fit(self):
        function = fit_lmm if self.link == "identity" else fit_glmm
        return function(self.formula, self.data, **self.options)


def random_case(seed: int) -> Case:
    rng = np.random.default_rng(seed)
    fixed, random = rng.choice(FIXED), rng.choice(RANDOM)
    data = _predictors(rng, int(rng.integers(12, 50)), int(rng.integers(8, 25)))
    eta = _linear_predictor(rng, data)
    counts = rng.random() < 0.2
    data["size"] = rng.integers(1, 9, len(data)) if counts else 1
    data["y"] = rng.binomial(data["size"], 1 / (1 + np.exp(-eta)))
    if rng.random() < 0.25:
        for column in ("y", "x", "f", "age"):
            data[column] = data[column].mask(rng.random(len(data)) < 0.03)
    return Case(
        f"random_{seed:03}",
        f"{'cbind(y, size - y)' if counts else 'y'} ~ {fixed} + {random}",
        data,
        link="probit" if rng.random() < 0.2 else "logit",
        agq=int(rng.choice([1, 5, 15])) if random == "(1 | g)" else 1,
        contrasts="sum" if rng.random() < 0.2 else "treatment",
    )


def random_linear_case(seed: int) -> Case:
    """Responses come in any units, and their noise is from a fifth to five times the effects'."""
    rng = np.random.default_rng([1, seed])
    fixed, random = rng.choice(FIXED), rng.choice(RANDOM)
    data = _predictors(rng, int(rng.integers(12, 50)), int(rng.integers(8, 25)))
    noise = rng.normal(0, rng.choice([0.2, 1, 1, 5]), len(data))
    data["y"] = (5 + _linear_predictor(rng, data) + noise).round(4) * rng.choice([0.1, 1, 100])
    if rng.random() < 0.25:
        for column in ("y", "x", "f", "age"):
            data[column] = data[column].mask(rng.random(len(data)) < 0.03)
    return Case(
        f"linear_{seed:03}",
        f"y ~ {fixed} + {random}",
        data,
        link="identity",
        contrasts="sum" if rng.random() < 0.2 else "treatment",
        weights="dose" if rng.random() < 0.1 else None,
        ml=bool(rng.random() < 0.25),
    )


def own_study() -> pd.DataFrame:
    """The data whose numbers from R are committed with the tests."""
    rng = np.random.default_rng(14)
    data = _predictors(rng, 24, 12).drop(columns="flag")
    eta = _linear_predictor(rng, data)
    data["size"] = rng.integers(1, 9, len(data))
    data["hits"] = rng.binomial(data["size"], 1 / (1 + np.exp(-eta)))
    data["y"] = rng.binomial(1, 1 / (1 + np.exp(-eta)))
    data["ms"] = (700 + 60 * eta + rng.normal(0, 60, len(data))).round()
    data["gappy"] = data["ms"].mask((data["f"] == "low") & (data["h"] == "b"))
    return data


def _predictors(rng: np.random.Generator, n_groups: int, n_items: int) -> pd.DataFrame:
    group, item = np.divmod(np.arange(n_groups * n_items), n_items)
    n_rows = len(group)
    data = pd.DataFrame(
        {
            "g": [f"P{number}" for number in group],
            "item": item + 1,
            "site": [f"s{number % 6}" for number in group],
            "x": rng.normal(size=n_rows).round(3),
            "w": rng.uniform(0, 5, n_rows).round(2),
            "c": (group + item) % 2 - 0.5,
            "age": rng.integers(18, 70, n_groups)[group],
            "dose": rng.choice([5, 10, 20], n_rows),
            "f": rng.choice(["low", "Mid", "high"], n_rows),
            "h": rng.choice(["b", "a"], n_rows),
            "flag": np.where(rng.random(n_rows) < 0.4, "TRUE", "FALSE"),
            "o": rng.normal(0, 0.4, n_rows).round(2),
        }
    )
    return data[rng.random(n_rows) < rng.choice([1, 0.7])].reset_index(drop=True)


def _linear_predictor(rng: np.random.Generator, data: pd.DataFrame) -> np.ndarray:
    """Whatever the formula, so that many fits are on the boundary and some are misspecified."""
    columns = [1, data["x"], data["c"], data["h"] == "b", data["f"] == "low"]
    eta = sum(rng.normal(0, 0.6) * column for column in columns)
    for group, effects in (("g", columns), ("item", columns[:3:2]), ("site", columns[:1])):
        codes, levels = pd.factorize(data[group])
        for column in effects:
            eta = eta + rng.normal(0, rng.choice([0, 0.4, 0.7, 1.1]), len(levels))[codes] * column
    return np.asarray(eta, float)


def crossed_study(n_participants: int, n_items: int) -> pd.DataFrame:
    """Everyone sees every item. A covariate keeps each row distinct."""
    rng = np.random.default_rng(1)
    who, item = np.divmod(np.arange(n_participants * n_items), n_items)
    c, x = (who + item) % 2 - 0.5, rng.normal(size=len(who)).round(3)
    eta = 0.3 + 0.5 * c + 0.3 * x
    for codes in (who, item):
        intercepts, slopes = rng.normal(0, [[0.8], [0.4]], (2, codes.max() + 1))
        eta += intercepts[codes] + slopes[codes] * c
    y, ms = rng.binomial(1, 1 / (1 + np.exp(-eta))), rng.normal(600 + 60 * eta, 100).round()
    return pd.DataFrame({"participant": who, "item": item, "c": c, "x": x, "y": y, "ms": ms})
