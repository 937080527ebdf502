"""How people spell names, numbers, flags and gaps in a cell. Standard library only."""

import math
import re
import unicodedata
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher

MISSING = frozenset({"", "na", "n/a", "nan", "null", "#n/a"})
FLAGS: Mapping[str, bool] = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "y", "t"), True),
    **dict.fromkeys(("0", "0.0", "false", "no", "n", "f"), False),
}
MIN_LIKENESS = 0.8  # one slip in a name of five letters
NUMBER_REMEDY = "write a plain number such as 1250 or 1.25, with no mark between thousands"

_PLAIN = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")  # thousands, or three decimals
_IDENTIFIER = re.compile(r"0\d|\d{16}")  # 007, or more digits than a float keeps


def name_key(name: str) -> str:
    """Return what stays of a name or keyword without case, spacing and punctuation."""
    return re.sub(r"[\s_.\-()\[\]]+", "", unicodedata.normalize("NFKC", name).casefold())


def resembles(name: str, ours: str, aliases: Collection[str]) -> bool:
    """Tell whether a heading is a slip for one of ours, or another word for it."""
    key = name_key(name[:40]).strip("?")
    return key in aliases or SequenceMatcher(None, key, name_key(ours)).ratio() >= MIN_LIKENESS


def is_missing(text: str) -> bool:
    return text.casefold() in MISSING


def read_numbers(texts: Collection[str], name: str = "") -> dict[str, float]:
    """Return the number that each of a column's texts spells, leaving out those that spell none.

    12,5 and 1,234.5 are read. 1,250 and 1.250 could each be a thousand times off, so they are
    read only as the rest of the column, or its `name`, allows.
    """
    if _are_digits(texts):
        return {text: value for text in texts if text and math.isfinite(value := float(text))}
    spelled = {text: _bare(text, name) for text in texts}
    doubtful = {digits for digits in spelled.values() if _AMBIGUOUS.fullmatch(digits)}
    stand_ins = _meaning_of_marks(set(spelled.values()) - doubtful, doubtful, name)
    numbers = {}
    for text, digits in spelled.items():
        if digits in doubtful:
            digits = digits[:-4] + stand_ins.get(digits[-4], "?") + digits[-3:]
        elif not _PLAIN.fullmatch(digits):
            digits = _plain(digits)
        if _PLAIN.fullmatch(digits) and math.isfinite(value := float(digits)):
            numbers[text] = value
    return numbers


def are_numbers(texts: Collection[str], name: str = "") -> bool:
    """Tell whether a column's cells are all quantities or gaps, and so not names."""
    return all(
        (_PLAIN.fullmatch(text) or _PLAIN.fullmatch(_plain(text))) and not _IDENTIFIER.match(text)
        for text in (_bare(text, name) for text in texts)
        if not is_missing(text)
    )


def open_points(texts: Collection[str]) -> list[str]:
    """Return the cells like 1.250, unless another shows that a point is the decimal sign."""
    pointed = [text for text in texts if "." in text and _PLAIN.fullmatch(text)]
    return pointed if all(map(_AMBIGUOUS.fullmatch, pointed)) else []


def whole_number(text: str) -> str:
    """Spell 3.0 and 3e0 as 3. Any other text, 03 included, stays as it is."""
    if text.isascii() and (text.isdigit() or not text[:1].isdigit()):
        return text
    value = read_numbers([text]).get(text)
    return str(int(value)) if value is not None and value.is_integer() else text


def level[T](text: str, spellings: Mapping[str, T]) -> T:
    """Return the value that a cell spells, in any case and spacing, or raise `KeyError`."""
    exact = {spelling.casefold(): value for spelling, value in spellings.items()}
    for form in (text.casefold(), whole_number(text)):
        if form in exact:
            return exact[form]
    return {name_key(s): value for s, value in spellings.items() if s[:1].isalpha()}[name_key(text)]


def _are_digits(texts: Collection[str]) -> bool:
    """Whole numbers and empty cells, the commonest kind of column, can mean only one thing."""
    return (joined := "".join(texts)).isascii() and joined.isdigit()


def _meaning_of_marks(clear: set[str], doubtful: set[str], name: str) -> dict[str, str]:
    """Return "." for a mark that is the decimal sign, and "" for one that groups thousands."""
    if not doubtful:
        return {}
    numbers = [text for text in clear if _PLAIN.fullmatch(_plain(text))]
    grouping = {found[1] for found in map(_GROUPED.fullmatch, numbers) if found}
    decimal = {re.findall("[.,]", text)[-1] for text in numbers if "." in _plain(text)}
    if not decimal and not _may_be_thousands(numbers, doubtful, name):
        decimal = {"."}
    meanings = dict.fromkeys(grouping - decimal, "")
    return meanings | dict.fromkeys(decimal - grouping if len(decimal) == 1 else (), ".")


def _may_be_thousands(whole: list[str], doubtful: set[str], name: str) -> bool:
    """1.133 hardly belongs beside 600, or among milliseconds: it is less than a frame of video."""
    digits = max((len(text.lstrip("+-")) for text in whole), default=0)
    return (
        digits <= 3  # or else thousands are seen to be written without a mark
        and (digits == 3 or name.endswith("_ms"))
        and any(abs(float(text[:-4])) < 30 for text in doubtful)
    )


def _plain(text: str) -> str:
    if not _AMBIGUOUS.fullmatch(text) and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped[1], "")
    return text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text


def _bare(text: str, name: str) -> str:
    """Return ASCII digits, without the unit if the column's name states the same one."""
    text = text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")
    return text.removesuffix("ms").rstrip() or text if name.endswith("_ms") else text
