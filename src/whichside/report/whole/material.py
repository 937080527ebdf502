"""What a report is made from, read once from a study or from a plain table."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from whichside.errors import InputError
from whichside.gaze.codes import CODER_VERSION
from whichside.modelling.robustness import Doubt
from whichside.plan.defaults import default_plan, study_outcomes
from whichside.plan.reading import PLAN_FILE, Looking, Plan, parse_plan, read_plan
from whichside.report import apa
from whichside.report.agreement import agreement_section
from whichside.report.coding import coding_section
from whichside.report.document import Finding, Section
from whichside.report.flow import exclusion_blocks, flow_section
from whichside.report.provisional import provisional
from whichside.report.robustness import doubts_of
from whichside.report.whole.chapters import condensed
from whichside.report.whole.selection import condition_names
from whichside.scoring.merged import Merged
from whichside.study.frames import frames
from whichside.study.games import GAMES_FILE, game_columns, games_table
from whichside.study.merge.responses import RESPONSES_FILE, derive_responses
from whichside.study.review.agreement import study_agreement
from whichside.study.store import Study
from whichside.study.store.games import has_games
from whichside.tables.writing import csv_chunks
from whichside.wording import shortlist

if TYPE_CHECKING:
    from whichside.formats.hand_codes import HandCode


class Fingerprint(NamedTuple):
    file: str
    sha256: str

    @classmethod
    def of_file(cls, path: Path) -> "Fingerprint":
        with path.open("rb") as file:
            return cls(path.name, hashlib.file_digest(file, "sha256").hexdigest())

    @classmethod
    def of_table(cls, file: str, table: Mapping[str, Sequence[object]]) -> "Fingerprint":
        """Digest a table as whichside writes it to that file."""
        return cls(file, hashlib.sha256(b"".join(csv_chunks(table))).hexdigest())


@dataclass(frozen=True)
class Material:
    """`record` tells how the data came about, and `cautions` bear on every result.

    The rows of `doubts` are those of `responses`.
    """

    name: str
    notice: str
    plan: Plan
    command: str  # that writes this report, without its seed
    responses: pd.DataFrame | None = None
    frames: pd.DataFrame | None = None
    games: pd.DataFrame | None = None
    doubts: Mapping[str, Doubt] = field(default_factory=dict)
    record: Sequence[Section] = ()
    cautions: Sequence[str] = ()
    definitions: Mapping[str, str] = field(default_factory=dict)  # of outcomes, for the methods
    settings: Mapping[str, object] = field(default_factory=dict)
    fingerprints: Sequence[Fingerprint] = ()


def of_study(study: Study, hand_codes: "Sequence[HandCode]" = ()) -> Material:
    """Read one state of the study. The chapters need nothing further from it."""
    plan = read_plan(study.folder)
    command = "whichside report DIR" + " --codes FILE" * bool(hand_codes)
    with study.transaction(write=False):
        merged = derive_responses(study)
        material = Material(study.folder.resolve().name, study.settings.notice, plan, command)
        if merged.looks:
            material = _with_gaze(material, study, merged, hand_codes)
        if has_games(study):
            material = _with_games(material, study, merged)
        if not material.record:
            raise InputError(f"{study.folder} has no clips and no games to report on yet.")
    prints = [*[Fingerprint(PLAN_FILE, plan.sha256)] * bool(plan.text), *material.fingerprints]
    unlike = [
        f"The folder's {own.file} is not what was analysed, and will not match its fingerprint. "
        "The report used the study's own data."
        for own in prints
        if not (path := study.folder / own.file).is_file() or Fingerprint.of_file(path) != own
    ]
    return replace(material, fingerprints=prints, cautions=[*material.cautions, *unlike])


def with_whole_plan(material: Material, tasks: Sequence[str], possible: Sequence[str]) -> Material:
    """Let the default plan stand in for conditions or outcomes that a plan leaves unstated."""
    plan, default = material.plan, parse_plan(default_plan(tasks, possible))
    found, cautions = {task.casefold() for task in tasks}, [*material.cautions]
    if absent := [task for task in plan.conditions if task.casefold() not in found]:
        cautions.append(f"The plan names conditions that no trial has: {shortlist(absent)}.")
    conditions = condition_names(tasks, plan.conditions or default.conditions)
    plan = replace(plan, conditions=conditions, outcomes=plan.outcomes or default.outcomes)
    return replace(material, plan=plan, cautions=cautions)


def _with_gaze(
    material: Material, study: Study, merged: Merged, hand_codes: "Sequence[HandCode]"
) -> Material:
    agreement = study_agreement(study, hand_codes)
    record = [
        condensed(coding_section(merged.looks, merged.coding), "Every kind of code"),
        condensed(agreement_section(agreement), "Agreement in full"),
    ]
    material = replace(material, record=record, settings=_settings(study))
    if merged.faults:
        why = "No statistics on gaze or choices are given until `whichside merge` succeeds."
        return replace(material, cautions=[why, *merged.faults])
    responses, possible = merged.frame(), study_outcomes(has_choices="choice" in merged.measures)
    material = with_whole_plan(material, responses["task"].unique().tolist(), possible)
    plan = material.plan
    return replace(
        material,
        responses=responses,
        frames=_frames(study) if "time_course" in plan.outcomes else None,
        doubts=doubts_of(merged, agreement.audit),
        record=[flow_section(merged, plan.conditions), *record],
        definitions=_definitions(plan.looking),
        cautions=[*provisional(responses, Path("DIR")), *material.cautions],
        fingerprints=[Fingerprint.of_table(RESPONSES_FILE, merged.columns)],
    )


def _definitions(looking: Looking) -> dict[str, str]:
    span = "from {:,g} to {:,g} ms of" if looking.window_ms else "throughout"
    return {
        "looking": "The share of looking time was the time on the target's side over the time on "
        f"either side, {span.format(*looking.window_ms or ())} each trial. It was missing if the "
        f"eyes were unseen for more than {apa.percent(looking.max_unseen)} of that time.",
        "latency": "Latency ran from the start of a trial to the onset of its first look, to "
        "either side. Only looks that counted as a response had one.",
    }


def _frames(study: Study) -> pd.DataFrame | None:
    try:
        return frames(study)
    except InputError:  # nothing has a track, which the chapter will say
        return None


def _with_games(material: Material, study: Study, merged: Merged) -> Material:
    columns = game_columns(study)
    players = len(set(columns["participant"]))
    count = f"The games of {apa.count(players, 'player')} were analysed."
    if not players:
        count = "Every game of hide-and-seek is excluded, so none was analysed."
    unlisted = exclusion_blocks(merged) if material.responses is None else []
    if unlisted and merged.exclusions:
        count += f" The study has {apa.count(len(merged.exclusions), 'exclusion')}."
    return replace(
        material,
        games=games_table(study) if players else None,
        record=[*material.record, Section("Games", [Finding(count), *unlisted])],
        fingerprints=[*material.fingerprints, Fingerprint.of_table(GAMES_FILE, columns)],
    )


def _settings(study: Study) -> dict[str, object]:
    own = study.settings
    return {
        "coder version": CODER_VERSION,
        **{f"coder: {name}": value for name, value in asdict(own.coding).items()},
        **{f"review: {name}": value for name, value in asdict(own.review).items()},
        "mirrored, as declared for the study": own.mirrored,
        "count returns": own.count_returns,
        "allow unmatched": own.allow_unmatched,
    }
