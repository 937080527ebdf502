"""A study's responses: a row for every measure of every analysed trial, derived afresh."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from whichside.errors import InputError
from whichside.plan.reading import read_plan
from whichside.scoring.faults import table_faults
from whichside.scoring.join import Choice, join
from whichside.scoring.merged import Merged
from whichside.scoring.mirroring import mirroring_faults
from whichside.scoring.trial_look import TrialLook
from whichside.scoring.values import LookingWindow, response_columns
from whichside.study.exclusions import idle_exclusions
from whichside.study.looks import current_looks
from whichside.study.store import Study, StudyOrFolder, opened
from whichside.study.store.choices import stored_choices
from whichside.study.store.exclusions import Exclusions

if TYPE_CHECKING:
    import pandas as pd

RESPONSES_FILE = "responses.csv"


def responses(study: StudyOrFolder, *, lenient: bool = False) -> "pd.DataFrame":
    """Return the table that `responses.csv` holds, as of now.

    Raises `InputError` while mirroring is unsettled or the tables do not fit. With `lenient`,
    the values concerned are empty instead, with that reason.
    """
    with opened(study) as study:
        merged = derive_responses(study)
    return (merged if lenient else merged.checked()).frame()


def derive_responses(study: Study) -> Merged:
    """Merge what the study holds. Never refuses: see `Merged.faults`."""
    with study.transaction(write=False):
        return merge_rows(study, current_looks(study), stored_choices(study))


def merge_rows(
    study: Study, looks: list[TrialLook], choices: Sequence[Choice], problems: Sequence[str] = ()
) -> Merged:
    """Merge rows that are at hand. `problems` were found in reading, and are listed with ours."""
    exclusions, coding = Exclusions(study), study.settings.coding
    joined = join(looks, choices, exclusions.reason, allow_unmatched=study.settings.allow_unmatched)
    faults = [*table_faults(looks, joined, problems), *mirroring_faults(looks)]
    try:
        planned = read_plan(study.folder).looking
        looking = LookingWindow(planned.window_ms, planned.max_unseen)
    except InputError as error:
        looking, faults = None, [*faults, str(error)]
    count_returns, idle = study.settings.count_returns, idle_exclusions(study)
    columns = response_columns(joined.pairs, coding, looking, count_returns=count_returns)
    in_force = [exclusion for exclusion in exclusions.all if exclusion not in idle]
    return Merged(columns, looks, joined, in_force, idle, coding, count_returns, faults)
