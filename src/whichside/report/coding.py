"""Where the coding of a study's clips stands."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from whichside.gaze.codes import Settings
from whichside.looks.first_look import FirstLook
from whichside.looks.known_sides import Outcome, check_known_sides
from whichside.looks.rules import RULES, SMALLEST_LOOK_DEG
from whichside.report import apa
from whichside.report.document import Block, Caution, Finding, Section, Table
from whichside.scoring.faults import clock_doubt
from whichside.scoring.trial_look import FAILED, NO_TRACK, TrialLook
from whichside.wording import listed, shortlist

STATUSES = {
    "auto": "coded by the machine",
    "human": "coded by a person",
    "review": "awaiting review",
    "unusable": "unusable",
}
MAX_NAMED = 3


def coding_section(rows: Sequence[TrialLook], settings: Settings | None = None) -> Section:
    """With the `settings`, the section has its methods too."""
    counts = Counter((row.status, _detail(row)) for row in rows)
    lines = [
        (STATUSES[status], detail, f"{n:,}", apa.percent(n / len(rows)))
        for status in STATUSES
        for (counted, detail), n in sorted(counts.items())
        if counted == status
    ]
    header, caption = ("Status", "Look or cause", "Clips", "Share"), "How the clips were coded"
    findings = [Finding(text) for text in (coding_counts(rows), _known_sides(rows)) if text]
    return Section(
        f"Coding of {apa.count(len(rows), 'clip')}",
        [*findings, *_cautions(rows), Table(header, lines, caption, label_columns=2)],
        _methods(rows, settings) if settings else "",
    )


def _detail(row: TrialLook) -> str:
    return (row.no_response or row.look or "") if row.status in ("auto", "human") else row.cause


def _known_sides(rows: Sequence[TrialLook]) -> str:
    """The lab's own evidence of the machine's accuracy."""
    sittings = defaultdict(list)
    for row in rows:
        if row.known_side and not row.excluded and not row.is_pending:
            declared = None if row.declared is None else bool(row.declared)
            look = FirstLook(*row.machine[:8])
            sittings[row.participant or row.clip, declared].append((look, row.known_side))
    n = Counter(each for key, own in sittings.items() for each in check_known_sides(own, key[1]))
    if not n:
        return ""
    fates: dict[Outcome, str] = {
        "review": "sent {:,} to review",
        "no response": "found no response in {:,}",
        "mirroring unknown": "could not be checked on {:,}, for want of others to settle mirroring",
    }
    parts = [f"coded {n['right']:,} to the correct side and {n['wrong']:,} to the wrong one"]
    parts += [words.format(n[fate]) for fate, words in fates.items() if n[fate]]
    return (
        f"Of {apa.count(n.total(), 'look')} to a known side, each judged without itself, the "
        f"machine {listed(parts)}."
    )


def _methods(rows: Sequence[TrialLook], settings: Settings) -> str:
    summary, own = RULES[settings.rule].summary, sum(row.end_ms is not None for row in rows)
    length = f", in clips of {settings.length_ms:g} ms" if settings.length_ms else ""
    if own == len(rows):
        length = ", within each trial's own window"
    elif own:
        length += f" (for {apa.count(own, 'trial')}, within the trial's own window)"
    if settings.length_ms or own == len(rows):  # the rule's usual length held for no trial
        summary = summary.removesuffix(f" within {RULES[settings.rule].length_ms:g} ms")
    size = f"{settings.min_degrees or SMALLEST_LOOK_DEG:g}° or more"
    if not settings.min_degrees:
        sides = f"{settings.target_degrees:g}°" if settings.target_degrees else "where known"
        size += f", and about half of the distance to a side ({sides})"
    whose = "the child's" if settings.face == "child" else "the participant's"
    return (
        f"The first look was coded automatically as {summary}{length}. A look "
        f"was a sideways change of gaze of {size}, measured by following {whose} irises and head "
        f"with MediaPipe's face and iris models. {coding_counts(rows)}"
    )


def coding_counts(rows: Sequence[TrialLook]) -> str:
    n = Counter(row.status for row in rows)
    fates = {
        "auto": "the machine coded {:,} with confidence",
        "human": "people coded {:,}",
        "review": "{:,} remained doubtful",
        "unusable": "{:,} could not be coded",
    }
    parts = [words.format(n[status]) for status, words in fates.items() if n[status]]
    return f"Of {apa.count(len(rows), 'clip')}, {listed(parts)}."


def _cautions(rows: Sequence[TrialLook]) -> list[Block]:
    cautions: list[Block] = [Caution(doubt)] if (doubt := clock_doubt(rows)) else []
    if former := [row for row in rows if row.no_timeline == NO_TRACK]:
        cautions.append(
            Caution(
                f"{_named(former)}: coded by an earlier whichside, which gave no looking times. "
                "`whichside code` replaces such codes wherever it has the video."
            )
        )
    for cause, advice in {"too long": "", FAILED: "; `whichside code` will try again"}.items():
        if found := [row for row in rows if row.cause == cause]:
            cautions.append(Caution(f"{_named(found)}: {found[0].reason}{advice}"))
    unplanned = [row for row in rows if not row.participant]
    if 0 < len(unplanned) < len(rows):
        cautions.append(
            Caution(
                f"These videos belong to no trial, and will not be merged: {_named(unplanned)}."
            )
        )
    uses = Counter(row.segment for row in rows if row.status in ("auto", "human"))
    if twins := [row for row in rows if uses[row.segment] > 1]:
        twins.sort(key=lambda row: row.segment or 0)
        cautions.append(Caution(f"The very same footage appears twice or more: {_named(twins)}."))
    return cautions


def _named(rows: Sequence[TrialLook]) -> str:
    return shortlist([row.clip for row in rows[:MAX_NAMED]], total=len(rows))
