"""A plain table of first looks: clip, coder, look, and optionally the window and onset."""

import math
from collections.abc import Sequence

import pandas as pd

from whichside.errors import InputError
from whichside.formats.clip_names import locate_clips
from whichside.formats.hand_codes.collector import Collector, Source, TrialWindow
from whichside.formats.hand_codes.labels import IGNORE
from whichside.formats.hand_codes.spans import Answer
from whichside.tables.spellings import MISSING
from whichside.tables.values import place, to_numbers

COLUMNS = ("clip", "look", "coder", "start_ms", "end_ms", "onset_ms")
MIN_ONSET_MS = 5.0  # less than any frame lasts, so it must be in seconds
SAME_TIME_MS = 1.0  # a time may have been rounded on its way through a spreadsheet


def read_plain(table: pd.DataFrame, into: Collector) -> None:
    source = table.attrs["source"]
    if missing := [name for name in ("clip", "look") if name not in table]:
        raise InputError(
            f"{source} has no column {' or '.join(map(repr, missing))}, and is not an export of "
            f"Peyecoder or Datavyu. Its columns are: {', '.join(table.columns[:40])}."
        )
    written = {label for label in set(table["look"]) if label.casefold() not in MISSING}
    meanings = into.conventions.meanings(written, source)
    clips = locate_clips(table["clip"].tolist(), into.by_clip)
    coders = table["coder"].tolist() if "coder" in table else [""] * len(table)
    times = [
        to_numbers(table, name).tolist() if name in table else [math.nan] * len(table)
        for name in ("start_ms", "end_ms", "onset_ms")
    ]
    for number, name, label, coder, start_ms, end_ms, onset_ms in zip(
        table.index, table["clip"].tolist(), table["look"].tolist(), coders, *times, strict=True
    ):
        at, look = Source(place(table, number), coder), meanings.get(label)
        if look in (None, IGNORE):
            into.omit(f"the look is {'ignored' if look else 'empty'}", at.place)
        elif look in ("centre", "away", "unseen"):
            into.refuse(f"{at.place}: {label!r} is no first look; add --label {label}=none or so")
        elif name not in clips:
            into.omit("the study has no such clip", f"{at.place} ({name[:80]})")
        elif not (rows := _windows(into.by_clip[clips[name]], start_ms, end_ms)):
            into.omit("the clip has no such window", at.place)
        elif len({(row.start_ms, row.end_ms) for row in rows}) > 1:
            needed = "start_ms" if math.isnan(start_ms) else "end_ms"
            into.refuse(f"{at.place}: {name} has several windows; give {needed}")
        elif (
            onset_ms < 0 or 0 < onset_ms < MIN_ONSET_MS or onset_ms > 2 * rows[0].question.length_ms
        ):
            into.refuse(f"{at.place}: onset_ms is {onset_ms:g}; give ms from the window's start")
        elif look in ("none", "unusable") or math.isnan(onset_ms):
            into.add(rows[0], Answer(str(look), None), at)
        elif onset_ms > rows[0].question.length_ms:
            into.omit("the look began after the window's end", at.place)
        else:
            into.add(rows[0], Answer(str(look), onset_ms), at)


def _windows(rows: Sequence[TrialWindow], start_ms: float, end_ms: float) -> Sequence[TrialWindow]:
    if not math.isnan(start_ms):
        rows = [row for row in rows if abs((row.start_ms or 0) - start_ms) < SAME_TIME_MS]
    if not math.isnan(end_ms):
        rows = [r for r in rows if r.end_ms is None or abs(r.end_ms - end_ms) < SAME_TIME_MS]
    return rows
