"""The analysis of each kind of outcome that a plan can name."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from whichside.defaults import CHANCE
from whichside.errors import InputError
from whichside.modelling.classical import classical_tests
from whichside.modelling.glmm import MixedFit, fit_glmm, fit_lmm
from whichside.modelling.glmm.default import fit_default
from whichside.modelling.glmm.specification.columns import Columns
from whichside.modelling.glmm.specification.formula import parse_formula
from whichside.modelling.glmm.specification.outcome import is_binary
from whichside.modelling.levels import PROPORTION
from whichside.modelling.responses import scored_looks
from whichside.modelling.timecourse import analyse_timecourse
from whichside.parallel import Workers
from whichside.plan.defaults import BOTH
from whichside.plan.reading import PLAN_FILE, Plan
from whichside.report.classical import classical_section
from whichside.report.document import Block, Finding, Folded, Plot, Section, Table
from whichside.report.glmm.models import model_section
from whichside.report.timecourse import timecourse_section
from whichside.report.timecourse.planned import planned_options
from whichside.report.whole.chapters import condensed
from whichside.report.whole.headlines import headline
from whichside.report.whole.material import Material
from whichside.report.whole.selection import arranged, has_both, has_value, in_words, is_gaze
from whichside.scoring.join import EXCLUDED

MOST_CONTRASTS_SHOWN = 6
VALUE_OF = "value of "  # a column that the plan gives no name

type Names = Mapping[str, str]


@dataclass(frozen=True)
class Modelled:
    """An outcome that a mixed model describes. With no `measure`, it takes gaze and choices."""

    title: str
    column: str
    words: str  # as in "The ... was higher"
    label: str  # opens the names of its figures
    unit: str = ""
    measure: str = "gaze"
    formula: str = ""
    definition: str = ""  # for the methods

    def rows(self, responses: pd.DataFrame) -> pd.DataFrame:
        """An excluded trial keeps the lab's own columns, which any formula may name."""
        rows = responses
        if (self.formula or self.column not in ("on_target", PROPORTION)) and "reason" in rows:
            rows = rows[rows["reason"] != EXCLUDED]
        if self.measure:
            rows = rows[is_gaze(rows) == (self.measure == "gaze")]
        columns = parse_formula(self.formula).response.columns() if self.formula else [self.column]
        is_scored = scored_looks(rows, columns)
        return rows if is_scored is None else rows[is_scored]

    def fit(self, responses: pd.DataFrame) -> MixedFit:
        rows = self.rows(responses)
        if not (self.measure or has_both(rows)):
            raise InputError("The plan compares first looks with choices, and that takes both.")
        if not (self.formula or has_value(rows, self.column).any()):
            raise InputError(f"No {self.measure} row has a value of {self.column}.")
        if not self.formula:
            chance = CHANCE if self.column == PROPORTION else None
            return fit_default(rows, self.column, chance=chance)
        is_rate = is_binary(parse_formula(self.formula).response, Columns(rows))
        return (fit_glmm if is_rate else fit_lmm)(self.formula, rows)


MODELLED = {
    "first_look": Modelled(
        "First looks", "on_target", "share of first looks to the target", "first_look", "%"
    ),
    "looking": Modelled(
        "Looking time", PROPORTION, "share of looking time on the target", "looking", "%"
    ),
    "latency": Modelled("Latency", "onset_ms", "latency of the first look", "latency", "ms"),
    "choice": Modelled(
        "Choices", "on_target", "share of choices of the target", "choice", "%", "choice"
    ),
    BOTH: Modelled("First looks and choices", "on_target", "", "glmm", "%", measure=""),
}


def modelled(key: str, material: Material) -> Modelled:
    """A key that names no known outcome names a column of the lab's own."""
    outcome, responses = material.plan.outcomes[key], material.responses
    assert responses is not None
    if known := MODELLED.get(key):
        title, definition = outcome.name or known.title, material.definitions.get(key, "")
        return replace(known, title=title, formula=outcome.formula, definition=definition)
    if key not in responses and not outcome.formula:
        raise InputError(
            f"{PLAN_FILE}: [outcomes.{key}] is neither a column of the data nor one of "
            f"{', '.join([*MODELLED, 'time_course'])}. Correct its name, or give it a formula."
        )
    name, gaze = outcome.name or key, responses[is_gaze(responses)]
    is_of_gaze = has_value(gaze, key).any() if key in responses else not gaze.empty
    return Modelled(
        title=name[:1].upper() + name[1:],
        column=key,
        words=outcome.name or VALUE_OF + key,
        measure=outcome.measure or ("gaze" if is_of_gaze else "choice"),
        formula=outcome.formula,
        label="outcome_" + re.sub(r"\W", "_", key)[:50],
    )


def model_chapter(outcome: Modelled, responses: pd.DataFrame, names: Names) -> Section:
    """One measure's rates are also tested against chance, as `classical_chapter` tests both's."""
    fit = outcome.fit(arranged(responses, names))
    words = {**names, "task": "condition"}
    if outcome.column != "on_target":
        own = outcome.words if fit.family.continuous else outcome.words.removeprefix(VALUE_OF)
        words[outcome.column] = own + " (ms)" * (outcome.unit == "ms")
    section = model_section(fit, words, outcome.label)
    blocks = list(map(_folded_if_long, section.blocks))
    if answer := headline(fit, outcome.words, outcome.unit, names):
        rest = blocks[1:] if len(fit.type3) == 1 else blocks  # whose one test the answer gives
        blocks = [Finding(answer), *(str(b) if isinstance(b, Finding) else b for b in rest)]
    if outcome.column == "on_target" and outcome.measure:
        rows = in_words(outcome.rows(responses), names)
        blocks = _with_tests(blocks, classical_section(classical_tests(rows, means=[])))
    return replace(
        section, blocks=blocks, methods=f"{outcome.definition} {section.methods}".strip()
    )


def _folded_if_long(block: Block) -> Block:
    is_long = isinstance(block, Table) and len(block.rows) > MOST_CONTRASTS_SHOWN
    return Folded("Every contrast", [block]) if is_long else block


def _with_tests(blocks: list[Block], tests: Section) -> list[Block]:
    """Put the tests' findings after the model's, and their tables at the end."""
    tables = [block for block in tests.blocks if not isinstance(block, Plot)]
    *shown, folded = condensed(replace(tests, blocks=tables), "Tests against chance").blocks
    at = sum(isinstance(block, Finding) for block in blocks)
    return [*blocks[:at], *shown, *blocks[at:], replace(tests, title="", blocks=[folded])]


def classical_chapter(responses: pd.DataFrame, names: Names) -> Section:
    tests = classical_tests(in_words(responses, names), means=[])
    return condensed(classical_section(tests), "Every test")


def mixing_chapter(responses: pd.DataFrame, names: Names, seed: int) -> Section:
    from whichside.modelling.mixing import analyse_mixing
    from whichside.report.mixing.results import mixing_section

    return mixing_section(analyse_mixing(responses, seed=seed, workers=Workers(jobs=1)), names)


def time_course_chapter(plan: Plan, frames: pd.DataFrame | None, seed: int) -> Section:
    if frames is None:
        raise InputError("It needs the eyes' place in every frame, from tracks or hand codes.")
    course = analyse_timecourse(
        in_words(frames, plan.conditions), **planned_options(plan, frames), seed=seed
    )
    return timecourse_section(course)


def games_chapter(games: pd.DataFrame, seed: int) -> Section:
    from whichside.report.tom.study import study_games

    return study_games(games, seed=seed, workers=Workers(jobs=1)).section()
