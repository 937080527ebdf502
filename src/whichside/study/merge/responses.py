"""A study's responses: a row for every measure of every analysed trial, derived afresh."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from whichside.errors import InputError
from whichside.gaze.codes import Settings
from whichside.plan.reading import read_plan
from whichside.scoring.faults import table_faults
from whichside.scoring.join import Choice, Join, join
from whichside.scoring.mirroring import mirroring_faults
from whichside.scoring.trial_look import AWAITING_REVIEW, NOT_CODED, TrialLook
from whichside.scoring.values import NUMBERS, LookingWindow, response_columns
from whichside.study.exclusions import idle_exclusions
from whichside.study.looks import current_looks
from whichside.study.store import Study, StudyOrFolder, opened
from whichside.study.store.choices import stored_choices
from whichside.study.store.exclusions import Exclusion, Exclusions

if TYPE_CHECKING:
    import pandas as pd

RESPONSES_FILE = "responses.csv"


@dataclass(frozen=True, repr=False)
class Merged:
    """The responses by column, and what they were made from.

    `faults` are paragraphs that say why they may not be used; a value that one touches is empty.
    """

    columns: dict[str, list[Any]]
    looks: list[TrialLook]
    joined: Join
    exclusions: list[Exclusion]
    idle_exclusions: list[Exclusion]
    coding: Settings
    count_returns: bool
    faults: list[str]
    revision: object = None  # the store's, when they were derived

    @property
    def measures(self) -> list[str]:
        """Each trial's rows. A study with no choices has only "gaze"."""
        return list(dict.fromkeys(self.columns["measure"][:2]))

    def checked(self) -> "Merged":
        if self.faults:
            raise InputError("\n\n".join(self.faults))
        return self

    def counts(self) -> Counter[tuple[str, str, str]]:
        """Count rows by task, measure and reason, which is "" for those that have a value."""
        task, measure, reason = (self.columns[name] for name in ("task", "measure", "reason"))
        return Counter(zip(task, measure, reason, strict=True))

    def count_records(self) -> list[dict[str, str | int]]:
        return [
            {"task": task, "measure": measure, "reason": reason, "n": n}
            for (task, measure, reason), n in sorted(self.counts().items())
        ]

    @property
    def n_uncoded(self) -> int:
        return sum(look.cause == NOT_CODED for look in self.looks)

    @property
    def n_doubtful(self) -> int:
        """Count the clips that a person has yet to settle."""
        return sum(
            look.status == "review" and look.cause != NOT_CODED and not look.excluded
            for look in self.looks
        )

    @property
    def n_doubtful_timelines(self) -> int:
        return self.columns["looking_reason"].count(AWAITING_REVIEW)

    def frame(self) -> "pd.DataFrame":
        """Return numbers as floats and the rest as text, with NaN for a missing value."""
        import pandas as pd

        def column(name: str, values: list[Any]) -> pd.Series:
            numeric = name in NUMBERS or float in set(map(type, values))
            return pd.Series(values, dtype=float if numeric else "str")

        frame = pd.DataFrame({name: column(name, values) for name, values in self.columns.items()})
        frame.index += 2  # the row numbers of the file
        frame.attrs["source"] = RESPONSES_FILE
        return frame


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
