"""The main results of the games, as paragraphs that can be quoted alone."""

from typing import Any

import pandas as pd

from whichside.defaults import ALPHA
from whichside.modelling.tom.behaviour.analysis import TREND, Analysis
from whichside.modelling.tom.behaviour.anova import opponent_levels
from whichside.modelling.tom.labels import UNNAMED
from whichside.modelling.tom.selection.comparison import Comparison, ConditionResult, Stability
from whichside.modelling.tom.selection.questions import Selection
from whichside.report import apa
from whichside.report.document import Finding
from whichside.report.tom.drawing import MAX_PANELS
from whichside.report.tom.glossary import meaning
from whichside.report.tom.tables import degrees, records
from whichside.wording import listed

_PXP = "protected exceedance probability"
_FAMILIES = {
    "T+": "mentalizing (T+) models, which represent the opponent's beliefs",
    "T-": "non-mentalizing (T-) models",
}


def earnings_findings(analysis: Analysis) -> list[Finding]:
    """The means and whether framing mattered, and then the opponent's part."""
    conditions = records(analysis.earnings_by_condition)
    described = [
        f"{apa.number(each['mean'])}{_in_condition(each['condition'])} "
        f"({'SD = ' + apa.number(each['sd']) + ', ' if each['n'] > 1 else ''}n = {each['n']:,})"
        for each in conditions
    ]
    means = listed(described) if len(conditions) <= MAX_PANELS else "as tabled for each condition"
    opening = (
        f"In hide-and-seek, mean earnings (wins less losses in {analysis.usual_trials:,} trials) "
        f"were {means}"
    )
    if left := len(analysis.unfinished):
        people = apa.count(analysis.unfinished["participant"].nunique(), "participant")
        opening += f", leaving out {apa.count(left, 'unfinished game')} of {people}"
    linear = analysis.as_published and opponent_levels(analysis.cells["opponent"]) is not None
    tests = [test for test in records(analysis.anova_of("earnings")) if TREND not in test["effect"]]
    framing = [_effect(test, linear) for test in tests if test["effect"] == "framing"]
    others = [_effect(test, linear) for test in tests if test["effect"] != "framing"]
    return [Finding(" ".join(part)) for part in ([f"{opening}.", *framing], others) if part]


def comparison_findings(comparison: Comparison) -> list[Finding]:
    """Whether people mentalize, and then which single model they follow."""
    results = comparison.conditions
    of_families = [_family(result) for result in results if "T" in result.families]
    of_models = list(map(_model, results))
    overall = [test for test in comparison.stability if not test.within]
    if len(overall) == 1:
        (of_families or of_models).append(_stability(overall[0], comparison.stability_of))
    paragraphs = [" ".join(sentences) for sentences in (of_families, of_models) if sentences]
    return [Finding(text.replace("PXP", f"{_PXP} [PXP]", 1)) for text in paragraphs]


def _in_condition(condition: str) -> str:
    if condition == UNNAMED["condition"]:
        return ""
    return (
        f" in the {condition} condition"
        if condition[:1].isalpha()
        else f" in condition {condition}"
    )


def _effect(test: dict[str, Any], linear: bool) -> str:
    name = test["effect"]
    subject = f"The {name} interaction" if "×" in name else f"The effect of {name}"
    subject += " (as a linear trend in its level)" * (linear and "opponent" in name)
    if pd.isna(test["p"]):
        return (
            f"{subject} could not have reached significance: its test needs at least "
            f"{test['df1'] + 1} participants who finished those games and differ in the effect."
        )
    significant = test["p"] < ALPHA
    text = (
        f"{subject} was {'' if significant else 'not '}significant, "
        f"F({degrees(test)}) = {apa.number(test['F'])}, {apa.p_value(test['p'])}"
    )
    if pd.notna(robust := test["p_robust"]) and (robust < ALPHA) != significant:
        unless = "but not if" if significant else "though it was if"
        text += f", {unless} allowed to vary between participants, {apa.p_value(robust)}"
    return f"{text}."


def _probability(value: float) -> str:
    return "PXP" + apa.p_value(value).removeprefix("p")


def _figures(selection: Selection) -> str:
    at = selection.leader
    share = apa.percent(selection.frequencies.mean[at])
    return f"an estimated {share} of people, {_probability(selection.protected_exceedance[at])}"


def _unsettled(selection: Selection, people: int, question: str) -> str:
    if people < selection.fewest:
        return f"could not have settled {question}, which takes at least {selection.fewest} people"
    return f"did not settle {question}"


def _family(result: ConditionResult) -> str:
    selection, people = result.families["T"], len(result.participants)
    family = _FAMILIES[selection.names[selection.leader]]
    verdict = f"favoured {family}"
    if not selection.is_settled:
        verdict = _unsettled(selection, people, "whether most people mentalize")
        verdict += f"; the lead went to {family}"
    games = f"The hide-and-seek games{_in_condition(result.condition)} (n = {people:,})"
    return f"{games} {verdict} ({_figures(selection)})."


def _model(result: ConditionResult) -> str:
    selection = result.models
    name = selection.names[selection.leader]
    name += f", which {meaning(name)}" * bool(meaning(name))
    verdict = f"favoured {name}"
    if not selection.is_settled:
        verdict = _unsettled(selection, len(result.participants), "which is commonest")
        verdict += f"; the leader was {name}"
    return (
        f"Among single models of hide-and-seek, the games{_in_condition(result.condition)} "
        f"{verdict} ({_figures(selection)})."
    )


def _stability(test: Stability, of: str) -> str:
    what = "family of models (mentalizing or not)" if of == "T" else "model"
    unsettled = _unsettled(test.selection, test.participants, f"whether most kept to one {what}")
    doubt = ", which a flatter prior does not confirm" * test.selection.is_fragile
    verdict = {
        "same": f"most people kept to one {what}",
        "different": f"most people changed their {what}",
        "unsettled": f"the data {unsettled}",
    }[test.reading]
    return (
        f"Between the {test.first} and {test.second} conditions (n = {test.participants:,}), "
        f"{verdict} (for no change, {_probability(test.pxp_same)}{doubt})."
    )
