"""Comparisons of mixing models, answered in words that claim no more than the data show."""

from itertools import combinations

import numpy as np

from whichside.modelling.mixing import Comparison, MixingAnalysis, MixingFit
from whichside.modelling.mixing.comparison import MIN_DIC_DIFFERENCE, MIN_LOOIC_DIFFERENCE, Rank
from whichside.modelling.mixing.counts import split_cell
from whichside.modelling.mixing.models import MODELS, PAPER_MODEL
from whichside.modelling.mixing.questions import CHOSEN, PAPER_QUESTIONS
from whichside.report import apa
from whichside.report.document import Block, Caution, Finding, Section, Table
from whichside.report.mixing.cells import Names, cell_name
from whichside.wording import listed

TITLES = {
    "model": "Which model?",
    "systems": "One system or two?",
    "hypothesis": "Registrations or Alternative?",
    CHOSEN: "Which of these models?",
}
MEANINGS = {
    "model": " ".join(f"Model {number}: {meaning}." for number, meaning in MODELS.items()),
    "systems": "With one system, gaze and choice share each task's parameter.",
    "hypothesis": "Under Registrations, gaze has one parameter for TB, FB and IG. Under the "
    "Alternative, only FB and IG share one.",
}
OPENINGS = {
    "systems": "On whether gaze and choice follow the tasks alike (one system) or each in its own "
    "way (two systems)",
    "hypothesis": "On whether gaze is the same under true belief, false belief and ignorance "
    "(Registrations) or sets true belief apart (Alternative)",
    "model": "On how people differ",
    CHOSEN: "Among the mixing models asked for",
}
SHORT_NAMES = {
    "systems": {"Model 3": "two systems", "Model 3 (one system)": "one system"},
    "hypothesis": {
        "Model 3 (Registrations)": "the Registrations hypothesis",
        "Model 3 (Alternative)": "the Alternative hypothesis",
    },
}
DIC_OVERSTATES = "DIC often finds individual differences where there are none."
HOW_TO_READ = (
    "LOOIC scores how well a model predicts a participant whom it has not seen; lower is better. "
    "Differences are from the first row."
)
WHEN_WORSE = {
    "looic": f"A model is worse only if its difference exceeds both {MIN_LOOIC_DIFFERENCE:g} and "
    "about twice its own standard error (SE), so a larger difference can be the less certain one.",
    "dic": f"A model is worse by DIC if it lies more than {MIN_DIC_DIFFERENCE:g} above the first.",
}


def findings(analysis: MixingAnalysis) -> list[Finding]:
    """One system or two first, then the hypotheses, and last the choice of model."""
    asked = [name for name in OPENINGS if name in analysis.questions]
    return [Finding(_verdict(analysis.questions[name], name)) for name in asked]


def doubts(analysis: MixingAnalysis) -> list[Caution]:
    """What a reader must know before quoting a finding."""
    texts = []
    for question, comparison in analysis.questions.items():
        if alone := [rank.label for rank in comparison.ranks if rank.worse > rank.worse_by_looic]:
            doubt = (
                f"Leave-one-participant-out does not confirm that {comparison.ranks[0].label} "
                f"predicts better than {listed(alone)}."
            )
            texts.append(doubt if question in SHORT_NAMES else f"{doubt} {DIC_OVERSTATES}")
    asked = [name for name in SHORT_NAMES if name in analysis.questions]
    ranks = analysis.questions["model"].ranks if "model" in analysis.questions else []
    if asked and any(
        rank.label == f"Model {PAPER_MODEL}" and rank.worse_by_looic for rank in ranks
    ):
        number = next(
            fit.model.number for fit in analysis.fits if fit.model.label == ranks[0].label
        )
        options = [" ".join(f"--ties {ties}" for _, ties in PAPER_QUESTIONS[q]) for q in asked]
        commands = [f"`whichside stats mixing DATA --model {number} {each}`" for each in options]
        texts.append(
            f"As in the paper, gaze and choice are compared within Model {PAPER_MODEL}, but Model "
            f"{number} predicts these data better. Before you report an answer, ask again with "
            f"{listed(commands)}."
        )
    return list(map(Caution, texts))


def answer_sections(analysis: MixingAnalysis, names: Names, full: bool) -> list[Section]:
    sections = []
    for question in [*PAPER_QUESTIONS, CHOSEN]:
        if question in analysis.questions:
            sections.append(Section(TITLES[question], _answer(analysis, question, names, full)))
        elif question in analysis.skipped:
            why = f"These data cannot answer this: {analysis.skipped[question]}."
            sections.append(Section(TITLES[question], [why]))
    if analysis.with_logistic:
        sections.append(_beside_logistic(analysis.with_logistic, full))
    return sections


