"""Notes that several of the commands on a study end with."""

import shutil
import textwrap
from collections.abc import Sequence

from whichside.cli._output import note


def note_faults(faults: Sequence[str]) -> None:
    """Say what stands between the study and its responses."""
    if faults:
        note("\nTo be settled before a merge, by options of 'code' or 'merge':")
    for fault in faults:
        note(f"\n{wrapped(fault)}")


def wrapped(text: str) -> str:
    """Fold long lines to the terminal, except the items of a list."""
    width = min(100, shutil.get_terminal_size((100, 0)).columns)
    folder = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    return "\n".join(line if line[:1] == " " else folder.fill(line) for line in text.split("\n"))
