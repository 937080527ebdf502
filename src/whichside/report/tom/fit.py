"""What a set of fits looks like, before any comparison between people."""

import pandas as pd

from whichside.modelling.tom.fitting import FitSettings
from whichside.report import apa
from whichside.report.citations import DEVAINE
from whichside.report.document import Block, Caution, Section, Table
from whichside.wording import listed

ROUGH_ERROR = 0.2  # in log evidence: a Bayes factor that is a fifth too high or low
STAKE_ONE = (
    "With a stake of 1, 3-ToM predicts almost nothing, and people who choose at random are taken "
    "for it. Trust a mentalizing result only if it holds with a stake of 2."
)


def fit_section(evidence: pd.DataFrame, settings: FitSettings) -> Section:
    """``evidence`` is what ``fit_games`` gave with these settings."""
    names = [model.name for model in settings.models]
    scores = evidence[settings.measure].to_numpy().reshape(-1, len(names))
    answered = evidence["n_trials"].to_numpy()[:: len(names)]
    best = scores[answered > 0].argmax(axis=1)
    rows = [
        [
            name,
            str(len(model.parameters)),
            apa.number(scores[:, at].mean()),
            f"{(best == at).sum():,}",
        ]
        for at, (name, model) in enumerate(zip(names, settings.models, strict=True))
    ]
    measure = settings.measure.replace("_", " ")
    blocks: list[Block] = [
        f"{apa.count(len(names), 'model')} fitted to {apa.count(len(scores), 'game')} "
        f"({apa.count(int(answered.sum()), 'answered trial')}) of "
        f"{apa.count(evidence['participant'].nunique(), 'participant')}.",
        Table(
            ["Model", "Parameters", f"Mean {measure}", "Best in games"],
            rows,
            "How well each model fits a single game:",
        ),
    ]
    if empty := int((answered == 0).sum()):
        blocks.append(f"{apa.count(empty, 'game')} had no answered trial, and favour no model.")
    if rough := int((evidence["evidence_error"] > ROUGH_ERROR).sum()):
        blocks.append(
            f"The log evidence of {apa.count(rough, 'fit')} is uncertain by more than "
            f"{ROUGH_ERROR}; see the column evidence_error."
        )
    if settings.stake == 1:
        blocks.append(Caution(STAKE_ONE))
    return Section("Model fits", blocks, _methods(names, settings), [DEVAINE])


def _methods(names: list[str], settings: FitSettings) -> str:
    text = (
        f"Each game was fitted with the models {listed(names)} (Devaine et al., 2014), with a "
        f"stake of {settings.stake} and Gaussian priors of unit variance, by variational Laplace"
    )
    text += " and by numerical integration over the parameters." if settings.exact else "."
    if settings.preset == "paper" or not any(name.endswith("-Inf") for name in names):
        return text
    return text + (
        " The influence models' beliefs were kept from certainty, and 2-Inf's second-order term "
        "was made symmetric between the options."
    )
