"""A fitted model, whose results can also be read as the plain values that `--json` prints."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from whichside.modelling.glmm.results import Results

type Row = dict[str, Any]

_KEYS = (
    *("formula", "family", "link", "contrasts", "weights", "tests", "intervals", "fixed", "type3"),
    *("pairwise", "random", "theta", "logLik", "df", "AIC", "BIC", "singular", "converged"),
    *("messages", "diagnoses", "advice", "n_rows", "n_obs", "n_dropped", "dropped", "n_groups"),
    *("conditional_modes", "fitted_first_10", "notice"),
)
_BINOMIAL_KEYS = ("nAGQ", "success", "rates", "logLik_full", "bayes_factors")
_GAUSSIAN_KEYS = ("REML", "sigma", "means")


@dataclass(frozen=True, eq=False, repr=False)
class MixedFit(Results, Mapping[str, Any]):
    """A fitted model. ``fit["logLik"]`` reads the same keys as ``--json`` prints."""

    models: "Mapping[str, MixedFit]" = field(default_factory=dict)  # those of the `comparison`

    def to_dict(self) -> dict[str, Any]:
        return dict(self)

    def __getitem__(self, key: str) -> Any:
        if key not in self._keys():
            raise KeyError(key)
        return _DERIVED[key](self) if key in _DERIVED else getattr(self, key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys())

    def __len__(self) -> int:
        return len(self._keys())

    def _keys(self) -> list[str]:
        own = _GAUSSIAN_KEYS if self.family.continuous else _BINOMIAL_KEYS
        asked = ["anova", "models"] * bool(self.comparison) + ["bootstrap"] * bool(self.bootstrap)
        return [*_KEYS, *own, *asked]

    def __repr__(self) -> str:
        test = ["df", "t"] if self.family.continuous else ["z"]
        table = pd.DataFrame(self["fixed"], columns=["term", "estimate", "se", *test, "p"])
        heading = f"{self.formula}\nlogLik {self.logLik:.4f}, AIC {self.AIC:.2f}, n {self.n_obs}"
        return "\n".join([heading, table.to_string(index=False), *self.messages])


def _fixed(fit: MixedFit) -> list[Row]:
    rows = [{"term": effect.term, **effect.to_dict(fit.family)} for effect in fit.fixed]
    given_theta = np.sqrt(np.abs(fit.estimate.covariance_given_theta.diagonal()))
    for row, usual, se in zip(
        rows, fit.fixed_as_in_r, given_theta[~fit.estimate.aliased], strict=True
    ):
        if not fit.family.continuous:
            row["se_given_theta"] = usual.se if np.isnan(usual.se) else float(se)
        if fit.method.name == "participant":
            row |= {"se_model": usual.se, "p_model": usual.p}
    return rows


def _type3(fit: MixedFit) -> list[Row]:
    if fit.family.continuous:
        return [asdict(test) | {"sum_sq": test.chisq * fit.sigma**2} for test in fit.type3]
    return [asdict(test) | {"chisq": test.chisq} for test in fit.type3]


def _theta(fit: MixedFit) -> list[float]:
    """lme4's parameters: the lower Cholesky factor of each covariance, column by column."""
    theta = []
    for term in fit.estimate.random:
        square = np.pad(term.factor, ((0, 0), (0, len(term.factor) - term.factor.shape[1])))
        upper = np.linalg.qr(square.T / fit.sigma, mode="r")
        upper *= np.where(upper.diagonal() < 0, -1, 1)[:, None]
        theta += upper[np.triu_indices(len(upper))].tolist()
    return theta


def _modes_by_level(fit: MixedFit) -> dict[str, list[Row]]:
    return {
        group: [
            {"level": level, **dict(zip(modes.columns, row, strict=True))}
            for level, row in zip(modes.index, modes.to_numpy().tolist(), strict=True)
        ]
        for group, modes in fit.conditional_modes.items()
    }


def _bootstrap(fit: MixedFit) -> Row:
    assert fit.bootstrap
    return {key: part for key, part in asdict(fit.bootstrap).items() if key != "effects"}


_DERIVED: dict[str, Callable[[MixedFit], Any]] = {
    "family": lambda fit: fit.family.name,
    "link": lambda fit: fit.family.link_name,
    "success": lambda fit: fit.design.outcome.label,
    "weights": lambda fit: fit.design.coding.weights,
    "contrasts": lambda fit: {
        node.text: {"coding": f"contr.{fit.design.coding.contrasts}", "levels": list(factor.levels)}
        for node, factor in fit.design.factors.items()
    },
    "tests": lambda fit: fit.method.name,
    "intervals": lambda fit: "bootstrap" if fit.bootstrap else fit.method.name,
    "fixed": _fixed,
    "type3": _type3,
    "rates": lambda fit: [asdict(rate) for rate in fit.rates],
    "means": lambda fit: [mean.to_dict(fit.family) for mean in fit.means],
    "pairwise": lambda fit: [pair.to_dict(fit.family) for pair in fit.pairwise],
    "random": lambda fit: [asdict(term) for term in fit.random],
    "theta": _theta,
    "diagnoses": lambda fit: [asdict(diagnosis) for diagnosis in fit.diagnoses],
    "n_rows": lambda fit: len(fit.design.complete),
    "dropped": lambda fit: [asdict(gap) for gap in fit.design.gaps],
    "conditional_modes": _modes_by_level,
    "fitted_first_10": lambda fit: fit.fitted[:10].tolist(),
    "notice": lambda fit: fit.notice or None,
    "anova": lambda fit: [asdict(row) for row in fit.comparison],
    "models": lambda fit: {name: other.to_dict() for name, other in fit.models.items()},
    "bootstrap": _bootstrap,
    "bayes_factors": lambda fit: [asdict(factor) for factor in fit.bayes_factors],
}
