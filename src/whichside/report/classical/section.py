"""The section: its findings first, then the rates, and then every test's table."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from whichside.modelling.classical import ClassicalTests
from whichside.modelling.classical.means import MeanTests
from whichside.modelling.ttests import TTest
from whichside.report import apa
from whichside.report.classical import findings
from whichside.report.document import Block, Caution, Folded, Plot, Section, Table
from whichside.report.evidence import WIDENED, both_factors
from whichside.report.glmm.figures import Point, draw_points

MIN_FOR_CHI_SQUARE = 10  # five expected on each side
REPEATED = (
    "Participants gave repeated responses, so these tests take the participant as the unit. They "
    "differ from tests on the pooled counts, which treat each response as another person's."
)
FACTORS = ("BF10", "BF10, wide prior")

MCNEMAR = (
    "McNemar, Q. (1947). Note on the sampling error of the difference between correlated "
    "proportions or percentages. Psychometrika, 12(2), 153–157."
)
WILSON = (
    "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209–212."
)
ROUDER = (
    "Rouder, J. N., Speckman, P. L., Sun, D., Morey, R. D., & Iverson, G. (2009). Bayesian t tests "
    "for accepting and rejecting the null hypothesis. Psychonomic Bulletin & Review, "
    "16(2), 225–237."
)


def classical_section(tests: ClassicalTests) -> Section:
    blocks: list[Block] = [
        *findings.rate_findings(tests),
        *findings.mcnemar_findings(tests),
        *findings.prediction_findings(tests),
        *(finding for means in tests.means for finding in findings.mean_findings(means)),
        *_cautions(tests),
    ]
    if tests.chance:
        blocks += [_plot(tests), _rate_table(tests)]
    blocks.append(Folded("Every test", list(_details(tests))))
    works = [WILSON] * bool(tests.chance) + [MCNEMAR] * bool(tests.mcnemar)
    works += [ROUDER] * bool(tests.means or tests.repeated)
    return Section("Rates and classical tests", blocks, " ".join(_methods(tests)), works)


def classical_dict(tests: ClassicalTests) -> dict[str, Any]:
    messages = [caution.text for caution in _cautions(tests)] + [REPEATED] * tests.repeated
    return {**tests.to_dict(), "messages": messages}


def _cautions(tests: ClassicalTests) -> Iterator[Caution]:
    yield from findings.too_few(tests)
    yield from findings.uneven_weights(tests)
    if "task" in tests.absent:
        yield Caution(
            "The table has no task column, so all its rows are taken together. If it holds "
            "several conditions, give --column ITS_NAME=task."
        )


def _details(tests: ClassicalTests) -> Iterator[Block]:
    if tests.chance:
        answered, missing = (sum(getattr(t, key) for t in tests.chance) for key in ("n", "missing"))
        yield (
            f"{apa.count(answered, 'response')} from {apa.count(tests.participants, 'participant')}"
            + (f", with {missing:,} more missing. " if missing else ". ")
            + "A response is on target if it went to the side of the target"
            + (", whether or not that was the right prediction." if tests.mcnemar else ".")
        )
        yield _chance_table(tests)
    if tests.mcnemar:
        yield _mcnemar_table(tests)
    if tests.prediction:
        yield _prediction_table(tests)
    yield from map(_mean_table, tests.means)
    yield (
        "A Bayes factor (BF10) says how much better an effect explains the data than no effect "
        "does. Over 3 is moderate evidence for an effect, and under 0.33 for none."
    )
    if tests.repeated:
        yield REPEATED
    counts = [t.participants for t in tests.chance]
    counts += [t.gaze_only + t.choice_only for t in tests.mcnemar]
    if min(counts, default=MIN_FOR_CHI_SQUARE) < MIN_FOR_CHI_SQUARE:
        yield (
            f"Where fewer than {MIN_FOR_CHI_SQUARE} participants or disagreeing pairs enter a "
            "test, chi-square is only approximate: report the exact p."
        )


def _measure(tests: ClassicalTests, measure: str) -> str:
    return "response" if "measure" in tests.absent else measure


def _rate_table(tests: ClassicalTests) -> Table:
    rows = [
        [
            _measure(tests, test.measure),
            test.task,
            f"{test.on_target:,}/{test.n:,}",
            f"{apa.bounded(test.rate)} {apa.interval(test.low, test.high, unit=True)}",
            apa.p_cell(test.p_exact),
        ]
        for test in tests.chance
    ]
    header = ["Measure", "Task", "On target", "Rate [95% CI]", "Exact p"]
    return Table(header, rows, "Rates on target, tested against chance (.50).", label_columns=2)


def _chance_table(tests: ClassicalTests) -> Table:
    rows = [
        [
            _measure(tests, test.measure),
            test.task,
            f"{test.missing:,}",
            apa.number(test.chisq),
            apa.p_cell(test.p),
            *both_factors(evidence.bayes_factor),
        ]
        for test, evidence in zip(tests.chance, tests.evidence, strict=True)
    ]
    header = ["Measure", "Task", "Missing", "χ²(1)", "p", *FACTORS]
    return Table(header, rows, "Chi-square tests and Bayes factors against chance.", 2)


def _mcnemar_table(tests: ClassicalTests) -> Table:
    rows = [
        [
            test.task,
            *(f"{n:,}" for n in (test.both, test.gaze_only, test.choice_only, test.neither)),
            apa.number(test.chisq),
            apa.p_cell(test.p),
            apa.p_cell(test.p_exact),
        ]
        for test in tests.mcnemar
    ]
    return Table(
        ["Task", "Both", "Gaze only", "Choice only", "Neither", "χ²(1)", "p", "Exact p"],
        rows,
        "Gaze against choice: trials by which was on target, and McNemar's test with the "
        "continuity correction.",
    )


def _prediction_table(tests: ClassicalTests) -> Table:
    rows = [
        [
            test.task,
            apa.percent(test.choice_after_target_gaze),
            apa.percent(test.choice_after_other_gaze),
            f"{apa.number(test.odds_ratio)} {apa.interval(test.low, test.high)}".replace(
                "inf", "∞"
            ),
            apa.p_cell(findings.prediction_p(test)),
        ]
        for test in tests.prediction
    ]
    return Table(
        ["Task", "After a look to it", "After a look away", "Odds ratio [95% CI]", "p"],
        rows,
        "Whether gaze predicts choice: how often the target was chosen."
        + " The odds ratio is within participants, so it can disagree with these pooled shares."
        * any(test.within_participants for test in tests.prediction),
    )


def _mean_table(means: MeanTests) -> Table:
    def row(name: str, test: TTest) -> list[str]:
        estimate = "{} [{}, {}]".format(*findings.mean_figures(test))
        tested = apa.number(test.t), apa.number(test.df, 1), apa.p_cell(test.p)
        return [name, f"{test.participants:,}", estimate, *tested, *both_factors(test.bayes_factor)]

    rows = [row(task, test) for task, test in means.tasks.items()]
    rows += [row(f"{a} − {b}", test) for (a, b), test in means.pairs.items()]
    against = "" if means.against is None else f", tested against {means.against:g},"
    return Table(
        ["Task", "People", "Mean [95% CI]", "t", "df", "p", *FACTORS],
        rows,
        f"Means of {means.column}{against} and their differences.",
    )


def _plot(tests: ClassicalTests) -> Plot:
    points = [
        Point(t.task, _measure(tests, t.measure), t.rate, t.low, t.high) for t in tests.chance
    ]
    return Plot(
        "observed_rates",
        "Observed rates on target, with 95% Wilson intervals. The dashed line is chance.",
        partial(draw_points, points, "Task", "Rate on target", True),
    )


def _methods(tests: ClassicalTests) -> Iterator[str]:
    if tests.chance:
        yield (
            "Each rate was compared with .50 by a chi-square test without continuity correction "
            "and by an exact two-sided test; intervals are Wilson's (1927)."
        )
    if tests.mcnemar:
        yield (
            "Gaze and choice were compared within each task by McNemar's (1947) test with "
            "continuity correction and by its exact form, on the trials that had both."
        )
    for is_within in dict.fromkeys(test.within_participants for test in tests.prediction):
        yield (
            "Whether gaze predicted choice was tested within participants and target sides, by a "
            "Mantel–Haenszel test that allowed the association to differ between participants."
            if is_within
            else "Whether gaze predicted choice was tested by Fisher's exact test, on one trial "
            "from each participant."
        )
    if tests.repeated:
        yield (
            "Because participants gave repeated responses, the participant was the unit: "
            "chi-square used the variance between participants, the exact test flipped the sign "
            "of each participant's balance, and intervals used the effective number of responses."
        )
    if tests.means:
        yield "Participants' means were compared by t-tests: paired, or Welch's between groups."
    if any(test.widened for means in tests.means for test in means.pairs.values()):
        yield WIDENED
    kinds = {e.bayes_factor.of for e in tests.evidence if e.bayes_factor}
    if "proportion" in kinds:
        yield "A rate's Bayes factor had a logistic prior of scale 0.5 (wide: 1) on its log odds."
    if "mean" in kinds or tests.means:
        yield (
            "Bayes factors for participants' means or balances had a Cauchy prior of scale 0.707 "
            "(wide: 1) on the standardised effect (Rouder et al., 2009)."
        )
    yield "P-values are not adjusted for the number of tests, except where the text says so."
