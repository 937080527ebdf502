"""What an exclusion covers, also once the tables have renamed it."""

from collections.abc import Sequence
from typing import NamedTuple

from whichside.tables.keys import Key, describe, key_of

type Footage = tuple[str, float, float]  # a video's content, and a window's start and end
type Placed = tuple[tuple[str, str, str], Footage]  # with its participant, task and trial


class Exclusion(NamedTuple):
    """An empty task stands for all of the participant's, and an empty trial for all the task's."""

    participant: str
    task: str
    trial: str
    reason: str

    @property
    def key(self) -> Key:
        return key_of(self.participant, self.task, self.trial)

    def covers(self, key: Key) -> bool:
        return self.key in scopes_of(key)

    def __str__(self) -> str:
        return describe(self.participant, self.task, self.trial)


def scopes_of(key: Key) -> tuple[Key, ...]:
    """Return the keys of the exclusions that would cover a trial, the widest first."""
    return (key[0], "", ""), (key[0], key[1], ""), key


def heirs_of(old: Exclusion, now: Sequence[Placed], ever: Sequence[Placed]) -> set[Exclusion]:
    """Return exclusions of the trials that `now` have the footage which `old` has `ever` covered.

    They keep its scope, unless that would take in other trials.
    """
    theirs = (placed for placed in ever if placed[0][0] == old.participant)
    covered = [footage for names, footage in theirs if old.covers(key_of(*names))]
    moved = {names for names, footage in now if names[1] and _is_among(footage, covered)}
    wide = {
        Exclusion(who, old.task and task, old.trial and n, old.reason) for who, task, n in moved
    }
    people = {heir.participant for heir in wide}
    others = [key_of(*names) for names, _ in now if names[0] in people and names not in moved]
    if any(heir.covers(key) for heir in wide for key in others):
        return {Exclusion(*names, old.reason) for names in moved}
    return wide


def _is_among(footage: Footage, others: Sequence[Footage]) -> bool:
    """A window may have been changed along with the names, so most of one will do."""
    content, start_ms, end_ms = footage
    return any(
        2 * (min(end_ms, to_ms) - max(start_ms, from_ms)) > min(end_ms - start_ms, to_ms - from_ms)
        for other, from_ms, to_ms in others
        if other == content
    )
