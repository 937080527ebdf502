"""Volterra kernels, and how near they come to the best response."""

from whichside.modelling.tom.behaviour.analysis import Analysis
from whichside.modelling.tom.behaviour.volterra import ACCURACIES, MIN_TRIALS, SHAPES, WEIGHTS
from whichside.report import apa
from whichside.report.document import Block, Section, Table
from whichside.report.tom import figures
from whichside.report.tom.tables import anova_blocks, cell_table, records
from whichside.wording import listed


def kernels_section(analysis: Analysis) -> Section:
    title = "Volterra kernels"
    if not analysis.coin_accuracy:
        return Section(
            title, [f"No game has the {MIN_TRIALS} answered trials that a kernel needs."]
        )
    people = analysis.games[list(ACCURACIES)].mean()
    coin = analysis.coin_accuracy
    text = (
        "A kernel weighs each side's last eight choices. A positive own weight means repeating "
        "oneself, and a positive opponent weight means taking the option that would have won. "
        f"The kernels match {apa.percent(people['accuracy'], 1)} of the choices they were fitted "
        f"to, where a fair coin scores {apa.percent(coin['accuracy'], 1)}. They predict "
        f"{apa.percent(people['held_out_accuracy'], 1)} of held-out choices, where a coin scores "
        f"{apa.percent(coin['held_out_accuracy'], 1)}."
    )
    if short := int(analysis.games["accuracy"].isna().sum()):
        text += f" Left out: {apa.count(short, 'game')} with under {MIN_TRIALS} answered trials."
    accuracies = {
        "In sample": ("accuracy", apa.bounded),
        "Held out": ("held_out_accuracy", apa.bounded),
    }
    shapes = {_words(name).capitalize(): (name, apa.number) for name in SHAPES}
    blocks: list[Block] = [
        text,
        cell_table(analysis, accuracies, "Share of choices predicted."),
        figures.kernels(analysis),
        *_many_anovas(analysis, WEIGHTS, "weight"),
        cell_table(analysis, shapes, "Parametric kernels: amplitude × exp(−decay × lag)."),
        *_many_anovas(analysis, SHAPES, "parameter"),
    ]
    return Section(title, blocks)


def optimality_section(analysis: Analysis) -> Section:
    title = "Optimality and mediation"
    if analysis.cells["optimality"].isna().all():
        needs = "Optimality needs kernels, and opponents named RB or k-ToM, such as 1-ToM. "
        needs += "Give them such names with, say, --value opponent:1=1-ToM."
        return Section(title, [needs])
    answers = [
        f"{agent.name} against {name}" for name, (agent, _) in analysis.best_responses.items()
    ]
    blocks: list[Block] = [
        "Optimality is Fisher's z of the correlation between a game's 16 weights and those of the "
        f"best response: {listed(answers)}.",
        cell_table(analysis, {"Optimality": ("optimality", apa.number)}, "Mean optimality."),
        figures.cell_means(analysis, "optimality", "Optimality (Fisher's z)"),
        *anova_blocks(analysis, "optimality", "optimality"),
    ]
    rows = [
        [
            test["factor"],
            *(apa.number(test[key]) for key in ("a", "b", "direct", "z")),
            apa.p_cell(test["p"]),
        ]
        for test in records(analysis.mediation)
    ]
    if not rows:
        return Section(
            title, [*blocks, "Mediation needs two framings or opponents, and more games."]
        )
    header = ["Factor", "On optimality", "Optimality on earnings", "Direct", "z", "p"]
    unit = "game" if analysis.as_published else "participant"
    caption = (
        f"Sobel's test of factor → optimality → earnings, with the {unit} as the unit. Both "
        "measures come from the same choices, so it shows no cause."
    )
    return Section(title, [*blocks, Table(header, rows, caption)])


def _words(name: str) -> str:
    return name.replace("_lag", ", lag ").replace("_", " ")


def _many_anovas(analysis: Analysis, outcomes: tuple[str, ...], noun: str) -> list[Block]:
    tests = analysis.anova_of(*outcomes)
    if tests.empty:
        return [f"The data allow no ANOVA of the {noun}s."]
    effects = list(tests["effect"].unique())
    cells = {
        (test["outcome"], test["effect"]): [apa.number(test["F"]), apa.p_cell(test["p_holm"])]
        for test in records(tests)
    }
    rows = [
        [
            _words(name),
            *(c for effect in effects for c in cells.get((name, effect), [apa.ABSENT] * 2)),
        ]
        for name in outcomes
    ]
    header = [noun.capitalize(), *(c for effect in effects for c in (f"F, {effect}", "Holm p"))]
    caption = f"ANOVA of each {noun}, adjusted for {len(outcomes)} {noun}s:"
    return [Table(header, rows, caption)]
