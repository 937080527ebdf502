"""A lab's own column names and values: ``--column``, ``--value`` and ``--where``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from shlex import quote
from typing import Literal, NamedTuple, Self

from whichside.errors import InputError
from whichside.tables.cells import Cells
from whichside.tables.keys import trial_key
from whichside.tables.spellings import is_missing, name_key
from whichside.tables.units import converted
from whichside.wording import shortlist

type Kind = Literal["trials", "choices", "data"]  # "data" is any table that is analysed

SHARED_FIELDS = ("participant", "task", "trial", "target_side")
TIME_FIELDS = ("start_ms", "end_ms", "offset_ms", "marker_ms", "trial_end_ms")
TRIAL_FIELDS = ("clip", *TIME_FIELDS, "mirrored", "known_side", "analyse", "exclude")
CHOICE_FIELDS = ("choice", "on_target", "certainty")
_SPELLING = {name_key(name): name for name in (*SHARED_FIELDS, *TRIAL_FIELDS, *CHOICE_FIELDS)}
_SPELLING |= {"analyze": "analyse", "excluded": "exclude"}


class Rename(NamedTuple):
    """`table` is "" for both tables, and `ours` is "" for a column to leave out."""

    table: str
    theirs: str
    ours: str

    def __str__(self) -> str:
        return "--column " + quote(f"{self.table}{self.table and ':'}{self.theirs}={self.ours}")

    @property
    def may_be_reversed(self) -> bool:
        return name_key(self.theirs) in _SPELLING and self.ours not in ("", *_SPELLING.values())

    def clashes_with(self, other: "Rename") -> bool:
        same_table = self.table == other.table or "" in (self.table, other.table)
        return same_table and name_key(self.theirs) == name_key(other.theirs)


class Recode(NamedTuple):
    column: str
    old: str
    new: str

    def __str__(self) -> str:
        return "--value " + quote(f"{self.column}:{self.old}={self.new}")

    @property
    def key(self) -> tuple[str, str]:
        return name_key(self.column), value_key(self.column, self.old)


class Where(NamedTuple):
    column: str
    value: str

    def __str__(self) -> str:
        return "--where " + quote(f"{self.column}={self.value}")


def as_typed(option: object) -> list[str]:
    """Return an option that Python callers may give as a dict, a list or one text."""
    if isinstance(option, Mapping):
        return [
            f"{name}={value}"
            for name, given in option.items()
            for value in (given if isinstance(given, list | tuple | set) else [given])
        ]
    return [option] if isinstance(option, str) else list(option or ())  # type: ignore[call-overload]


def value_key(column: str, text: str) -> str:
    """Only a participant's name must match to the letter."""
    return text if column == "participant" else trial_key(text)


def field_name(name: str) -> str:
    """Return our spelling of a column that means something here, and any other name as it is."""
    return _SPELLING.get(name_key(name), name)


