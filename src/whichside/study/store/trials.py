"""The plan: who did what in each clip or window."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import cache
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from whichside.formats.trial import Trial
from whichside.study.store import Study

type Origin = Literal["table", "folder", "service"]


class Planned(NamedTuple):
    """As much of a stored trial as says where to find it on the footage."""

    markers_ms: Sequence[float]
    id: int
    origin: Origin
    clip: str
    start_ms: float | None
    end_ms: float | None
    offset_ms: float | None
    trial_end_ms: float | None
    participant: str
    task: str
    trial: str


_AS_JSON = ("markers_ms", "extra")
_NAMES = [*(each.name for each in fields(Trial) if each.name not in _AS_JSON), *_AS_JSON]
_COLUMNS, _VALUES = ", ".join(_NAMES), ", ".join("?" * len(_NAMES))


def add_trials(study: Study, trials: Iterable[Trial], origin: Origin) -> None:
    """Store trials. They have no footage until `link_trials` has run."""
    _insert(study, _rows(trials), origin)


def replace_trials(study: Study, trials: Iterable[Trial], origin: Origin) -> bool:
    """Make these the trials of that origin, and tell whether that changed anything.

    A trial whose clip, window and participant stay keeps its id, and so what is derived from it.
    """
    wanted = Counter(_rows(trials))
    stale: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for row in study.db.execute(f"SELECT id, {_COLUMNS} FROM trials WHERE origin = ?", (origin,)):
        if wanted[stored := row[1:]]:
            wanted[stored] -= 1
        else:
            stale[stored[:4]].append(row[0])
    amended, new = [], []
    for row in wanted.elements():
        if ids := stale.get(row[:4]):
            amended.append((*row, ids.pop()))
        else:
            new.append(row)
    gone = [(id_,) for ids in stale.values() for id_ in ids]
    study.db.executemany(f"UPDATE trials SET ({_COLUMNS}) = ({_VALUES}) WHERE id = ?", amended)
    study.db.executemany("DELETE FROM trials WHERE id = ?", gone)
    _insert(study, new, origin)
    return bool(stale or new)


def planned_trials(study: Study, participant: str | None = None) -> list[Planned]:
    where = "" if participant is None else "WHERE participant = :participant"
    query = f"SELECT {', '.join(Planned._fields)} FROM trials {where}"
    rows, read = study.db.execute(query, {"participant": participant}), cache(json.loads)
    return [Planned(read(row[0]), *row[1:]) for row in rows]


def linked_trials(study: Study, participant: str | None = None) -> Iterable[tuple[Any, ...]]:
    """Yield the leading fields of a `TrialLook` for every trial, by clip and window."""
    return study.db.execute(
        f"""SELECT t.id, ifnull(l.clip, t.clip), iif(l.trial_id, l.start_ms, t.start_ms),
                   iif(l.trial_id, l.end_ms, t.end_ms), participant, task, trial, target_side,
                   known_side, analyse, extra, place, origin, ifnull(mirrored, :mirrored),
                   segment, track, ifnull(cause, 'file missing'), ifnull(reason, '')
            FROM trials t LEFT JOIN links l ON l.trial_id = t.id
            {"" if participant is None else "WHERE participant = :participant"}
            ORDER BY 2, 3, 4, participant, task, trial""",
        {"participant": participant, "mirrored": study.settings.mirrored},
    )


def count_trials(study: Study) -> int:
    return study.db.execute("SELECT count(*) FROM trials").fetchone()[0]


def has_service_trials(study: Study, *, analysed: bool = False) -> bool:
    query = "SELECT 1 FROM trials WHERE origin = 'service' AND analyse >= ?"
    return bool(study.db.execute(query, (analysed,)).fetchone())


def table_values(study: Study, table: Literal["trials", "choices"], column: str) -> set[str]:
    """Return the distinct texts of a column, in the rows that came from the lab's table."""
    query = f"SELECT DISTINCT {column} FROM {table} WHERE origin = 'table'"
    return {text for (text,) in study.db.execute(query) if text}


def participants(study: Study) -> set[str]:
    """Return everyone who has a trial, a choice, a game or a link to an experiment."""
    tables = ("trials", "choices", "game_trials", "runs")
    rows = study.db.execute(" UNION ".join(f"SELECT participant FROM {name}" for name in tables))
    return {name for (name,) in rows if name}


def trials_mirrored_otherwise(study: Study, mirrored: bool | None) -> list[str]:
    """Return the places of the trials whose own `mirrored` says the opposite."""
    rows = study.db.execute(
        """SELECT iif(origin = 'service', participant || ', posted to ' || place, place) FROM trials
           WHERE mirrored != ?
             AND participant NOT IN (SELECT participant FROM declared_mirroring)""",
        (mirrored,),
    )
    return list(dict.fromkeys(place for (place,) in rows))


def declare_mirroring(study: Study, participant: str, mirrored: bool | None) -> None:
    """Take the lab's word for one participant, above all else. None takes it back."""
    with study.transaction() as db:
        db.execute("DELETE FROM declared_mirroring WHERE participant = ?", (participant,))
        if mirrored is not None:
            db.execute("INSERT INTO declared_mirroring VALUES (?, ?)", (participant, mirrored))


def declared_mirroring(study: Study) -> dict[str, bool]:
    return {name: bool(m) for name, m in study.db.execute("SELECT * FROM declared_mirroring")}


def _rows(trials: Iterable[Trial]) -> Iterable[tuple[object, ...]]:
    plain, as_list = attrgetter(*_NAMES[: -len(_AS_JSON)]), cache(json.dumps)
    as_object = cache(lambda items: json.dumps(dict(items)))
    return ((*plain(t), as_list(t.markers_ms), as_object(tuple(t.extra.items()))) for t in trials)


def _insert(study: Study, rows: Iterable[tuple[object, ...]], origin: Origin) -> None:
    query = f"INSERT INTO trials ({_COLUMNS}, origin) VALUES ({_VALUES}, '{origin}')"
    study.db.executemany(query, rows)
