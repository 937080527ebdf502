"""What the overview shows. It counts trials but gives no results, which would invite peeking."""

from collections import Counter
from dataclasses import dataclass

from whichside.errors import InputError
from whichside.study.copies import ROUNDS_FILE, RUNS_FILE
from whichside.study.games import GAMES_FILE
from whichside.study.merge.responses import RESPONSES_FILE, Merged, derive_responses
from whichside.study.service.runs import earnings, experiments_folder
from whichside.study.store import GAZE_FILE, Study
from whichside.study.store.exclusions import Exclusions
from whichside.study.store.runs import Run, all_runs
from whichside.study.trial_look import NOT_CODED, TrialLook
from whichside.tasks.cards import CardGame
from whichside.tasks.experiments import TITLES, Experiment, ExperimentName, read_experiment

FILES = {
    RESPONSES_FILE: "gaze and choices, on target or not",
    GAZE_FILE: "the look in each clip",
    GAMES_FILE: "every trial of hide-and-seek and the casino",
    RUNS_FILE: "counterbalancing, payment and replies",
    ROUNDS_FILE: "each round of the card game, with its measured timing",
}


@dataclass(frozen=True)
class Offer:
    """An experiment as its files define it now, or the ``fault`` that keeps it from running."""

    name: ExperimentName
    title: str
    facts: list[str]
    fault: str = ""


@dataclass(frozen=True)
class RunRow:
    run: Run
    payment: str
    mirroring: str
    excluded: str


@dataclass(frozen=True)
class Overview:
    offers: list[Offer]
    runs: list[RunRow]
    statuses: Counter[str]
    tasks: dict[str, Counter[str]]
    losses: Counter[str]
    faults: list[str]
    files: dict[str, str]


def overview(study: Study) -> Overview:
    with study.transaction(write=False):
        merged = derive_responses(study)
        runs = _run_rows(study, merged.looks)
    tasks, losses = _counts(merged)
    return Overview(
        offers=[_offer(study, name) for name in TITLES],
        runs=runs,
        statuses=Counter(map(_status, merged.looks)),
        tasks=tasks,
        losses=losses,
        faults=merged.faults if merged.joined.pairs else [],
        files={name: about for name, about in FILES.items() if (study.folder / name).is_file()},
    )


def _offer(study: Study, name: ExperimentName) -> Offer:
    try:
        return Offer(name, TITLES[name], _facts(read_experiment(experiments_folder(study), name)))
    except InputError as error:
        return Offer(name, TITLES[name], [], str(error))


def _facts(experiment: Experiment) -> list[str]:
    if isinstance(experiment, CardGame):
        rebuilt = [name for name, match in experiment.matches.items() if match.reconstruction]
        recorded = "every round" if experiment.settings.record_every_round else "predicted rounds"
        design = (
            f"Matches {', '.join(experiment.matches)}, in {len(experiment.cells())} "
            f"counterbalanced orders and layouts. The camera records {recorded}."
        )
        notice = f"Reconstructions, not the authors' own sequences: {', '.join(rebuilt)}."
        return [design, notice] if rebuilt else [design]
    settings = experiment.settings
    fixed = settings.framing_order == "paper"
    return [
        f"{settings.trials} trials against each of {', '.join(settings.opponents)} in both "
        f"framings, with a deadline of {settings.deadline_ms} ms.",
        "Hide-and-seek always comes first." if fixed else "The framings' order is counterbalanced.",
    ]


def _run_rows(study: Study, looks: list[TrialLook]) -> list[RunRow]:
    exclusions = Exclusions(study)
    mirrored = {look.participant: look.mirrored for look in looks if look.analyse}
    waiting = {look.participant for look in looks if look.cause == NOT_CODED}
    rows = []
    for run in reversed(all_runs(study)):
        payment = "{currency}{payment:.2f}".format(**earnings(study, run)) if run.finished else ""
        mirroring = ""
        if run.experiment == "cards" and run.participant in mirrored:
            unknown = "" if run.participant in waiting else "unsettled"
            words = {True: "mirrored", False: "not mirrored", None: unknown}
            mirroring = words[mirrored[run.participant]]
        rows.append(RunRow(run, payment, mirroring, exclusions.reason(run.participant)))
    return rows


def _status(look: TrialLook) -> str:
    return "pending" if look.cause == NOT_CODED else look.status


def _counts(merged: Merged) -> tuple[dict[str, Counter[str]], Counter[str]]:
    """Each task's trials and usable values by measure, and the reasons for lost gaze."""
    tasks: dict[str, Counter[str]] = {}
    losses: Counter[str] = Counter()
    columns = (merged.columns[name] for name in ("task", "measure", "reason"))
    for (task, measure, reason), n in Counter(zip(*columns, strict=True)).items():
        counts = tasks.setdefault(task, Counter())
        counts[measure] += 0 if reason else n
        if measure == "gaze":
            counts["trials"] += n
            losses[reason] += n
    del losses[""]
    return tasks, losses
