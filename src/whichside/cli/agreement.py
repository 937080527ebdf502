from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from whichside.cli._hand_codes import Coder, Codes, Fps, Labels, Left, Tier, hand_codes_from
from whichside.cli._options import Figures, Json, Overwrite, StudyFolder
from whichside.cli._output import next_step, note, print_json, show, write_figures
from whichside.errors import InputError
from whichside.files import check_free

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

    Gives percent agreement, Cohen's kappa, confusion tables and onset differences on the codes
    before adjudication, and the machine's error as the audit estimates it. Hand codes are only
    compared, never stored.
    """
    from whichside.report.agreement import agreement_section
    from whichside.study.copies import LOOK_FILES, RUN_FILES
    from whichside.study.review.agreement import study_agreement
    from whichside.study.review.follower import catch_up_files
    from whichside.study.store import Study
    from whichside.study.store.human_codes import HISTORY_COLUMNS, history
    from whichside.tables.writing import columns_of, write_table

    if export and export.resolve() in [
        (folder / name).resolve() for name in LOOK_FILES + RUN_FILES
    ]:
        raise InputError(f"{export} is one of the study's own tables; choose another name.")
    check_free([export] if export else [], overwrite=overwrite)
    with Study.open(folder) as study:
        hand_codes = hand_codes_from(study, codes, left, coder, tier, labels, fps)
        catch_up_files(study)
        result = study_agreement(study, hand_codes)
        if export is not None:
            write_table(export, columns_of(HISTORY_COLUMNS, history(study)), overwrite=overwrite)
            note(f"Wrote {export}.")
    if json:
        print_json(_as_json(result))
    else:
        show(agreement_section(result))
    if figures is not None:
        write_figures(agreement_section(result), figures)
    if result.n_disputed:
        next_step("review", folder, "--coder", "NAME", "--adjudicate")
    elif result.audit.n_waiting:
        next_step("review", folder, "--coder", "NAME")
    else:
        next_step("merge", folder, "--choices", "FILE")


def _as_json(result: "StudyAgreement") -> dict[str, Any]:
    from whichside.study.review.agreement import LOOKS

    data = asdict(result)
    data["pairs"] = [
        {"coders": pair.pop("coders"), **pair.pop("overall"), **pair} for pair in data["pairs"]
    ]
    return data | {"looks": LOOKS}
