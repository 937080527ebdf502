"""What the classical tests found, in sentences."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from whichside.defaults import ALPHA
from whichside.modelling.classical import ClassicalTests
from whichside.modelling.classical.means import MeanTests
from whichside.modelling.classical.prediction import PredictionTest
from whichside.modelling.intervals import Z_95
from whichside.modelling.levels import PROPORTION
from whichside.modelling.multiplicity import holm
from whichside.modelling.ttests import TTest
from whichside.report import apa
from whichside.report.document import Block, Caution, Finding
from whichside.report.evidence import (
    ABOVE,
    AGAINST_CHANCE,
    BELOW,
    BETWEEN,
    UNDECIDED,
    UNTESTABLE,
    Tested,
    Verdict,
    fewest_to_flip,
    named,
    t_words,
    verdict_sentence,
)
from whichside.report.glmm.findings import measured
from whichside.wording import listed, shortlist

NOTABLE_GAP = 0.02  # between two rates, if it is also over a standard error


class Outcome(NamedTuple):
    """One task's test. With `p` NaN there was none, or it could not have reached significance."""

    task: Tested
    difference: float
    p: float
    figures: str


def rate_findings(tests: ClassicalTests) -> Iterator[Block]:
    for measure in dict.fromkeys(test.measure for test in tests.chance if test.n):
        outcomes = [
            Outcome(
                t.task,
                t.rate - 0.5,
                p := t.p_exact if t.p_floor < ALPHA else math.nan,
                f"{apa.percent(t.rate)} of {t.n:,}{_p_or_people(p, t.participants)}",
            )
            for t in tests.chance
            if t.measure == measure and t.n
        ]
        what = "" if "measure" in tests.absent else f" of {measure}"
        yield _finding(f"By exact tests, the rate{what} on target", AGAINST_CHANCE, outcomes)


def mcnemar_findings(tests: ClassicalTests) -> Iterator[Block]:
    outcomes = [
        Outcome(
            t.task,
            gap := (t.gaze_only - t.choice_only) / t.n,
            p := t.p_exact if t.p_floor < ALPHA else math.nan,
            f"{100 * gap:+z.0f} points in {apa.count(t.n, 'pair')}"
            + _p_or_people(p, t.participants),
        )
        for t in tests.mcnemar
        if t.n
    ]
    sides = (
        "on target more often than choice",
        "on target less often than choice",
        "not reliably different from choice",
    )
    if outcomes:
        yield _finding("By exact tests, gaze", sides, outcomes)
    if unpaired := [test.task for test in tests.mcnemar if not test.n]:
        yield f"No trial of {listed(list(map(named, unpaired)))} has both a gaze and a choice."


def prediction_p(test: PredictionTest) -> float:
    """NaN where too few people bear on it."""
    return test.p if test.informative >= fewest_to_flip() else math.nan


def prediction_findings(tests: ClassicalTests) -> Iterator[Block]:
    outcomes = [
        Outcome(
            t.task,
            t.odds_ratio - 1,
            p := prediction_p(t),
            f"gaze and choice both varied in {apa.count(t.informative, 'participant')}"
            if math.isnan(p)
            else f"{odds_ratio(t.odds_ratio)}, {apa.p_value(p)}",
        )
        for t in tests.prediction
    ]
    sides = ("more likely", "less likely", "not reliably more or less likely")
    if outcomes:
        yield str(_finding("After a look to the target, choosing it", sides, outcomes))


def mean_findings(means: MeanTests) -> Iterator[Block]:
    is_share = means.column == PROPORTION
    name = "The proportion of looking at the target" if is_share else f"Mean {means.column}"

    def form(test: TTest) -> str:
        return apa.bounded(test.estimate) if is_share else mean_figures(test)[0]

    if means.against is not None:
        null = "chance" if is_share and means.against == 0.5 else f"{means.against:g}"
        sides = [side.replace("chance", null) for side in AGAINST_CHANCE]
        outcomes = [
            Outcome(task, t.estimate - means.against, t.p, f"M = {form(t)}{_t_or_people(t)}")
            for task, t in means.tasks.items()
        ]
        yield _finding(name, sides, outcomes)
    outcomes = [
        Outcome(pair, t.estimate, t.p, f"difference {form(t)}{_t_or_people(t)}")
        for pair, t in means.pairs.items()
    ]
    if outcomes:
        yield _finding(name, BETWEEN, outcomes)


