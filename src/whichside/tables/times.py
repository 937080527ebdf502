"""The columns of time in a trials table: those headed in seconds, and markers in rows apart."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence

from whichside.errors import InputError
from whichside.tables.cells import Cells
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


def without_marker_rows(
    cells: Cells, markers_ms: Sequence[float | None]
) -> tuple[Cells, list[tuple[float, ...]]]:
    """Hand a marker that has a row of its own to the last trial of its recording before it.

    Return the trials, and each one's markers. The first trial also takes those that precede it.
    """
    held: dict[int, tuple[float, ...]]
    held = {at: () if ms is None else (ms,) for at, ms in enumerate(markers_ms)}
    if "start_ms" in cells.columns and any(held.values()):
        clips, starts = cells.columns["clip"], cells.columns["start_ms"]
        tasks = cells.columns.get("task", [""] * len(clips))
        lone = {at for at in held if held[at] and is_missing(starts[at]) and not tasks[at]}
        trials = defaultdict(list)
        for at in sorted(held.keys() - lone):
            trials[clips[at]].append(at)
        for at in sorted(lone):
            if own := trials[clips[at]]:
                held[own[max(bisect(own, at) - 1, 0)]] += held.pop(at)
    return cells.only(list(held)), list(held.values())
