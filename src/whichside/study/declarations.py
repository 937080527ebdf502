"""What a lab tells its study once: trials or name patterns, its own names, and mirroring."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypedDict

from whichside.errors import InputError
from whichside.formats.trial_tables import read_trials
from whichside.study.exclusions import excluded_footage, follow_renamings
from whichside.study.linking import link_trials, replace_plan
from whichside.study.store import Study, footage, trials
from whichside.tables.given import Table, as_files, as_flag
from whichside.tables.mapping import (
    SHARED_FIELDS,
    TRIAL_FIELDS,
    Recode,
    Rename,
    as_typed,
    value_key,
)
from whichside.tables.pattern import Pattern
from whichside.tables.spellings import name_key

type Option = str | Sequence[str] | Mapping[str, object] | None
type Kind = Literal["trials", "choices"]

_SIZES = ("min-degrees", "target-degrees", "length-ms")
FORGETTABLE = ("trials", "pattern", "columns", "values", "where", "mirrored", "deleted", *_SIZES)
_OWN_FIELDS = {"trials": TRIAL_FIELDS, "choices": ("choice", "on_target")}

_log = logging.getLogger(__name__)


class Declarations(TypedDict, total=False):
    """The options as they would be typed. What is not given stays as the study has it."""

    trials: Table | None
    patterns: Option
    columns: Option
    values: Option
    where: Option
    mirrored: bool | None
    forget: Option


class Amendment:
    """Declarations, read and checked. Nothing changes until `store`, inside a transaction."""

    def __init__(
        self,
        study: Study,
        given: Declarations,
        *,
        coding: Mapping[str, Any] | None = None,
        with_choices: bool = False,
    ) -> None:
        if unknown := sorted(given.keys() - Declarations.__optional_keys__):
            raise TypeError(f"There is no argument {unknown[0]!r}.")
        self._forget = as_typed(given.get("forget"))
        self._patterns = as_typed(given.get("patterns"))
        if unknown := [name for name in self._forget if name not in FORGETTABLE]:
            raise InputError(f"--forget takes {', '.join(FORGETTABLE)}; not {unknown[0]!r}.")
        self.notes: list[str] = []
        self._study, self.given = study, given
        self._coding: dict[str, Any] = {
            **{name.replace("-", "_"): None for name in self._forget if name in _SIZES},
            **{name: value for name, value in (coding or {}).items() if value is not None},
        }
        replace(study.settings.coding, **self._coding)  # refuses a bad value
        self._old, self.mappings = study.settings.mappings, study.settings.mappings
        for name in {"columns", "values", "where"}.intersection(self._forget):
            setattr(self.mappings, name, [])
            self.notes.append("Tables that were not given again stay as they were read.")
        options = (given.get("columns"), given.get("values"), given.get("where"))
        self._new = self.mappings.add(*map(as_typed, options))
        for text in self._patterns:
            Pattern(text, self.mappings)
        with as_files(given.get("trials"), "trials") as paths:
            plan = [each for path in paths for each in read_trials(path, self.mappings, self.notes)]
        self._plan = plan if plan or "trials" in self._forget else None
        if not with_choices:
            self._check_stored("choices", "merge --choices")
            self._check_mappings(choices_read=False)

    def store(self, *, same_files: bool = False) -> None:
        """Store them, and link the trials. With `same_files`, only if that could change a link."""
        study, settings = self._study, self._study.settings
        settings.columns, settings.values = self.mappings.columns, self.mappings.values
        settings.where = self.mappings.where
        settings.coding = replace(settings.coding, **self._coding)
        if self._patterns or "pattern" in self._forget:
            settings.patterns = self._patterns
        if "deleted" in self._forget:
            files = footage.stored_files(study).items()
            footage.store_files(study, {}, [clip for clip, file in files if not file.stamp])
        excluded = excluded_footage(study)
        replaced = self._plan is not None and replace_plan(study, self._plan)
        if replaced or self._patterns or self._new.values or self._forget or not same_files:
            link_trials(study)
        self.notes += follow_renamings(study, excluded)
        if self._patterns:
            self._check_patterns()
        self._store_mirroring()

    def tell_notes(self) -> None:
        """Say once each thing that was inferred or left out."""
        for text in dict.fromkeys(self.notes):
            _log.warning("Note: %s", text)

    def check_all_used(self) -> None:
        """With `with_choices`, call this once they have been read."""
        self._check_mappings(choices_read=True)
        known = {*self.mappings.seen, *map(name_key, (*SHARED_FIELDS, *TRIAL_FIELDS))}
        for recode in self._new.values:
            if recode.key[0] not in known:
                self.notes.append(f"No table given with {recode} has that column.")

    def _check_mappings(self, *, choices_read: bool) -> None:
        """A new mapping that fits no column is a slip, unless its table is yet to come."""
        if self._plan is None:
            self._check_stored("trials", "--trials")
        for rename in self._new.columns:
            only_trials = rename.table == "trials" or rename.ours in TRIAL_FIELDS
            trials_known = bool(self._plan) or self._has("trials")
            is_due = trials_known if only_trials else choices_read
            if is_due and rename.ours and rename not in self.mappings.used:
                raise InputError(
                    f"{rename} was given, but no table given with it has a column "
                    f"{rename.theirs!r}. Your name for the column comes first, as in "
                    "--column Subject=participant."
                )

    def _has(self, table: Kind) -> bool:
        return bool(trials.table_values(self._study, table, "origin"))

    def _check_stored(self, table: Kind, option: str) -> None:
        """Tables are mapped as they are read, so one that a new mapping concerns is read again."""
        if not (self._new.columns or self._new.values) or not self._has(table):
            return
        held = self._held(table)
        concerned: list[Rename | Recode] = []
        for rename in self._new.renames(table):
            before = [old.ours for old in self._old.renames(table) if old.clashes_with(rename)]
            if any(name_key(name) in held for name in (rename.theirs, *before)):
                concerned.append(rename)
        for recode in self._new.values:
            texts = [recode.old, *(old.new for old in self._old.values if old.key == recode.key)]
            keys = {value_key(recode.column, text) for text in held.get(recode.key[0], ())}
            is_own = recode.column in _OWN_FIELDS[table]
            if is_own or any(value_key(recode.column, text) in keys for text in texts):
                concerned.append(recode)
        if concerned:
            raise InputError(
                f"{concerned[0]} concerns the {table} that the study has read already. "
                f"Give them again with it ({option} FILE). To map a column of one table alone, "
                "put trials: or choices: before its name."
            )

    def _held(self, table: Kind) -> dict[str, set[str]]:
        """Return a stored table's columns by `name_key`, with the texts of those kept as text."""
        distinct = partial(trials.table_values, self._study, table)
        held: dict[str, set[str]] = {name_key(name): set() for name in _OWN_FIELDS[table]}
        held |= {name_key(name): texts for name in SHARED_FIELDS if (texts := distinct(name))}
        for extra in distinct("extra"):
            for name, text in json.loads(extra).items():
                held.setdefault(name_key(name), set()).add(text)
        return held

    def _check_patterns(self) -> None:
        unlisted = [each for each in trials.planned_trials(self._study) if each.origin == "folder"]
        if unlisted and not any(each.participant for each in unlisted):
            clip = unlisted[0].clip
            raise InputError(
                f"No video's name fits {' or '.join(map(repr, self._patterns))}; one is "
                f"{clip!r}. A field cannot contain a separator of the pattern, a side must be "
                "left, right, L or R (or mapped with --value), and * stands for anything."
            )

    def _store_mirroring(self) -> None:
        study, flag = self._study, self.given.get("mirrored")
        before = None if "mirrored" in self._forget else study.settings.mirrored
        study.settings.mirrored = now = before if flag is None else as_flag(flag, "mirrored")
        if flag is None and self._plan is None:
            return
        against = trials.trials_mirrored_otherwise(study, now)
        if against and flag is not None:
            raise InputError.listing(
                f"{mirroring_option(flag)} contradicts the trials' 'mirrored' column. "
                "Leave the option out, or correct the column:",
                [f"{place}: mirrored is {str(not flag).lower()}" for place in against],
            )
        if against:
            self.notes.append(
                f"The 'mirrored' column outranks the earlier {mirroring_option(bool(now))}, which "
                "now holds only where the column is empty."
            )
        if before is not None and before != now:
            self.notes.append(f"This reverses the earlier {mirroring_option(before)}.")


def mirroring_option(mirrored: bool) -> str:
    return "--mirrored" if mirrored else "--not-mirrored"
