"""What an exclusion covers, also once the tables have renamed it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from whichside.errors import InputError
from whichside.tables.keys import Key, describe, key_of

type Footage = tuple[str, float, float]  # a video's content, and a window's start and end
type Names = tuple[str, str, str]  # of a participant, a task and a trial
type Placed = tuple[Names, Footage]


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
    moved = _names_now(old, now, ever)
    wide = {
        Exclusion(who, old.task and task, old.trial and n, old.reason) for who, task, n in moved
    }
    people = {heir.participant for heir in wide}
    others = [key_of(*names) for names, _ in now if names[0] in people and names not in moved]
    if any(heir.covers(key) for heir in wide for key in others):
        return {Exclusion(*names, old.reason) for names in moved}
    return wide


def check_still_covers(
    old: Exclusion, now: Sequence[Placed], before: Sequence[Placed], standing: Sequence[Exclusion]
) -> None:
    """Refuse to let `old` pass to other footage, while all that it covered `before` goes free."""
    moved = {names: key_of(*names) for names in _names_now(old, now, before)}
    freed = [names for names, key in moved.items() if not any(e.covers(key) for e in standing)]
    if freed and not any(map(old.covers, moved.values())):
        raise InputError(
            f"The exclusion of {old} would pass to other footage, and the footage that you "
            f"excluded would count as {describe(*min(freed))}. Undo it with 'whichside include', "
            "repeat this command, and then exclude the one that you mean."
        )


def distinct_trials(planned: list[Key], chosen: Iterable[Key]) -> list[Key]:
    """Add the choices that belong to no planned trial. Either table may do without numbers."""
    numbered, tasks = set(planned), {key[:2] for key in planned}
    unnumbered = {key[:2] for key in planned if not key[2]}
    return planned + [
        key
        for key in chosen
        if key not in numbered and key[:2] not in (unnumbered if key[2] else tasks)
    ]


def _names_now(old: Exclusion, now: Sequence[Placed], then: Sequence[Placed]) -> set[Names]:
    theirs = (placed for placed in then if placed[0][0] == old.participant)
    covered = [footage for names, footage in theirs if old.covers(key_of(*names))]
    contents = {content for content, *_ in covered}
    near = (placed for placed in now if placed[1][0] in contents)
    return {names for names, footage in near if names[1] and _is_among(footage, covered)}


def _is_among(footage: Footage, others: Sequence[Footage]) -> bool:
    """A window may have been changed along with the names, so most of one will do."""
    content, start_ms, end_ms = footage
    return any(
        2 * (min(end_ms, to_ms) - max(start_ms, from_ms)) > min(end_ms - start_ms, to_ms - from_ms)
        for other, from_ms, to_ms in others
        if other == content
    )
