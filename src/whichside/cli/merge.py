import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from whichside.cli._options import Column, Json, StudyFolder, Value
from whichside.cli._output import next_step, note, print_json, show
from whichside.cli._study_options import Forget, Mirrored, Patterns, Trials


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large merge makes a million objects and no cycles; searching them wastes a tenth of it."""
    thresholds = gc.get_threshold()
    gc.set_threshold(0)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@_collector_paused()
def command(
    folder: StudyFolder,
    choices: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="The predictions: a table, a PsychoPy or jsPsych file, or a folder of them. "
            "Repeatable.  [default: those given last]",
        ),
    ] = None,
    trials: Trials = None,
    patterns: Patterns = None,
    mirrored: Mirrored = None,
    columns: Column = None,
    values: Value = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE", help="Read only these rows of the choices."),
    ] = None,
    forget: Forget = None,
    count_returns: Annotated[
        bool | None,
        typer.Option(
            "--count-returns/--no-count-returns",
            help="Count a return to the centre as a look that way.  [default: leave it empty]",
        ),
    ] = None,
    allow_unmatched: Annotated[
        bool | None,
        typer.Option(
            "--allow-unmatched/--no-allow-unmatched",
            help="Keep people and trials that are in one table only.  [default: stop]",
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Score gaze, and choices if there are any, as on or off target.

    Writes DIR/responses.csv, with a row for each measure of every trial. The study remembers the
    choices and every option; new choices replace the old. A merge that is refused changes nothing.
    """
    from whichside.report.flow import flow_section
    from whichside.study.merge.responses import RESPONSES_FILE
    from whichside.study.merging import merge_choices

    merged = merge_choices(
        folder,
        choices or (),
        trials=trials,
        patterns=patterns,
        mirrored=mirrored,
        columns=columns,
        values=values,
        where=where,
        forget=forget,
        count_returns=count_returns,
        allow_unmatched=allow_unmatched,
    )
    if json:
        print_json({"trials": len(merged.joined.pairs), "counts": merged.count_records()})
    else:
        show(flow_section(merged))
    note(f"\nWrote {folder / RESPONSES_FILE}.")
    if merged.n_uncoded:
        next_step("code", "VIDEOS", "--study", folder, why="as some clips are not coded yet")
    elif merged.n_doubtful:
        next_step("review", folder, "--coder", "NAME", why="to settle the doubtful clips")
    elif merged.n_doubtful_timelines and "choice" not in merged.measures:
        words = ("review", folder, "--coder", "NAME", "--time-course")
        next_step(*words, why="to settle the doubtful looking times")
    else:
        next_step("stats", "tests", folder)
