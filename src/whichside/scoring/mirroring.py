"""Settle whether each participant's recordings are mirrored. It is never assumed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from whichside.errors import InputError
from whichside.scoring.trial_look import TrialLook
from whichside.sides import screen_side
from whichside.tables.keys import natural_order

HOW_TO_SETTLE = (
    "To find out, record yourself on the same set-up while you look at the left of the screen. "
    "If your eyes move to the right of the picture when you play the file, give --not-mirrored; "
    "if they move to the left, give --mirrored. Where set-ups differ, fill a 'mirrored' column in "
    "the trials table, or give each participant a trial with a known_side on either side."
)
HOW_TO_RESOLVE = (
    "Check these clips. Correct the declaration or the known_side if one is wrong (--forget "
    "mirrored drops a declaration). If the participant looked the wrong way, leave that trial out "
    "with 'whichside exclude'."
)
MAX_NAMED_CLIPS = 4


@dataclass(frozen=True)
class Mirroring:
    """What known-side looks show, by participant: a value, or a contradiction in words."""

    settled: dict[str, bool]
    conflicts: dict[str, str]

    def of(self, row: TrialLook) -> bool | None:
        person = _person(row)
        if person in self.conflicts:
            return None
        return self.settled.get(person) if row.declared is None else row.declared


def settle_mirroring(rows: Iterable[TrialLook]) -> Mirroring:
    """Weigh the sure looks of known-side trials. Only a response shows a side."""
    evidence: dict[str, list[TrialLook]] = defaultdict(list)
    for row in rows:
        if row.known_side and row.is_sure_sideways and not _is_set_aside(row):
            evidence[_person(row)].append(row)
    settled, conflicts = {}, {}
    for person, looks in evidence.items():
        undeclared = [row for row in looks if row.declared is None]
        if against := [row for row in looks if row.declared not in (None, _shows_mirror(row))]:
            declared = _word(bool(against[0].declared))
            conflicts[person] = f"declared {declared}, but {_describe(against)}"
        elif len(set(map(_shows_mirror, undeclared))) > 1:
            conflicts[person] = _describe(undeclared)
        elif len({row.known_side for row in undeclared}) == 2:
            settled[person] = _shows_mirror(undeclared[0])
    return Mirroring(settled, conflicts)


def mirroring_faults(rows: Sequence[TrialLook]) -> list[str]:
    """Say, in a paragraph each, for whom mirroring is contradicted and for whom it is unknown.

    Someone without a single sure sideways look needs no mirroring, and holds up nobody.
    """
    open_rows = [row for row in rows if row.mirrored is None and row.analyse and not row.excluded]
    if not open_rows:
        return []
    if any(row.participant for row in rows):
        open_rows = [row for row in open_rows if row.participant]
    conflicts = settle_mirroring(rows).conflicts
    if not conflicts and not any(row.known_side or row.mirrored is not None for row in rows):
        return [f"It is not known whether the videos are mirror images. {HOW_TO_SETTLE}"]
    faults = []
    if opposed := natural_order(conflicts.keys() & set(map(_person, open_rows))):
        headline = "Looks to a known side contradict the declared mirroring, or each other:"
        listing = InputError.listing(headline, [f"{who}: {conflicts[who]}" for who in opposed])
        faults.append(f"{listing}\n{HOW_TO_RESOLVE}")
    needed = {_person(row) for row in open_rows if row.is_sure_sideways} - conflicts.keys()
    if needed:
        doubtful = {_person(row) for row in rows if row.known_side and row.status == "review"}
        lines = [
            f"{who}: a known-side clip is awaiting review"
            if who in doubtful
            else f"{who}: nothing declared, and no sure looks to both known sides"
            for who in natural_order(needed)
        ]
        headline = "It is not known whether these participants' videos are mirror images:"
        faults.append(f"{InputError.listing(headline, lines)}\n{HOW_TO_SETTLE}")
    return faults


def _is_set_aside(row: TrialLook) -> bool:
    return bool(row.no_response or row.excluded or row.is_vouched_for)


def _person(row: TrialLook) -> str:
    """Clips of unnamed participants must not vouch for each other."""
    return row.participant or row.clip


def _shows_mirror(row: TrialLook) -> bool:
    return screen_side(row.look, mirrored=True) == row.known_side


def _word(mirrored: bool) -> str:
    return "mirrored" if mirrored else "not mirrored"


def _describe(rows: list[TrialLook]) -> str:
    """Name the clips, those in the minority first."""
    mirrored = sum(map(_shows_mirror, rows))
    rows = sorted(rows, key=lambda row: _shows_mirror(row) == (2 * mirrored > len(rows)))
    return "; ".join(
        f"{row.clip} ({' '.join(filter(None, (row.task, row.trial))) or row.place}) looks "
        f"{_word(_shows_mirror(row))}"
        for row in rows[:MAX_NAMED_CLIPS]
    )
