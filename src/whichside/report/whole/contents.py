"""The chapters that a plan and its data call for, in the order in which they are read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from whichside.modelling.robustness import CONDITIONS, INTERACTION
from whichside.plan.defaults import BOTH
from whichside.plan.reading import PLAN_FILE, Plan
from whichside.report import apa, robustness
from whichside.report.document import Block, Finding, Section, Table
from whichside.report.whole import outcomes
from whichside.report.whole.chapters import Chapter
from whichside.report.whole.material import Material
from whichside.report.whole.selection import Loss, has_both, has_value, of_trials, select
from whichside.wording import listed, shortlist

DATA = "The data"
MAX_NAMED = 12


@dataclass(frozen=True)
class Contents:
    """The first chapter answers the `question`. `cautions` bear on every result."""

    question: str
    chapters: list[Chapter]
    cautions: list[str]


def plan_contents(material: Material, seed: int) -> Contents:
    material, losses = _selected(material)
    chapters = list(_outcome_chapters(material, seed))
    question = _question(material) if chapters else "What do the data hold?"
    if material.games is not None:
        question = question if chapters else "How did people play hide-and-seek?"
        build = partial(outcomes.games_chapter, material.games, seed)
        chapters.append(Chapter("Hide-and-seek", build, "tom analyse", cost=3))
    chapters += _robustness(material, seed)
    chapters.append(Chapter(DATA, partial(_data_section, material.record, material.plan, losses)))
    cautions = [*material.cautions, *_unplanned(material)]
    return Contents(material.plan.question or question, chapters, cautions)


def _selected(material: Material) -> tuple[Material, list[Loss]]:
    if material.responses is None:
        return material, []
    responses, losses = select(material.responses, material.plan.exclusions)
    rows, frames = material.responses.index.get_indexer(responses.index), material.frames
    if frames is not None and len(responses) < len(material.responses):
        frames = of_trials(frames, responses)
    was_masked = has_value(material.responses, "on_target").to_numpy()[rows]
    was_masked = was_masked & ~has_value(responses, "on_target").to_numpy()
    doubts = {
        name: replace(doubt, rows=doubt.rows[rows] & ~was_masked)
        for name, doubt in material.doubts.items()
    }
    return replace(material, responses=responses, frames=frames, doubts=doubts), losses


def _outcome_chapters(material: Material, seed: int) -> Iterator[Chapter]:
    responses, names = material.responses, material.plan.conditions
    if responses is None:
        return
    for key, outcome in material.plan.outcomes.items():
        if key == "time_course":
            build = partial(outcomes.time_course_chapter, material.plan, material.frames, seed)
            yield Chapter(outcome.name or "Looking over time", build, "stats timecourse")
            continue
        modelled = outcomes.modelled(key, material)
        build = partial(outcomes.model_chapter, modelled, responses, names)
        command = "stats glmm" if modelled.column == "on_target" else "stats lmm"
        yield Chapter(modelled.title, build, command, cost=1)
        if key == BOTH and has_both(responses):
            build = partial(outcomes.classical_chapter, responses, names)
            yield Chapter("Rates and classical tests", build, "stats tests")
            build = partial(outcomes.mixing_chapter, responses, names, seed)
            yield Chapter("Log-odds mixing models", build, "stats mixing", cost=3)


def _question(material: Material) -> str:
    key = next(iter(material.plan.outcomes))
    if key == "time_course":
        return "How does looking at the target unfold over time?"
    if key == BOTH:
        return "Do first looks and choices follow the conditions in the same way?"
    words = outcomes.modelled(key, material).words
    if len(material.plan.conditions) == 1:
        return f"What was the {words}?"
    return f"Does the {words} depend on the condition?"


def _robustness(material: Material, seed: int) -> Iterator[Chapter]:
    responses, plan = material.responses, material.plan
    terms = {"first_look": CONDITIONS, BOTH: INTERACTION}
    if responses is not None and material.doubts and terms.keys() & plan.outcomes.keys():
        fits = {
            term: outcomes.modelled(key, material).fit
            for key, term in terms.items()
            if key in plan.outcomes and (key != BOTH or has_both(responses))
        }
        arguments = responses, fits, material.doubts, plan.conditions, seed
        yield Chapter(robustness.TITLE, partial(robustness.probed_section, *arguments), cost=2)


def _unplanned(material: Material) -> Iterator[str]:
    """A plan that the lab edited early may not know of the choices that were merged later."""
    responses, planned = material.responses, material.plan.outcomes
    if responses is not None and has_both(responses) and not {BOTH, "choice"} & planned.keys():
        yield (
            f"The choices are not analysed, as {PLAN_FILE} has neither [outcomes.{BOTH}] nor "
            "[outcomes.choice]."
        )


def _data_section(record: Sequence[Section], plan: Plan, losses: list[Loss]) -> Section:
    spelled = [
        f"`{task}` stands for {name}" for task, name in plan.conditions.items() if name != task
    ]
    key: list[Block] = [f"In the data and the models' output, {listed(spelled)}."] * bool(spelled)
    first, *others = record
    ruled = [_rules_section(losses)] if losses else []
    return Section(DATA, [replace(first, title=""), *key, *ruled, *others])


def _rules_section(losses: list[Loss]) -> Section:
    rows = [
        (loss.rule, shortlist(loss.participants, MAX_NAMED) or "nobody", f"{loss.trials:,}")
        for loss in losses
    ]
    people = sum(len(loss.participants) for loss in losses)
    trials = apa.count(sum(loss.trials for loss in losses), "trial")
    rules = f"The analysis plan had these rules: {'; '.join(loss.rule for loss in losses)}."
    if not any(loss.trials for loss in losses):
        return Section("", [text := f"{rules} They left nothing out."], text)
    whole = f", which included all those of {apa.count(people, 'participant')}" * bool(people)
    finding = f"The plan's rules then left out {trials}{whole}."
    table = Table(("Rule", "Left out altogether", "Trials"), rows, "The plan's exclusions", 2)
    return Section("", [Finding(finding), table], f"{rules} {finding}")
