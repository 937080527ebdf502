"""The video files that the study knows, and where each trial lies on them."""

import json
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from whichside.study.store import Study
from whichside.study.store.tracks import attach_tracks


class File(NamedTuple):
    """`recorded` files lie in the study's own folder. A deleted file's `stamp` is ""."""

    recorded: bool
    stamp: str
    content: str | None


class Segment(NamedTuple):
    """A video's content, and a window as resolved."""

    content: str
    start_ms: float
    end_ms: float


class Link(NamedTuple):
    """Where a trial is. `cause` says why no track can be made of it now, if so."""

    clip: str
    start_ms: float | None
    end_ms: float | None
    reach_ms: float | None = None
    cause: str = ""
    reason: str = ""
    segment: int | None = None


class Placement(NamedTuple):
    segment: int | None
    clip: str
    participant: str
    task: str
    trial: str


def stored_files(study: Study) -> dict[str, File]:
    return {row[0]: File._make(row[1:]) for row in study.db.execute("SELECT * FROM files")}


def stored_file(study: Study, clip: str) -> File | None:
    row = study.db.execute("SELECT * FROM files WHERE clip = ?", (clip,)).fetchone()
    return row and File._make(row[1:])


def some_clips(study: Study) -> list[str]:
    """Return a few of the lab's files, by which to know their folder."""
    rows = study.db.execute("SELECT clip FROM files WHERE NOT recorded AND stamp != '' LIMIT 20")
    return [clip for (clip,) in rows]


def store_files(study: Study, files: Mapping[str, File], gone: Collection[str] = ()) -> None:
    study.db.executemany("DELETE FROM files WHERE clip = ?", [(clip,) for clip in gone])
    rows = [(clip, *file) for clip, file in files.items()]
    study.db.executemany("REPLACE INTO files VALUES (?, ?, ?, ?)", rows)


def coded_contents(study: Study) -> set[str]:
    """Return the contents of which the study holds a track or a code."""
    rows = study.db.execute(
        """SELECT content FROM tracks WHERE failure = '' UNION SELECT content FROM segments
           WHERE id IN (SELECT segment FROM former_codes UNION SELECT segment FROM human_codes)"""
    )
    return {content for (content,) in rows}


def stored_markers(study: Study, signal: str) -> dict[str, Any]:
    """Return what was found of a sync signal in each recording, by content."""
    rows = study.db.execute("SELECT content, found FROM markers WHERE signal = ?", (signal,))
    return {content: json.loads(found) for content, found in rows}


def store_markers(study: Study, content: str, signal: str, found: object) -> None:
    query = "REPLACE INTO markers SELECT content, ?, ? FROM files WHERE content = ? LIMIT 1"
    study.db.execute(query, (signal, json.dumps(found), content))


def stored_segments(study: Study) -> dict[int, Segment]:
    return {row[0]: Segment._make(row[1:]) for row in study.db.execute("SELECT * FROM segments")}


def add_segment(study: Study, segment: Segment) -> int:
    query = "INSERT INTO segments VALUES (NULL, ?, ?, ?) RETURNING id"
    return study.db.execute(query, segment).fetchall()[0][0]


def replace_stand_in(study: Study, stand_in: int, segment: int) -> None:
    """Hand what people coded of a trial without its video over to that video."""
    study.db.execute("UPDATE human_codes SET segment = ? WHERE segment = ?", (segment, stand_in))
    study.db.execute("DELETE FROM segments WHERE id = ?", (stand_in,))


def store_links(study: Study, links: Mapping[int, Link]) -> None:
    """Store every trial's link, by the trial's id."""
    rows = study.db.execute(f"SELECT trial_id, {', '.join(Link._fields)} FROM links")
    same = {row[0] for row in rows if links[row[0]] == row[1:]}
    changed = [(id_, *link) for id_, link in links.items() if id_ not in same]
    study.db.executemany("REPLACE INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)", changed)
    study.db.execute(f"INSERT OR IGNORE INTO placements {_PLACED_NOW} WHERE segment IS NOT NULL")
    attach_tracks(study)


def placements_now(study: Study) -> list[Placement]:
    return list(map(Placement._make, study.db.execute(_PLACED_NOW)))


def placements_ever(study: Study) -> list[Placement]:
    return list(map(Placement._make, study.db.execute("SELECT * FROM placements")))


def uncoded_segments(study: Study) -> set[int | None]:
    return {id_ for (id_,) in study.db.execute("SELECT segment FROM links WHERE track IS NULL")}


def linked_clips(study: Study) -> dict[int, str]:
    return dict(study.db.execute("SELECT trial_id, clip FROM links"))


def count_early_ends(study: Study) -> int:
    """Count the windows that have an end although their trials state none."""
    query = """SELECT count(l.end_ms) FROM links l JOIN trials t ON t.id = trial_id
               WHERE t.end_ms IS NULL"""
    return study.db.execute(query).fetchone()[0]


def clips_of(study: Study, segment: int) -> list[str]:
    """Return the clips of the trials that lie on a segment now."""
    rows = study.db.execute("SELECT DISTINCT clip FROM links WHERE segment = ?", (segment,))
    return [clip for (clip,) in rows]


_PLACED_NOW = """SELECT segment, ifnull(l.clip, t.clip), participant, task, trial
                 FROM trials t LEFT JOIN links l ON l.trial_id = t.id"""
