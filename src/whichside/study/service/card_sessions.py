"""Enter a card game's rounds and predictions in the study as its trials and choices."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from whichside.errors import InputError
from whichside.formats.trial import Trial
from whichside.scoring.exclusions import Exclusion
from whichside.scoring.mirroring import settle_mirroring
from whichside.study.exclusions import add_exclusion
from whichside.study.looks import current_looks
from whichside.study.service.runs import Conflict, find_run, run_folder
from whichside.study.store import Study
from whichside.study.store.choices import store_choice
from whichside.study.store.runs import CARD_GAME, Run, clips_awaited, stored_step, stored_steps
from whichside.study.store.trials import add_trials
from whichside.tasks.cards import KNOWN_LOOK_TASK, score_prediction
from whichside.tasks.steps import Fields, Step


@dataclass(frozen=True)
class Verdict:
    """Whether the last known-side looks have been coded, and could be told apart."""

    ready: bool
    passed: bool


def add_viewing(study: Study, run: Run, step: Step, given: Fields) -> Fields:
    """Plan a recorded round's trial, so that it is accounted for even if its clip never comes."""
    window_ms, recording = step.shown["window_ms"], given["recording"]
    if window_ms is None:
        return {}
    if recording is None:
        raise InputError("This round is recorded, so the answer must say where its window opens.")
    trial = Trial(
        clip=clip_name(run, run.position, recording),
        start_ms=recording["start_ms"],
        end_ms=recording["start_ms"] + window_ms,
        participant=run.participant,
        place=CARD_GAME,
        **step.hidden["trial"],
    )
    add_trials(study, [trial], "service")
    return {}


def add_prediction(study: Study, run: Run, step: Step, given: Fields) -> Fields:
    outcome, trial = score_prediction(step, given), step.hidden["trial"]
    if trial and trial["analyse"]:
        extra = {"certainty": given["certainty"], "correct": int(outcome["correct"])}
        store_choice(study, run.participant, trial["task"], trial["trial"], given["side"], extra)
    return outcome


def clip_name(run: Run, step_number: int, recording: Fields) -> str:
    return f"{run_folder(run)}/step{step_number:03}.{recording['format']}"


def steps_awaiting_clips(study: Study, run: Run) -> list[int]:
    clips = clips_awaited(study, run.participant) if run.experiment == "cards" else []
    return [int(PurePosixPath(clip).stem.removeprefix("step")) for clip in clips]


def expected_clip(study: Study, run: Run, step_number: int) -> str:
    """The clip that belongs to a recorded step which has been answered."""
    for stored in stored_steps(study, run, step_number, step_number):
        if stored.answer and stored.step.shown.get("window_ms"):
            return clip_name(run, step_number, stored.answer["recording"])
    raise Conflict(f"Step {step_number} awaits no clip.")


def verdict(study: Study, key: str) -> Verdict:
    """The attempt passes if its looks alone would settle mirroring."""
    run = find_run(study, key)
    step = stored_step(study, run, run.position).step if run.consented else None
    if step is None or step.kind != "verdict":
        raise Conflict("This session has gone on in another window.")
    trials = _attempt(study, run, step)
    looks = [
        look
        for look in current_looks(study, run.participant)
        if look.task == KNOWN_LOOK_TASK and look.trial in trials
    ]
    if any(look.is_pending for look in looks):
        return Verdict(ready=False, passed=False)
    for look in looks:
        look.declared, look.is_vouched_for = None, False
    return Verdict(ready=True, passed=run.participant in settle_mirroring(looks).settled)


def close_attempt(study: Study, run: Run, step: Step, given: Fields) -> Fields:
    """Skip the spare attempts, or set this one aside lest a stray look contradict the next."""
    if not (given["again"] and step.shown["may_repeat"]):
        return {"skipped": step.hidden["skip"]}
    for trial in _attempt(study, run, step):
        exclusion = Exclusion(run.participant, KNOWN_LOOK_TASK, trial, "camera check repeated")
        add_exclusion(study, exclusion)
    return {}


def _attempt(study: Study, run: Run, verdict_step: Step) -> list[str]:
    first = run.position - verdict_step.hidden["n_looks"]
    looks = stored_steps(study, run, first, run.position - 1)
    return [look.step.hidden["trial"]["trial"] for look in looks]
