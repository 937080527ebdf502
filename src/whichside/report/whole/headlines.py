"""The answer that a default model gives, in the plain words with which a report can open."""

import math
from collections.abc import Mapping, Sequence

from whichside.defaults import ALPHA
from whichside.modelling.glmm import MixedFit
from whichside.modelling.robustness import CONDITIONS, INTERACTION
from whichside.report import apa
from whichside.report.evidence import task_name
from whichside.report.glmm.findings import (
    Shown,
    differs_from_pooled,
    measured,
    shown_cells,
    statistic,
)
from whichside.wording import listed

MOST_LISTED = 4  # conditions in a sentence
NOT_NONE = "That does not show that there is none."


def headline(fit: MixedFit, words: str, unit: str, names: Mapping[str, str]) -> str:
    """Return "" where the design or the fit allows no such sentence. `unit` may be "%"."""
    term = INTERACTION if INTERACTION in fit.headline else CONDITIONS
    p = fit.headline.get(term, math.nan)
    cells = shown_cells(fit.design, fit.effects) if not math.isnan(p) else []
    if fit.origin == "formula" or len(cells) < 2 or not fit.type3[-1].reachable:
        return ""
    paper = fit.interaction_test
    test = f"χ²({paper.df}) = {apa.number(paper.chisq)}" if paper else statistic(fit.type3[-1])
    figures = f"{test}, {apa.p_value(p)}"
    if term == INTERACTION:
        text = _of_both(cells, p < ALPHA, figures, names)
    else:
        text = _of_conditions(cells, p < ALPHA, figures, words, unit, names)
    return text + " Shares are averaged over participants." * differs_from_pooled(fit.effects)


def _of_conditions(
    cells: Sequence[Shown],
    differ: bool,
    figures: str,
    words: str,
    unit: str,
    names: Mapping[str, str],
) -> str:
    low, *_, high = sorted(cells, key=lambda shown: shown.value)
    if differ and len(cells) == 2:
        higher, lower = (f"{_name(c, names)} ({_value(c, unit)})" for c in (high, low))
        more = "longer" if unit == "ms" else "higher"
        return f"The {words} was {more} in {higher} than in {lower}, {figures}."
    values = f"It was {_values(cells, unit, names)}."
    if differ:
        return f"The {words} differed between the conditions, {figures}. {values}"
    return (
        f"The {words} showed no reliable difference between the conditions, {figures}. "
        f"{NOT_NONE} {values}"
    )


def _of_both(cells: Sequence[Shown], differ: bool, figures: str, names: Mapping[str, str]) -> str:
    gaze, choices = (
        _values([shown for shown in cells if shown.cell["measure"] == measure], "%", names)
        for measure in ("gaze", "choice")
    )
    verdict = (
        f"First looks and choices followed the conditions differently, {figures}."
        if differ
        else "There was no reliable difference in how first looks and choices followed the "
        f"conditions, {figures}. {NOT_NONE}"
    )
    return f"{verdict} The share on target was, for first looks, {gaze}; for choices, {choices}."


def _values(cells: Sequence[Shown], unit: str, names: Mapping[str, str]) -> str:
    if len(cells) <= MOST_LISTED:
        return listed([f"{_value(shown, unit)} in {_name(shown, names)}" for shown in cells])
    low, *_, high = sorted(cells, key=lambda shown: shown.value)
    return f"between {_values([low, high], unit, names)}"


def _name(shown: Shown, names: Mapping[str, str]) -> str:
    (task,) = (level for factor, level in shown.cell.items() if factor != "measure")
    return task_name(names.get(task, task), "condition")


def _value(shown: Shown, unit: str) -> str:
    if unit == "%":
        return apa.percent(shown.value)
    return f"{measured([shown.value], (shown.high - shown.low) / 2)[0]} {unit}".strip()
