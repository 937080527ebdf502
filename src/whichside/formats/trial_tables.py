"""Read a trials table: who did what in each clip or window."""

from pathlib import Path

from whichside.errors import InputError
from whichside.formats import experiment_logs, slips
from whichside.formats.trial import Trial
from whichside.tables import times
from whichside.tables.cells import Cells, read_cells
from whichside.tables.fields import Fields
from whichside.tables.mapping import SHARED_FIELDS, TRIAL_FIELDS, Mappings, Rename
from whichside.tables.sheets import table_files
from whichside.tables.spellings import is_missing, name_key, resembles
from whichside.tables.wide import tasks_in_header, unpivot

# Columns whose absence would change results without a sign, and what else people call them.
_ALSO_CALLED = {
    "mirrored": ("mirror", "mirroring", "ismirrored", "notmirrored", "flip", "flipped"),
    "start_ms": ("start", "starts", "startsec", "starttime", "starttimems", "windowstart", "begin"),
    "end_ms": ("end", "ends", "endsec", "endtime", "endtimems", "windowend", "stop", "stopms"),
    "offset_ms": ("offset", "syncoffset", "videooffset"),
    "marker_ms": ("markertime", "markerstart", "synctime", "syncms", "beepms"),
    "known_side": ("known", "calibrationside"),
    "analyse": ("analysed", "analysis", "include"),
    "exclude": ("exclusion", "excl", "drop", "dropped", "omit", "discard", "reject", "rejected"),
}


def read_trials(
    path: Path, mappings: Mappings | None = None, notes: list[str] | None = None
) -> list[Trial]:
    """Return the trials of a table or a folder of them, or raise a listing of their faults.

    Only `clip` is needed here, since coding needs no more. The merge asks for the rest.
    """
    mappings = mappings or Mappings()
    if notes is not None and any(map(_counts_from_end, mappings.renames("trials"))):
        notes.append(
            "jsPsych's time_elapsed is when its row ENDED. It is right as a start only if the cue "
            "or marker comes as that row ends."
        )
    tables = (mappings.recode(_long_table(file, mappings)) for file in table_files([path]))
    trials = [trial for table in tables for trial in trials_in(table, notes)]
    if not trials:
        raise InputError(f"There are no trials in {Path(path).name}.")
    return trials


def trials_in(
    cells: Cells, notes: list[str] | None = None, places: list[str] | None = None
) -> list[Trial]:
    """Read a long table that has our names and values."""
    problems: list[str] = []
    cells, markers_ms = times.without_marker_rows(cells, problems)
    fields = Fields(cells, problems, [] if notes is None else notes)
    starts, ends = fields.numbers("start_ms"), fields.numbers("end_ms")
    targets, known = fields.sides("target_side"), fields.sides("known_side")
    further = fields.further((*SHARED_FIELDS, *TRIAL_FIELDS, "choice", "on_target"))
    extras = [dict(zip(further, row, strict=True)) for row in zip(*further.values(), strict=True)]
    trials = list(
        map(
            Trial,
            *(fields.texts("clip"), starts, ends, fields.texts("participant")),
            *(fields.texts("task"), fields.trials(), targets, fields.flags("mirrored"), known),
            map(_is_analysed, fields.flags("analyse"), targets, known),
            extras or [{}] * len(cells.rows),
            places or cells.places(),
            *(fields.numbers("offset_ms"), markers_ms),
            *(map(bool, fields.flags("exclude")), fields.numbers("trial_end_ms")),
        )
    )
    problems += [
        f"{t.place}: clip is empty" for t in trials if not (t.clip or (t.participant and t.task))
    ]
    problems += slips.faults(trials, fields.notes)
    if problems:
        raise InputError.listing(f"{cells.source} cannot be read as trials:", problems)
    return trials


def _counts_from_end(rename: Rename) -> bool:
    return rename.theirs == "time_elapsed" and rename.ours in ("start_ms", "marker_ms")


def _is_analysed(stated: bool | None, target_side: str | None, known_side: str | None) -> bool:
    """A trial with a known side and no target can only be a calibration."""
    return bool(target_side or not known_side) if stated is None else stated


def _long_table(path: Path, mappings: Mappings) -> Cells:
    written = read_cells(
        path, optional=[*mappings.names_to_find("trials"), *experiment_logs.MARKERS]
    )
    cells = mappings.rename(written, "trials")
    if is_log := experiment_logs.is_log(written):
        cells = experiment_logs.recordings(times.in_ms(cells), written)
    if "task" not in cells.columns and len(tasks := tasks_in_header(cells.columns)) > 1:
        long = unpivot(
            cells,
            tasks,
            lambda rest: mappings.renamed(rest or "clip", "trials"),
            anchors=("clip", "target_side", "known_side", "start_ms"),
        )
        cells = long or cells
    if not is_log:
        cells = times.in_ms(cells)
    _check_mapped_columns(written, cells, mappings)
    if "clip" not in cells.columns:
        raise written.lacks(["clip"], "Name the column of file names with --column YOURS=clip.")
    _check_misspelt_columns(cells, mappings)
    return times.with_offsets_filled(cells)


def _check_mapped_columns(written: Cells, cells: Cells, mappings: Mappings) -> None:
    for rename in mappings.renames("trials"):
        ours = times.IN_SECONDS.get(rename.ours, rename.ours)
        if ours in _ALSO_CALLED and ours not in cells.columns:
            advice = f"It is named in {rename}; --column {rename.theirs}= drops that."
            raise written.lacks([rename.theirs], advice)
        if ours == "marker_ms" and cells.rows and all(map(is_missing, cells.columns[ours])):
            raise InputError(f"{cells.source}: the column {rename.theirs!r} has no values.")


def _check_misspelt_columns(cells: Cells, mappings: Mappings) -> None:
    names = cells.columns
    kept = {name_key(r.ours) for r in mappings.columns if name_key(r.ours) == name_key(r.theirs)}
    others = [name for name in names if name not in (*SHARED_FIELDS, *TRIAL_FIELDS)]
    doubts = [
        f"{name!r} looks like {ours!r}: if it is, give --column '{name}={ours}'"
        f"{f' (or ={ours[:-2]}s for seconds)' if ours.endswith('_ms') else ''}; "
        f"if not, --column '{name}={name}'"
        for name in others
        for ours, aliases in _ALSO_CALLED.items()
        if ours not in names and name_key(name) not in kept and resembles(name, ours, aliases)
    ]
    if doubts:
        raise InputError.listing(f"{cells.source} has columns that would be ignored:", doubts)
