"""Turn a table with one row per participant into one with a row per trial.

A column's name holds a task, and may hold a trial and a field, in any order: `FB`, `FB_choice`,
`certainty.FB`, `FB_2_choice`. A column that names no task belongs to all of them.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping

from whichside.errors import InputError
from whichside.tables.cells import Cells
from whichside.tables.spellings import name_key

_WORD = re.compile(r"[^\W\d_]+|\d+")
_GAP = r"[\s_.\-]"
_TRIAL_FIELD = rf"clip|target{_GAP}?side|known{_GAP}?side|start{_GAP}?ms"
_BESIDE_FIELD = re.compile(
    rf"(?:{_TRIAL_FIELD}){_GAP}+(.+?)(?:{_GAP}\d+)?|(.+?)(?:{_GAP}\d+)?{_GAP}+(?:{_TRIAL_FIELD})",
    re.IGNORECASE,
)
MAX_NAME_CHARACTERS = 100  # a longer heading is a question's text

type _Slot = tuple[str, str]  # task and trial


def tasks_in_header(names: Iterable[str]) -> list[str]:
    """Return the tasks that a wide trials table names, as in `FB_clip`."""
    found = (_BESIDE_FIELD.fullmatch(name) for name in names if len(name) <= MAX_NAME_CHARACTERS)
    return list(dict.fromkeys(match[1] or match[2] for match in found if match))


def unpivot(
    cells: Cells, tasks: Iterable[str], field_of: Callable[[str], str], anchors: Collection[str]
) -> Cells | None:
    """Return the long table, or None if no column names a task and one of the `anchors`.

    `field_of` gives our name for the rest of a column's name. Trials whose own cells are all
    empty are left out, but each row keeps one, so that its participant is not lost.
    """
    keys = {"".join(_WORD.findall(task)).casefold(): task for task in sorted(tasks)}
    shared: dict[str, list[str]] = {}
    slots: dict[_Slot, dict[str, list[str]]] = {}
    for name, texts in cells.columns.items():
        if (parts := _split(name, keys)) is None:
            shared[name] = texts
        elif field := field_of(parts[2]):
            own = slots.setdefault(parts[:2], {})
            if field in own:
                raise InputError(f"{cells.source} has a second {field} of {parts[0]} in {name!r}.")
            own[field] = texts
    anchored = {slot: own for slot, own in slots.items() if any(name in own for name in anchors)}
    if not anchored:
        return None
    size = len(cells.rows)
    blocks = [
        {"task": [task] * size, "trial": [trial] * size} | shared | slots.get((task, ""), {}) | own
        for (task, trial), own in anchored.items()
    ]
    names = dict.fromkeys(name for block in blocks for name in block)
    filled = [list(map(any, zip(*own.values(), strict=True))) for own in anchored.values()]
    places = [
        (at, block)
        for at in range(size)
        for number, block in enumerate(blocks)
        if filled[number][at] or (number == 0 and not any(column[at] for column in filled))
    ]
    columns = {n: [block[n][at] if n in block else "" for at, block in places] for n in names}
    return Cells(cells.source, [cells.rows[at] for at, _ in places], columns)


def _split(name: str, tasks: Mapping[str, str]) -> tuple[str, str, str] | None:
    """Return task, trial and the rest, by the longest run of words that spells a task."""
    words = _WORD.findall(name) if len(name) <= MAX_NAME_CHARACTERS else []
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length + 1):
            task = tasks.get("".join(words[start : start + length]).casefold())
            if task is not None:
                rest = words[:start] + words[start + length :]
                numbers = [word for word in rest if word.isdigit()]
                if len(numbers) != 1:
                    return task, "", "_".join(rest)
                rest = [w for w in rest if not w.isdigit() and name_key(w) not in ("trial", "t")]
                return task, numbers[0], "_".join(rest)
    return None
