"""People's answers. Rows are only ever added: an undo is a row with no answer."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from whichside.errors import InputError
from whichside.gaze.codes import Settings
from whichside.looks.timeline import Timeline
from whichside.scoring.verdicts import Answer, HumanCode, Kind
from whichside.study.store import Study

MACHINE = "machine"  # its name among the coders
MAX_NAME_CHARS = 60
HISTORY_COLUMNS = (
    *("clip", "start_ms", "end_ms", "coder", "look", "onset_ms", "returned", "note", "saw_whole"),
    *("adjudication", "coded_at", "kind", "ending", "spans", "imported", "rule", "face"),
    "length_ms",
)


def add_code(
    study: Study,
    segment: int,
    coder: str,
    answer: Answer | Kind,
    *,
    adjudication: bool = False,
    imported: bool = False,
    asked: Settings | None = None,
) -> None:
    """Store an answer durably or, given only its kind, take it back.

    `asked` are the settings that the coder was told, if not today's. A withdrawn segment gets no
    row.
    """
    kind, said = (answer, Answer()) if isinstance(answer, str) else (answer.kind, answer)
    asked = asked or study.settings.coding
    study.db.execute(
        """INSERT INTO human_codes (segment, kind, rule, face, look, onset_ms, ending, note, spans,
                                    coder, adjudication, imported, saw_whole)
           SELECT id, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,
                  EXISTS (SELECT 1 FROM whole_pictures WHERE segment = id AND coder = ?)
           FROM segments WHERE id = ?""",
        (
            *(kind, asked.rule if kind == "look" else "", "" if imported else asked.face),
            *(said.look, said.onset_ms, said.ending, said.note),
            said.timeline and said.timeline.to_json(),
            *(coder, adjudication, imported, coder, segment),
        ),
    )


def import_answers(study: Study, coder: str, answers: Mapping[int, Answer]) -> int:
    """Store a coder's answers from a file, by segment, and return how many of them were new."""
    with study.transaction():
        standing = {(c.segment, c.answer) for c in standing_codes(study) if c.coder == coder}
        new = [given for given in answers.items() if given not in standing]
        for segment, answer in new:
            add_code(study, segment, coder, answer, imported=True)
    return len(new)


def note_whole_picture(study: Study, segment: int, coder: str) -> None:
    """Record that a coder is being shown a whole picture; their later codes of it say so."""
    query = "INSERT OR IGNORE INTO whole_pictures SELECT id, ? FROM segments WHERE id = ?"
    study.db.execute(query, (coder, segment))


def coder_name(study: Study, typed: str) -> str:
    """Check a name. One that the study knows in other letter case is the same person."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= MAX_NAME_CHARS or not name.isprintable():
        raise InputError(f"A coder's name needs 1 to {MAX_NAME_CHARS} printable characters.")
    if name.casefold() == MACHINE:
        raise InputError(f"The name {MACHINE!r} stands for whichside's own codes; choose another.")
    known = study.db.execute("SELECT DISTINCT coder FROM human_codes")
    return next((other for (other,) in known if other.casefold() == name.casefold()), name)


def standing_codes(
    study: Study, segments: Iterable[int | None] | None = None, kind: Kind | None = None
) -> list[HumanCode]:
    """Return the answers and adjudications that stand under today's question, oldest first.

    An adjudication closes the answers that it weighed. Nothing that their coders do afterwards
    changes them, so agreement is always that of the codes before discussion.
    """
    coding = study.settings.coding
    among = (
        "" if segments is None else f"AND segment IN ({','.join(map(str, {*segments} - {None}))})"
    )
    rows = study.db.execute(
        f"""SELECT segment, kind, coder, saw_whole, adjudication, imported, look, onset_ms, ending,
                   note, spans FROM human_codes
            WHERE rule IN ('', ?) AND face IN ('', ?) AND kind = ifnull(?, kind) {among}
              AND EXISTS (SELECT 1 FROM links WHERE links.segment = human_codes.segment)
            ORDER BY id""",
        (coding.rule, coding.face, kind),
    )
    standing: dict[tuple[int, Kind, str, bool], HumanCode] = {}
    rulings: dict[tuple[int, Kind], set[str]] = defaultdict(set)
    for segment, of_kind, coder, saw_whole, is_ruling, imported, look, *rest, spans in rows:
        key, is_undo = (segment, of_kind, coder, is_ruling), look is None and spans is None
        if is_ruling:
            (rulings[key[:2]].discard if is_undo else rulings[key[:2]].add)(coder)
        elif key in standing and rulings.get(key[:2]):
            continue
        standing.pop(key, None)
        if not is_undo:
            answer = Answer._make((look, *rest, spans and Timeline.from_json(spans)))
            flags = map(bool, (saw_whole, is_ruling, imported))
            standing[key] = HumanCode(segment, coder, answer, *flags)
    return list(standing.values())


def history(study: Study) -> list[tuple[Any, ...]]:
    """Return every row that people have added, in order, with the `HISTORY_COLUMNS`."""
    return study.db.execute(
        f"""SELECT {", ".join(HISTORY_COLUMNS)} FROM (
                SELECT h.*, ending = 'centre' AS returned, s.end_ms - s.start_ms AS length_ms,
                       iif(trial_id, l.start_ms, s.start_ms) AS start_ms,
                       iif(trial_id, l.end_ms, s.end_ms) AS end_ms,
                       ifnull(clip, (SELECT min(clip) FROM placements WHERE segment = s.id)) AS clip
                FROM human_codes h JOIN segments s ON s.id = h.segment LEFT JOIN links l
                  ON trial_id = (SELECT min(trial_id) FROM links WHERE segment = s.id)
            ) ORDER BY id"""
    ).fetchall()
