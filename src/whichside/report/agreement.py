"""Agreement between coders, and the audit of the machine, in words and tables."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from whichside.modelling.agreement import ONSET_TOLERANCE_MS, Agreement
from whichside.modelling.intervals import Interval
from whichside.report import apa
from whichside.report.document import Block, Caution, Finding, Plot, Section, Table
from whichside.study.review.agreement import Audit, Pair, StudyAgreement
from whichside.study.verdicts import MACHINE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LOOK_NAMES = ("picture left", "picture right", "no look", "can't tell")
CUSTOMARY_KAPPA = 0.8

CITATIONS = (
    "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and "
    "Psychological Measurement, 20(1), 37-46.",
    "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209-212.",
)


def agreement_section(result: StudyAgreement) -> Section:
    """Write up agreement; for a study that nobody has coded by eye, a sentence saying so."""
    title = "Agreement on the first look"
    if not result.pairs:
        return Section(title, ["No clip has codes from two coders, the machine included."])
    size_in = (6.5, 1.0 + 0.35 * len(result.pairs))
    caption = "Cohen's kappa with its 95% interval. The dashed line is the customary bar of .80."
    blocks: list[Block] = [
        _summary_table(result.pairs),
        *_findings(result),
        *_remarks(result),
        Plot("agreement", caption, partial(_draw_kappas, result.pairs), size_in),
        *([_audit_section(result.audit)] if result.n_answers and result.audit.n_drawn else []),
        *map(_pair_section, result.pairs),
    ]
    return Section(title, blocks, _methods(result), CITATIONS)


def _summary_table(pairs: list[Pair]) -> Table:
    rows = []
    for pair in pairs:
        rows.append([_names(pair), *_cells(pair.overall)])
        if pair.sure and pair.sure.n < pair.overall.n:
            rows.append(["  where the machine was sure", *_cells(pair.sure)])
    header = ["Coders", "n", "Agreement", "95% CI", "Kappa", "95% CI"]
    return Table(header, rows, "Codes as they were before any adjudication")


def _cells(agreement: Agreement) -> list[str]:
    kappas = agreement.kappa_interval
    return [
        f"{agreement.n:,}",
        apa.percent(agreement.agreement, 1),
        _percents(agreement.agreement_interval),
        apa.bounded(agreement.kappa),
        apa.interval(*kappas, unit=True) if kappas else apa.ABSENT,
    ]


def _findings(result: StudyAgreement) -> Iterator[Finding]:
    """State the reliability of the two people who share the most clips, and of the machine.

    Once coder mode has been used, the audit speaks for the machine.
    """
    if people := [pair for pair in result.pairs if MACHINE not in pair.coders]:
        yield Finding(_sentence(max(people, key=lambda pair: pair.overall.n)))
    checks = [(pair.sure, pair.coders[1]) for pair in result.pairs if pair.sure]
    if checks and not result.n_answers:
        sure, coder = max(checks, key=lambda check: check[0].n)
        yield Finding(
            f"Where the machine was sure, it agreed with {coder} in "
            f"{apa.percent(sure.agreement, 1)} of {apa.count(sure.n, 'clip')}, "
            f"95% CI {_percents(sure.agreement_interval)}."
        )


def _sentence(pair: Pair) -> str:
    _, share, _, kappa, kappas = _cells(pair.overall)
    sentence = (
        f"Coders {_names(pair)} agreed on the first look in {share} of "
        f"{apa.count(pair.overall.n, 'clip')}"
    )
    if pair.overall.kappa is None:
        return f"{sentence}."
    return f"{sentence}, kappa = {kappa}, 95% CI {kappas}."


def _remarks(result: StudyAgreement) -> Iterator[Block]:
    for pair in result.pairs:
        if pair.sides and pair.sides.agreement_interval[1] < 0.5:
            yield Caution(
                f"{_names(pair)} mostly give opposite sides. One of them probably means the "
                "participant's left where the other means the picture's."
            )
    if any(pair.overall.kappa is None for pair in result.pairs):
        yield "Kappa is undefined where both coders gave one and the same answer throughout."
    if result.n_answers and result.audit.n_drawn - result.audit.n_waiting < result.audit.n_auto:
        yield (
            "Coder mode favours the clips that the machine doubts, so agreement on them says how "
            "hard those clips are. The audit says how far the machine's own codes can be trusted."
        )
    if result.n_disputed or result.n_adjudicated:
        total = apa.count(result.n_disputed + result.n_adjudicated, "clip")
        yield (
            f"People disagreed on {total}, counting returns to the centre. "
            f"Adjudicated: {result.n_adjudicated:,}. Still waiting: {result.n_disputed:,}."
        )
    if result.n_hand_codes_left_out:
        yield (
            "Left out, because the trial is excluded or its video is missing: "
            f"{apa.count(result.n_hand_codes_left_out, 'hand code')}."
        )


def _audit_section(audit: Audit) -> Section:
    blocks: list[Block] = [
        f"The machine was sure of {apa.count(audit.n_auto, 'clip')}, and the audit is a random "
        f"sample of {audit.n_drawn:,}."
    ]
    if audit.interval:
        estimate = (
            f"In the audit, people gave another answer than the machine in {audit.errors:,} of "
            f"{apa.count(audit.n, 'clip')} ({audit.wrong_side:,} with the opposite side). The "
            f"estimated error among the machine's own codes is {_error(audit)}."
        )
        blocks.append(estimate if audit.n_waiting else Finding(estimate))
    if audit.n_cant_tell:
        worst = (audit.errors + audit.n_cant_tell) / (audit.n + audit.n_cant_tell)
        blocks.append(
            f"People could not tell in {apa.count(audit.n_cant_tell, 'further clip')}. Counted as "
            f"errors, these would make it {apa.percent(worst, 1)}."
        )
    if audit.n_waiting:
        blocks.append(
            Caution(
                f"The audit is unfinished, with {apa.count(audit.n_waiting, 'clip')} to go. Until "
                "then it may not represent the study, above all the clips added since the review."
            )
        )
    return Section("Audit of the machine", blocks)


def _pair_section(pair: Pair) -> Section:
    first, second = pair.coders
    rows = [
        [name, *(f"{n:,}" for n in counts)]
        for name, counts in zip(LOOK_NAMES, pair.confusion, strict=True)
    ]
    blocks: list[Block] = [Table(["", *LOOK_NAMES], rows, f"Rows: {first}. Columns: {second}.")]
    if sides := pair.sides:
        blocks.append(
            f"Side: where both saw a look ({apa.count(sides.n, 'clip')}), they gave the same side "
            f"in {apa.percent(sides.agreement, 1)}, 95% CI {_percents(sides.agreement_interval)}."
        )
    if onsets := pair.onsets:
        spread = "" if onsets.sd_ms is None else f" (SD {apa.number(onsets.sd_ms, 0)})"
        blocks.append(
            f"Onset: where both timed the same look ({apa.count(onsets.n, 'clip')}), {second} "
            f"minus {first} averaged {apa.number(onsets.mean_ms, 0)} ms{spread}. The median "
            f"distance was {apa.number(onsets.median_absolute_ms, 0)} ms, and "
            f"{apa.percent(onsets.share_within_tolerance)} lay within {ONSET_TOLERANCE_MS} ms."
        )
    if pair.n_without_guess:
        left_out = apa.count(pair.n_without_guess, "clip")
        blocks.append(f"Left out: {left_out} for which the machine gave no look, not even a guess.")
    return Section(_names(pair), blocks)


def _methods(result: StudyAgreement) -> str:
    sentences = []
    if result.n_answers:
        sentences.append(
            "In coder mode, people saw clips in random order, without file name, participant, "
            "task, target or anyone else's answer. "
            f"They saw the whole picture for {result.n_saw_whole:,} of "
            f"{apa.count(result.n_answers, 'answer')}, and otherwise only the eyes."
        )
    sentences.append(
        "Agreement and kappa (Cohen, 1960) are of the codes before adjudication, with \"can't "
        "tell\" as a category. Their intervals come from Wilson's (1927) limits for the agreement, "
        "widened for clustering by participant."
    )
    sentences += [_sentence(pair) for pair in result.pairs if MACHINE not in pair.coders]
    if (audit := result.audit).interval and not audit.n_waiting:
        sentences.append(
            f"In a random sample of {audit.n:,} of the {apa.count(audit.n_auto, 'clip')} coded "
            f"automatically, the error was {_error(audit)} (exact binomial interval)."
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
    axes.set_yticks(range(len(pairs)), [f"{_names(p)} (n = {p.overall.n:,})" for p in pairs])
    lowest = min(0, axes.get_xlim()[0])
    axes.set(xlim=(lowest, 1), ylim=(len(pairs) - 0.5, -0.5), xlabel="Cohen's kappa")


def _names(pair: Pair) -> str:
    return " and ".join(pair.coders)


def _percents(interval: Interval) -> str:
    return f"[{apa.percent(interval[0], 1)}, {apa.percent(interval[1], 1)}]"


def _error(audit: Audit) -> str:
    assert audit.interval is not None
    return f"{apa.percent(audit.error_rate, 1)}, 95% CI {_percents(audit.interval)}"
