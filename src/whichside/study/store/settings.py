"""What a study remembers, each setting with its type and default."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from whichside.defaults import SEED
from whichside.gaze.codes import Settings
from whichside.sync.evidence import Search
from whichside.tables.mapping import Mappings, Recode, Rename, Where
from whichside.tables.plain import plain


@dataclass(frozen=True)
class Sampling:
    """How clips are drawn for people to code."""

    audit_percent: float = 10.0
    second_percent: float = 25.0
    seed: int = SEED
    double_coding: bool = False  # the first pass includes the second coder's share


class _Setting[T]:
    """A row of the settings table, read and written at each use."""

    def __init__(self, default: T, load: Callable[[Any], T] = lambda stored: stored) -> None:
        self._default, self._load = default, load

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, settings: "StudySettings", _: type) -> T:
        query = "SELECT value FROM settings WHERE name = ?"
        row = settings.db.execute(query, (self._name,)).fetchone()
        return self._default if row is None else self._load(json.loads(row[0]))

    def __set__(self, settings: "StudySettings", value: T) -> None:
        text = json.dumps(plain(value))
        settings.db.execute("REPLACE INTO settings VALUES (?, ?)", (self._name, text))


@dataclass(slots=True)
class StudySettings:
    db: sqlite3.Connection

    coding = _Setting(Settings(), lambda stored: Settings(**stored))
    review = _Setting(Sampling(), lambda stored: Sampling(**stored))
    sync = _Setting(Search(), Search._make)
    mirrored = _Setting[bool | None](None)
    count_returns = _Setting(False)
    allow_unmatched = _Setting(False)
    patterns = _Setting[Sequence[str]](())
    columns = _Setting[Sequence[Rename]]((), lambda stored: list(map(Rename._make, stored)))
    values = _Setting[Sequence[Recode]]((), lambda stored: list(map(Recode._make, stored)))
    where = _Setting[Sequence[Where]]((), lambda stored: list(map(Where._make, stored)))

    video_folder = _Setting[dict[str, str] | None](None)  # "from_study" and "absolute"
    exports = _Setting[Sequence[str]](())  # their folders, from the study's if within it
    notice = _Setting("")  # that the data are synthetic
    withdrawals = _Setting(0)
    secret = _Setting("")  # keys the digests that stand for names
    api_key = _Setting("")
    previous_api_key = _Setting("")
    copies = _Setting[Sequence[str]](())  # the CSV files that are kept in step
    copies_lack_receipts = _Setting(False)  # format 1 wrote them

    @property
    def mappings(self) -> Mappings:
        return Mappings(list(self.columns), list(self.values), list(self.where))
