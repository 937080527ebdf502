"""Observed rates and the classical tests, in words, tables and a figure."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from whichside.modelling.classical import ChanceTest, ClassicalTests, McNemarTest
from whichside.modelling.responses import RECONSTRUCTION_NOTICE
from whichside.report import apa
from whichside.report.document import Block, Caution, Finding, Plot, Section, Table
from whichside.report.glmm.figures import Point, draw_rates

ALPHA = 0.05
MIN_FOR_CHI_SQUARE = 10  # five expected on each side
REPEATED = (
    "Participants gave repeated responses, so these tests take the participant as the unit. They "
    "differ from tests on the pooled counts, which treat each response as another person's."
)

MCNEMAR = (
    "McNemar, Q. (1947). Note on the sampling error of the difference between correlated "
    "proportions or percentages. Psychometrika, 12(2), 153–157."
)
WILSON = (
    "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209–212."
)


def classical_section(tests: ClassicalTests) -> Section:
    answered, missing = (sum(getattr(t, key) for t in tests.chance) for key in ("n", "missing"))
    blocks: list[Block] = [
        *([Caution(RECONSTRUCTION_NOTICE)] if tests.reconstruction else []),
        f"{apa.count(answered, 'response')} from {apa.count(tests.participants, 'participant')}"
        + (f", with {missing:,} more missing. " if missing else ". ")
        + "A response is on target if it went to the side of the target, whether or not that was "
        "the right prediction.",
        _chance_table(tests.chance),
        *_chance_findings(tests.chance),
        _plot(tests),
    ]
    if tests.mcnemar:
        blocks += [_mcnemar_table(tests.mcnemar), *_mcnemar_findings(tests.mcnemar)]
    if tests.repeated:
        blocks.append(REPEATED)
    counts = [t.participants for t in tests.chance]
    if min(counts + [t.gaze_only + t.choice_only for t in tests.mcnemar]) < MIN_FOR_CHI_SQUARE:
        blocks.append(
            f"Where fewer than {MIN_FOR_CHI_SQUARE} participants or disagreeing pairs enter a "
            "test, chi-square is only approximate: report the exact p."
        )
    works = [WILSON, *([MCNEMAR] if tests.mcnemar else [])]
    return Section("Rates and classical tests", blocks, _methods(tests), works)


def classical_dict(tests: ClassicalTests) -> dict[str, Any]:
    return {**tests.to_dict(), "messages": [REPEATED] if tests.repeated else []}


def _chance_table(tests: list[ChanceTest]) -> Table:
    rows = [
        [
            test.measure,
            test.task,
            f"{test.on_target:,}/{test.n:,}",
            f"{test.missing:,}",
            apa.bounded(test.rate),
            apa.interval(test.low, test.high, unit=True),
            apa.number(test.chisq),
            apa.p_cell(test.p),
            apa.p_cell(test.p_exact),
        ]
        for test in tests
    ]
    header = ["Measure", "Task", "On target", "Missing", "Rate", "95% CI", "χ²(1)", "p", "Exact p"]
    return Table(header, rows, "Rates on target, tested against chance (.50).", label_columns=2)


def _mcnemar_table(tests: list[McNemarTest]) -> Table:
    rows = [
        [
            test.task,
            *(f"{n:,}" for n in (test.both, test.gaze_only, test.choice_only, test.neither)),
            apa.number(test.chisq),
            apa.p_cell(test.p),
            apa.p_cell(test.p_exact),
        ]
        for test in tests
    ]
    return Table(
        ["Task", "Both", "Gaze only", "Choice only", "Neither", "χ²(1)", "p", "Exact p"],
        rows,
        "Gaze against choice: trials by which was on target, and McNemar's test with the "
        "continuity correction.",
    )


def _chance_findings(tests: list[ChanceTest]) -> list[Block]:
    findings: list[Block] = []
    for measure in dict.fromkeys(test.measure for test in tests if test.n):
        outcomes = [
            (t.rate - 0.5, t.p_exact, f"{t.task} ({apa.percent(t.rate)} of {t.n:,}")
            for t in tests
            if t.measure == measure and t.n
        ]
        sides = ("above chance", "below chance", "not reliably different from chance")
        findings.append(_finding(f"the rate of {measure} on target", sides, outcomes))
    return findings


def _mcnemar_findings(tests: list[McNemarTest]) -> list[Block]:
    gaps = [(test, (test.gaze_only - test.choice_only) / test.n) for test in tests if test.n]
    outcomes = [
        (gap, t.p_exact, f"{t.task} ({100 * gap:+z.0f} points in {apa.count(t.n, 'pair')}")
        for t, gap in gaps
    ]
    sides = (
        "on target more often than choice",
        "on target less often than choice",
        "not reliably different from choice",
    )
    blocks: list[Block] = [_finding("gaze", sides, outcomes)]
    unpaired = [test.task for test in tests if not test.n]
    gap = f"No trial of {apa.listed(unpaired)} has both a gaze and a choice."
    return blocks * bool(outcomes) + [gap] * bool(unpaired)


def _finding(
    subject: str, sides: Sequence[str], outcomes: Sequence[tuple[float, float, str]]
) -> Finding:
    """Sort tasks, each with its difference, p and words, into: above, below, and undecided."""
    found: dict[str, list[str]] = {side: [] for side in sides}
    for difference, p, words in outcomes:
        found[sides[2 if p >= ALPHA else int(difference < 0)]].append(f"{words}, {apa.p_value(p)})")
    parts = [f"{side} in {apa.listed(tasks)}" for side, tasks in found.items() if tasks]
    return Finding(f"By exact tests, {subject} was {'; '.join(parts)}.")


def _plot(tests: ClassicalTests) -> Plot:
    points = [Point(t.task, t.measure, t.rate, t.low, t.high) for t in tests.chance]
    return Plot(
        "observed_rates",
        "Observed rates on target, with 95% Wilson intervals. The dashed line is chance.",
        partial(draw_rates, points, "Task", "Rate on target", tests.reconstruction),
    )


def _methods(tests: ClassicalTests) -> str:
    sentences = [
        "Each rate was compared with .50 by a chi-square test without continuity correction and "
        "by an exact two-sided test; intervals are Wilson's (1927)."
    ]
    if tests.mcnemar:
        sentences.append(
            "Gaze and choice were compared within each task by McNemar's (1947) test with "
            "continuity correction and by its exact form, on the trials that had both."
        )
    if tests.repeated:
        sentences.append(
            "Because participants gave repeated responses, the participant was the unit: "
            "chi-square used the variance between participants, the exact test flipped the sign "
            "of each participant's balance, and intervals used the effective number of responses."
        )
    return " ".join([*sentences, "P-values are not adjusted for the number of tests."])
