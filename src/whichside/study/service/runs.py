"""Runs as they are stored: a run is one participant's session of one experiment."""

import re
import secrets
from datetime import UTC, datetime
from itertools import count, islice
from random import Random

from whichside.errors import InputError
from whichside.study.store import Study, runs
from whichside.study.store.games import conditions_played
from whichside.study.store.runs import Run, all_runs, stored_step
from whichside.study.store.trials import participants, planned_trials
from whichside.study.store.withdrawn import Withdrawn
from whichside.tasks.experiments import (
    TITLES,
    Experiment,
    ExperimentName,
    next_cell,
    read_experiment,
)
from whichside.tasks.settings import payment
from whichside.tasks.steps import Fields

EXPERIMENTS = "experiments"  # the study's folder of settings and matches
PARTICIPANT_PATTERN = r"^\w([\w .@+-]{0,62}[\w.+-])?$"


class Conflict(InputError):
    """The request is well formed, but at odds with what the study holds."""


class Unknown(InputError):
    """No run or clip has that key."""


class Gone(Unknown):
    """The link was a participant's who has withdrawn."""


def run_folder(run: Run) -> str:
    """The run's folder within the recordings. It holds nothing that anybody typed."""
    return f"run{run.id:04}"


def experiment_of(study: Study, run: Run) -> Experiment:
    """The run's experiment as it is defined now. A fault in its files is for the lab's eyes."""
    try:
        return read_experiment(study.folder / EXPERIMENTS, run.experiment)
    except InputError as error:
        advice = "The study is not ready. The research team can see why on its overview."
        raise Conflict(advice) from error


def create_run(study: Study, experiment: ExperimentName, participant: str = "") -> Run:
    """Make a run and its key. An unnamed participant gets the next free name: P001, P002, …"""
    with study.transaction():
        participant = participant.strip() or free_names(study, 1)[0]
        check_participant(study, participant)
        data_of = planned_trials if experiment == "cards" else conditions_played
        has_run = any(run.experiment == experiment for run in all_runs(study, participant))
        if has_run or data_of(study, participant):
            raise Conflict(f"{participant} already has a link or data for this experiment.")
        return _add_run(study, participant, experiment)


def create_runs(study: Study, experiment: ExperimentName, n_runs: int) -> list[Run]:
    """Make runs for so many new participants."""
    with study.transaction():
        return [_add_run(study, name, experiment) for name in free_names(study, n_runs)]


def _add_run(study: Study, participant: str, experiment: ExperimentName) -> Run:
    runs.add_run(study, key := secrets.token_hex(16), participant, experiment)
    return find_run(study, key)


def check_participant(study: Study, participant: str) -> None:
    if not re.fullmatch(PARTICIPANT_PATTERN, participant):
        raise InputError(
            "A participant's name has up to 64 letters, digits, spaces and the signs _ . @ + -, "
            "and begins with a letter or digit."
        )
    if ("participant", participant) in Withdrawn(study):
        raise Conflict(f"{participant} has withdrawn from this study, so that name is closed.")
    if planned_trials(study, participant) or all_runs(study, participant):
        return
    names, gist = participants(study), _gist(participant)
    if participant not in names and (alike := [name for name in names if _gist(name) == gist]):
        raise Conflict(
            f"The study has {min(alike)} already, and {participant} is too like it. For the same "
            f"person write {min(alike)}; for another, choose a name that differs more."
        )


def _gist(name: str) -> tuple[str, ...]:
    """A name's words and numbers, without letter case, punctuation or leading zeros."""
    return tuple(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", name.casefold()))


def find_run(study: Study, key: str) -> Run:
    if run := runs.run_with_key(study, key):
        return run
    if ("link", key) in Withdrawn(study):
        raise Gone("This link has been withdrawn, and is no longer in use.")
    raise Unknown("The research team's computer does not know this link. It may be incomplete.")


def lay_out(study: Study, run: Run, experiment: Experiment) -> None:
    """Fix the whole session at consent: its cell, its settings and every step.

    Cells are dealt now, not when links are made, so that unused links unbalance nothing.
    """
    run.cell = next_cell(experiment, runs.cells_taken(study, run.experiment))
    seed = secrets.randbits(52)
    steps = [experiment.settings.consent_step(), *experiment.steps(run.cell, Random(seed))]
    run.n_steps, run.consented = len(steps), now()
    runs.begin_run(study, run, seed, experiment.settings.model_dump_json(), steps)


def earnings(study: Study, run: Run) -> Fields:
    """The score and the payment of a run that has begun, on the terms consented to."""
    pay = stored_step(study, run, 0).step.shown["pay"]
    score = {"n_asked": run.n_asked, "n_correct": run.n_correct}
    return score | {"payment": payment(pay, run.n_correct), "currency": pay["currency"]}


def payments_due(study: Study, key: str) -> list[Fields]:
    """What a link's participant has earned so far, under the title of each experiment begun."""
    begun = [run for run in all_runs(study, find_run(study, key).participant) if run.consented]
    return [{"title": TITLES[run.experiment]} | earnings(study, run) for run in begun]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def free_names(study: Study, n_names: int) -> list[str]:
    used, withdrawn = set(map(_gist, participants(study))), Withdrawn(study)
    names = (f"P{number:03}" for number in count(1))
    unused = (name for name in names if _gist(name) not in used)
    return list(islice((n for n in unused if ("participant", n) not in withdrawn), n_names))
