"""Read a trial's fields from its file name, for labs that have no trials table.

A pattern such as `{participant}_{task}_{target_side}` must fit the whole name without its
suffix. A field never contains a separator of the pattern, so a name fits in one way or not at all.
"""

import re
import unicodedata
from collections.abc import Iterable

from whichside.errors import InputError
from whichside.tables.cells import Cells
from whichside.tables.fields import SIDES
from whichside.tables.mapping import Mappings, field_name
from whichside.tables.spellings import FLAGS

MAX_PARTS = 12
MAX_WILDCARDS = 2
_PART = re.compile(r"(\{[^{}]*\}|\*)")
_SUFFIX = re.compile(r"\.(\*|\w{3,4})\Z")
_WORDS = {"target_side": SIDES, "known_side": SIDES, "mirrored": FLAGS, "analyse": FLAGS}
_EXAMPLE = "{participant}_{task}_{target_side}"


class Pattern:
    def __init__(self, text: str, mappings: Mappings) -> None:
        self.text = text
        bare = _without_suffix(unicodedata.normalize("NFC", text).replace("\\", "/"))
        parts = _PART.split(bare)
        self._literals = parts[::2]
        self._fields = ["" if part == "*" else field_name(part[1:-1]) for part in parts[1::2]]
        if fault := self._fault(parts[1::2]):
            raise InputError(f"The pattern {text!r} {fault}. An example is '{_EXAMPLE}'.")
        self._depth = bare.count("/") + 1
        separators = {char for char in "".join(self._literals) if not char.isalnum()}
        self._free = f"[^/{re.escape(''.join(sorted(separators)))}]+?"
        groups = [self._group(field, mappings) for field in self._fields]
        pieces = zip(map(re.escape, self._literals), [*groups, ""], strict=True)
        self._form = re.compile("".join(a + b for a, b in pieces), re.IGNORECASE)

    @property
    def specificity(self) -> int:
        return sum(char.isalnum() for char in "".join(self._literals))

    def read(self, clip: str) -> dict[str, str] | None:
        parts = _without_suffix(unicodedata.normalize("NFC", clip)).split("/")
        if not (found := self._form.fullmatch("/".join(parts[-self._depth :]))):
            return None
        fields: dict[str, str] = {}
        for name, text in zip(self._fields, found.groups(), strict=True):
            if name and fields.setdefault(name, text) != text:
                return None
        return fields

    def _group(self, field: str, mappings: Mappings) -> str:
        if not field:
            return "([^/]*?)"
        mapped = [re.escape(value.old) for value in mappings.values if value.column == field]
        own = list(map(re.escape, _WORDS[field])) if field in _WORDS else [self._free]
        return f"({'|'.join([*filter(None, mapped), *own])})"

    def _fault(self, parts: list[str]) -> str:
        if any("{" in literal or "}" in literal for literal in self._literals) or "{}" in parts:
            return "has a brace that does not enclose a name"
        if "participant" not in self._fields:
            return "has no {participant}"
        if len(parts) > MAX_PARTS or parts.count("*") > MAX_WILDCARDS:
            return f"has more than {MAX_PARTS} fields or {MAX_WILDCARDS} stars"
        if barred := {"clip", "start_ms", "end_ms", "choice", "on_target"} & set(self._fields):
            return f"has {{{min(barred)}}}, which only a table can give"
        neighbours = zip(self._fields, self._literals[1:], self._fields[1:], strict=False)
        if any(not between and not {a, b} & _WORDS.keys() for a, between, b in neighbours):
            return "has two fields with nothing between them"
        return ""


def fields_from_names(patterns: Iterable[str], mappings: Mappings, clips: Iterable[str]) -> Cells:
    """Return a trials table of the clips that fit a pattern.

    The pattern with the most fixed letters is tried first, so that one for `{participant}_cal_`
    `{known_side}` takes its files before a general one calls them a task named "cal".
    """
    forms = sorted((Pattern(text, mappings) for text in patterns), key=lambda p: -p.specificity)
    found = {}
    for clip in clips if forms else ():
        if fields := next(filter(None, (form.read(clip) for form in forms)), None):
            found[clip] = fields
    names = dict.fromkeys(name for fields in found.values() for name in fields)
    columns = {name: [fields.get(name, "") for fields in found.values()] for name in names}
    return mappings.recode(
        Cells("the file names", [*range(len(found))], columns | {"clip": [*found]})
    )


def _without_suffix(name: str) -> str:
    return _SUFFIX.sub("", name)
