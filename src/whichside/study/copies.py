"""Keep the CSV files in a study's folder in step with its store. Nothing else writes them."""

import csv
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from whichside import files
from whichside.errors import InputError
from whichside.plan.defaults import write_default_plan
from whichside.plan.reading import PLAN_FILE
from whichside.scoring.former import says_the_same
from whichside.scoring.merged import Merged
from whichside.scoring.standing import gaze_columns
from whichside.study.games import GAMES_FILE, game_columns
from whichside.study.merge.responses import RESPONSES_FILE, derive_responses
from whichside.study.store import GAZE_FILE, Study
from whichside.study.store.games import has_games
from whichside.study.store.runs import all_runs
from whichside.study.store.tracks import save_judgements
from whichside.study.store.trials import count_trials, has_service_trials
from whichside.tables.writing import write_table

RUNS_FILE, ROUNDS_FILE = "runs.csv", "card_rounds.csv"
LOOK_FILES, RUN_FILES = (GAZE_FILE, RESPONSES_FILE), (GAMES_FILE, RUNS_FILE, ROUNDS_FILE)
ABANDONED_S = 60  # a file that is still being written is never left alone for so long

type _Table = Mapping[str, Sequence[object]]


def check_files(study: Study, *also: str, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any change, if `refresh_files` could not follow or would replace an input."""
    study.check_writable()
    given = {Path(path).resolve() for path in inputs if isinstance(path, Path | str)}
    with study.turn_at_the_files():
        _adopt_from_format_1(study)
        paths = [study.folder / name for name in sorted({*_kept(study), *also})]
        files.check_free(paths)
    for path in paths:
        if path.exists() and given & {path.resolve(), path.resolve().parent}:
            raise InputError(f"{path} is written by this command, so it cannot be read as input.")


def refresh_files(
    study: Study, names: Collection[str] = LOOK_FILES + RUN_FILES, merged: Merged | None = None
) -> Merged | None:
    """Rewrite those of the `names` that the study keeps, and return the responses if derived.

    Call it after a change has been committed. Writers take turns and read the store only then, so
    an older state never overwrites a newer one. A value that a merge would refuse is written as
    empty, with its reason. `merged` spares deriving the responses again, if it is still current.
    A file that cannot be written is an error, raised once the others are.
    """
    if not study.is_writable:
        return None
    with study.turn_at_the_files():
        _adopt_from_format_1(study)
        _clear_scratch(study.folder)
        with study.transaction(write=False):
            is_current = merged and merged.revision == study.revision
            tables, merged = _tables(study, _kept(study) & {*names}, merged if is_current else None)
        with study.without_syncing():
            save_judgements(study)
            keep_files(study, *tables)
        errors = []
        for name, table in tables.items():
            try:
                write_table(study.folder / name, table)
            except (OSError, files.InTheWayError) as error:
                errors.append(error)
        if errors:
            raise errors[0]
        if merged and merged.joined.pairs:
            tasks = dict.fromkeys(merged.columns["task"])
            write_default_plan(study.folder, tasks, has_choices="choice" in merged.measures)
    return merged


def keep_files(study: Study, *names: str) -> None:
    """Have `refresh_files` keep these files from now on, even if they lose all their rows."""
    if not set(names) <= set(study.settings.copies):
        with study.transaction():
            study.settings.copies = sorted({*study.settings.copies, *names})


def _kept(study: Study) -> set[str]:
    begun = {run.experiment for run in all_runs(study) if run.consented}
    is_due = {
        GAZE_FILE: count_trials(study),
        RESPONSES_FILE: has_service_trials(study, analysed=True),
        GAMES_FILE: has_games(study),
        RUNS_FILE: begun,
        ROUNDS_FILE: "cards" in begun,
    }
    return {*study.settings.copies, *filter(is_due.get, is_due)}


def _tables(
    study: Study, names: Collection[str], merged: Merged | None = None
) -> tuple[dict[str, _Table], Merged | None]:
    tables: dict[str, _Table] = {}
    if GAZE_FILE in names or RESPONSES_FILE in names:
        merged = merged or derive_responses(study)
        tables |= {GAZE_FILE: gaze_columns(merged.looks), RESPONSES_FILE: merged.columns}
    if GAMES_FILE in names:
        tables[GAMES_FILE] = game_columns(study)
    if RUNS_FILE in names or ROUNDS_FILE in names:
        from whichside.study.service.run_records import round_records, run_records

        for name, records in ((RUNS_FILE, run_records), (ROUNDS_FILE, round_records)):
            rows = list(records(study))
            header = dict.fromkeys(["participant", *(column for row in rows for column in row)])
            tables[name] = {column: [row.get(column) for row in rows] for column in header}
    return {name: table for name, table in tables.items() if name in names}, merged


def _clear_scratch(folder: Path) -> None:
    """Delete what killed commands left half-written. Nobody else is writing a copy now."""
    for path in folder.glob(".*.????????.part"):
        with suppress(OSError):
            is_copy = path.name[1:].rsplit(".", 2)[0] in (*LOOK_FILES, *RUN_FILES, PLAN_FILE)
            if is_copy or time.time() - path.stat().st_mtime > ABANDONED_S:
                path.unlink()


def _adopt_from_format_1(study: Study) -> None:
    """Format 1 left no receipts, so a file is its own if it says what the store says."""
    if not study.settings.copies_lack_receipts:
        return
    names = [name for name in LOOK_FILES + RUN_FILES if (study.folder / name).is_file()]
    for name, table in _tables(study, names)[0].items():
        with TemporaryDirectory() as scratch:
            write_table(Path(scratch, name), table)
            then, now = _rows(study.folder / name), _rows(Path(scratch, name))
        if says_the_same(then, now):
            files.adopt(study.folder / name)
            keep_files(study, name)
    study.settings.copies_lack_receipts = False


def _rows(path: Path) -> list[dict[str, str]]:
    with suppress(csv.Error), path.open(encoding="utf-8", errors="replace", newline="") as file:
        return list(csv.DictReader(file))
    return [{}]
