"""Remove a participant's rows for good, and remember whom not to take in again, by no name."""

import hmac
import json
import sqlite3
from collections.abc import Callable, Collection
from typing import Literal

from whichside.study.store import Study
from whichside.tables.names import is_distinctive, names_in

type Kind = Literal["participant", "clip", "content", "link"]


class Withdrawn:
    """A set of withdrawn things: ``("participant", "P07") in Withdrawn(study)``."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._key = study.settings.secret.encode()
        self._digests = {digest for (digest,) in study.db.execute("SELECT digest FROM withdrawn")}

    def __contains__(self, thing: tuple[Kind, str | None]) -> bool:
        kind, name = thing
        return bool(self._digests and name) and self._digest(kind, name or "") in self._digests

    def is_named_in(self, file_name: str) -> bool:
        """Tell whether a file's name spells out a withdrawn participant's, in any letter case."""
        return bool(self._digests) and any(
            ("participant", name) in self or self._digest("word", name.casefold()) in self._digests
            for name in filter(is_distinctive, names_in(file_name))
        )

    def add(self, kind: Kind | Literal["word"], name: str) -> None:
        digest = self._digest(kind, name)
        self._study.db.execute("INSERT OR IGNORE INTO withdrawn VALUES (?)", (digest,))
        self._digests.add(digest)

    def _digest(self, kind: str, name: str) -> str:
        return hmac.digest(self._key, f"{kind}:{name}".encode(), "sha256").hex()


def count_rows(study: Study, participant: str) -> dict[str, int]:
    """Count a participant's rows in each table that has any."""
    query = "SELECT count(*) FROM {} WHERE participant = ?"
    return {
        table: n
        for table in _participant_tables(study)
        if (n := study.db.execute(query.format(table), (participant,)).fetchone()[0])
    }


def delete_participant(study: Study, participant: str) -> None:
    for table in _participant_tables(study):
        study.db.execute(f"DELETE FROM {table} WHERE participant = ?", (participant,))


def delete_footage(study: Study, clips: Collection[str], segments: Collection[int]) -> None:
    """Forget files and segments, with their trials, codes, tracks and markers."""
    among = "IN (SELECT value FROM json_each(:{}))".format
    for statement in (
        f"trials WHERE id IN (SELECT trial_id FROM links WHERE clip {among('clips')})",
        f"placements WHERE clip {among('clips')}",
        f"files WHERE clip {among('clips')}",
        f"segments WHERE id {among('segments')}",
        "tracks WHERE (content, start_ms) NOT IN (SELECT content, start_ms FROM segments)",
        "markers WHERE content NOT IN (SELECT content FROM files WHERE content IS NOT NULL)",
    ):
        values = {"clips": json.dumps(list(clips)), "segments": json.dumps(list(segments))}
        study.db.execute(f"DELETE FROM {statement}", values)


def redact(study: Study, redacted: Callable[[str], str]) -> None:
    """Rewrite what people wrote about others, which is otherwise kept."""
    study.db.create_function("redacted", 1, redacted)
    study.db.execute("UPDATE exclusions SET reason = redacted(reason)")
    study.db.execute("UPDATE human_codes SET note = redacted(note) WHERE note != ''")


def scrub(study: Study) -> None:
    """Rebuild the file without its free pages, and empty the journal."""
    study.db.execute("VACUUM")
    is_busy, *_ = study.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise sqlite3.OperationalError("a reader keeps the journal from being emptied")


def _participant_tables(study: Study) -> list[str]:
    rows = study.db.execute(
        """SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c
           WHERE t.type = 'table' AND c.name = 'participant'"""
    )
    return [name for (name,) in rows]
