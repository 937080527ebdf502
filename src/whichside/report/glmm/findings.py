"""What a mixed model found, in sentences that can stand alone."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from whichside.defaults import ALPHA
from whichside.modelling.glmm import MixedFit
from whichside.modelling.glmm.effects import Effects
from whichside.modelling.glmm.inference.terms import TermTest, could_be_significant
from whichside.modelling.glmm.specification.design import Design
from whichside.modelling.glmm.specification.outcome import COUNTED
from whichside.modelling.levels import MEASURES, PAPER_TASKS, in_order
from whichside.modelling.multiplicity import holm
from whichside.report import apa
from whichside.report.document import Finding
from whichside.tables.spellings import FLAGS
from whichside.wording import listed, shortlist

type Names = Mapping[str, str]

_MOST_TERMS, _MOST_CELLS = 7, 4  # that a sentence can hold
_VISIBLE = 0.001  # a gap between two rates that can show in their second decimal


class Shown(NamedTuple):
    """The figure that sentences and plots give for a cell."""

    cell: dict[str, str]
    value: float
    low: float
    high: float
    observed: float


def shown_cells(design: Design, effects: Effects) -> list[Shown]:
    """Where participants are known, that is their mean rate, which needs no model to be right.

    Tasks and measures keep their usual order, whatever the baselines are.
    """
    cells = [Shown(m.cell, m.estimate, m.low, m.high, m.observed) for m in effects.means]
    for r in effects.rates:
        observed = r.participant_mean, r.participant_low, r.participant_high, math.nan
        modelled = r.rate, r.low, r.high, r.observed
        cells.append(Shown(r.cell, *(modelled if design.unit is None else observed)))
    return sorted(cells, key=lambda shown: usual_place(design, shown.cell))


def differs_from_pooled(effects: Effects) -> bool:
    """Whether the participants' mean is not also the share of all their responses."""
    return any(abs(rate.participant_mean - rate.observed) > _VISIBLE for rate in effects.rates)


def usual_place(design: Design, cell: Mapping[str, str]) -> list[int]:
    return [
        in_order(levels.levels, (*PAPER_TASKS, *MEASURES)).index(cell[node.label])
        for node, levels in design.cell_factors.items()
    ]


def quantity(design: Design, names: Names) -> str:
    """Name what is modelled: "rate on target", "mean onset_ms"."""
    response, label = design.formula.response.label, design.outcome.label
    if design.coding.continuous:
        return f"mean {names.get(response, response)}"
    if response in names:
        return f"rate of {names[response]}"
    return (
        "rate on target" if label == "on_target = 1" else f"rate of {label.removeprefix(COUNTED)}"
    )


def findings(fit: MixedFit, names: Names) -> list[Finding]:
    tests: list[str] = []
    if fit.interaction_test:
        tests += _paper_sentences(fit)
    elif fit.design.formula.fixed.intercept or not fit.design.factors:
        tests += _term_sentences(fit, names)  # otherwise a factor's test is of its means against 0
    if fit.origin == "formula":
        tests += _comparison_sentences(fit)
    cells = [cell_sentence(fit.design, fit.effects, names), _chance_sentence(fit, names)]
    return [Finding(text) for part in (tests, cells) if (text := " ".join(filter(None, part)))]


def statistic(test: TermTest) -> str:
    if math.isinf(test.df2):
        return f"χ²({test.df}) = {test.chisq:.2f}"
    return f"F({degrees(test.df1)}, {degrees(test.df2)}) = {test.F:.2f}"


def degrees(df: float) -> str:
    return apa.ABSENT if math.isnan(df) else f"{df:.1f}".removesuffix(".0")


def measured(values: Sequence[float], scale: float) -> list[str]:
    """Format measurements to two figures of `scale`, which is their margin of error."""
    digits = 1 - math.floor(math.log10(scale)) if 0 < scale < math.inf else 2
    return [apa.number(value, max(0, digits)) for value in values]


def cell_sentence(design: Design, effects: Effects, names: Names) -> str:
    cells = shown_cells(design, effects)
    if design.coding.continuous and not cells and _is_intercept_only(design):
        cells = [Shown({}, c.estimate, c.low, c.high, math.nan) for c in effects.coefficients]
    if not (cells := [shown for shown in cells if not math.isnan(shown.low)]):
        return ""
    extremes = len(cells) > _MOST_CELLS
    if extremes:
        cells = [pick(cells, key=lambda shown: shown.value) for pick in (min, max)]
    parts = []
    for at, (cell, *figures, _) in enumerate(cells):
        value, low, high = map(apa.bounded, figures)
        if design.coding.continuous:
            value, low, high = measured(figures, (figures[2] - figures[1]) / 2)
        where = f" for {cell_name(cell, names)}" if cell else ""
        parts.append(f"{value} ({'95% interval ' * (not at)}{low} to {high}){where}")
    told = f"ranged from {' to '.join(parts)}" if extremes else f"was {listed(parts)}"
    is_typical = design.random and effects.rates and not math.isnan(cells[0].observed)
    has_covariates = set(design.formula.fixed.variables) - design.cell_factors.keys()
    opening = "The"
    if differs_from_pooled(effects):
        opening = "Averaged over participants, the"
    elif has_covariates and not math.isnan(cells[0].observed):
        opening = "With covariates at their means, the"
    whose = f" of a {typical(design)}" if is_typical else ""
    return f"{opening} {quantity(design, names)}{whose} {told}."


def _is_intercept_only(design: Design) -> bool:
    return design.names == ("(Intercept)",) and not design.formula.fixed.offsets


