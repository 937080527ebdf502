from whichside.cli._options import StudyFolder
from whichside.cli._output import next_step
from whichside.cli._study_options import Participant, Task, TrialNumber


def command(
    folder: StudyFolder, participant: Participant, task: Task = "", trial: TrialNumber = ""
) -> None:
    """Undo an exclusion.

    Give the same participant, task and trial as to 'whichside exclude'.
    """
    from whichside.report.plain import printable
    from whichside.study.excluding import include
    from whichside.tables.keys import describe

    remaining = include(folder, participant, task, trial)
    print(printable(f"The exclusion of {describe(participant, task, trial)} is undone."))
    for exclusion in remaining:
        print(printable(f"Still excluded: {exclusion} ({exclusion.reason})."))
    next_step("status", folder)
