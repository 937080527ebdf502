"""A study as a Psych-DS data set, fit to be shared.

Only the columns that are listed here, and those that the user names, ever leave the study.
"""

import json
import tomllib
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import whichside
from whichside.errors import InputError
from whichside.gaze.folders import content_of
from whichside.scoring.trial_look import TrialLook
from whichside.scoring.values import LOOKING
from whichside.study.games import game_columns
from whichside.study.merge.responses import derive_responses
from whichside.study.store import Study
from whichside.study.store.games import COLUMNS as GAMES
from whichside.tables.spellings import name_key
from whichside.tables.writing import csv_chunks, guard

type Columns = dict[str, Sequence[Any]]

DESCRIPTION_FILE = "dataset_description.json"
RESPONSES = ("participant", "task", "trial", "measure", "on_target", "reason", *LOOKING)
GAZE = (
    *("participant", "task", "trial", "target_side", "known_side", "status", "reason"),
    *("look", "onset_ms", "confidence", "start", "landing", "screen_side"),
)


def psychds_files(
    study: Study, folder: Path, columns: Sequence[str], name: str | None, description: str | None
) -> dict[Path, bytes]:
    """Return the data set's files. What the lab added to its description stays."""
    tables = {f"data/table-{kind}_data.csv": t for kind, t in _tables(study, columns).items()}
    contents = {name: b"".join(csv_chunks(table)) for name, table in tables.items()}
    about = _earlier_description(folder / DESCRIPTION_FILE)
    stated = {"name": name, "description": description}
    about = _DEFAULTS | about | {key: text for key, text in stated.items() if text}
    names = dict.fromkeys(guard(column) for table in tables.values() for column in table)
    about["variableMeasured"] = _variables(list(names), about.get("variableMeasured"))
    about["distribution"] = [part for part in _parts(about) if not _table_name(part)] + [
        {"@type": "DataDownload", "contentUrl": name, "sha256": sha256(content).hexdigest()}
        for name, content in contents.items()
    ]
    contents[DESCRIPTION_FILE] = f"{json.dumps(about, indent=2, ensure_ascii=False)}\n".encode()
    return {folder / name: content for name, content in contents.items()}


def unchanged_tables(folder: Path) -> set[Path]:
    """Return the data set's tables that have the checksums which its description gives."""
    try:
        parts = list(filter(_table_name, _parts(_earlier_description(folder / DESCRIPTION_FILE))))
    except InputError:
        return set()
    listed = {folder / _table_name(part): part.get("sha256") for part in parts}
    return {path for path, digest in listed.items() if digest and content_of(path) == digest}


def _parts(about: dict[str, Any]) -> list[Any]:
    parts = about.get("distribution", [])
    return parts if isinstance(parts, list) else [parts]


def _table_name(part: object) -> str:
    name = str(part.get("contentUrl")) if isinstance(part, dict) else ""
    return name if name.startswith("data/table-") else ""


def _tables(study: Study, named: Sequence[str]) -> dict[str, Columns]:
    with study.transaction(write=False):
        merged = derive_responses(study)
        games = game_columns(study)
    sources: dict[str, tuple[Mapping[str, Sequence[Any]], Sequence[str]]] = {}
    if merged.looks or not games["participant"]:
        sources["responses"] = (merged.checked().columns, RESPONSES)
    if games["participant"]:
        sources["games"] = (games, GAMES)
    available = {name_key(name): name for table, _ in sources.values() for name in table}
    if unknown := [name for name in named if name_key(name) not in available]:
        raise InputError(
            f"The study has no column {', '.join(map(repr, unknown))} to export. "
            f"It has: {', '.join(available.values())}."
        )
    wanted = set(map(name_key, named))
    tables = {
        kind: {name: table[name] for name in table if name in usual or name_key(name) in wanted}
        for kind, (table, usual) in sources.items()
    }
    if looks := [look for look in merged.looks if look.participant and not look.excluded]:
        looks.sort(key=lambda look: (look.participant, look.task, len(look.trial), look.trial))
        tables["gaze"] = {name: [_shared(look, name) for look in looks] for name in GAZE}
    return tables


def _shared(look: TrialLook, name: str) -> object:
    """Leave out the machine's doubtful guesses, and full reasons, which can quote a file."""
    if name == "reason":
        return look.cause
    doubtful = look.status == "review" and name in GAZE[GAZE.index("look") :]
    return None if doubtful else getattr(look, name)


def _earlier_description(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        return {**json.loads(path.read_bytes())}
    except (TypeError, ValueError):
        raise InputError(f"{path} is not a JSON object. Mend it, or move it away.") from None


def _variables(names: Sequence[str], earlier: object) -> list[dict[str, Any]]:
    """Describe every column and no other, as Psych-DS demands."""
    meanings = tomllib.loads(Path(__file__).with_name("variables.toml").read_text("utf-8"))
    entries = earlier if isinstance(earlier, list) else []
    kept = {str(entry.get("name")): entry for entry in entries if isinstance(entry, dict)}
    return [
        {"@type": "PropertyValue", "name": name}
        | ({"description": meanings[name]} if name in meanings else {})
        | kept.get(name, {})
        for name in names
    ]


_DEFAULTS = {
    "@context": "https://schema.org/",
    "@type": "Dataset",
    "name": "Belief-tracking study",
    "description": f"Trial-level data, exported by whichside {whichside.__version__}.",
}
