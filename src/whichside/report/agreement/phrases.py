"""The words and cells that the write-ups of first looks and of timelines share."""

from collections.abc import Iterator, Sequence

from whichside.modelling.agreement import ONSET_TOLERANCE_MS, Agreement, OnsetDifferences
from whichside.modelling.intervals import Interval
from whichside.report import apa
from whichside.report.document import Block, Caution, Table
from whichside.study.review.agreement import Effort
from whichside.study.store.human_codes import MACHINE

type Coders = tuple[str, str]


def names(coders: Coders) -> str:
    return " and ".join(coders)


def subject(coders: Coders) -> str:
    return f"The {names(coders)}" if MACHINE in coders else f"Coders {names(coders)}"


def percents(interval: Interval) -> str:
    return f"[{apa.percent(interval[0], 1)}, {apa.percent(interval[1], 1)}]"


def cells(agreement: Agreement) -> list[str]:
    """Return the percent agreement and kappa, each with its interval."""
    share = f"{apa.percent(agreement.agreement, 1)} {percents(agreement.agreement_interval)}"
    if agreement.kappa_interval is None:
        return [share, apa.ABSENT]
    kappas = apa.interval(*agreement.kappa_interval, unit=True)
    return [share, f"{apa.bounded(agreement.kappa)} {kappas}"]


def kappa_clause(agreement: Agreement) -> str:
    if agreement.kappa_interval is None:
        return ""
    kappas = apa.interval(*agreement.kappa_interval, unit=True)
    return f", kappa = {apa.bounded(agreement.kappa)}, 95% CI {kappas}"


def confusion_table(
    coders: Coders, labels: Sequence[str], counts: list[list[int]], unit: str
) -> Table:
    rows = [[label, *(f"{n:,}" for n in row)] for label, row in zip(labels, counts, strict=True)]
    return Table(["", *labels], rows, f"{unit}. Rows: {coders[0]}. Columns: {coders[1]}.")


def timing(coders: Coders, onsets: OnsetDifferences) -> str:
    spread = "" if onsets.sd_ms is None else f" (SD {apa.number(onsets.sd_ms, 0)})"
    return (
        f"{coders[1]} minus {coders[0]} averaged {apa.number(onsets.mean_ms, 0)} ms{spread}. The "
        f"median distance was {apa.number(onsets.median_absolute_ms, 0)} ms, and "
        f"{apa.percent(onsets.share_within_tolerance)} lay within {ONSET_TOLERANCE_MS} ms."
    )


def opposite_sides(coders: Coders, sides: Agreement | None) -> Iterator[Caution]:
    if sides and sides.agreement_interval[1] < 0.5:
        yield Caution(
            f"{subject(coders)} mostly give opposite sides. One of them probably means the "
            "participant's left where the other means the picture's."
        )


def unfinished_audit(n_waiting: int) -> Iterator[Caution]:
    if n_waiting:
        yield Caution(
            f"The audit is unfinished, with {apa.count(n_waiting, 'clip')} to go. Until then it "
            "may not represent the study, above all the clips added since the review."
        )


def adjudications(effort: Effort) -> Iterator[Block]:
    if effort.n_unpaired:
        yield Caution(
            f"In the second coder's share, only one person has coded "
            f"{apa.count(effort.n_unpaired, 'clip')}, so these figures rest on too few. "
            "Adjudication begins with those, blind."
        )
    if effort.n_disputed:
        waiting = apa.count(effort.n_disputed, "clip")
        yield Caution(f"People disagree on {waiting}, left out of the results until adjudicated.")
    if effort.n_adjudicated:
        yield f"An adjudicator settled {apa.count(effort.n_adjudicated, 'clip')}."
    if effort.n_slips:
        yield (
            f"In {apa.count(effort.n_slips, 'clip')}, a lone answer contradicts a sure machine "
            "code. Such an answer stands, and is offered for adjudication in case it was a slip."
        )
