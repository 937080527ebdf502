import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whichside.cli._options import StudyFolder
from whichside.cli._output import next_step, note
from whichside.cli._study_options import Participant
from whichside.errors import InputError
from whichside.report.apa import count
from whichside.report.plain import printable
from whichside.wording import listed

if TYPE_CHECKING:
    from whichside.study.withdrawal.erasing import Withdrawal


def command(
    folder: StudyFolder,
    participant: Participant,
    yes: Annotated[
        bool, typer.Option("--yes", help="Do not ask. Needed where there is no terminal.")
    ] = False,
) -> None:
    """Remove all that the study holds of a participant, for good.

    Their trials, codes, choices and games go, with their history, and no rerun brings them back.
    Video files are listed for you to delete. To leave someone out reversibly, use 'exclude'.
    """
    from whichside.study.withdrawal.erasing import preview_withdrawal, withdraw

    if not yes:
        _confirm(participant, preview_withdrawal(folder, participant))
    done = withdraw(folder, participant)
    print(printable(f"Withdrew {participant}: removed {_extent(done)}."))
    _list("Delete these videos yourself. The study will not list them again:", done.videos)
    _list("These videos show them, but hold other people's trials too:", done.shared_videos)
    _list("These exports still hold their data. Delete them and export again:", done.stale_exports)
    _list("Check these files in the study's folder, which mention or may show them:", done.mentions)
    if done.namesakes:
        note(f"\nNot withdrawn, though the name is near: {listed(done.namesakes)}.")
    note("\nRemove them too from your own tables, from figures of 'whichside trace', and backups.")
    if done.deleted:
        next_step("report", folder, why="as the old report and figures were deleted")
    else:
        next_step("status", folder)


def _confirm(participant: str, preview: "Withdrawal") -> None:
    warning = f"Withdrawing {participant} removes {_extent(preview)}. It cannot be undone."
    if not (sys.stdin and sys.stdin.isatty()):
        raise InputError(f"{warning} Nothing has been removed: give --yes to go ahead.")
    note(warning)
    answer = typer.prompt("Type their name to go ahead", "", show_default=False, err=True)
    if answer.strip() != participant:
        raise InputError("That is not their name. Nothing has been removed.")


def _extent(withdrawal: "Withdrawal") -> str:
    parts = [
        count(withdrawal.n_trials, "trial"),
        count(withdrawal.n_choices, "choice"),
        *([count(withdrawal.n_game_trials, "game trial")] if withdrawal.n_game_trials else []),
        f"the codes of {count(len(withdrawal.videos) + len(withdrawal.shared_videos), 'video')}",
    ]
    return listed(parts)


def _list(heading: str, paths: Sequence[Path]) -> None:
    if paths:
        print(printable("\n".join([f"\n{heading}", *(f"  {path}" for path in paths)])))