def typical(design: Design) -> str:
    """Say "typical participant and item": one whose random effects are zero."""
    groups = [term.group_name.split(":")[0] for term in design.random]
    return f"typical {listed(list(dict.fromkeys(groups)))}"


def level_name(name: str, level: str, names: Names) -> str:
    """A number or a letter says nothing without its factor's name."""
    words = names.get(level) or level
    speaks = words[:1].isalpha() and len(words) > 1 and words.lower() not in FLAGS
    return words if speaks or words != level else f"{names.get(name, name)} {level}"


def cell_name(cell: Mapping[str, str], names: Names) -> str:
    """Say "gaze in true belief"."""
    words = [level_name(name, level, names) for name, level in cell.items()]
    return " in ".join(reversed(words))


def _effect(test: TermTest, fit: MixedFit, names: Names) -> str:
    """A covariate's test is of its slope, and a term that interacts with one is tested at its 0."""
    design, own = fit.design, set(test.variables)
    numbers = {node.label: node for node in design.variables if node not in design.factors}
    variables = listed([names.get(name, name) for name in test.variables])
    if len(own) > 1:
        text = f"interaction of {variables}"
    else:
        node = numbers.get(test.variables[0])
        is_slope = node is not None and node.kind == "name" and node not in design.cell_factors
        text = f"{'linear ' * is_slope}effect of {variables}"
    partners = [other.variables for other in fit.type3 if own < set(other.variables)]
    held = [name for name in numbers if name not in own and any(name in p for p in partners)]
    return text + f" where {listed([f'{names.get(n, n)} is 0' for n in held])}" * bool(held)


def _term_sentences(fit: MixedFit, names: Names) -> Iterator[str]:
    def with_figures(test: TermTest) -> str:
        figures = f" ({statistic(test)}, {apa.p_value(test.p)})"
        return _effect(test, fit, names) + figures * (len(fit.type3) <= _MOST_TERMS)

    made = [test for test in fit.type3 if test.reachable and not math.isnan(test.p)]
    subject = f"The {quantity(fit.design, names)}"
    found = [with_figures(test) for test in made if test.p < ALPHA]
    if found := [f"{'an' if text[0] in 'ei' else 'a'} {text}" for text in found]:
        yield f"{subject} showed {shortlist(found, _MOST_TERMS)}."
        subject = "It"
    if others := [f"no reliable {with_figures(test)}" for test in made if test.p >= ALPHA]:
        yield f"{subject} showed {shortlist(others, _MOST_TERMS)}."
    if hopeless := [f"the {_effect(test, fit, names)}" for test in fit.type3 if not test.reachable]:
        yield _hopeless(shortlist(hopeless))
    untested = [test for test in fit.type3 if test.reachable and math.isnan(test.p)]
    if effects := [f"the {_effect(test, fit, names)}" for test in untested]:
        yield f"These data allow no test of {shortlist(effects)}."


def _hopeless(what: str) -> str:
    return (
        f"With so few responses, no result could have been significant for {what}; that takes "
        "more participants, or more trials from each."
    )


def _comparison_sentences(fit: MixedFit) -> Iterator[str]:
    for above, row in pairwise(fit.comparison):
        if not math.isnan(row.sound_p):
            verdict = "fitted" if row.sound_p < ALPHA else "did not fit"
            yield (
                f"{row.model.capitalize()} {verdict} reliably better than the smaller "
                f"{above.model} (χ²({row.df}) = {apa.number(row.chisq)}, {apa.p_value(row.p)})."
            )


def _paper_sentences(fit: MixedFit) -> list[str]:
    additions = [(fit.interaction_test, "the interaction of task and measure")]
    additions += [
        (row, "letting the effect of task vary between participants")
        for above, row in pairwise(fit.comparison)
        if (above.model, row.model) == ("parsimonious", "maximal")
    ]
    results = [
        f"{addition} {'improved' if row.sound_p < ALPHA else 'did not reliably improve'} "
        f"the fit, χ²({row.df}) = {apa.number(row.chisq)}, {apa.p_value(row.p)}"
        for row, addition in additions
        if row and not math.isnan(row.sound_p)
    ]
    return [f"In the mixed logistic models, {'; '.join(results)}."] if results else []


def _chance_sentence(fit: MixedFit, names: Names) -> str:
    """A model of one rate is tested against one half, and means against a chance that is given."""
    if not fit.family.continuous:
        if not _is_intercept_only(fit.design):
            return ""
        (only,) = fit.fixed
        if not could_be_significant(fit.design, fit.family, fit.method, np.ones((1, 1))):
            return _hopeless("the difference from one half")
        if math.isnan(only.p):
            return ""
        side = "above" if only.estimate > 0 else "below"
        verdict = f"reliably {side}" if only.p < ALPHA else "not reliably different from"
        return f"That is {verdict} one half ({apa.p_value(only.p)})."
    means = [mean for mean in fit.means if not math.isnan(mean.p)]
    if fit.chance is None or not means:
        return ""
    verdicts: dict[str, list[str]] = {}
    for mean, p in zip(means, holm(np.array([mean.p for mean in means])), strict=True):
        side = "above" if mean.estimate > fit.chance else "below"
        verdict = f"reliably {side} it" if p < ALPHA else "not reliably different"
        where = f"for {cell_name(mean.cell, names)} " if mean.cell else ""
        verdicts.setdefault(verdict, []).append(f"{where}({apa.p_value(p)})")
    told = "; ".join(f"{verdict} {shortlist(cells)}" for verdict, cells in verdicts.items())
    allowing = f", allowing for the {len(means)} tests (Holm)," * (len(means) > 1)
    return f"Chance is {fit.chance:g}, and{allowing} the mean was {told}."
