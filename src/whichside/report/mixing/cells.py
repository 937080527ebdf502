"""Cells in words."""

from collections.abc import Mapping

from whichside.modelling.mixing.counts import split_cell

type Names = Mapping[str, str]  # a task's code, and the words for it


def cell_name(cell: str, names: Names) -> str:
    """Return "gaze, false belief" if the task has words, and otherwise "gaze:FB"."""
    measure, task = split_cell(cell)
    return f"{measure}, {names[task]}" if task in names else cell
