"""What runs hold beyond trials and choices: payment, replies, and how each round was shown."""

from collections.abc import Iterator
from itertools import pairwise

from whichside.study.service.card_sessions import clip_name
from whichside.study.service.runs import earnings
from whichside.study.store import Study
from whichside.study.store.exclusions import Exclusions
from whichside.study.store.runs import Run, StoredStep, all_runs, stored_step, stored_steps
from whichside.tasks.steps import Fields

_PHASES = ("cross", "preview", "prompt", "second-cross", "cards", "blank", "move")


def run_records(study: Study) -> Iterator[Fields]:
    """One record for each run that has begun. Excluded people stay, as they are still paid."""
    exclusions = Exclusions(study)
    for run in all_runs(study):
        if run.consented is None:
            continue
        fixed = ("participant", "experiment", "cell", "consented", "finished")
        record = {name: getattr(run, name) for name in fixed} | earnings(study, run)
        record["excluded"] = exclusions.reason(run.participant)
        camera = stored_step(study, run, 1).answer or {}
        record |= {f"camera_{name}": value for name, value in camera.items() if name != "page"}
        last = stored_step(study, run, run.position - 1).answer or {}
        for name, reply in last.get("replies", {}).items():
            record[f"{name}_reply" if name in record else name] = reply
        yield record | _window(last)


def round_records(study: Study) -> Iterator[Fields]:
    """One record for each round that was watched, outside the demonstration."""
    for run in all_runs(study):
        steps = stored_steps(study, run, 0, run.position) if run.experiment == "cards" else []
        for watched, following in pairwise(steps):
            if watched.step.kind == "round" and watched.step.hidden["trial"]:
                yield _round(run, watched) | _prediction(following) | _showing(run, watched)


def _round(run: Run, watched: StoredStep) -> Fields:
    shown, trial = watched.step.shown, watched.step.hidden["trial"]
    return {
        "participant": run.participant,
        "task": trial["task"],
        "trial": trial["trial"],
        **trial["extra"],
        "picker": shown["picker"],
        **shown["cards"],
        "target_side": trial["target_side"],
        "pick": watched.step.hidden["pick"],
    }


def _prediction(following: StoredStep) -> Fields:
    answer, outcome = following.answer or {}, following.outcome or {}
    return {
        "prediction": answer.get("side"),
        "certainty": answer.get("certainty"),
        "correct": int(outcome["correct"]) if "correct" in outcome else None,
        "rt_ms": answer.get("rt_ms"),
    }


def _showing(run: Run, watched: StoredStep) -> Fields:
    answer = watched.answer or {}
    recording = answer["recording"]
    return {
        "clip": recording and clip_name(run, watched.number, recording),
        "start_ms": recording and recording["start_ms"],
        "clock": recording and recording["clock"],
        "resumed": watched.resumed,
        **{f"{phase.replace('-', '_')}_ms": answer["shown_ms"].get(phase) for phase in _PHASES},
        **_window(answer),
    }


def _window(answer: Fields) -> Fields:
    """The size of the browser's window, which format 1 did not note."""
    page = answer.get("page", {})
    return {f"window_{name}": page.get(name) for name in ("width_px", "height_px")}
