"""Lists of objects in JSON: one list, or several in a row, as JATOS exports its runs."""

import json
import re
from typing import Any

from whichside.errors import InputError

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_OPENING = re.compile(r'\s*(\[\s*[\[{\]]|\{\s*["}])')
_BETWEEN = re.compile(r"[\s,]*")
_WRAPPERS = ("trials", "data")


def is_json(suffix: str, text: str) -> bool:
    """JATOS calls its exports .txt, whatever the experiment sent."""
    if suffix.lower() in JSON_SUFFIXES:
        return bool(text.strip())
    return suffix.lower() == ".txt" and bool(_OPENING.match(text))


def json_records(source: str, text: str) -> list[dict[str, Any]] | None:
    """Return all the objects in order, or None if the text holds anything else."""
    decoder, records, at = json.JSONDecoder(), [], 0
    try:
        while (gap := _BETWEEN.match(text, at)) and gap.end() < len(text):
            value, at = decoder.raw_decode(text, gap.end())
            records += _unwrapped(value)
    except ValueError as error:
        raise InputError(f"{source} is not valid JSON: {error}.") from None
    except RecursionError:
        raise InputError(f"{source} is nested too deeply to be data.") from None
    return records if all(isinstance(record, dict) for record in records) else None


def _unwrapped(value: Any) -> list[Any]:
    if isinstance(value, list):
        return [record for item in value for record in (item if type(item) is list else [item])]
    if isinstance(value, dict) and "trial_type" not in value:
        return next((value[key] for key in _WRAPPERS if type(value.get(key)) is list), [value])
    return [value]
