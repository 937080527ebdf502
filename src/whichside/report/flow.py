"""The flow of trials from planned to analysed, with each loss by task and reason."""

from collections import Counter
from collections.abc import Mapping, Sequence

from whichside.modelling.levels import PAPER_TASKS, in_order
from whichside.report import apa
from whichside.report.document import Block, Caution, Finding, Section, Table
from whichside.scoring.join import EXCLUDED
from whichside.scoring.merged import Merged
from whichside.scoring.values import NO_ANSWER
from whichside.tables.keys import natural_order
from whichside.tables.spellings import name_key
from whichside.wording import listed, shortlist

MAX_TASKS_ACROSS = 4  # what a terminal and a printed page have room for
MAX_TABLES = 6
LOOKING = "looking proportion"
MEASURES = ("gaze", "choice", LOOKING)
MAX_LISTED = 12
UNEVEN_SHARE, UNEVEN_TRIALS = 0.15, 5  # a gap between tasks that is worth a sentence in a paper

type _Counts = Counter[tuple[str, str, str]]
type _Losses = Sequence[tuple[str, str]]  # measure and reason, the commonest first


def flow_section(merged: Merged, names: Mapping[str, str] | None = None) -> Section:
    """`names` gives the tasks in words."""
    tasks = in_order(set(merged.columns["task"]), (*(names or ()), *PAPER_TASKS))
    words = {task: (names or {}).get(task, task) for task in tasks}
    counts: _Counts = Counter()
    totals: _Counts = Counter()  # under the task ""
    for (task, measure, reason), n in (merged.counts() + _looking_counts(merged)).items():
        counts[words[task], measure, reason] += n
        totals["", measure, reason] += n
    tasks = list(dict.fromkeys(words.values()))
    losses = [key[1:] for key in sorted(totals, key=lambda key: (-totals[key], key)) if key[2]]
    blocks: list[Block] = [
        _finding(merged, totals, losses),
        *_uneven_loss(counts, tasks),
        *_likely_slips(counts, tasks),
        *_tables(counts + totals, tasks, losses),
        *exclusion_blocks(merged),
        *_left_out(merged),
    ]
    return Section("From planned to analysed trials", blocks, _methods(merged))


def _looking_counts(merged: Merged) -> _Counts:
    rows = Counter(zip(merged.columns["task"], merged.columns["looking_reason"], strict=True))
    return Counter({(task, LOOKING, why): n for (task, why), n in rows.items() if why is not None})


def exclusion_blocks(merged: Merged) -> list[Block]:
    blocks: list[Block] = []
    if merged.exclusions:
        rows = [(str(exclusion), exclusion.reason) for exclusion in merged.exclusions]
        blocks.append(Table(("Excluded", "Reason"), rows, "Exclusions", label_columns=2))
    if merged.idle_exclusions:
        names = _some([str(exclusion) for exclusion in merged.idle_exclusions])
        blocks.append(Caution(f"These exclusions match no trial now, and have no effect: {names}."))
    return blocks


def _finding(merged: Merged, totals: _Counts, losses: _Losses) -> Finding:
    n_people = len({pair.participant for pair in merged.joined.pairs})
    choices = f" and {totals['', 'choice', '']:,} a choice" * ("choice" in merged.measures)
    sentences = [
        f"Of {apa.count(len(merged.joined.pairs), 'planned trial')} from "
        f"{apa.count(n_people, 'participant')}, {totals['', 'gaze', '']:,} gave a gaze response"
        f"{choices}."
    ]
    for measure in merged.measures:
        if own := {reason: totals["", of, reason] for of, reason in losses if of == measure}:
            reasons = [f"{reason}, {n:,}" for reason, n in own.items()] if len(own) > 1 else own
            sentences.append(
                f"{'Gaze' if measure == 'gaze' else 'The choice'} was missing in "
                f"{apa.count(sum(own.values()), 'trial')} ({'; '.join(reasons)})."
            )
    return Finding(" ".join(sentences))


def _tables(counts: _Counts, tasks: list[str], losses: _Losses) -> list[Table]:
    if len(tasks) > MAX_TASKS_ACROSS * MAX_TABLES:
        tasks = []
    columns = [*tasks, ""] if len(tasks) != 1 else tasks
    step = MAX_TASKS_ACROSS + 1
    return [_table(counts, columns[at : at + step], losses) for at in range(0, len(columns), step)]


