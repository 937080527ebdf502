"""The further columns of the trials and choices tables, which go along for models to use."""

import json
from collections.abc import Collection, Sequence
from itertools import chain

from whichside.scoring.join import Pair
from whichside.tables.spellings import are_numbers, is_missing, name_key, read_numbers

type Value = str | float | None


def carried_columns(pairs: Sequence[Pair], taken: Collection[str]) -> dict[str, list[Value]]:
    """Return one value per pair in each column, as numbers where all are numbers.

    A column that both tables have becomes one if they agree. Otherwise, or if its name is
    `taken`, the name gains the ending `_trials` or `_choices`.
    """
    of_trials = _columns([pair.look.extra if pair.look else "{}" for pair in pairs])
    of_choices = _columns([pair.choice.extra if pair.choice else "{}" for pair in pairs])
    _fill_in(of_trials, pairs, [pair.look is not None for pair in pairs])
    _fill_in(of_choices, pairs, [pair.choice is not None for pair in pairs])
    columns: dict[str, list[Value]] = {}
    names = {name_key(name): name for name in taken}
    for table, found in (("trials", of_trials), ("choices", of_choices)):
        for name, values in found.items():
            earlier = names.get(name_key(name), "")
            if earlier in columns and (both := _united(columns[earlier], values)):
                columns[earlier] = both
                continue
            while name_key(name) in names:
                name += f"_{table}"
            names[name_key(name)] = name
            columns[name] = values
    return columns


def _columns(extras: list[str]) -> dict[str, list[Value]]:
    """Turn one JSON object per row into columns, reading each distinct object once."""
    distinct: dict[str, int] = {}
    which = [distinct.setdefault(extra, len(distinct)) for extra in extras]
    objects = json.loads(f"[{','.join(distinct)}]")
    names = dict.fromkeys(chain.from_iterable(objects))
    typed = {name: _typed(name, [each.get(name, "") for each in objects]) for name in names}
    return {name: [values[at] for at in which] for name, values in typed.items()}


def _typed(name: str, cells: list[str]) -> list[Value]:
    present = {text: text for text in set(cells) if not is_missing(text)}
    numbers = read_numbers(present, name) if are_numbers(present, name) else {}
    if len(numbers) == len(present):
        return list(map(numbers.get, cells))
    return [text or None for text in cells]  # among words, "NA" may be a level


def _fill_in(columns: dict[str, list[Value]], pairs: Sequence[Pair], given: list[bool]) -> None:
    """Give a trial that one table lacks the participant's age, group and the like from it.

    Such a column shows itself by never varying within a participant.
    """
    if all(given):
        return
    rows = [(at, pairs[at].participant) for at, is_given in enumerate(given) if is_given]
    for name, values in columns.items():
        own = {participant: values[at] for at, participant in rows}
        repeated = len(own) < len(rows)
        if name != "certainty" and repeated and all(own[who] == values[at] for at, who in rows):
            values[:] = [own.get(pair.participant) for pair in pairs]


def _united(first: list[Value], second: list[Value]) -> list[Value] | None:
    kinds = {type(value) for value in (*first, *second) if value is not None}
    cells = list(zip(first, second, strict=True))
    if len(kinds) > 1 or any(None not in (a, b) and a != b for a, b in cells):
        return None
    return [b if a is None else a for a, b in cells]
