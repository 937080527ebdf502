"""What the readers of Lookit and jsPsych data find, before it becomes a trials table."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from whichside.formats.members import Member
from whichside.tables.cells import Cells

MAX_NAME_LENGTH = 180  # file systems allow 255 bytes, and a scratch copy's name is longer


@dataclass(frozen=True)
class Take:
    """One trial as it was run. Times count from the start of its video."""

    frame: str  # unique within the session
    name: str  # what a design table calls it, and its task unless one is given
    clip: str
    video: Member | None
    fields: Mapping[str, str]  # all that was logged, from which the lab picks columns
    onset_ms: float | None = None  # None: the video is the trial. Negative: it began too late.
    ended_ms: float | None = None
    interrupted_ms: float | None = None
    known_side: str = ""
    note: str = ""
    fault: str = ""  # why it cannot be coded


class Skipped(NamedTuple):
    file: str
    reason: str


@dataclass
class Session:
    id: str
    participant: str
    takes: list[Take] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    fields: Mapping[str, str] = field(default_factory=dict)  # logged on any trial, filmed or not
    refusal: str = ""  # why nothing of it may be kept


def flatten(data: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield nested JSON as text under dotted names, as Lookit's own tables spell them."""
    for key, value in data.items():
        if isinstance(value, str):
            yield f"{prefix}{key}", value.strip()
        elif isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield from flatten({str(at): item for at, item in enumerate(value)}, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", str(value).lower()  # a number, true or false


def records(table: Cells) -> list[dict[str, str]]:
    rows = zip(*table.columns.values(), strict=True)
    return [dict(zip(table.columns, cells, strict=True)) for cells in rows]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def safe_name(name: str) -> str:
    """Return a name that is harmless on any system. Different names stay different."""
    safe = re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-")[:MAX_NAME_LENGTH]
    return safe if safe == name else f"{safe}-{digest(name)}".lstrip("-")
