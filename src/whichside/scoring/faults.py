"""Why trials and choices cannot be merged, or should be checked first, in words."""

from collections.abc import Sequence

from whichside.errors import InputError
from whichside.scoring.join import Join
from whichside.scoring.trial_look import TrialLook
from whichside.tables.keys import natural_order
from whichside.wording import shortlist

NO_TRIALS = (
    "The study does not know whose clip is which. Give a trials table with participant, task and "
    "target_side (--trials FILE, and --column YOURS=participant if its names differ), or a "
    "pattern of the file names, such as --pattern '{participant}_{task}_{target_side}'."
)
HOW_TO_MATCH = (
    "Names are never joined on a guess: correct them, or map them, as in --value "
    "participant:p1=P01 or --value task:false=FB. If some people or trials really are in one "
    "table only, give --allow-unmatched."
)


def table_faults(looks: list[TrialLook], joined: Join, problems: Sequence[str]) -> list[str]:
    if not any(look.participant and look.task for look in looks):
        return [NO_TRIALS]
    if found := [*problems, *joined.problems]:
        listing = InputError.listing("The trials and choices cannot be merged:", _mixed(found))
        return [f"{listing}\n{HOW_TO_MATCH}" if joined.has_unmatched else str(listing)]
    return [] if joined.pairs else ["No trial is left to merge: 'analyse' is false for all."]


def clock_doubt(looks: Sequence[TrialLook]) -> str:
    """Name those whose windows seem not to fit their recordings, if there are any."""
    if not (late := natural_order(k.participant for k in looks if k.machine.clock_may_be_off)):
        return ""
    return (
        f"The clock may be off for {shortlist(late)}: many of their windows open with the "
        "eyes already on a side, and those are not scored. Check their start_ms and "
        "offset_ms against the video with `whichside trace --study DIR`."
    )


def _mixed(problems: list[str]) -> list[str]:
    """Put the first few of each kind first, so that a flood of one kind hides no other."""
    seen: dict[str, int] = {}

    def turn(problem: str) -> int:
        kind = problem.partition(": ")[2].partition(" ")[0] + str("no choices" in problem)
        seen[kind] = seen.get(kind, -1) + 1
        return seen[kind] // 4

    return sorted(problems, key=turn)
