"""Find a participant's name within a file's name, or in free text."""

import re
from collections.abc import Iterable

MAX_WORDS = 6  # in a participant's name; a UUID has five


def names_in(file_name: str) -> set[str]:
    """Return each run of whole words in a path, such as `P_07` in `P_07_TB`."""
    return {
        "".join(words[start:end])
        for words in (re.split(r"([\W_]+)", part) for part in file_name.split("/"))
        for start in range(0, len(words), 2)
        for end in range(start + 1, min(len(words), start + 2 * MAX_WORDS) + 1, 2)
    }


def name_pattern(names: Iterable[str], but: Iterable[str] = ()) -> re.Pattern[str]:
    """Match distinctive `names` as whole words in any letter case, `but` for these spellings."""
    words = sorted(filter(is_distinctive, names), key=len, reverse=True)
    spared = "".join(rf"(?!(?-i:{re.escape(name)})(?![^\W_]))" for name in but)
    either = "|".join(map(re.escape, words)) or "(?!)"
    return re.compile(rf"(?<![^\W_]){spared}(?:{either})(?![^\W_])", re.IGNORECASE)


def is_distinctive(name: str) -> bool:
    """Tell whether a name is unlikely to occur in a file's name by chance, as 7 or A would."""
    return len(name) >= (5 if name.isdigit() else 3)
