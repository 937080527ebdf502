from typing import Annotated

import typer

from whichside.cli._options import StudyFolder
from whichside.cli._output import next_step
from whichside.cli._study_options import Participant, Task, TrialNumber


def command(
    folder: StudyFolder,
    participant: Participant,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the report.")],
    task: Task = "",
    trial: TrialNumber = "",
) -> None:
    """Leave a participant, a task of theirs or a trial out of the analysis.

    Nothing is deleted: the rows stay in responses.csv, empty, and 'whichside include' undoes it.
    """
    from whichside.report.apa import count
    from whichside.report.plain import printable
    from whichside.study.excluding import exclude
    from whichside.tables.keys import describe

    covered = exclude(folder, participant, reason, task, trial)
    print(printable(f"Excluded {describe(participant, task, trial)} ({count(covered, 'trial')})."))
    next_step("status", folder)
