"""The plan as records, and the check of its file. Standard library only."""

import difflib
import hashlib
import math
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from whichside.errors import InputError

PLAN_FILE = "analysis.toml"
MAX_PLAN_BYTES = 100_000

type Span = tuple[float, float]


@dataclass(frozen=True)
class Looking:
    """What looking times are measured over. With no window, that is the whole trial."""

    window_ms: Span | None = None
    max_unseen: float = 0.5


@dataclass(frozen=True)
class Exclusions:
    """Rules that leave rows out of the report. `keep` holds comparisons, as "age >= 18"."""

    keep: tuple[str, ...] = ()
    min_trials: int = 0
    latency_ms: Span | None = None


@dataclass(frozen=True)
class Outcome:
    """One chapter of the report. An empty `formula` stands for the design's default model."""

    name: str = ""
    formula: str = ""
    measure: str = ""
    window_ms: Span | None = None
    bin_ms: int = 100
    max_trackloss: float = 1.0


@dataclass(frozen=True)
class Plan:
    """`conditions` gives each task's words, the baseline first. The first outcome is the main."""

    title: str = ""
    question: str = ""
    conditions: Mapping[str, str] = field(default_factory=dict)
    looking: Looking = Looking()
    exclusions: Exclusions = Exclusions()
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)
    text: str = ""

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


def read_plan(folder: Path) -> Plan:
    """Return a study's plan, which is empty if it has none."""
    path = folder / PLAN_FILE
    return read_plan_file(path) if path.exists() else Plan()


def read_plan_file(path: Path) -> Plan:
    try:
        if path.stat().st_size > MAX_PLAN_BYTES:
            raise InputError(f"{path} is over {MAX_PLAN_BYTES:,} bytes, too large for a plan.")
        return parse_plan(path.read_bytes().decode(), str(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not saved as UTF-8. Save it so from your editor.") from None


def parse_plan(text: str, source: str = PLAN_FILE) -> Plan:
    """Return the plan, or raise an `InputError` that lists all its faults."""
    try:
        values = tomllib.loads(text.removeprefix("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{source} is not valid TOML: {error}. Words need straight quotation marks, as in "
            'title = "My study".'
        ) from None
    if problems := list(_problems(values)):
        raise InputError.listing(f"{source} cannot be used:", problems)
    return Plan(
        values.get("title", ""),
        values.get("question", ""),
        values.get("conditions", {}),
        Looking(**_tupled(values.get("looking", {}))),
        Exclusions(**_tupled(values.get("exclusions", {}))),
        {key: Outcome(**_tupled(own)) for key, own in values.get("outcomes", {}).items()},
        text,
    )


def _tupled(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(v) if isinstance(v, list) else v for key, v in values.items()}


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


def _is_span(value: Any) -> bool:
    is_pair = isinstance(value, list) and len(value) == 2
    return is_pair and all(map(_is_number, value)) and value[0] < value[1]


type _Rule = tuple[Callable[[Any], bool], str]  # a test of the value, and the remedy

_TEXT: _Rule = (lambda v: isinstance(v, str), "write words between quotation marks")
_SPAN: _Rule = (_is_span, "write two rising times in milliseconds, such as [300, 1800]")
_SHARE: _Rule = (lambda v: _is_number(v) and v <= 1, "write a share from 0 to 1, such as 0.5")
_WHOLE: _Rule = (lambda v: type(v) is int and v >= 0, "write a whole number")
_BIN: _Rule = (lambda v: type(v) is int and v > 0, "write whole milliseconds, such as 100")
_MEASURE: _Rule = (lambda v: v in ("gaze", "choice"), 'write "gaze" or "choice"')
_TABLE: _Rule = (lambda v: isinstance(v, dict), "make it a heading in square brackets")
_KEEP: _Rule = (
    lambda v: isinstance(v, list) and all(isinstance(item, str) for item in v),
    'write a list, such as ["age >= 18"]',
)

_TOP = {"title": _TEXT, "question": _TEXT}
_TOP |= dict.fromkeys(("conditions", "looking", "exclusions", "outcomes"), _TABLE)
_PARTS = {
    "looking": {"window_ms": _SPAN, "max_unseen": _SHARE},
    "exclusions": {"keep": _KEEP, "min_trials": _WHOLE, "latency_ms": _SPAN},
}
_MODELLED = {"name": _TEXT, "formula": _TEXT}
_OUTCOMES = {
    **dict.fromkeys(("first_look", "looking", "latency", "choice", "gaze_and_choice"), _MODELLED),
    "time_course": {"name": _TEXT, "window_ms": _SPAN, "bin_ms": _BIN, "max_trackloss": _SHARE},
}
_OWN_OUTCOME = _MODELLED | {"measure": _MEASURE}


def _problems(values: Mapping[str, Any]) -> Iterator[str]:
    yield from _faults(values, _TOP, "")
    parts = {name: part for name, part in values.items() if isinstance(part, dict)}
    for name, rules in _PARTS.items():
        yield from _faults(parts.get(name, {}), rules, f"[{name}] ")
    conditions, outcomes = parts.get("conditions", {}), parts.get("outcomes", {})
    yield from _faults(conditions, dict.fromkeys(conditions, _TEXT), "[conditions] ")
    words = [str(name).strip().casefold() for name in conditions.values()]
    for task, name in zip(conditions, words, strict=True):
        if not name or words.count(name) > 1:
            yield f"[conditions] {task} is {conditions[task]!r}; give each its own words"
    yield from _faults(outcomes, dict.fromkeys(outcomes, _TABLE), "[outcomes] ")
    for key, own in outcomes.items():
        if isinstance(own, dict):
            yield from _faults(own, _OUTCOMES.get(key, _OWN_OUTCOME), f"[outcomes.{key}] ")


def _faults(values: Mapping[str, Any], rules: Mapping[str, _Rule], place: str) -> Iterator[str]:
    for key, value in values.items():
        if key not in rules:
            near = difflib.get_close_matches(key, rules, 1)
            remedy = f"did you mean {near[0]}?" if near else f"these are: {', '.join(rules)}"
            yield f"{place}{key} is not a setting here; {remedy}"
        elif not rules[key][0](value):
            yield f"{place}{key} is {value!r}; {rules[key][1]}"
