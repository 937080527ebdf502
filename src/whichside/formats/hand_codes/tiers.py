"""What Datavyu and ELAN files share: named tiers of labelled spans on one recording."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from whichside.errors import InputError
from whichside.formats.hand_codes.collector import Collector, Source
from whichside.formats.hand_codes.labels import Conventions
from whichside.formats.hand_codes.spans import Span
from whichside.sides import IMAGE_SIDES, SCREEN_SIDES
from whichside.tables.spellings import name_key
from whichside.wording import shortlist


class Tier(NamedTuple):
    name: str
    spans: Sequence[Span]  # labelled in the lab's words, timed from the recording's start
    coder: str = ""


def read_tiers(path: Path, media: Sequence[str], tiers: Sequence[Tier], into: Collector) -> None:
    """Collect the looks of the recording that the file links to, or else is named after."""
    rows = into.recording([*media, path.stem], participant=path.stem)
    if not rows:
        into.omit("no clip of the study is linked to the file or has its name", path.name)
        return
    if not (chosen := _tiers_of_looks(path, tiers, into.conventions)):
        place = f"{path.name} ({shortlist([repr(tier.name) for tier in tiers], 40)})"
        into.omit("no tier holds looks (give --tier or --label if one does)", place)
    for tier in chosen:
        at = Source(f"{path.name}, {tier.name}", tier.coder)
        spans = [span for span in tier.spans if span.label]
        meanings = into.conventions.meanings((span.label for span in spans), at.place)
        into.remark(f"Looks were read from {tier.name!r}.")
        into.add_recording(rows, [s._replace(label=meanings[s.label]) for s in spans], at)


def _tiers_of_looks(path: Path, tiers: Sequence[Tier], conventions: Conventions) -> list[Tier]:
    candidates = tiers
    if conventions.tier is not None:
        wanted = name_key(conventions.tier)
        candidates = [tier for tier in tiers if name_key(tier.name) == wanted] or [
            tier for tier in tiers if name_key(tier.name.partition(".")[0]) == wanted
        ]
        if len(candidates) == 1:
            return candidates
    found = [tier for tier in candidates if _holds_looks(tier, conventions)]
    coders = {tier.coder for tier in found} - {""}
    if len(found) <= 1 or len(coders) == len(found):
        return found
    names = ", ".join(repr(tier.name) for tier in found[:40])
    raise InputError(f"{path.name}: say with --tier which holds the looks: {names}.")


def _holds_looks(tier: Tier, conventions: Conventions) -> bool:
    """A tier of target sides has the same labels as one of looks, and must not pass for it."""
    meanings = set(map(conventions.meaning, {span.label for span in tier.spans}))
    about_design = any(word in tier.name.casefold() for word in ("target", "trial", "stim"))
    return not about_design and not meanings.isdisjoint(
        (*SCREEN_SIDES, *IMAGE_SIDES, "centre", "none", "unusable")
    )
