"""A study's responses, with all that they were made from."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from whichside.errors import InputError
from whichside.gaze.codes import Settings
from whichside.scoring.exclusions import Exclusion
from whichside.scoring.join import Join
from whichside.scoring.trial_look import AWAITING_REVIEW, NOT_CODED, TrialLook
from whichside.scoring.values import NUMBERS

if TYPE_CHECKING:
    import pandas as pd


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

    def mirroring_counts(self) -> dict[str, int]:
        """Count participants, or clips that have none, by what is known of their mirroring."""
        names = {True: "mirrored", False: "not mirrored", None: "unknown"}
        states = {(look.participant or look.clip, look.mirrored) for look in self.looks}
        return dict(
            Counter(names[None if m is None else bool(m)] for _, m in sorted(states, key=str))
        )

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
        frame.attrs["source"] = "responses.csv"
        return frame
