"""The labelled footage, and running either coder on a folder.

What is made from the footage stays in a scratch folder: it may not be committed or shown.
PEER_PYTHON may name an interpreter that has the baseline's packages; otherwise uv provides them.
"""

import csv
import os
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import SHARED, WHICHSIDE, Cost, run

FOOTAGE = SHARED / "gaze"
SCRATCH = Path(tempfile.gettempdir()) / "whichside-gaze-benchmarks"
PEER = [os.environ["PEER_PYTHON"]] if "PEER_PYTHON" in os.environ else ["uv", "run", "--no-project"]
SET_ASIDE_SEED = 12

type Rows = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Clip:
    path: Path
    person: str
    look: str
    onset_ms: float | None
    kind: str
    length_ms: float = 3000.0


def real_clips() -> list[Clip]:
    """The labelled clips. Their kind is "clear" or "hard"."""
    with (FOOTAGE / "labels.csv").open() as file:
        return [
            Clip(
                FOOTAGE / "clips" / row["clip"],
                row["person"],
                row["label"],
                float(row["onset_ms"]) if row["onset_ms"] else None,
                row["difficulty"],
            )
            for row in csv.DictReader(file)
        ]


def set_aside() -> list[str]:
    """The third of the people, drawn before the coder was written, on whom nothing is tuned."""
    people = sorted({clip.person for clip in real_clips()})
    return sorted(random.Random(SET_ASIDE_SEED).sample(people, len(people) // 3))


def run_whichside(folder: Path, *options: object) -> tuple[Rows, Cost]:
    """Code a folder into a new study, and return the rows by clip."""
    with tempfile.TemporaryDirectory() as study:
        cost = run(WHICHSIDE, "code", folder, "--study", study, "--not-mirrored", *options)
        return _rows(Path(study, "gaze.csv")), cost


def run_baseline(folder: Path) -> tuple[Rows, Cost]:
    """The baseline is always sure, so its rows are given the status `auto`."""
    with tempfile.TemporaryDirectory() as scratch:
        cost = run(*PEER, FOOTAGE / "baseline.py", folder, Path(scratch, "out.csv"))
        rows = _rows(Path(scratch, "out.csv"))
    return {k: {**row, "look": row["label"], "status": "auto"} for k, row in rows.items()}, cost


def _rows(path: Path) -> Rows:
    with path.open(encoding="utf-8-sig") as file:
        return {row["clip"] + row.get("start_ms", ""): row for row in csv.DictReader(file)}
