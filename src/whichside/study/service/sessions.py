"""Take a run through its steps. The store alone knows the place, so any request can be repeated."""

import json
from dataclasses import dataclass

from whichside.study.service import card_sessions
from whichside.study.service.runs import Conflict, earnings, experiment_of, find_run, lay_out, now
from whichside.study.store import Study, runs
from whichside.study.store.games import add_game_trial, choices_so_far
from whichside.study.store.runs import Run, stored_step, stored_steps
from whichside.tasks import hide_and_seek
from whichside.tasks.steps import Fields, Step, check_answer

_DROPPED = "That step had already been answered in another window, so this answer did not count."
_OPENED_ELSEWHERE = "This link has since been opened in another window. Please agree once more."
_NEW_TERMS = "The study's terms have changed since this page showed them. Please read them again."


@dataclass(frozen=True)
class State:
    """All that a participant's page is told. ``outcome`` is that of the step before.

    ``clips_awaited`` lists the steps whose clips have not arrived.
    """

    step: int
    kind: str
    shown: Fields
    outcome: Fields | None
    progress: float
    clips_awaited: list[int]


def resume(study: Study, key: str, visit: str) -> State:
    """The current step, for a page that has been loaded. A visit that asks again counts once."""
    with study.transaction():
        run = find_run(study, key)
        state = _state(study, run)
        if run.consented is None:
            run.terms = json.dumps(state.shown)
        elif not visit or visit != run.visit:
            _count_resumptions(study, run, state.kind, 1)
        run.visit = visit
        runs.save_progress(study, run)
        return state


def answer(study: Study, key: str, number: int, given: Fields) -> State:
    """Store the answer to the current step and move on. A repeated answer changes nothing."""
    with study.transaction():
        run = find_run(study, key)
        if number > run.position or (number == run.position and run.finished):
            raise Conflict(f"Step {number} is not the one that awaits an answer.")
        if run.consented is None:
            _take_consent(study, run, given)
        stored = stored_step(study, run, number)
        given = check_answer(stored.step, given)
        if number < run.position:
            if stored.answer is None or _visit_of(stored.answer) != _visit_of(given):
                raise Conflict(_DROPPED)
            return _state(study, run)
        if pauses := given["page"]["pauses"]:
            _count_resumptions(study, run, stored.step.kind, pauses)
        outcome = _apply(study, run, stored.step, given)
        runs.update_step(study, run, answer=given, outcome=outcome)
        return _view(study, run, _advance(study, run, outcome), outcome)


def _take_consent(study: Study, run: Run, given: Fields) -> None:
    """Begin the session, but only on the terms that the consenting page has shown."""
    experiment = experiment_of(study, run)
    step = experiment.settings.consent_step()
    if _visit_of(check_answer(step, given)) != run.visit:
        raise Conflict(_OPENED_ELSEWHERE)
    if json.dumps(step.shown) != run.terms:
        raise Conflict(_NEW_TERMS)
    lay_out(study, run, experiment)


def _visit_of(answer: Fields) -> str:
    return answer.get("page", {}).get("visit", "")  # format 1 noted no page


def _count_resumptions(study: Study, run: Run, kind: str, count: int) -> None:
    """A prediction's are counted with its round."""
    number = run.position - 1 if kind == "predict" else run.position
    runs.count_resumptions(study, run, number, count)


def _apply(study: Study, run: Run, step: Step, given: Fields) -> Fields:
    """Enter an answer in the study's own tables, and give its outcome."""
    match step.kind:
        case "look" | "round":
            return card_sessions.add_viewing(study, run, step, given)
        case "predict":
            return card_sessions.add_prediction(study, run, step, given)
        case "verdict":
            return card_sessions.close_attempt(study, run, step, given)
        case "trial":
            return _add_move(study, run, step, given)
        case _:
            return {}


def _add_move(study: Study, run: Run, step: Step, given: Fields) -> Fields:
    outcome = hide_and_seek.score_move(step, given)
    row = {"participant": run.participant, "role": hide_and_seek.ROLE, "trial": step.shown["trial"]}
    row |= {name: step.hidden[name] for name in ("condition", "opponent", "game")}
    row |= {name: outcome[name] for name in ("choice", "opponent_choice", "rt_ms")}
    add_game_trial(study, run.id, row)
    return outcome


def _advance(study: Study, run: Run, outcome: Fields) -> Step:
    """Make the next step current. An opponent's choice is stored before its trial is shown."""
    run.position += 1 + outcome.get("skipped", 0)
    if outcome.get("paid"):
        run.n_asked += 1
        run.n_correct += outcome["correct"]
    step = stored_step(study, run, run.position).step
    if step.kind == "trial":
        history = choices_so_far(study, run.participant, step.hidden["game"])
        hidden = step.hidden | {"opponent_choice": hide_and_seek.opponent_choice(step, *history)}
        runs.update_step(study, run, hidden=hidden)
    run.finished = now() if step.kind == "debriefing" else None
    runs.save_progress(study, run)
    return step


def _state(study: Study, run: Run) -> State:
    if run.consented is None:
        return _view(study, run, experiment_of(study, run).settings.consent_step(), None)
    outcome = stored_step(study, run, run.position - 1).outcome
    return _view(study, run, stored_step(study, run, run.position).step, outcome)


def _view(study: Study, run: Run, step: Step, outcome: Fields | None) -> State:
    shown = step.shown
    if step.kind == "total":
        trials = stored_steps(study, run, run.position - shown["n_trials"], run.position - 1)
        shown = shown | {"n_correct": sum(t.outcome["correct"] for t in trials if t.outcome)}
    elif step.kind == "debriefing":
        shown = shown | earnings(study, run)
    awaited = card_sessions.steps_awaiting_clips(study, run)
    return State(run.position, step.kind, shown, outcome, run.progress, awaited)