def _verdict(comparison: Comparison, question: str) -> str:
    """Say which model leads, or that some cannot be told apart, with the difference."""
    names = SHORT_NAMES.get(question, {})
    opening = [OPENINGS[question]]

    def named(labels: list[str]) -> str:
        return listed([names.get(label, label) for label in labels])

    left_out = f"{named(list(comparison.unranked))} could not be fitted soundly"
    if not comparison.ranks:
        return f"{opening[0]}, no ranking is given, because {left_out}."
    leader, *others = comparison.ranks
    contenders = comparison.contenders
    worse = [rank.label for rank in others if rank.worse]
    opening += ["by DIC"] if comparison.criterion == "dic" else []
    opening += ["leaving out fits that failed their checks"] if comparison.unranked else []

    def evidence(is_worse: bool) -> str:
        """Of the nearest rival that the claim is about."""
        rival = next(rank for rank in others if rank.worse == is_worse)
        pair = f"{named([rival.label])} against {named([leader.label])}: " * (len(others) > 1)
        return f"({pair}{_difference(rival, comparison)})"

    claims = []
    if worse:
        claims += [f"the data favour {named([leader.label])} over {named(worse)} {evidence(True)}"]
    if len(contenders) > 1:
        claims += [f"{named(contenders)} cannot be told apart {evidence(False)}"]
    text = f"{', '.join(opening)}, {', while '.join(claims)}."
    if question == "model":
        shown = [n for n in MODELS if f"Model {n}" in (*contenders, *worse)]
        text += f" In {'; in '.join(f'Model {n}, {MODELS[n]}' for n in shown)}."
    return text


def _difference(rank: Rank, comparison: Comparison) -> str:
    if comparison.criterion == "dic":
        return f"DIC difference = {apa.number(rank.dic_difference, 1)}"
    difference, se = apa.number(rank.looic_difference, 1), apa.number(rank.se, 1)
    return f"prediction error [LOOIC] differs by {difference}, SE = {se}"


def _answer(analysis: MixingAnalysis, question: str, names: Names, full: bool) -> list[Block]:
    comparison, blocks = analysis.questions[question], list[Block]()
    if comparison.unranked:
        blocks.append(f"Left out for failing their checks: {listed(list(comparison.unranked))}.")
    if comparison.ranks:
        how = "" if question in SHORT_NAMES else f"{HOW_TO_READ} {WHEN_WORSE[comparison.criterion]}"
        blocks.append(_table(comparison, f"{MEANINGS.get(question, '')} {how}".strip()))
    if question in SHORT_NAMES and len(comparison.contenders) > 1:
        blocks.append("This leaves the question open. It is no evidence for the simpler model.")
    if full and question in SHORT_NAMES and analysis.featured:
        blocks.append(_contrasts(analysis.featured, comparison, question, names))
    return blocks


def _contrasts(fit: MixingFit, comparison: Comparison, question: str, names: Names) -> Table:
    caption = (
        "Differences in population rate between cells that would share a parameter, as "
        f"{fit.model.label} estimates them."
    )
    if not comparison.preferred:
        caption += (
            " The comparison above is the stricter test: an interval here can exclude 0 while the "
            "models cannot be told apart. The intervals are not adjusted for their number."
        )
    rows = [_contrast(fit, *pair, names) for pair in _tied_pairs(fit.counts.cells, question)]
    return Table(["Cells", "Difference", "95% interval"], rows, caption)


def _tied_pairs(cells: tuple[str, ...], question: str) -> list[tuple[str, str]]:
    if question == "hypothesis":
        return list(combinations(["gaze:TB", "gaze:FB", "gaze:IG"], 2))
    return [(a, b) for a, b in combinations(cells, 2) if split_cell(a)[1] == split_cell(b)[1]]


def _contrast(fit: MixingFit, first: str, second: str, names: Names) -> list[str]:
    rate, at = fit.draws["population_rate"], fit.counts.cells.index
    difference = rate[..., at(first)] - rate[..., at(second)]
    low, high = np.quantile(difference, [0.025, 0.975])
    return [
        f"{cell_name(first, names)} − {cell_name(second, names)}",
        apa.bounded(difference.mean()),
        apa.interval(low, high, unit=True),
    ]


def _table(comparison: Comparison, caption: str) -> Table:
    rows = [
        [
            rank.label,
            apa.number(rank.looic, 1),
            apa.number(rank.looic_difference if at else None, 1),
            apa.number(rank.se if at else None, 1),
            apa.number(rank.dic, 1),
            ("worse" if rank.worse else "not told apart") if at else "",
        ]
        for at, rank in enumerate(comparison.ranks)
    ]
    by = f"By {comparison.criterion.upper()}"
    return Table(["Fit", "LOOIC", "Difference", "SE", "DIC", by], rows, caption)


def _beside_logistic(comparison: Comparison, full: bool) -> Section:
    blocks: list[Block] = []
    if family := _family_verdict(comparison):
        blocks.append(family)
        caption = (
            "Both kinds of model are scored on the same responses of participants whom they have "
            "not seen, with those participants' own parameters integrated out. The logistic "
            "models are refitted by maximum likelihood, and have no DIC."
        )
        blocks.append(_table(comparison, caption) if full else caption)
    blocks += [
        f"{label} is left out. {'. '.join(why[0].upper() + why[1:] for why in problems)}."
        for label, problems in comparison.unranked.items()
    ]
    return Section("Mixing models or mixed logistic models?", blocks)


def _family_verdict(comparison: Comparison) -> str:
    """Set the leader against the other kind of model. There is no verdict without both kinds."""
    kind = {rank.label: "logistic" if rank.dic is None else "mixing" for rank in comparison.ranks}
    if len(set(kind.values())) < 2:
        return ""
    leader = comparison.ranks[0].label
    others = [rank for rank in comparison.ranks if kind[rank.label] != kind[leader]]
    rival = min(others, key=lambda rank: rank.worse)
    evidence = f"{rival.label} against {leader}: {_difference(rival, comparison)}"
    if rival.worse:
        return f"The data favour a {kind[leader]} model ({evidence})."
    return f"The two kinds of model cannot be told apart ({evidence})."
