"""Who and what is left out of the analysis."""

from collections.abc import Iterable

from whichside.scoring.exclusions import Exclusion, scopes_of
from whichside.study.store import Study
from whichside.tables.keys import key_of

IN_THE_TABLE = "marked 'exclude' in the trials table"


class Exclusions:
    """A study's exclusions, those of its trials table included, for looking up many trials."""

    def __init__(self, study: Study) -> None:
        rows = study.db.execute(
            """SELECT * FROM exclusions UNION ALL SELECT participant, task, trial, ? FROM trials t
               WHERE exclude AND participant != '' AND task != '' AND (analyse OR NOT EXISTS (
                   SELECT 1 FROM trials retake WHERE analyse AND t.trial IN ('', trial)
                   AND (participant, task) = (t.participant, t.task)
               ))""",
            (IN_THE_TABLE,),
        )
        # With ORDER BY, SQLite would walk through all trials and not just the marked ones.
        self.all = sorted(map(Exclusion._make, rows), key=lambda each: each[:3])
        self._reasons = {exclusion.key: exclusion.reason for exclusion in self.all}
        self._participants = {exclusion.participant for exclusion in self.all}

    def reason(self, participant: str, task: str = "", trial: str = "") -> str:
        """Return why a trial is excluded, or "" if it is not."""
        if participant not in self._participants:
            return ""
        scopes = scopes_of(key_of(participant, task, trial))
        return next(filter(None, map(self._reasons.get, scopes)), "")


def store_exclusions(study: Study, new: Iterable[Exclusion], gone: Iterable[Exclusion]) -> None:
    query = "DELETE FROM exclusions WHERE (participant, task, trial, reason) = (?, ?, ?, ?)"
    study.db.executemany(query, gone)
    study.db.executemany("INSERT OR IGNORE INTO exclusions VALUES (?, ?, ?, ?)", new)
