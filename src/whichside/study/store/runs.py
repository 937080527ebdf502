"""What the service stores: runs, which are sessions of an experiment, and posted clips."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from whichside.study.store import Study

if TYPE_CHECKING:
    from whichside.tasks.experiments import ExperimentName
    from whichside.tasks.steps import Fields, Step


@dataclass
class Run:
    id: int
    key: str
    participant: str
    experiment: "ExperimentName"
    position: int
    n_asked: int
    n_correct: int
    n_steps: int | None
    cell: str | None
    consented: str | None
    finished: str | None
    visit: str
    terms: str

    @property
    def progress(self) -> float:
        return self.position / (self.n_steps - 1) if self.n_steps else 0.0


@dataclass(frozen=True)
class StoredStep:
    number: int
    step: "Step"
    answer: "Fields | None"
    outcome: "Fields | None"
    resumed: int


class Posted(NamedTuple):
    """A clip that came through the HTTP API."""

    participant: str
    task: str
    trial: str
    clip: str
    is_pending: bool


CARD_GAME, HTTP_API = "the card game", "the HTTP API"  # the `place` of the service's trials
_RUNS = f"SELECT {', '.join(Run.__dataclass_fields__)} FROM runs"


def add_run(study: Study, key: str, participant: str, experiment: str) -> None:
    query = "INSERT INTO runs (key, participant, experiment) VALUES (?, ?, ?)"
    study.db.execute(query, (key, participant, experiment))


def run_with_key(study: Study, key: str) -> Run | None:
    row = study.db.execute(f"{_RUNS} WHERE key = ?", (key,)).fetchone()
    return row and Run(*row)


def all_runs(study: Study, participant: str | None = None) -> list[Run]:
    query = f"{_RUNS} WHERE participant = ifnull(?, participant) ORDER BY id"
    return [Run(*row) for row in study.db.execute(query, (participant,))]


def cells_taken(study: Study, experiment: str) -> list[str]:
    rows = study.db.execute(
        """SELECT cell FROM runs WHERE experiment = ? AND participant NOT IN
               (SELECT participant FROM exclusions WHERE task = '')""",
        (experiment,),
    )
    return [cell for (cell,) in rows]


def begin_run(study: Study, run: Run, seed: int, settings: str, steps: "Sequence[Step]") -> None:
    study.db.execute(
        "UPDATE runs SET n_steps = ?, cell = ?, seed = ?, settings = ?, consented = ? WHERE id = ?",
        (len(steps), run.cell, seed, settings, run.consented, run.id),
    )
    study.db.executemany(
        "INSERT INTO steps (run, number, kind, shown, hidden) VALUES (?, ?, ?, ?, ?)",
        (
            (run.id, number, step.kind, json.dumps(step.shown), json.dumps(step.hidden))
            for number, step in enumerate(steps)
        ),
    )


def save_progress(study: Study, run: Run) -> None:
    study.db.execute(
        """UPDATE runs SET (position, n_asked, n_correct, finished, visit, terms)
               = (:position, :n_asked, :n_correct, :finished, :visit, :terms) WHERE id = :id""",
        vars(run),
    )


def stored_steps(study: Study, run: Run, first: int, last: int) -> list[StoredStep]:
    from whichside.tasks.steps import Step  # a study without runs never loads their rules

    rows = study.db.execute(
        """SELECT number, kind, shown, hidden, ifnull(answer, 'null'), ifnull(outcome, 'null'),
                  resumed
           FROM steps WHERE run = ? AND number BETWEEN ? AND ? ORDER BY number""",
        (run.id, first, last),
    )
    load = json.loads
    return [
        StoredStep(number, Step(kind, load(shown), load(hidden)), load(answer), load(outcome), n)
        for number, kind, shown, hidden, answer, outcome, n in rows
    ]


def stored_step(study: Study, run: Run, number: int) -> StoredStep:
    return stored_steps(study, run, number, number)[0]


def update_step(study: Study, run: Run, **columns: "Fields") -> None:
    """Store the current step's `answer`, `outcome` or `hidden`."""
    changes = ", ".join(f"{name} = ?" for name in columns)
    study.db.execute(
        f"UPDATE steps SET {changes} WHERE run = ? AND number = ?",
        (*map(json.dumps, columns.values()), run.id, run.position),
    )


def count_resumptions(study: Study, run: Run, number: int, count: int) -> None:
    query = "UPDATE steps SET resumed = resumed + ? WHERE run = ? AND number = ?"
    study.db.execute(query, (count, run.id, number))


def clips_awaited(study: Study, participant: str) -> list[str]:
    """Return the clips of a participant's card game that were recorded and have not arrived."""
    query = """SELECT clip FROM trials WHERE participant = ? AND place = ?
               AND clip NOT IN (SELECT clip FROM files)"""
    return [clip for (clip,) in study.db.execute(query, (participant, CARD_GAME))]


def add_upload(study: Study, clip_id: str, participant: str, clip: str) -> None:
    study.db.execute("INSERT INTO uploads VALUES (?, ?, ?)", (clip_id, participant, clip))


def stored_upload(study: Study, clip_id: str) -> Posted | None:
    row = study.db.execute(
        """SELECT participant, task, trial, t.clip, ifnull(cause, '') = '' AND track IS NULL
           FROM uploads JOIN trials t USING (participant, clip) LEFT JOIN links ON trial_id = t.id
           WHERE uploads.id = ?""",
        (clip_id,),
    ).fetchone()
    return row and Posted._make(row)


def delete_upload(study: Study, posted: Posted) -> None:
    """Forget a posted trial and its choice. What people coded of its clip stays, as history."""
    for rows in (
        """choices WHERE (participant, task, trial) = (:participant, :task, :trial)
           AND origin = 'service'""",
        "trials WHERE (participant, clip) = (:participant, :clip)",
        "uploads WHERE clip = :clip",
        "files WHERE clip = :clip",
    ):
        study.db.execute(f"DELETE FROM {rows}", posted._asdict())
