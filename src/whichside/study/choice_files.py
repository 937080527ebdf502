"""Read a lab's choices: long or wide tables, PsychoPy or jsPsych files, or a folder of them."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import itemgetter
from pathlib import Path

from whichside.errors import InputError
from whichside.formats import experiment_logs
from whichside.scoring.join import Choice
from whichside.scoring.trial_look import TrialLook
from whichside.study.store.withdrawn import Withdrawn
from whichside.tables.cells import Cells, read_cells
from whichside.tables.fields import Fields
from whichside.tables.mapping import SHARED_FIELDS, TRIAL_FIELDS, Mappings
from whichside.tables.sheets import table_files
from whichside.tables.wide import unpivot

_ANSWERS = ("choice", "on_target")
_WITHDRAWN = "Choices of someone who has withdrawn were left out."
_IF_SCORED = " (if 1 and 0 mean on and off target, give --column choice=on_target)"


def read_choices(
    paths: Iterable[Path], mappings: Mappings, looks: Sequence[TrialLook], withdrawn: Withdrawn
) -> "ReadChoices":
    """Read every file. The study's trials tell which headings and values name a task."""
    read = ReadChoices(mappings, looks, withdrawn)
    files = table_files(paths)
    for path in files:
        read.add(path, alone=len(files) == 1)
    if not (read.choices or read.problems or _WITHDRAWN in read.notes):
        raise InputError(f"There are no choices in {', '.join(path.name for path in files[:5])}.")
    return read


class ReadChoices:
    def __init__(self, mappings: Mappings, looks: Sequence[TrialLook], withdrawn: Withdrawn):
        self.choices: list[Choice] = []
        self.problems: list[str] = []  # in single rows; the join lists them with its own
        self.notes: list[str] = []
        self.mappings, self.withdrawn = mappings, withdrawn
        self.participants = {look.participant for look in looks} - {""}
        self.tasks = {look.task for look in looks} - {""}
        self.analysed = {look.task for look in looks if look.analyse} - {""}

    def add(self, path: Path, *, alone: bool) -> None:
        names = [*self.mappings.names_to_find("choices"), *experiment_logs.MARKERS]
        names += [task for task in sorted(self.analysed)[:100] if not task.isdigit()]  # if wide
        written = read_cells(path, optional=[*(w.column for w in self.mappings.where), *names])
        cells = self.mappings.rename(self.mappings.select(written), "choices")
        if experiment_logs.is_log(written):
            tasks = {task.casefold() for task in self.analysed}
            cells = experiment_logs.predictions(
                cells, self.mappings, self.participants, tasks, self.notes
            )
            if "participant" not in cells.columns and self.withdrawn.is_named_in(path.name):
                return
            if not alone and not (cells.rows and "task" in cells.columns):
                self.notes.append(f"{path.name} holds none of the study's tasks, and was left out.")
                return
        else:
            cells = self.mappings.recode(self._long(cells))
        self._check_columns(written, cells)
        self._add_rows(self._without_withdrawn(cells))

    def _long(self, cells: Cells) -> Cells:
        if "task" in cells.columns:
            return cells
        if any(name in cells.columns for name in _ANSWERS):
            if len(self.analysed) == 1:
                cells.columns["task"] = list(self.analysed) * len(cells.rows)
            return cells
        aliases = [value.old for value in self.mappings.values if value.column == "task"]

        def field_of(rest: str) -> str:
            return self.mappings.renamed(rest or "choice", "choices")

        return unpivot(cells, [*self.tasks, *aliases], field_of, _ANSWERS) or cells

    def _check_columns(self, written: Cells, cells: Cells) -> None:
        missing = [name for name in ("participant", "task") if name not in cells.columns]
        if not any(name in cells.columns for name in _ANSWERS):
            missing.append("choice")
        if not missing:
            return
        advice = "Name yours with " + " ".join(f"--column YOURS={name}" for name in missing) + "."
        if "choice" in missing:
            advice += " 'on_target' (1 or 0) will do in place of 'choice'."
        if "choice" in missing and "task" in missing and self.analysed:
            task = min(self.analysed)
            advice += f" With one row per participant, head the columns {task} or {task}_choice."
        raise written.lacks(missing, advice)

    def _without_withdrawn(self, cells: Cells) -> Cells:
        names = cells.columns["participant"]
        if not (gone := {name for name in set(names) if ("participant", name) in self.withdrawn}):
            return cells
        self.notes.append(_WITHDRAWN)
        return cells.only([at for at, name in enumerate(names) if name not in gone])

    def _add_rows(self, cells: Cells) -> None:
        fields = Fields(cells, self.problems, self.notes)
        if True in (marked := fields.flags("exclude")):
            self.problems.append(
                f"{cells.place(marked.index(True))}: 'exclude' counts only in the trials table; "
                "move it there or use 'whichside exclude', and give --column choices:exclude="
            )
        is_binary = set(fields.texts("choice")) <= {"0", "1", ""}
        rows = zip(
            *(fields.names("participant"), fields.names("task"), fields.trials()),
            fields.sides("choice", _IF_SCORED if is_binary else ""),
            *(fields.flags("on_target"), fields.sides("target_side")),
            *(fields.further_as_json((*SHARED_FIELDS, *TRIAL_FIELDS, *_ANSWERS)), cells.places()),
            repeat("table"),
            strict=False,
        )
        # In the order of the trials, the join and the store's index both run faster.
        ordered = sorted(rows, key=itemgetter(0))
        self.choices += [Choice._make(row) for row in ordered if row[0] and row[1]]
