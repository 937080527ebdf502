"""Whether the conclusions hold when doubtful trials, or the machine's errors, go the other way."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from whichside.modelling.robustness import (
    Answer,
    Doubt,
    Fit,
    Question,
    Robustness,
    probe_robustness,
)
from whichside.parallel import Workers
from whichside.report import apa
from whichside.report.document import Block, Finding, Folded, Section, Table
from whichside.scoring.merged import Merged
from whichside.scoring.trial_look import CANT_TELL, NOT_CODED
from whichside.wording import listed

if TYPE_CHECKING:
    from whichside.modelling.first_looks import Audit

TITLE = "Do the conclusions hold?"
SUPPOSED_ERROR = 0.05  # stands in until an audit has measured the rate
DOUBTFUL, AUDITED, LIMIT, SUPPOSED = (
    "Doubtful trials",
    "Audited error",
    "Upper limit",
    "Supposed error",
)
_SCOPE = (
    "This checks only how errors in coding the side of the first look could move these tests. It "
    "does not cover looking times, latencies or the time course, and it cannot show that a result "
    "will replicate. An undecided test that stays so is no evidence of no effect."
)
_QUESTIONS = {
    "chance": "gaze against chance in {}",
    "choice": "gaze against choice in {}",
    "conditions": "the effect of condition on first looks",
    "interaction": "the interaction of condition and measure",
    "systems": "one system or two",
    "hypothesis": "Registrations or Alternative",
}
_ANSWERS = {
    "chance": {1: "above", -1: "below"},
    "choice": {1: "higher", -1: "lower"},
    "conditions": {1: "present"},
    "interaction": {1: "present"},
    "systems": {1: "two", -1: "one"},
    "hypothesis": {1: "Registrations", -1: "Alternative"},
}


def doubts_of(merged: Merged, audit: "Audit") -> dict[str, Doubt]:
    """Mark the rows of the responses that could be otherwise."""
    doubtful, sure = np.zeros((2, len(merged.columns["measure"])), dtype=bool)
    gaze_rows = [at for at, measure in enumerate(merged.columns["measure"]) if measure == "gaze"]
    for at, pair in zip(gaze_rows, merged.joined.pairs, strict=True):
        if (look := pair.look) and not pair.void and look.cause != NOT_CODED:
            has_value = merged.columns["on_target"][at] is not None
            unsettled = look.status == "review" or look.cause == CANT_TELL
            was_doubted = look.machine.status == "review" and not look.is_pending
            doubtful[at] = unsettled or (has_value and was_doubted)
            sure[at] = has_value and look.status == "auto"
    doubts = {DOUBTFUL: Doubt(doubtful)}
    if audit.error_rate is None or audit.interval is None:
        doubts[SUPPOSED] = Doubt(sure, SUPPOSED_ERROR)
    else:
        doubts |= {AUDITED: Doubt(sure, audit.error_rate), LIMIT: Doubt(sure, audit.interval[1])}
    return {name: doubt for name, doubt in doubts.items() if doubt.rows.any() and doubt.share}


def probed_section(
    responses: pd.DataFrame,
    fits: Mapping[str, Fit],
    doubts: Mapping[str, Doubt],
    names: Mapping[str, str],
    seed: int,
) -> Section:
    result = probe_robustness(responses, fits, doubts, seed, Workers(jobs=1))
    return robustness_section(result, doubts, names)


def robustness_section(
    result: Robustness, doubts: Mapping[str, Doubt], names: Mapping[str, str]
) -> Section:
    if not result.reported:
        return Section(TITLE, ["No test of first looks could be run, so there is none to repeat."])
    titles = {q: _QUESTIONS[q.kind].format(names.get(q.task, q.task)) for q in result.reported}
    rows = [
        [titles[question], _answer(question, answer), *(_cell(result, d, question) for d in doubts)]
        for question, answer in result.reported.items()
    ]
    caption = "Each conclusion and what becomes of it, with the p of the two repeats."
    table = Table(["Question", "As reported", *doubts], rows, caption, 2 + len(doubts))
    blocks: list[Block] = [
        Finding(_finding(result, doubts, titles)),
        f"{_methods(doubts)} {_SCOPE}",
        Folded("Each test", [table]),
    ]
    return Section(TITLE, blocks, _methods(doubts))


def _finding(
    result: Robustness, doubts: Mapping[str, Doubt], titles: Mapping[Question, str]
) -> str:
    """Count effects apart from undecided tests, whose staying so supports no conclusion."""
    verdicts = {q: [result.holds(name, q) for name in doubts] for q in result.reported}
    effects = [q for q, answer in result.reported.items() if answer.sign]
    held = sum(all(verdicts[question]) for question in effects)
    errors = " or ".join(_errors(name, doubt) for name, doubt in doubts.items())
    text = (
        f"Of {apa.count(len(effects), 'reliable result')} on first looks, {held} remained so with "
        f"{errors}."
        if effects
        else f"No test of first looks gave a reliable result. They were repeated with {errors}."
    )
    changes = {
        "Could be lost": [q for q in effects if False in verdicts[q]],
        "Undecided, but could become reliable": [
            q for q, own in verdicts.items() if q not in effects and False in own
        ],
        "Could not be refitted": [q for q, own in verdicts.items() if None in own],
    }
    said = [
        f"{label}: {'; '.join(titles[q] for q in own)}." for label, own in changes.items() if own
    ]
    return " ".join([text, *said])


def _errors(name: str, doubt: Doubt) -> str:
    share = f"{apa.percent(doubt.share, 1)} of the machine's confident codes wrong"
    return {
        DOUBTFUL: f"the {apa.count(int(doubt.rows.sum()), 'doubtful trial')} set either way",
        AUDITED: f"{share} (the audit's estimate)",
        LIMIT: f"{share} (the audit's upper 95% limit)",
        SUPPOSED: f"{share} (a supposition, until `whichside review` has audited them)",
    }[name]


def _methods(doubts: Mapping[str, Doubt]) -> str:
    changed = {
        DOUBTFUL: "the doubtful trials",
        AUDITED: "a random share of the confident codes equal to the audited error rate",
        LIMIT: "a random share of the confident codes equal to the audit's upper 95% limit",
        SUPPOSED: f"a random {apa.percent(SUPPOSED_ERROR)} of the confident codes",
    }
    return (
        "As a sensitivity analysis, each test of first looks was repeated with some of them "
        "changed, once so as to weaken its effect and once so as to strengthen it. Those changed "
        f"were{', in turn,' * (len(doubts) > 1)} {listed([changed[name] for name in doubts])}."
    )


def _answer(question: Question, answer: Answer) -> str:
    words = _ANSWERS[question.kind].get(answer.sign, "undecided")
    return words if answer.p is None else f"{words}, {apa.p_value(answer.p)}"


def _cell(result: Robustness, doubt: str, question: Question) -> str:
    words = {True: "the same", False: "COULD CHANGE", None: "not refitted"}
    ps = [a.p for a in result.pushed[doubt][question] if a and a.p is not None]
    span = " to ".join(dict.fromkeys(map(apa.p_cell, (min(ps), max(ps))))) if ps else ""
    return words[result.holds(doubt, question)] + (f" ({span})" if span else "")