@dataclass
class Mappings:
    columns: list[Rename] = field(default_factory=list)
    values: list[Recode] = field(default_factory=list)
    where: list[Where] = field(default_factory=list)
    used: set[Rename] = field(default_factory=set)  # in the tables read so far
    seen: set[str] = field(default_factory=set)  # the `name_key` of each of their columns

    def add(self, columns: Sequence[str], values: Sequence[str], where: Sequence[str]) -> Self:
        """Take in options as they were typed, and return those that are new."""
        new = type(self)()
        for rename in map(_parse_rename, columns):
            if rename not in self.columns:
                self.columns = [*(c for c in self.columns if not rename.clashes_with(c)), rename]
                new.columns.append(rename)
        for recode in map(self._parse_recode, values):
            if recode not in self.values:
                self.values = [*(v for v in self.values if v.key != recode.key), recode]
                new.values.append(recode)
        if where:
            self.where = [Where(*_halves(text, "--where COLUMN=VALUE")) for text in where]
        return new

    def renames(self, kind: Kind) -> list[Rename]:
        return [rename for rename in self.columns if rename.table in ("", kind)]

    def names_to_find(self, kind: Kind) -> list[str]:
        """Return the names by which such a table's header, and its sheet, can be told."""
        own = (*TRIAL_FIELDS, "target_side") if kind == "trials" else CHOICE_FIELDS
        theirs = [rename.theirs for rename in self.renames(kind)]
        return [*theirs, "participant", "task", "trial", *own]

    def renamed(self, name: str, kind: Kind) -> str:
        for rename in self.renames(kind):
            if name_key(rename.theirs) == name_key(name):
                self.used.add(rename)
                return rename.ours
        return name if kind == "data" else field_name(name)

    def rename(self, cells: Cells, kind: Kind) -> Cells:
        """Give columns our names and units. Several with one name unite, as each row fills one."""
        self._check_direction(cells, kind)
        sources: dict[str, list[str]] = {}
        for name in cells.columns:
            if ours := self.renamed(name, kind):
                sources.setdefault(ours, []).append(name)
        columns = {}
        for ours, names in sources.items():
            if len(names) > 1 and ours in names:
                if kind != "data":
                    self._check_replacing(cells, kind, ours)
                names.remove(ours)
                columns[f"original_{ours}"] = cells.columns[ours]
            theirs = {name: converted(cells, name, ours) for name in names}
            columns[ours] = united(Cells(cells.source, cells.rows, theirs), names)
        return Cells(cells.source, cells.rows, columns)

    def recoder(self, column: str) -> dict[str, str]:
        """Return a column's new values, by the `value_key` of the old."""
        return {v.key[1]: v.new for v in self.values if v.key[0] == name_key(column)}

    def recoded(self, column: str, cells: list[str]) -> list[str]:
        if not (recoder := self.recoder(column)):
            return cells
        new = {text: recoder.get(value_key(column, text), text) for text in set(cells)}
        return [new[text] for text in cells]

    def recode(self, cells: Cells) -> Cells:
        self.seen.update(map(name_key, cells.columns))
        columns = {name: self.recoded(name, texts) for name, texts in cells.columns.items()}
        return Cells(cells.source, cells.rows, columns)

    def select(self, cells: Cells) -> Cells:
        """Keep the rows that have, in every column named by --where, one of its values."""
        for column in dict.fromkeys(where.column for where in self.where):
            if (name := cells.find(column)) is None:
                raise cells.lacks([column], "--where names it; --forget where drops that.")
            wanted = {trial_key(where.value) for where in self.where if where.column == column}
            texts = cells.columns[name]
            cells = cells.only([at for at, text in enumerate(texts) if trial_key(text) in wanted])
        return cells

    def applied(self, cells: Cells) -> Cells:
        """Return a table for analysis. An option that finds nothing to act on is an error.

        ``--where`` may speak of a column and its values as they are saved, or as they are mapped.
        """
        late = [w for w in self.where if not self._fits_as_saved(w.column, cells)]
        cells = Mappings(where=[w for w in self.where if w not in late])._selected(cells)
        mapped = self.recode(self.rename(cells, "data"))
        if unused := [rename.theirs for rename in self.columns if rename not in self.used]:
            raise cells.lacks(unused, "--column names it.")
        if unused := [recode.column for recode in self.values if not mapped.find(recode.column)]:
            raise mapped.lacks(unused, "--value names it.")
        return Mappings(where=late)._selected(mapped)

    def _fits_as_saved(self, column: str, cells: Cells) -> bool:
        name = cells.find(column)
        is_replaced = any(name_key(rename.ours) == name_key(column) for rename in self.columns)
        wanted = {trial_key(where.value) for where in self.where if where.column == column}
        return bool(name and not is_replaced and wanted <= _keys(cells.columns[name]))

    def _selected(self, cells: Cells) -> Cells:
        """A mistyped value among several would otherwise drop its rows unnoticed."""
        for where in self.where:
            if (name := cells.find(where.column)) is None:
                raise cells.lacks([where.column], "--where names it.")
            if trial_key(where.value) not in _keys(texts := cells.columns[name]):
                held = shortlist([repr(text[:40]) for text in dict.fromkeys(texts)], 10)
                raise InputError(f"{where} fits no row of {cells.source}. {name} holds {held}.")
        selected = self.select(cells)
        if cells.rows and not selected.rows:
            options = " ".join(map(str, self.where))
            raise InputError(f"No row of {cells.source} fits all of {options}.")
        return selected

    def _check_direction(self, cells: Cells, kind: Kind) -> None:
        for rename in self.renames(kind):
            if rename.may_be_reversed and cells.find(rename.ours) and not cells.find(rename.theirs):
                turned = rename._replace(theirs=rename.ours, ours=rename.theirs)
                raise InputError(f"Your name for a column comes first: write {turned}.")

    def _check_replacing(self, cells: Cells, kind: Kind, ours: str) -> None:
        """A mapping that was meant for the other table must not replace a column in this one."""
        for rename in self.renames(kind):
            if rename.ours == ours and not rename.table and cells.find(rename.theirs):
                other = "choices" if kind == "trials" else "trials"
                raise InputError(
                    f"{cells.source} has both {ours!r} and {rename.theirs!r}. To use "
                    f"{rename.theirs!r} here, write {rename._replace(table=kind)}; if that is "
                    f"meant for the {other} alone, write {rename._replace(table=other)}."
                )

    def _parse_recode(self, text: str) -> Recode:
        form = "--value COLUMN:OLD=NEW, such as choice:f=left"
        both, new = _halves(text, form)
        column, colon, old = (part.strip() for part in both.partition(":"))
        if not (column and colon):
            raise InputError(f"{text!r} is not of the form {form}.")
        renamed = {name_key(rename.theirs): rename.ours for rename in self.columns}
        if name_key(column) not in _SPELLING:
            column = renamed.get(name_key(column), column)
        return Recode(field_name(column), old, new)


def united(cells: Cells, names: Sequence[str]) -> list[str]:
    """Return, for each row, the one value that these columns hold between them."""
    if len(names) == 1:
        return cells.columns[names[0]]
    rows = zip(*(cells.columns[name] for name in names), strict=True)
    found = [{text for text in row if not is_missing(text)} for row in rows]
    if both := [at for at, texts in enumerate(found) if len(texts) > 1]:
        raise InputError.listing(
            f"The columns {' and '.join(map(repr, names))} stand for one and the same, but "
            "differ. Leave one out with --column NAME=",
            [f"{cells.place(at)}: {' and '.join(map(repr, sorted(found[at])))}" for at in both],
        )
    return [texts.pop() if texts else "" for texts in found]


def _keys(texts: Sequence[str]) -> set[str]:
    return set(map(trial_key, set(texts)))


def _parse_rename(text: str) -> Rename:
    theirs, ours = _halves(text, "--column YOURS=OURS, such as Subject=participant")
    table, colon, name = theirs.partition(":")
    if colon and table in ("trials", "choices"):
        return Rename(table, name.strip(), field_name(ours))
    return Rename("", theirs, field_name(ours))


def _halves(text: str, form: str) -> tuple[str, str]:
    left, equals, right = (part.strip() for part in text.rpartition("="))
    if not (left and equals):
        raise InputError(f"{text!r} is not of the form {form}.")
    return left, right
