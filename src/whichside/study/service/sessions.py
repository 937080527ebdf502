"""Take a run through its steps. The store alone knows the place, so any request can be repeated."""

from dataclasses import dataclass

from whichside.study.service import card_sessions
from whichside.study.service.runs import Conflict, earnings, experiment_of, find_run, lay_out, now
from whichside.study.store import Study, runs
from whichside.study.store.games import add_game_trial, choices_so_far
from whichside.study.store.runs import Run, stored_step, stored_steps
from whichside.tasks import hide_and_seek
from whichside.tasks.steps import Fields, Step, check_answer


@dataclass(frozen=True)
class State:
    """All that a participant's page is told. ``outcome`` is that of the step before."""

    step: int
    kind: str
    shown: Fields
    outcome: Fields | None
    progress: float


def resume(study: Study, key: str) -> State:
    """The current step, for a page that has been opened or interrupted."""
    with study.transaction():
        run = find_run(study, key)
        runs.count_resumption(study, run)
        return _state(study, run)


def answer(study: Study, key: str, number: int, given: Fields) -> State:
    """Store the answer to the current step and move on. A repeated answer changes nothing."""
    with study.transaction():
        run = find_run(study, key)
        if number < run.position:
            return _state(study, run)
        if number > run.position or run.finished:
            raise Conflict(f"Step {number} is not the one that awaits an answer.")
        if run.consented is None:
            lay_out(study, run)
        step = stored_step(study, run, number).step
        given = check_answer(step, given)
        outcome = _apply(study, run, step, given)
        runs.update_step(study, run, answer=given, outcome=outcome)
        return _view(study, run, _advance(study, run, outcome), outcome)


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
    return State(run.position, step.kind, shown, outcome, run.progress)
