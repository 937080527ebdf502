"""Agreement on the first look, and the audit of the machine's values."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from whichside.modelling.first_looks import Audit, Pair
from whichside.report import apa
from whichside.report.agreement import phrases
from whichside.report.agreement.phrases import cells, names, percents
from whichside.report.document import Block, Finding, Folded, Plot, Section, Table
from whichside.study.review.agreement import StudyAgreement
from whichside.study.store.human_codes import MACHINE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LOOK_NAMES = ("picture left", "picture right", "no look", "can't tell")
CUSTOMARY_KAPPA = 0.8


def looks_section(result: StudyAgreement) -> Section:
    size_in = (6.5, 1.0 + 0.45 * len(result.pairs))
    caption = "Cohen's kappa with its 95% interval. The dashed line is the customary bar of .80."
    plot = Plot("agreement", caption, partial(_draw_kappas, result.pairs), size_in)
    blocks: list[Block] = [
        *_findings(result),
        *(_audit_details(result.audit) if result.effort.n_answers else ()),
        *(block for p in result.pairs for block in phrases.opposite_sides(p.coders, p.sides)),
        *phrases.adjudications(result.effort),
        _summary_table(result.pairs),
        *_remarks(result),
        Folded("Each pair's first looks", [plot, *map(_pair_section, result.pairs)]),
    ]
    return Section("First looks", blocks, _methods(result))


def _findings(result: StudyAgreement) -> Iterator[Block]:
    """State the reliability of the two people who share the most clips, and of the machine.

    Once coder mode has been used, the audit speaks for the machine.
    """
    if people := [pair for pair in result.pairs if MACHINE not in pair.coders]:
        yield Finding(_sentence(max(people, key=lambda pair: pair.overall.n)))
    audit, checks = result.audit, [(p.sure, p.coders[1]) for p in result.pairs if p.sure]
    if result.effort.n_answers and audit.interval:
        estimate = (
            f"In a random audit, people scored {audit.errors:,} of {apa.count(audit.n, 'trial')} "
            f"otherwise than the machine. The estimated error among the machine's own codes is "
            f"{_error(audit)}."
        )
        yield estimate if audit.n_waiting else Finding(estimate)
    elif checks:
        sure, coder = max(checks, key=lambda check: check[0].n)
        yield Finding(
            f"Where the machine was sure, it agreed with {coder} in "
            f"{apa.percent(sure.agreement, 1)} of {apa.count(sure.n, 'clip')}, "
            f"95% CI {percents(sure.agreement_interval)}."
        )


def _sentence(pair: Pair) -> str:
    return (
        f"{phrases.subject(pair.coders)} agreed on the first look in "
        f"{apa.percent(pair.overall.agreement, 1)} of {apa.count(pair.overall.n, 'clip')}"
        f"{phrases.kappa_clause(pair.overall)}."
    )


def _audit_details(audit: Audit) -> Iterator[Block]:
    yield from phrases.unfinished_audit(audit.n_waiting)
    if audit.errors:
        yield (
            f"Of those errors, {audit.wrong_side:,} gave the opposite side, {audit.invented:,} a "
            f"response where people found none, and {audit.dropped:,} none where they found one."
        )
    if audit.errors_before_adjudication != audit.errors:
        before = apa.count(audit.errors_before_adjudication, "error")
        yield f"Going by the first blind answers alone, the audit found {before}."
    if audit.n_cant_tell:
        worst = (audit.errors + audit.n_cant_tell) / (audit.n + audit.n_cant_tell)
        yield (
            f"People could not tell in {apa.count(audit.n_cant_tell, 'further audited clip')}. "
            f"Counting those as errors would make the error {apa.percent(worst, 1)}."
        )


def _summary_table(pairs: list[Pair]) -> Table:
    rows = []
    for pair in pairs:
        rows.append([names(pair.coders), f"{pair.overall.n:,}", *cells(pair.overall)])
        if pair.sure and pair.sure.n < pair.overall.n:
            rows.append(["  where it was sure", f"{pair.sure.n:,}", *cells(pair.sure)])
    header = ["Coders", "Clips", "Agreement [95% CI]", "Kappa [95% CI]"]
    return Table(header, rows, "First looks, as they were before any adjudication")


def _remarks(result: StudyAgreement) -> Iterator[str]:
    if any(pair.overall.kappa is None for pair in result.pairs):
        yield "Kappa is undefined where both coders gave one and the same answer throughout."
    audit = result.audit
    if result.effort.n_answers and audit.n_drawn - audit.n_waiting < audit.n_auto:
        yield (
            "Coder mode favours the clips that the machine doubts, so agreement on them says how "
            "hard those clips are. The audit says how far the machine's own codes can be trusted."
        )


def _pair_section(pair: Pair) -> Section:
    blocks: list[Block] = [
        phrases.confusion_table(pair.coders, LOOK_NAMES, pair.confusion, "Clips"),
        "Value: counting where each look ended, they scored "
        f"{apa.percent(pair.values.agreement, 1)} of the trials alike"
        f"{phrases.kappa_clause(pair.values)}.",
    ]
    if sides := pair.sides:
        blocks.append(
            f"Side: where both saw a look ({apa.count(sides.n, 'clip')}), they gave the same side "
            f"in {apa.percent(sides.agreement, 1)}, 95% CI {percents(sides.agreement_interval)}."
        )
    if onsets := pair.onsets:
        blocks.append(
            f"Onset: where both timed the same look ({apa.count(onsets.n, 'clip')}), "
            f"{phrases.timing(pair.coders, onsets)}"
        )
    if pair.n_without_guess:
        left_out = apa.count(pair.n_without_guess, "clip")
        blocks.append(f"Left out: {left_out} for which the machine gave no look, not even a guess.")
    return Section(names(pair.coders), blocks)


def _methods(result: StudyAgreement) -> str:
    sentences = [
        "Agreement and kappa (Cohen, 1960) on first looks are of the codes before adjudication, "
        "with \"can't tell\" as a category. Their intervals come from Wilson's (1927) limits for "
        "the agreement, widened for clustering by participant.",
        *(_sentence(pair) for pair in result.pairs if MACHINE not in pair.coders),
    ]
    if (audit := result.audit).interval and not audit.n_waiting:
        sentences.append(
            f"In a random sample of {audit.n:,} of the {apa.count(audit.n_auto, 'clip')} coded "
            "automatically, the trial's value (left, right or no response) differed from people's "
            f"in {_error(audit)} (exact binomial interval)."
        )
    return " ".join(sentences)


def _draw_kappas(pairs: list[Pair], figure: "Figure") -> None:
    from whichside.report.style import BLUE, GREY

    axes = figure.subplots()
    for row, pair in enumerate(pairs):
        if pair.overall.kappa is not None and pair.overall.kappa_interval:
            axes.plot(pair.overall.kappa_interval, [row, row], color=BLUE, clip_on=False)
            axes.plot(pair.overall.kappa, row, "o", color=BLUE, clip_on=False)
    axes.axvline(CUSTOMARY_KAPPA, color=GREY, linestyle="--", linewidth=0.8)
    axes.set_yticks(range(len(pairs)), [f"{names(p.coders)}\n(n = {p.overall.n:,})" for p in pairs])
    lowest = min(0, axes.get_xlim()[0])
    axes.set(xlim=(lowest, 1), ylim=(len(pairs) - 0.5, -0.5), xlabel="Cohen's kappa")


def _error(audit: Audit) -> str:
    assert audit.interval is not None
    return f"{apa.percent(audit.error_rate, 1)}, 95% CI {percents(audit.interval)}"
