"""Which model is meant: what varies between participants, the ties and the priors."""

import math
from dataclasses import dataclass
from typing import Literal

from whichside.errors import ModelError
from whichside.modelling.mixing.ties import UNTIED, spell_ties

MODELS = {
    1: "people do not differ",
    2: "people differ in their overall bias",
    3: "people differ in the weight that they give the task",
    4: "people differ in weight and bias",
}
PAPER_MODEL = 3  # the one that Lages & Scheel chose, and within which they tested the ties

type Criterion = Literal["looic", "dic"]


@dataclass(frozen=True)
class Preset:
    cauchy_scale: float | None
    criterion: Criterion
    draws: int  # a chain


PAPER_ALPHA_SD = 100.0
# Where weights are uniform, a rate r near 0 needs an alpha of about -0.7 / r. So only Cauchy's
# tails leave the rates near 0 and 1 their share, and this scale gives about Jeffreys' prior.
CAUCHY_SCALE = 4.0
# DIC under the paper's long-tailed prior needs more draws for an error below 1.
PRESETS = {"default": Preset(CAUCHY_SCALE, "looic", 1000), "paper": Preset(None, "dic", 2500)}
ALPHA_SD_RANGE = (0.1, 1000.0)
# Shape and rate. The precision's mean is the 1 of the plain models; the SD is 0.6 to 2.9 (95%).
DEFAULT_PRECISION_PRIOR = (2.0, 2.0)
PRECISION_PRIOR_RANGE = (0.001, 1000.0)


@dataclass(frozen=True)
class Model:
    """logit p = beta * alpha + (1 - beta) * theta, for one participant in one cell.

    The prior of the task parameter alpha is Normal(0, `alpha_sd`), times a Cauchy density if there
    is a `cauchy_scale`. The weight beta is Uniform(0, 1), and the bias theta is Normal(0, 1). With
    a `precision_prior`, theta's precision is not 1 but has a gamma prior of that shape and rate.
    """

    number: int = PAPER_MODEL
    ties: str = UNTIED
    alpha_sd: float = PAPER_ALPHA_SD
    precision_prior: tuple[float, float] | None = None
    cauchy_scale: float | None = CAUCHY_SCALE

    def __post_init__(self) -> None:
        if self.number not in MODELS:
            raise ModelError(f"There is no Model {self.number!r}; choose 1, 2, 3 or 4.")
        object.__setattr__(self, "ties", spell_ties(self.ties))
        _check_range("The prior SD of alpha", self.alpha_sd, *ALPHA_SD_RANGE)
        for value in self.precision_prior or ():
            _check_range("The gamma prior's shape and rate", value, *PRECISION_PRIOR_RANGE)

    @property
    def own_beta(self) -> bool:
        return self.number in (3, 4)

    @property
    def own_theta(self) -> bool:
        return self.number in (2, 4)

    @property
    def hierarchical(self) -> bool:
        return self.precision_prior is not None

    @property
    def label(self) -> str:
        ties = {
            UNTIED: "",
            "one_system": "one system",
            "registrations": "Registrations",
            "alternative": "Alternative",
        }.get(self.ties, self.ties)
        return f"Model {self.number}" + (f" ({ties})" if ties else "")

    @property
    def alpha_prior(self) -> str:
        normal = f"Normal(0, SD {self.alpha_sd:g})"
        return f"Cauchy(0, {self.cauchy_scale:g}) × {normal}" if self.cauchy_scale else normal

    @property
    def priors(self) -> str:
        theta = "Normal(0, 1)"
        if self.precision_prior:
            shape, rate = self.precision_prior
            theta = f"normal about 0 with a Gamma({shape:g}, {rate:g}) precision"
        return f"alpha {self.alpha_prior}, beta Uniform(0, 1), theta {theta}"


def specify(
    model: int = PAPER_MODEL,
    ties: str = UNTIED,
    *,
    preset: str = "default",
    alpha_sd: float | None = None,
    hierarchical: bool = False,
    precision_prior: tuple[float, float] | None = None,
) -> Model:
    """Settle the priors: `alpha_sd` asks for a normal one, and a gamma prior for a hierarchy."""
    if preset not in PRESETS:
        raise ModelError(f"There is no preset {preset!r}; choose {' or '.join(PRESETS)}.")
    if hierarchical and precision_prior is None:
        precision_prior = DEFAULT_PRECISION_PRIOR
    if alpha_sd is None:
        return Model(model, ties, PAPER_ALPHA_SD, precision_prior, PRESETS[preset].cauchy_scale)
    return Model(model, ties, alpha_sd, precision_prior, cauchy_scale=None)


def _check_range(what: str, value: float, low: float, high: float) -> None:
    if not (math.isfinite(value) and low <= value <= high):
        raise ModelError(f"{what} must be between {low:g} and {high:g}, not {value:g}.")
