"""Which columns count in seconds, and their conversion to milliseconds."""

import re
from typing import Literal

from whichside.errors import InputError
from whichside.tables.cells import Cells
from whichside.tables.spellings import NUMBER_REMEDY, is_missing, read_numbers

type Unit = Literal["s", "ms"]

_STATED = re.compile(
    r"(?P<quantity>.*?)[ _(\[]+(?:(?P<ms>ms|msecs?|milliseconds)|s|secs?|seconds)[)\]]?", re.I
)
_PSYCHOPY_EVENTS = (".started", ".stopped")
# R users name columns like this too, so these are seconds only in a file of PsychoPy's.
_PSYCHOPY_TIMES = (".rt", ".t", ".time", ".duration", ".tstart", ".tstop", ".timeson")
_JSPSYCH_TIMES = ("time_elapsed", "rt")


def is_psychopy(cells: Cells) -> bool:
    names = cells.columns
    return "expName" in names or "thisRow.t" in names or any(n.endswith(".thisN") for n in names)


def is_jspsych(cells: Cells) -> bool:
    return "trial_type" in cells.columns and "trial_index" in cells.columns


def stated_unit(name: str) -> tuple[str, Unit | None]:
    """Split a heading such as "Onset (s)" or "rt_ms" into its quantity and its unit."""
    if not (found := _STATED.fullmatch(name[-100:])):
        return name, None
    return found["quantity"], "ms" if found["ms"] else "s"


def unit_of(cells: Cells, name: str) -> Unit | None:
    """Return the unit that a column's heading states, or that its program is known to write."""
    ending = name[name.rfind(".") :].casefold()
    if ending in _PSYCHOPY_EVENTS or (ending in _PSYCHOPY_TIMES and is_psychopy(cells)):
        return "s"
    if name in _JSPSYCH_TIMES and is_jspsych(cells):
        return "ms"
    return stated_unit(name)[1]


def converted(cells: Cells, theirs: str, ours: str) -> list[str]:
    """Return a column's cells in the unit that its new name states."""
    units = unit_of(cells, theirs), stated_unit(ours)[1]
    if units == ("ms", "s"):
        raise InputError(
            f"{cells.source}: {theirs} is in milliseconds, and {ours} stands for seconds. "
            f"Write {stated_unit(ours)[0]}_ms."
        )
    return in_milliseconds(cells, theirs) if units == ("s", "ms") else cells.columns[theirs]


def in_milliseconds(cells: Cells, name: str) -> list[str]:
    """Convert a column of seconds. PsychoPy writes None for no time, and may bracket a lone one."""
    texts = cells.columns[name]
    bare = {text: text.strip("[]").removesuffix(" s") for text in set(texts)}
    present = {text for text in bare.values() if text != "None" and not is_missing(text)}
    seconds = read_numbers(present)
    if unread := present - seconds.keys():
        raise InputError.listing(
            f"Column {name!r} has values that cannot be read as seconds; {NUMBER_REMEDY}.",
            [f"{cells.place(at)}: {t[:60]!r}" for at, t in enumerate(texts) if bare[t] in unread],
        )
    # With exactly three decimals, a number could pass for thousands.
    spelled = {text: f"{1000 * value:.2f}" for text, value in seconds.items()}
    return [spelled.get(bare[text], "") for text in texts]
