"""Find all that a study holds of one participant, past and present, and none of anyone else's."""

import re
from dataclasses import dataclass

from whichside.study.store import Study, footage
from whichside.study.store.footage import Placement
from whichside.study.store.trials import participants
from whichside.study.store.withdrawn import count_rows
from whichside.tables.names import name_pattern


@dataclass(frozen=True)
class Holdings:
    """`clips`, `contents` and `segments` are theirs alone; `shared_clips` show others too."""

    names: set[str]  # the participant's, and those that are mapped to it
    namesakes: set[str]  # other participants whose names differ from these only in letter case
    mention: re.Pattern[str]
    rows: dict[str, int]  # by table
    clips: set[str]
    shared_clips: set[str]
    contents: set[str]
    segments: set[int]
    heirs: set[str]  # who now has footage that once had this name


def holdings_of(study: Study, participant: str) -> Holdings:
    now, past = footage.placements_now(study), footage.placements_ever(study)
    files = {clip: f.content for clip, f in footage.stored_files(study).items() if f.content}
    content_of = {id_: each.content for id_, each in footage.stored_segments(study).items()}

    everyone_else = participants(study) - {participant}
    mapped = (v.old for v in study.settings.values if (v[0], v.new) == ("participant", participant))
    names = {participant, *mapped} - everyone_else
    folded = set(map(str.casefold, names))
    namesakes = {name for name in everyone_else if name.casefold() in folded}
    mention = name_pattern(names, but=namesakes)

    def is_theirs(row: Placement) -> bool:
        """A file that belongs to nobody's trial is theirs if its name says so."""
        return row.participant == participant if row.participant else bool(mention.search(row.clip))

    others = [row for row in now if row.participant not in (participant, "")]
    missing = {(row.participant, row.clip) for row in others if row.clip not in files}
    others += [row for row in past if (row.participant, row.clip) in missing]
    others_clips, others_segments = {row.clip for row in others}, {row.segment for row in others}
    theirs_now = list(filter(is_theirs, now))
    theirs = theirs_now + list(filter(is_theirs, past))

    # A former name of theirs that now holds other footage is no longer theirs.
    clips = {row.clip for row in theirs_now} | {row.clip for row in theirs if row.clip not in files}
    clips -= {*others_clips, ""}
    unclaimed = [row for row in past if row.clip in clips and not row.participant]
    segments = {row.segment for row in theirs + unclaimed if row.segment is not None}
    contents = {content_of[segment] for segment in segments}
    contents |= {files[clip] for clip in clips & files.keys()}
    contents -= {content_of[segment] for segment in others_segments if segment is not None}
    clips |= {clip for clip, content in files.items() if content in contents} - others_clips
    segments |= {segment for segment, content in content_of.items() if content in contents}

    shared, rows = {row.clip for row in theirs_now} & others_clips, count_rows(study, participant)
    heirs = {row.participant for row in others if row.segment in segments}
    segments -= others_segments
    return Holdings(names, namesakes, mention, rows, clips, shared, contents, segments, heirs)
