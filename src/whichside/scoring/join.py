"""Pair each trial with its choice, and say what keeps the two tables from fitting."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from whichside.scoring.trial_look import TrialLook
from whichside.tables.keys import Key, NearMatches, describe, key_of, natural_order

AMBIGUOUS, EXCLUDED = "tables conflict", "excluded"


type WhyExcluded = Callable[..., str]  # of a participant, and perhaps a task and a trial


class Choice(NamedTuple):
    """With neither `side` nor `on_target`, the participant gave no answer."""

    participant: str
    task: str
    trial: str
    side: str | None
    on_target: bool | None
    target_side: str | None
    extra: str  # JSON
    place: str
    origin: str


@dataclass(slots=True)
class Pair:
    """One analysed trial. `void` is the reason, if there is one, why neither measure counts."""

    participant: str
    task: str
    trial: str
    target_side: str | None
    look: TrialLook | None
    choice: Choice | None = None
    void: str = ""


@dataclass
class Join:
    """`strays` are choices that were left out, as nobody has such a trial.

    `one_sided` says who is in one table only, where that was allowed.
    """

    pairs: list[Pair] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    strays: list[Choice] = field(default_factory=list)
    one_sided: list[str] = field(default_factory=list)
    has_unmatched: bool = False


def join(
    looks: Sequence[TrialLook],
    choices: Sequence[Choice],
    why_excluded: WhyExcluded,
    *,
    allow_unmatched: bool = False,
) -> Join:
    """Return the analysed trials in order of participant, task and trial."""
    joiner = _Joiner(looks, why_excluded, allow_unmatched)
    joiner.add_choices(choices)
    joiner.check_targets()
    return joiner.finish()


class _Joiner:
    def __init__(
        self, looks: Sequence[TrialLook], why_excluded: WhyExcluded, allow_unmatched: bool
    ) -> None:
        self.result = Join()
        self.why_excluded, self.allow_unmatched = why_excluded, allow_unmatched
        self.looks = [look for look in looks if look.participant or look.origin == "table"]
        self.participants = {look.participant for look in self.looks}
        self.pairs: dict[Key, Pair] = {}
        self.fillers: set[Key] = set()
        self.unplanned: list[Choice] = []
        for look in self.looks:
            self._add_trial(look)

    def _add_trial(self, look: TrialLook) -> None:
        key = key_of(look.participant, look.task, look.trial)
        if not look.analyse:
            self.fillers.add(key)
        elif not (look.participant and look.task):
            self._note(look.place, f"it names no {'task' if look.participant else 'participant'}")
        elif first := self.pairs.get(key):
            first.void = AMBIGUOUS
            self._note(
                look.place,
                f"duplicate of {_place(first)} ({_name(look)}); number repeated trials with "
                "'trial', or set 'analyse' to false for one",
            )
        else:
            self.pairs[key] = Pair(look.participant, look.task, look.trial, look.target_side, look)

    def add_choices(self, choices: Sequence[Choice]) -> None:
        strangers: dict[str, Choice] = {}
        for choice in choices:
            key = key_of(choice.participant, choice.task, choice.trial)
            if pair := self.pairs.get(key):
                self._attach(pair, choice)
                continue
            is_known = choice.participant in self.participants
            if is_known or self.allow_unmatched:
                self._add_loose(key, choice)
            if not (is_known or self.why_excluded(choice.participant)):
                strangers.setdefault(choice.participant, choice)
        self._check_unplanned()
        self._check_participants(choices, strangers)

    def _add_loose(self, key: Key, choice: Choice) -> None:
        """Place a choice whose key is no trial's: one table may do without trial numbers."""
        same_task = self._by_task.get(key[:2], [])
        if key in self.fillers and (key[2] or not same_task):
            return
        if len(same_task) == 1 and not (choice.trial and same_task[0].trial):
            self._attach(same_task[0], choice)
        elif same_task and not choice.trial:
            self._note(choice.place, f"{_name(choice)} has {len(same_task)} trials; give 'trial'")
        elif (not same_task and key[:2] in self._filler_tasks) or key[1] in self._only_fillers:
            return
        elif self._lacks_only_its_clip(key):
            self.pairs[key] = Pair(choice.participant, choice.task, choice.trial, None, None)
            self._attach(self.pairs[key], choice)
        elif self.allow_unmatched or choice.origin == "service":
            self.result.strays.append(choice)
        elif not self.why_excluded(*choice[:3]):
            self.unplanned.append(choice)

    def _check_unplanned(self) -> None:
        """Leave out a task that nobody was filmed in, unless it may be another's misspelling."""
        if not self.unplanned:
            return
        unanswered = {pair.participant for pair in self.pairs.values() if not pair.choice}
        near_tasks = NearMatches(look.task for look in self.looks)
        for choice in self.unplanned:
            task = choice.task.casefold()
            hint = "" if task in self._tasks else near_tasks.hint(choice.task)
            if theirs := self._by_task.get((choice.participant, task)):
                numbers = natural_order(pair.trial for pair in theirs)
                hint = f"; the trials table numbers theirs {_span(numbers)}"
            if hint or task in self._tasks or choice.participant in unanswered:
                self.result.has_unmatched = True
                self._note(choice.place, f"there is no trial of {_name(choice)}{hint}")
            else:
                self.result.strays.append(choice)

    def _lacks_only_its_clip(self, key: Key) -> bool:
        """A trial number that nobody has is rather counted from 0 than a missing file's."""
        participant, task, trial = key
        is_planned = not self._slots.isdisjoint({(task, trial), (task, "")}) or (
            not trial and task in self._tasks
        )
        return is_planned and (self.allow_unmatched or participant in self._unlisted)

    def _attach(self, pair: Pair, choice: Choice) -> None:
        if pair.choice is not None:
            pair.void = AMBIGUOUS
            self._note(choice.place, f"duplicate of {pair.choice.place} ({_name(choice)})")
            return
        pair.choice = choice
        pair.target_side = target = pair.target_side or choice.target_side
        if choice.target_side not in (None, target):
            pair.void = AMBIGUOUS
            problem = f"target_side is {choice.target_side}, but {target} in {_place(pair)}"
            self._note(choice.place, problem)
        elif choice.side and target and choice.on_target not in (None, choice.side == target):
            pair.void = AMBIGUOUS
            self._note(
                choice.place,
                f"on_target is {choice.on_target:d}, but the choice is {choice.side} and the "
                f"target {target}; on target means the target's side, not a correct prediction",
            )

    def _check_participants(self, choices: Sequence[Choice], strangers: dict[str, Choice]) -> None:
        """Once a lab has given choices, everyone in its own tables must be in both."""
        if not any(choice.origin == "table" for choice in choices):
            return
        answered = {choice.participant for choice in choices}
        silent = {
            pair.participant: pair.look
            for pair in reversed(self.pairs.values())
            if pair.participant not in answered
            and pair.look
            and pair.look.origin != "service"
            and not pair.look.excluded
        }
        if not (strangers or silent):
            return
        planned, chosen = NearMatches(self.participants), NearMatches(strangers)
        for name, choice in strangers.items():
            if choice.origin == "table":
                self._note_one_sided(choice.place, name, "has no trials", planned)
        for name in natural_order(silent):
            self._note_one_sided(silent[name].place, name, "has no choices", chosen)

    def _note_one_sided(self, place: str, name: str, lack: str, others: NearMatches) -> None:
        if self.allow_unmatched:
            near = "".join(f" (is it {other!r}?)" for other in others.of(name)[:1])
            self.result.one_sided.append(f"{name!r} {lack}{near}")
        else:
            self.result.has_unmatched = True
            self._note(place, f"participant {name!r} {lack}{others.hint(name)}")

    def check_targets(self) -> None:
        for pair in self.pairs.values():
            if pair.target_side is None and pair.look and not pair.look.excluded:
                self._note(
                    pair.look.place,
                    f"{_name(pair)} has no target_side; give one, or set 'analyse' to false",
                )

    def finish(self) -> Join:
        pairs = list(self.pairs.values())
        tasks = natural_order(pair.task for pair in pairs if pair.look)
        spelling = {task.casefold(): task for task in reversed(tasks)}
        for pair in pairs:
            pair.task = spelling[pair.task.casefold()]
            pair.trial = pair.trial or (pair.choice.trial if pair.choice else "")
            if self.why_excluded(pair.participant, pair.task, pair.trial):
                pair.void = EXCLUDED
        names = {*tasks, *(pair.participant for pair in pairs), *(pair.trial for pair in pairs)}
        rank = {name: at for at, name in enumerate(natural_order(names))}
        pairs.sort(key=lambda pair: (rank[pair.participant], rank[pair.task], rank[pair.trial]))
        self.result.pairs = pairs
        return self.result

    def _note(self, place: str, problem: str) -> None:
        self.result.problems.append(f"{place}: {problem}")

    @cached_property
    def _by_task(self) -> dict[tuple[str, str], list[Pair]]:
        grouped = defaultdict(list)
        for key, pair in self.pairs.items():
            grouped[key[:2]].append(pair)
        return grouped

    @cached_property
    def _slots(self) -> set[tuple[str, str]]:
        return {key[1:] for key, pair in self.pairs.items() if pair.look}

    @cached_property
    def _tasks(self) -> set[str]:
        return {task for _, task in self._by_task}

    @cached_property
    def _filler_tasks(self) -> set[tuple[str, str]]:
        return {key[:2] for key in self.fillers}

    @cached_property
    def _only_fillers(self) -> set[str]:
        return {task for _, task in self._filler_tasks} - self._tasks

    @cached_property
    def _unlisted(self) -> set[str]:
        """Those known from file names alone, where a trial without a file leaves no trace."""
        return self.participants - {
            look.participant for look in self.looks if look.origin != "folder"
        }


def _name(row: TrialLook | Choice | Pair) -> str:
    return describe(row.participant, row.task, row.trial)


def _span(numbers: list[str]) -> str:
    return numbers[0] if len(numbers) == 1 else f"{numbers[0]} to {numbers[-1]}"


def _place(pair: Pair) -> str:
    return pair.look.place if pair.look else "the trials"
