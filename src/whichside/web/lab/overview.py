"""What the overview shows. It counts trials but gives no results, which would invite peeking."""

from collections import Counter
from dataclasses import dataclass

from whichside.errors import InputError
from whichside.scoring.merged import Merged
from whichside.scoring.trial_look import NOT_CODED, TrialLook
from whichside.study.copies import ROUNDS_FILE, RUNS_FILE
from whichside.study.games import GAMES_FILE
from whichside.study.merge.responses import RESPONSES_FILE, derive_responses
from whichside.study.service.runs import EXPERIMENTS, earnings
from whichside.study.store import GAZE_FILE, Study
from whichside.study.store.exclusions import Exclusions
from whichside.study.store.runs import CARD_GAME, HTTP_API, Run, all_runs, clips_awaited
from whichside.tables.keys import natural_order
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
class Row:
    """A participant's ``run`` of an experiment, or else their clips posted through the API."""

    participant: str
    run: Run | None
    looks: list[TrialLook]
    excluded: str
    payment: str = ""
    n_clips_awaited: int = 0

    @property
    def is_declared(self) -> bool:
        return any(look.is_vouched_for for look in self.looks)

    @property
    def mirroring(self) -> str:
        needed = [look for look in self.looks if look.analyse or look.is_vouched_for]
        found = {look.mirrored for look in needed}
        if None in found:
            return "" if any(look.cause == NOT_CODED for look in self.looks) else "unsettled"
        return " and ".join(sorted("mirrored" if each else "not mirrored" for each in found))


@dataclass(frozen=True)
class Overview:
    offers: list[Offer]
    rows: list[Row]
    statuses: Counter[str]
    tasks: dict[str, Counter[str]]
    losses: Counter[str]
    faults: list[str]
    files: dict[str, str]


def overview(study: Study) -> Overview:
    with study.transaction(write=False):
        merged = derive_responses(study)
        rows = _rows(study, merged.looks)
    tasks, losses = _counts(merged)
    return Overview(
        offers=[_offer(study, name) for name in TITLES],
        rows=rows,
        statuses=Counter(map(_status, merged.looks)),
        tasks=tasks,
        losses=losses,
        faults=merged.faults if merged.joined.pairs else [],
        files={name: about for name, about in FILES.items() if (study.folder / name).is_file()},
    )


def _offer(study: Study, name: ExperimentName) -> Offer:
    try:
        return Offer(name, TITLES[name], _facts(read_experiment(study.folder / EXPERIMENTS, name)))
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


def _rows(study: Study, looks: list[TrialLook]) -> list[Row]:
    """The newest runs first, and then those who came through the API."""
    exclusions = Exclusions(study)
    by_place: dict[str, dict[str, list[TrialLook]]] = {CARD_GAME: {}, HTTP_API: {}}
    for look in looks:
        if look.origin == "service":
            by_place[look.place].setdefault(look.participant, []).append(look)
    rows = []
    for run in reversed(all_runs(study)):
        name = run.participant
        theirs = by_place[CARD_GAME].get(name, []) if run.experiment == "cards" else []
        payment = "{currency}{payment:.2f}".format(**earnings(study, run)) if run.consented else ""
        n_awaited = len(clips_awaited(study, name)) if theirs else 0
        rows.append(Row(name, run, theirs, exclusions.reason(name), payment, n_awaited))
    posted = by_place[HTTP_API]
    return rows + [Row(n, None, posted[n], exclusions.reason(n)) for n in natural_order(posted)]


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
