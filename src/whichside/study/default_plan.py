"""The plan that a study starts with, put together from the files in ``plans/``."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from string import Template

from whichside import files
from whichside.modelling.levels import PAPER_TASKS, in_order
from whichside.study.plan import PLAN_FILE

CARD_GAME = {"TB": "true belief", "FB": "false belief", "IG": "ignorance", "CL": "control"}
_PARTS = Path(__file__).parent / "plans"


def default_plan(tasks: Iterable[str], *, has_choices: bool) -> str:
    """Return the card game's plan for its tasks with choices, or else a looking-time study's."""
    names = in_order(sorted(set(tasks) - {""}), PAPER_TASKS)
    has_card_tasks = bool(names) and {name.upper() for name in names} <= CARD_GAME.keys()
    words = [CARD_GAME[name.upper()] if has_card_tasks else name for name in names]
    question = "Does looking to the target differ from chance, and between the conditions?"
    parts = ["opening", "looking"]
    if has_choices:
        question = "Do first looks and choices follow the conditions in the same way?"
        parts = ["opening", "choices", *([] if has_card_tasks else ["looking"])]
    template = Template("".join((_PARTS / f"{part}.txt").read_text("utf-8") for part in parts))
    lines = [f"{_key(name)} = {_quoted(word)}" for name, word in zip(names, words, strict=True)]
    return template.substitute(question=_quoted(question), conditions="\n".join(lines))


def write_default_plan(folder: Path, tasks: Iterable[str], *, has_choices: bool) -> None:
    """Write the plan, or bring it in line with the study, unless the lab has made it its own."""
    path = folder / PLAN_FILE
    if files.is_ours(path) or not path.exists(follow_symlinks=False):
        files.write_bytes(path, default_plan(tasks, has_choices=has_choices).encode())


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _quoted(name)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
