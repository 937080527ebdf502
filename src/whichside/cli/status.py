from typing import TYPE_CHECKING

from whichside.cli._options import Json, StudyFolder
from whichside.cli._output import next_step, print_json, show
from whichside.cli._study_output import note_faults

if TYPE_CHECKING:
    from whichside.study.status import Status


def command(folder: StudyFolder, json: Json = False) -> None:
    """Show where a study stands, and what to do next.

    Counts what is coded, doubtful, excluded and lost, lists the options that the study remembers,
    and says why a merge would be refused. Changes nothing.
    """
    from whichside.report.status import status_section
    from whichside.study.status import study_status

    state = study_status(folder)
    if json:
        print_json(state.as_json())
    else:
        show(status_section(state))
        note_faults(state.faults)
    next_step(*_next_command(state))


def _next_command(state: "Status") -> list[object]:
    folder, merged = state.folder, state.merged
    if not merged.looks and state.n_players:
        return ["tom", "analyse", folder]
    if not merged.looks or merged.n_uncoded:
        return ["code", state.videos or "VIDEOS", "--study", folder]
    if merged.n_doubtful:
        return ["review", folder, "--coder", "NAME"]
    if state.faults or not state.has_responses:
        return ["merge", folder]
    return ["report", folder]
