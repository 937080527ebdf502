"""The plan that a study starts with, cut to size from ``template.txt``."""

import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from string import Template

from whichside import files
from whichside.modelling.levels import PAPER_TASKS, in_order
from whichside.plan.reading import PLAN_FILE
from whichside.tables.keys import natural_order

CARD_GAME = {"TB": "true belief", "FB": "false belief", "IG": "ignorance", "CL": "control"}
GAZE_OUTCOMES = ("first_look", "looking", "latency", "time_course")
BOTH = "gaze_and_choice"


def default_plan(tasks: Iterable[str], possible: Collection[str]) -> str:
    """Plan the outcomes that are `possible`. The card game keeps to those of its paper."""
    names = in_order(natural_order(set(tasks) - {""}), PAPER_TASKS)
    has_card_tasks = {name.upper() for name in names} <= CARD_GAME.keys()
    words = [CARD_GAME[name.upper()] if has_card_tasks else name for name in names]
    outcomes = [BOTH] if has_card_tasks and BOTH in possible else possible
    template = (Path(__file__).parent / "template.txt").read_text("utf-8")
    opening, *parts = re.split(r"(?=\n\[outcomes\.)", template)
    kept = [part for part in parts if any(f"[outcomes.{key}]" in part for key in outcomes)]
    lines = [f"{_key(name)} = {_quoted(word)}" for name, word in zip(names, words, strict=True)]
    return Template(opening).substitute(conditions="\n".join(lines)) + "".join(kept)


def study_outcomes(*, has_choices: bool) -> list[str]:
    return [BOTH] * has_choices + [*GAZE_OUTCOMES]


def write_default_plan(folder: Path, tasks: Iterable[str], *, has_choices: bool) -> None:
    """Write a study's plan, or bring it up to date, unless the lab has made it its own."""
    if not is_labs_own(path := folder / PLAN_FILE):
        text = default_plan(tasks, study_outcomes(has_choices=has_choices))
        files.write_bytes(path, text.encode())


def is_labs_own(path: Path) -> bool:
    return path.exists(follow_symlinks=False) and not files.is_ours(path)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _quoted(name)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