def mean_figures(test: TTest) -> list[str]:
    """Format an estimate and its limits, with more decimals where its margin of error is small."""
    figures, margin = [test.estimate, test.low, test.high], (test.high - test.low) / 2
    return measured(figures, min(margin, 0.1))


def uneven_weights(tests: ClassicalTests) -> Iterator[Caution]:
    """Say where a few participants' many trials carry a rate away from that of most people."""
    apart = [
        f"{apa.bounded(own.participant_mean)} "
        f"{apa.interval(own.participant_low, own.participant_high, unit=True)} in "
        f"{named(test.task)}" + f" ({test.measure})" * ("measure" not in tests.absent)
        for test, own in zip(tests.chance, tests.evidence, strict=True)
        if abs(test.rate - own.participant_mean)
        > max(NOTABLE_GAP, (own.participant_high - own.participant_low) / 2 / Z_95)
    ]
    if apart:
        yield Caution(
            "These rates and tests count every response, and participants who gave more responses "
            "differ from the rest. The mean of participants' own rates, which `stats glmm` "
            f"reports, is {shortlist(apart)}."
        )


def too_few(tests: ClassicalTests) -> Iterator[Caution]:
    """Say which tests could not have reached significance, and what could."""
    small = [
        (test, evidence)
        for test, evidence in zip(tests.chance, tests.evidence, strict=True)
        if test.n and test.p_floor >= ALPHA
    ]
    if not small and all(test.p_floor < ALPHA or not test.n for test in tests.mcnemar):
        return
    own = [
        f"{evidence.individually} of {test.participants} in {named(test.task)}"
        + f" ({test.measure})" * ("measure" not in tests.absent)
        for test, evidence in small
        if evidence.individually
    ]
    yield Caution(
        f"With fewer than {fewest_to_flip()} participants these tests could not have reached "
        "significance, whatever the responses and however many the trials, so they are no evidence "
        f"against an effect. A claim about people in general needs at least {fewest_to_flip()}."
        + (
            " Each participant can be tested on their own trials (binomial tests with Holm's "
            f"correction), and then {listed(own)} differ from chance."
        )
        * bool(own)
    )


def odds_ratio(value: float) -> str:
    return "no trial to the contrary" if value in (0, math.inf) else f"odds ratio {value:,.2f}"


def _p_or_people(p: float, participants: int) -> str:
    return (
        f" from {apa.count(participants, 'participant')}"
        if math.isnan(p)
        else f", {apa.p_value(p)}"
    )


def _t_or_people(test: TTest) -> str:
    return _p_or_people(test.p, test.participants) if math.isnan(test.p) else f", {t_words(test)}"


def _finding(subject: str, sides: Sequence[str], outcomes: Sequence[Outcome]) -> Finding:
    """Say which tasks were on which side, and which of those findings Holm's correction undoes."""
    verdicts = [
        Verdict(task, _side(difference, p), f"({figures})")
        for task, difference, p, figures in outcomes
    ]
    adjusted = holm(np.array([outcome.p for outcome in outcomes]))
    frail = [
        f"{named(outcome.task)} ({apa.p_value(p)})"
        for outcome, p in zip(outcomes, adjusted, strict=True)
        if outcome.p < ALPHA <= p
    ]
    caveat = (
        f" Allowing for the {len(outcomes)} tests (Holm), that does not hold in {listed(frail)}."
    )
    return Finding(verdict_sentence(subject, sides, verdicts) + caveat * bool(frail))


def _side(difference: float, p: float) -> int:
    if math.isnan(p):
        return UNTESTABLE
    return UNDECIDED if p >= ALPHA else BELOW if difference < 0 else ABOVE
