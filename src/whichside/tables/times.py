"""The columns of time in a trials table: those headed in seconds, and markers in rows apart."""

from collections import defaultdict

from whichside.errors import InputError
from whichside.tables.cells import Cells
from whichside.tables.mapping import TIME_FIELDS
from whichside.tables.spellings import is_missing, name_key, read_numbers
from whichside.tables.units import in_milliseconds, stated_unit

IN_SECONDS = {f"{name[:-2]}s": name for name in TIME_FIELDS}
MORE_MARKERS = "more_markers"  # a further column, for those that outnumber a recording's trials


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


def without_marker_rows(cells: Cells) -> Cells:
    """Hand a marker that has a row of its own to the nearest of its recording's trials."""
    starts, markers = cells.columns.get("start_ms"), cells.columns.get("marker_ms")
    if not (starts and markers):
        return cells
    clips, markers, lone = cells.columns["clip"], list(markers), set()
    tasks = cells.columns.get("task", [""] * len(clips))
    trials, taken = defaultdict(list), set()
    for at, clip in enumerate(clips):
        if is_missing(starts[at]) and not is_missing(markers[at]) and not tasks[at]:
            lone.add(at)
        else:
            trials[clip].append(at)
            is_repeat = (clip, markers[at]) in taken
            taken.add((clip, markers[at]))
            markers[at] = "" if is_repeat else markers[at]
    lone = {at for at in lone if trials[clips[at]]}
    numbers, more = read_numbers(set(markers), "marker_ms"), defaultdict(list)
    for at in sorted(lone):
        if free := [row for row in trials[clips[at]] if is_missing(markers[row])]:
            markers[min(free, key=lambda row: abs(row - at))] = markers[at]
        elif markers[at] in numbers:
            more[trials[clips[at]][-1]].append(f"{numbers[markers[at]]:.2f}")
        else:
            lone.remove(at)  # to be refused with the table's other faults
    own = {"marker_ms": markers}
    if more:
        own[MORE_MARKERS] = [" ".join(more[at]) for at in range(len(clips))]
    kept = [at for at in range(len(clips)) if at not in lone]
    return Cells(cells.source, cells.rows, cells.columns | own).only(kept)