def _table(counts: _Counts, tasks: list[str], losses: _Losses) -> Table:
    def line(label: str, measure: str, *reasons: str) -> list[str]:
        sums = (sum(counts[task, measure, reason] for reason in reasons) for task in tasks)
        return [label, *(f"{n:,}" for n in sums)]

    rows = [line("Planned trials", "gaze", "", *(r for measure, r in losses if measure == "gaze"))]
    if ("gaze", EXCLUDED) in losses:
        rows.append(line("Excluded", "gaze", EXCLUDED))
    for measure in MEASURES:
        name = measure.capitalize()
        own = [reason for of, reason in losses if of == measure and reason != EXCLUDED]
        rows += [line(f"{name} empty: {reason}", measure, reason) for reason in own]
        if any(of == measure for _, of, _ in counts):
            rows.append(line(f"{name} analysed", measure, ""))
    return Table(["Task", *(task or "All" for task in tasks)], rows, "Trials by task")


def _uneven_loss(counts: _Counts, tasks: list[str]) -> list[Block]:
    cautions: list[Block] = []
    for measure in MEASURES:
        included: Counter[str] = Counter()
        for (task, of, reason), n in counts.items():
            included[task] += n if of == measure and reason != EXCLUDED else 0
        lost = {t: 1 - counts[t, measure, ""] / included[t] for t in tasks if included[t]}
        if not lost:
            continue
        worst, best = max(lost, key=lost.__getitem__), min(lost, key=lost.__getitem__)
        gap = lost[worst] - lost[best]
        if gap >= UNEVEN_SHARE and round(gap * included[worst]) >= UNEVEN_TRIALS:
            cautions.append(
                Caution(
                    f"Loss is uneven: {apa.percent(lost[worst])} of {measure} values are empty in "
                    f"{worst}, against {apa.percent(lost[best])} in {best}. A difference between "
                    "tasks may come from which trials remain."
                )
            )
    return cautions


def _likely_slips(counts: _Counts, tasks: list[str]) -> list[Block]:
    """Point out what a misspelt task, or heading of a wide table, would look like."""
    cautions: list[Block] = []
    spellings = Counter(map(name_key, tasks))
    if twins := [task for task in tasks if spellings[name_key(task)] > 1]:
        cautions.append(Caution(f"These are counted as different tasks: {_some(twins)}."))
    silent = [t for t in tasks if counts[t, "choice", NO_ANSWER] and not counts[t, "choice", ""]]
    if silent and any(counts[task, "choice", ""] for task in tasks):
        cautions.append(Caution(f"Nobody has a choice in these tasks: {_some(silent)}."))
    return cautions


def _left_out(merged: Merged) -> list[Block]:
    blocks: list[Block] = []
    if n_doubtful := merged.n_doubtful_timelines:
        blocks.append(
            f"The looking times of {apa.count(n_doubtful, 'trial')} are in doubt, and stay empty "
            "until a person codes them with `whichside review --time-course`."
        )
    if fillers := sum(not look.analyse for look in merged.looks):
        blocks.append(f"Not counted here: {apa.count(fillers, 'calibration or filler trial')}.")
    if one_sided := merged.joined.one_sided:
        blocks.append(Caution(f"Kept, though in one table only: {_some(one_sided)}."))
    if strays := merged.joined.strays:
        names = _some(natural_order(f"{c.task} {c.trial}".strip() for c in strays))
        blocks.append(
            Caution(f"Left out: {apa.count(len(strays), 'choice')} in unplanned trials ({names}).")
        )
    if unplanned := [look.clip for look in merged.looks if look.analyse and not look.participant]:
        blocks.append(
            Caution(
                f"Left out: {apa.count(len(unplanned), 'video')} that no trial names "
                f"({_some(unplanned[:3], len(unplanned))})."
            )
        )
    return blocks


def _methods(merged: Merged) -> str:
    looks = (pair.look for pair in merged.joined.pairs if pair.look and not pair.void)
    known = {(k.participant, k.declared is None) for k in looks if k.mirrored is not None}
    settled = sum(is_settled for _, is_settled in known)
    declared = len(known) - settled
    ways = [
        f"declared for {apa.count(declared, 'participant')}" if declared else "",
        f"settled from looks to known sides for {apa.count(settled, 'participant')}"
        if settled
        else "",
    ]
    returns = "were counted as looks" if merged.count_returns else "were treated as missing"
    sentences = [
        f"A look{' or choice' * ('choice' in merged.measures)} was scored 1 if it was to the "
        "target's side of the screen and 0 if it was to the other side. A look counted only if it "
        "landed on the side that it moved towards.",
        f"Whether recordings were mirror images was {listed(list(filter(None, ways)))}."
        if known
        else "",
        "Trials with no sideways look, an unusable recording or a doubtful code that no person "
        f"had settled were treated as missing. Returns from one side to the centre {returns}.",
    ]
    return " ".join(filter(None, sentences))


def _some(names: list[str], total: int | None = None) -> str:
    return shortlist(names, MAX_LISTED, total)
