"""The columns of time in a trials table: those in seconds, and those of a whole recording."""

from collections import defaultdict
from itertools import compress

from whichside.errors import InputError
from whichside.tables.cells import Cells
from whichside.tables.fields import Fields
from whichside.tables.mapping import TIME_FIELDS
from whichside.tables.spellings import is_missing, name_key
from whichside.tables.units import in_milliseconds, stated_unit

IN_SECONDS = {f"{name[:-2]}s": name for name in TIME_FIELDS}


def in_ms(cells: Cells) -> Cells:
    """Convert the columns that are headed in seconds, such as `start_s` or "End (s)"."""
    columns = dict(cells.columns)
    for name in cells.columns:
        quantity, unit = stated_unit(name)
        ours = next((f for f in TIME_FIELDS if name_key(f) == name_key(f"{quantity}ms")), None)
        if ours and unit == "s":
            if ours in columns:
                raise InputError(f"{cells.source} has both {ours} and {name}. Keep one of them.")
            columns[ours] = in_milliseconds(cells, name)
            del columns[name]
    return Cells(cells.source, cells.rows, columns)


def with_offsets_filled(cells: Cells) -> Cells:
    """Give a recording's one offset to all of its rows, so that a withdrawal cannot take it."""
    if "offset_ms" not in cells.columns:
        return cells
    rows = list(zip(cells.columns["clip"], cells.columns["offset_ms"], strict=True))
    given = defaultdict(set)
    for clip, offset in rows:
        if clip and not is_missing(offset):
            given[clip].add(offset)
    offsets = [min(given[clip]) if len(given[clip]) == 1 else offset for clip, offset in rows]
    return Cells(cells.source, cells.rows, cells.columns | {"offset_ms": offsets})


def without_marker_rows(cells: Cells, problems: list[str]) -> tuple[Cells, list[tuple[float, ...]]]:
    """Return the rows that are more than a marker, and the markers that each one keeps.

    Each participant's first trial in a recording keeps all of that recording's, so that withdrawing
    someone else takes none away.
    """
    fields = Fields(cells, problems, [])
    own = [() if ms is None else (ms,) for ms in fields.numbers("marker_ms")]
    if "start_ms" not in cells.columns or not any(own):
        return cells, list(own)
    clips, starts, tasks, names = map(fields.texts, ("clip", "start_ms", "task", "participant"))
    is_trial = [not ms or tasks[at] or not is_missing(starts[at]) for at, ms in enumerate(own)]
    with_trials, logged = set(compress(clips, is_trial)), defaultdict[str, set[float]](set)
    for clip, ms in zip(clips, own, strict=True):
        logged[clip].update(ms)
    kept = [at for at, clip in enumerate(clips) if is_trial[at] or clip not in with_trials]
    firsts = set({(clips[at], names[at]): at for at in reversed(kept) if clips[at]}.values())
    held = [tuple(sorted(logged[clips[at]])) if at in firsts else own[at] for at in kept]
    return cells.only(kept), held
