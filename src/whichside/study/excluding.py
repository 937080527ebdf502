"""The jobs of `exclude` and `include`."""

from whichside.scoring.exclusions import Exclusion
from whichside.study.copies import check_files, refresh_files
from whichside.study.exclusions import add_exclusion, remove_exclusion
from whichside.study.store import StudyOrFolder, opened


def exclude(
    study: StudyOrFolder, participant: str, reason: str, task: str = "", trial: str | int = ""
) -> int:
    """Leave a participant, a task of theirs or one trial out, and return how many trials that is.

    Nothing is deleted: the responses keep their rows, empty, and `include` undoes it.
    """
    with opened(study) as study:
        check_files(study)
        names = str(participant), str(task), str(trial)
        covered = add_exclusion(study, Exclusion(*names, reason.strip()))
        refresh_files(study)
    return covered


def include(
    study: StudyOrFolder, participant: str, task: str = "", trial: str | int = ""
) -> list[Exclusion]:
    """Undo the exclusion made with these very names, and return the participant's other ones."""
    with opened(study) as study:
        check_files(study)
        remaining = remove_exclusion(study, Exclusion(str(participant), str(task), str(trial), ""))
        refresh_files(study)
    return remaining
