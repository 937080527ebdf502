"""The trials of hide-and-seek: those played in the service, and any stored from a table."""

import json
from typing import Any

from whichside.study.store import Study

COLUMNS = (
    *("participant", "condition", "opponent", "trial", "role", "choice", "opponent_choice"),
    *("game", "rt_ms"),
)


def game_trials(study: Study) -> list[tuple[Any, ...]]:
    """Return the `COLUMNS` of every trial, and then its further columns as JSON."""
    return study.db.execute(
        f"""SELECT {", ".join(COLUMNS)}, extra FROM game_trials
            ORDER BY participant, length(game), game, condition, opponent, trial"""
    ).fetchall()


def has_games(study: Study) -> bool:
    return study.db.execute("SELECT 1 FROM game_trials").fetchone() is not None


def players(study: Study) -> set[str]:
    return {name for (name,) in study.db.execute("SELECT DISTINCT participant FROM game_trials")}


def conditions_played(study: Study, participant: str) -> list[str]:
    """Return the condition of each of a participant's trials."""
    query = "SELECT condition FROM game_trials WHERE participant = ?"
    return [condition for (condition,) in study.db.execute(query, (participant,))]


def delete_games_from_tables(study: Study) -> None:
    study.db.execute("DELETE FROM game_trials WHERE run IS NULL")


def add_game_trial(study: Study, run: int | None, row: dict[str, Any]) -> None:
    row = {"game": "", "rt_ms": None} | row
    extra = json.dumps({name: value for name, value in row.items() if name not in COLUMNS})
    study.db.execute(
        f"""INSERT INTO game_trials (run, extra, {", ".join(COLUMNS)})
            VALUES (?, ?{", ?" * len(COLUMNS)})""",
        (run, extra, *(row[name] for name in COLUMNS)),
    )


def choices_so_far(
    study: Study, participant: str, game: int
) -> tuple[list[int | None], list[int | None]]:
    """The opponent's and the participant's choices in one game of a run."""
    rows = study.db.execute(
        """SELECT opponent_choice, choice FROM game_trials
           WHERE participant = ? AND game = ? ORDER BY condition, opponent, trial""",
        (participant, game),
    ).fetchall()
    return [row[0] for row in rows], [row[1] for row in rows]
