"""The study's choices: what each participant predicted."""

import json
from collections.abc import Iterable, Mapping
from itertools import batched, chain

from whichside.scoring.join import Choice
from whichside.study.store import Study

ROWS_PER_INSERT = 200  # twice as fast as one statement for each
_ROW = "(?, ?, ?, ?, ?, ?, ?, ?, ?)"


def store_choice(
    study: Study,
    participant: str,
    task: str,
    trial: str,
    side: str | None,
    extra: Mapping[str, object] | None = None,
) -> None:
    """Store or replace one answer given to the service. `extra` holds `certainty` and the like."""
    texts = {name: str(value) for name, value in (extra or {}).items() if value is not None}
    fields = (side, None, None, json.dumps(texts), "the service", "service")
    study.db.execute(f"REPLACE INTO choices VALUES {_ROW}", (participant, task, trial, *fields))


def replace_choices(study: Study, choices: Iterable[Choice]) -> None:
    """Put the lab's new choices in the place of its old ones. The service's stay."""
    study.db.execute("DELETE FROM choices WHERE origin = 'table'")
    for batch in batched(choices, ROWS_PER_INSERT):
        rows = ", ".join([_ROW] * len(batch))
        study.db.execute(f"INSERT INTO choices VALUES {rows}", list(chain.from_iterable(batch)))


def stored_choices(
    study: Study, origin: str | None = None, participant: str | None = None
) -> list[Choice]:
    whose = "" if participant is None else "AND participant = :participant"
    query = f"SELECT * FROM choices WHERE origin = ifnull(:origin, origin) {whose}"
    rows = study.db.execute(query, {"origin": origin, "participant": participant})
    return list(map(Choice._make, rows))
