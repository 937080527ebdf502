from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whichside.cli._hand_codes import Coder, Codes, Fps, Labels, Left, Tier
from whichside.cli._options import Figures, Json, Overwrite, StudyFolder
from whichside.cli._output import next_step, note, present

if TYPE_CHECKING:
    from whichside.study.review.agreement import StudyAgreement


def command(
    folder: StudyFolder,
    codes: Codes = None,
    left: Left = None,
    coder: Coder = None,
    tier: Tier = None,
    labels: Labels = None,
    fps: Fps = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write every answer, undo and note to this CSV file."),
    ] = None,
    figures: Figures = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Say how well coders agree with each other and with the machine.

    Compares first looks clip by clip, and time courses frame by frame and switch by switch, as
    they were before adjudication, and estimates the machine's error from the audit. Hand codes
    given here are only compared, never stored.
    """
    from whichside.api.agreement import agreement_json, coder_agreement
    from whichside.report.agreement import agreement_section

    result = coder_agreement(
        folder,
        codes,
        left=left and left.value,
        coder=coder,
        tier=tier,
        labels=labels or (),
        fps=fps,
        export=export,
        overwrite=overwrite,
    )
    if export is not None:
        note(f"Wrote {export}.")
    present(
        lambda: agreement_section(result),
        lambda: agreement_json(result),
        "",
        figures,
        json,
        overwrite,
    )
    _advise(folder, result)


def _advise(folder: Path, result: "StudyAgreement") -> None:
    review = "review", folder, "--coder", "NAME"
    looks, timelines = result.effort, result.timeline_effort
    if looks.n_unpaired or looks.n_disputed or looks.n_slips:
        next_step(*review, "--adjudicate")
    elif timelines.n_unpaired or timelines.n_disputed:
        next_step(*review, "--time-course", "--adjudicate")
    elif timelines.n_answers and result.timeline_audit.n_waiting:
        next_step(*review, "--time-course")
    elif result.audit.n_waiting and (looks.n_answers or not result.timeline_pairs):
        next_step(*review)
    else:
        next_step("merge", folder, "--choices", "FILE")
