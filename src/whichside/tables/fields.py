"""Read the fields of a trials or choices table, gathering every fault instead of the first."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from whichside.tables.cells import Cells
from whichside.tables.spellings import (
    FLAGS,
    NUMBER_REMEDY,
    is_missing,
    level,
    read_numbers,
    whole_number,
)

SIDES = {
    **dict.fromkeys(("left", "l", "arrowleft", "leftarrow"), "left"),
    **dict.fromkeys(("right", "r", "arrowright", "rightarrow"), "right"),
}
MAX_CARRIED_CHARACTERS = 1000  # longer cells are pages, traces or video, which no model can use
_NEARLY_A_NUMBER = re.compile(r"\d+([.,]\d+)?( ?(ms|s|%|years|months))?")


class Fields:
    """Each method returns one value per row, also for a column that the table lacks."""

    def __init__(self, cells: Cells, problems: list[str], notes: list[str]) -> None:
        self.cells, self.problems, self.notes = cells, problems, notes

    def texts(self, name: str) -> list[str]:
        return self.cells.columns.get(name) or [""] * len(self.cells.rows)

    def names(self, name: str) -> list[str]:
        """A column that must be filled."""
        texts = self.texts(name)
        if "" in texts:
            for at in (at for at, text in enumerate(texts) if not text):
                self.problems.append(f"{self.cells.place(at)}: {name} is empty")
        return texts

    def trials(self) -> list[str]:
        texts = self.texts("trial")
        names = {text: "" if is_missing(text) else whole_number(text) for text in set(texts)}
        return [names[text] for text in texts]

    def sides(self, name: str, advice: str = "") -> list[str | None]:
        remedy = f"write 'left' or 'right', or map it with --value {name}:{{}}=SIDE{advice}"
        return self._levels(name, SIDES, remedy)

    def flags(self, name: str) -> list[bool | None]:
        return self._levels(name, FLAGS, f"write 1 or 0, or map it with --value {name}:{{}}=1 or 0")

    def numbers(self, name: str) -> list[float | None]:
        return self._look_up(name, read_numbers(set(self.texts(name)), name), NUMBER_REMEDY)

    def further(self, known: Collection[str]) -> dict[str, list[str]]:
        """Return the other columns, except empty and bulky ones."""
        further = {}
        for name, texts in self.cells.columns.items():
            longest = 0 if name in known else max(map(len, texts), default=0)
            if longest > MAX_CARRIED_CHARACTERS:
                self.notes.append(f"The column {name!r} is too bulky to be carried along.")
            elif longest:
                further[name] = texts
                self._note_stray_words(name, texts)
        return further

    def further_as_json(self, known: Collection[str]) -> list[str]:
        """Return `further` as one JSON object per row, spelling each distinct cell once."""
        members = []
        for name, texts in self.further(known).items():
            label = json.dumps(name)
            spelled = {text: f"{label}: {json.dumps(text)}" for text in set(texts)}
            members.append([spelled[text] for text in texts])
        objects = [f"{{{', '.join(row)}}}" for row in zip(*members, strict=True)]
        return objects or ["{}"] * len(self.cells.rows)

    def _note_stray_words(self, name: str, texts: list[str]) -> None:
        """One word among numbers makes a model read the whole column as categories."""
        present = {text for text in set(texts) if not is_missing(text)}
        words = present - read_numbers(present, name).keys()
        prose = {text for text in words if not _NEARLY_A_NUMBER.fullmatch(text)}
        if words and 2 * sum(text in prose for text in texts) < sum(t in present for t in texts):
            at = next(at for at, text in enumerate(texts) if text in words)
            self.notes.append(
                f"{self.cells.place(at)}: {name} is {texts[at][:60]!r}, which is not a plain "
                "number, so the whole column is carried along as text."
            )

    def _levels(self, name: str, spellings: Mapping[str, Any], remedy: str) -> list[Any]:
        values = {text: spelled(text, spellings) for text in set(self.texts(name))}
        return self._look_up(name, values, remedy)

    def _look_up(self, name: str, values: Mapping[str, Any], remedy: str) -> list[Any]:
        texts = self.texts(name)
        if wrong := {t for t in set(texts) if values.get(t) is None and not is_missing(t)}:
            self.problems += [
                f"{self.cells.place(at)}: {name} is {text[:60]!r}; {remedy.format(text[:20])}"
                for at, text in enumerate(texts)
                if text in wrong
            ]
        return list(map(values.get, texts))


def spelled[T](text: str, spellings: Mapping[str, T]) -> T | None:
    try:
        return level(text, spellings)
    except KeyError:
        return None
