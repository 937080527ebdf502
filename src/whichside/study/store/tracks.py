"""What the machine saw, and its judgements of that, which are only a cache."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from whichside.study.store import Study

type Reach = tuple[float, float]  # the start and end of a track, in ms

_START, _KEY = "(content, start_ms) = (?, ?)", "(content, start_ms, face, end_ms) = (?, ?, ?, ?)"
_STORE = "REPLACE INTO tracks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"


class Untracked(NamedTuple):
    content: str
    clip: str
    start_ms: float
    end_ms: float


def untracked(study: Study, version: str, *, retry: bool) -> list[Untracked]:
    """Return the stretches of video at hand that this version of the coder has yet to read."""
    rows = study.db.execute(
        """SELECT s.content, min(clip), s.start_ms, reach_ms
           FROM links l JOIN segments s ON s.id = l.segment LEFT JOIN tracks k ON k.id = l.track
           WHERE cause = '' AND reach_ms IS NOT NULL
             AND (k.end_ms IS NOT reach_ms OR version != ? OR (? AND failure != ''))
           GROUP BY 1, 3, 4""",
        (version, retry),
    )
    return list(map(Untracked._make, rows))


def store_tracks(
    study: Study, content: str, face: str, version: str, tracks: Mapping[Reach, bytes | str]
) -> None:
    """Store each track's bytes, or the words of a failure, which never replaces a track.

    Footage that a withdrawal has just removed gets none.
    """
    with study.transaction() as db:
        for (start_ms, end_ms), track in tracks.items():
            key = (content, start_ms, face, end_ms)
            if not db.execute(f"SELECT 1 FROM segments WHERE {_START}", key[:2]).fetchone():
                continue
            query = f"SELECT version FROM tracks WHERE {_KEY} AND failure = ''"
            held = db.execute(query, key).fetchone()
            if isinstance(track, bytes) and held != (version,):
                db.execute(_STORE, (*key, version, "", track))
            elif not held:
                db.execute(_STORE, (*key, version, track, None))
        attach_tracks(study, content)


def attach_tracks(study: Study, content: str | None = None) -> None:
    """Give each link the track of its own reach or, failing that, the shortest that covers it."""
    same = "FROM tracks k WHERE (k.content, k.start_ms, face) = (s.content, s.start_ms, :face)"
    best = f"""ifnull((SELECT id {same} AND k.end_ms = reach_ms),
                      (SELECT id {same} AND k.end_ms >= s.end_ms ORDER BY k.end_ms))"""
    study.db.execute(
        f"""UPDATE links SET track = {best} FROM segments s
            WHERE s.id = segment AND track IS NOT {best}
            {"" if content is None else "AND s.content = :content"}""",
        {"face": study.settings.coding.face, "content": content},
    )


def stored_tracks(study: Study, ids: Iterable[int | None]) -> dict[int | None, bytes | str]:
    """Return each track's bytes, or the words of its failure."""
    query = """SELECT id, ifnull(data, failure) FROM tracks
               WHERE id IN (SELECT value FROM json_each(?))"""
    return dict(study.db.execute(query, (json.dumps(list(ids)),)))


def former_codes(study: Study) -> dict[int | None, tuple[Any, ...]]:
    """Return, by segment, format 1's codes that answer the question which is asked now."""
    coding = study.settings.coding
    rows = study.db.execute(
        """SELECT segment, look, onset_ms, confidence, status, reason, cause, start, landing
           FROM former_codes WHERE rule = ? AND min_degrees IS nullif(?, 4) AND ? = 'largest'
           ORDER BY rowid""",
        (coding.rule, coding.min_degrees, coding.face),
    )
    return {row[0]: row[1:] for row in rows}


def cached_judgements(study: Study, first_trial: int | None = None) -> dict[str, str]:
    """Return the judgements by their digests: of every sitting, or of one."""
    where = "" if first_trial is None else f"WHERE first_trial = {first_trial:d}"
    stored = dict(study.db.execute(f"SELECT digest, judgement FROM judgements {where}"))
    return stored | dict(study.unsaved_judgements.values())


def keep_judgement(study: Study, first_trial: int, digest: str, judgement: str) -> None:
    """Hold a judgement in memory until `save_judgements`, so that reading never needs to write."""
    study.unsaved_judgements[first_trial] = digest, judgement


def save_judgements(study: Study) -> None:
    if study.unsaved_judgements:
        rows = [(*kept, first_trial) for first_trial, kept in study.unsaved_judgements.items()]
        with study.transaction() as db:
            db.executemany("REPLACE INTO judgements SELECT id, ?, ? FROM trials WHERE id = ?", rows)
        study.unsaved_judgements.clear()
