"""What coder mode asks of the store beyond the codes that stand."""

from whichside.scoring.verdicts import Kind
from whichside.study.store import Study


def asked_anew(study: Study, kind: Kind) -> set[int]:
    """Return the segments that people coded under another rule, face or window than today's."""
    coding = study.settings.coding
    rows = study.db.execute(
        """SELECT today.id FROM human_codes h JOIN segments old ON old.id = h.segment
           JOIN segments today ON today.content = old.content
                AND today.start_ms < old.end_ms AND old.start_ms < today.end_ms
           WHERE h.id IN (SELECT max(id) FROM human_codes WHERE kind = ? AND NOT imported
                          GROUP BY segment, coder, rule, face)
             AND ifnull(look, spans) IS NOT NULL
             AND iif(old.id IN (SELECT segment FROM links WHERE segment NOT NULL),
                     today.id = old.id AND NOT (rule IN ('', ?) AND face = ?), TRUE)""",
        (kind, coding.rule, coding.face),
    )
    return {segment for (segment,) in rows}


def coders(study: Study) -> list[str]:
    rows = study.db.execute("SELECT DISTINCT coder FROM human_codes ORDER BY coder")
    return [name for (name,) in rows]
