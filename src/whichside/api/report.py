"""The job of `report`."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import pandas as pd

from whichside import files
from whichside.api.agreement import read_codes
from whichside.api.sources import Data, Reading, table_from
from whichside.defaults import SEED
from whichside.errors import InputError
from whichside.formats.hand_codes import Conventions
from whichside.parallel import Workers
from whichside.plan.defaults import is_labs_own
from whichside.plan.reading import PLAN_FILE, Plan, read_plan_file
from whichside.report.whole import plain_table, writing
from whichside.report.whole.material import Fingerprint
from whichside.study.store import opened
from whichside.study.withdrawal.remnants import REPORT_FILE
from whichside.tables.mapping import as_typed


def write_report(
    data: Data,
    *,
    plan: Path | str | None = None,
    out: Path | str | None = None,
    seed: int = SEED,
    codes: Path | str | None = None,
    conventions: Conventions | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    **reading: Unpack[Reading],
) -> writing.Report:
    """Write `report.html` and its figures, as the analysis plan lays down.

    A study's report goes into its folder, and follows its `analysis.toml`. That of a table of
    responses, frames or games goes into a folder beside it, NAME-report, and follows the `plan`,
    or an `analysis.toml` in either place. `out` names another folder. The result has the `path`.
    A study's hand `codes`, read by their `conventions`, are compared with the machine's.
    """
    workers, folder = Workers(jobs, None, progress), Path(out) if out else None
    source = Path(data) if isinstance(data, Path | str) else None
    if isinstance(data, pd.DataFrame) or (source and not source.is_dir()):
        if codes:
            raise InputError("Hand codes are compared with a study's codes, not with a table.")
        return _of_table(data, source, plan, folder, seed, workers, overwrite, reading)
    if plan or any(reading.values()):
        raise InputError(
            f"--plan, --column, --value and --where are for tables. A study follows its own "
            f"{PLAN_FILE}, whose [exclusions] can select trials."
        )
    with opened(data) as study:
        hand_codes = read_codes(study, codes, conventions or Conventions())
        return writing.write_report(
            study, seed, workers, hand_codes, out=folder, overwrite=overwrite
        )


def _of_table(
    data: Data,
    source: Path | None,
    plan: Path | str | None,
    folder: Path | None,
    seed: int,
    workers: Workers,
    overwrite: bool,
    reading: Reading,
) -> writing.Report:
    folder = folder or (source.with_name(f"{source.stem}-report") if source else Path("report"))
    files.check_free([folder / REPORT_FILE], overwrite=overwrite)
    table = table_from(data, None, ["participant"], plain_table.COLUMNS, **reading)
    places = [folder, *([source.parent] if source else [])]
    own = Path(plan) if plan else next(filter(is_labs_own, (p / PLAN_FILE for p in places)), None)
    material = plain_table.of_table(table, read_plan_file(own) if own else Plan())
    plan_text = material.plan.text
    prints = [Fingerprint(own.name if own else PLAN_FILE, material.plan.sha256)] * bool(plan_text)
    if source:
        prints.append(Fingerprint.of_file(source))
    material = replace(
        material,
        name=source.stem if source else "Report",
        command=_command(source, own if plan else None, reading),
        fingerprints=prints,
    )
    report = writing.compose(material, folder, seed, workers)
    default = {folder / PLAN_FILE: plan_text.encode()} if plan_text and not own else {}
    writing.save(replace(report, files={**default, **report.files}), overwrite=overwrite)
    return report


def _command(source: Path | None, plan: Path | None, reading: Reading) -> str:
    words = ["whichside", "report", source.name if source else "TABLE"]
    words += ["--plan", plan.name] if plan else []
    for option, given in reading.items():
        words += [w for text in as_typed(given) for w in (f"--{option.removesuffix('s')}", text)]
    return shlex.join(words)
