"""When two names of a task, trial or participant are the same, and when they are only near."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from whichside.tables.spellings import name_key, whole_number

type Key = tuple[str, str, str]

_DIGITS = re.compile(r"(\d+)", re.ASCII)


def key_of(participant: str, task: str, trial: str) -> Key:
    """A participant's name counts to the letter. A task's case and a trial's zeros do not."""
    return participant, task.casefold(), trial_key(trial)


@lru_cache(maxsize=4096)
def trial_key(trial: str) -> str:
    trial = whole_number(trial)
    return trial.lstrip("0") or "0" if trial.isdigit() else trial.casefold()


def describe(participant: str, task: str = "", trial: str = "") -> str:
    """Name a trial for a message: "P01, task FB, trial 2"."""
    return participant + (f", task {task}" if task else "") + (f", trial {trial}" if trial else "")


def natural_order(names: Iterable[str]) -> list[str]:
    """Sort distinct names so that P2 comes before P10."""

    def key(name: str) -> tuple[str, str]:
        return _DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold()), name

    return sorted(set(names), key=key)


class NearMatches:
    """Names that differ from a given one in case, punctuation, leading zeros or a prefix."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[str, list[str]] = defaultdict(list)
        for name in sorted(set(names)):
            for form in _loose_forms(name):
                self._names[form].append(name)

    def of(self, name: str) -> list[str]:
        for form in _loose_forms(name):
            if near := [other for other in self._names.get(form, ()) if other != name]:
                return near[:3]
        return []

    def hint(self, name: str) -> str:
        near = self.of(name)
        return f"; did you mean {' or '.join(map(repr, near))}?" if near else ""


def _loose_forms(name: str) -> list[str]:
    """The name without its trimmings, and then its number alone."""
    loose = re.sub(r"(?<!\d)0+(?=\d)", "", name_key(name.removesuffix(".0")))
    numbers = _DIGITS.findall(loose)
    return [loose, f"#{numbers[0]}"] if len(numbers) == 1 else [loose]
