"""The behavioural analyses of games, in words and JSON."""

from typing import Any

import pandas as pd

from whichside.modelling.tom.behaviour.analysis import Analysis
from whichside.modelling.tom.behaviour.anova import opponent_levels
from whichside.modelling.tom.behaviour.associations import FEWEST_FOR_WELCH
from whichside.modelling.tom.behaviour.shuffling import SHUFFLES
from whichside.report import apa
from whichside.report.citations import DEVAINE, HOLM
from whichside.report.document import Block, Caution, Folded, Section, Table
from whichside.report.evidence import FEWEST_TO_DEAL, fewest_to_flip, task_name
from whichside.report.tom import figures
from whichside.report.tom.findings import earnings_findings
from whichside.report.tom.glossary import key
from whichside.report.tom.tables import anova_blocks, cell_table, records
from whichside.report.tom.volterra import kernels_section, optimality_section
from whichside.wording import listed, shortlist

MANY_MISSED = 0.05  # ten times the paper's share


def analysis_section(analysis: Analysis, *, full: bool = True) -> Section:
    """Without ``full``, it is about earnings alone."""
    details: list[Block] = [_overview(analysis), _earnings(analysis)]
    if full:
        parts = (_opponents, _reaction_times, _individuals, kernels_section, optimality_section)
        details += [part(analysis) for part in parts]
    blocks: list[Block] = [*earnings_findings(analysis)]
    if analysis.games["missed"].sum() > MANY_MISSED * analysis.games["trials"].sum():
        blocks.append(Caution("So many trials were missed that earnings partly measure speed."))
    blocks += [
        figures.cell_means(analysis, "earnings", "Final earnings"),
        _earnings_table(analysis),
        Folded("Behaviour in detail", details),
    ]
    works = [DEVAINE, *([] if analysis.anovas.empty else [HOLM])]
    return Section("Behaviour", blocks, _methods(analysis, full), works)


def analysis_json(analysis: Analysis) -> dict[str, Any]:
    measures = analysis.cells.select_dtypes("number").columns
    tables = (
        "unfinished",
        "chance_tests",
        "anovas",
        "framing_tests",
        "group_tests",
        "correlations",
        "mediation",
        "covariate_tests",
        "covariate_slopes",
    )
    return {
        "usual_trials": analysis.usual_trials,
        "earnings_by_condition": records(analysis.earnings_by_condition),
        "means": {name: records(analysis.summary(name)) for name in measures},
        "curves": [vars(curve) for curve in analysis.curves],
        **{name: records(getattr(analysis, name)) for name in tables},
        "coin_accuracy": analysis.coin_accuracy,
        "best_responses": [
            {"opponent": opponent, "agent": agent.name, "weights": weights}
            for opponent, (agent, weights) in analysis.best_responses.items()
        ],
    }


def _overview(analysis: Analysis) -> str:
    games = analysis.games
    trials, missed = int(games["trials"].sum()), int(games["missed"].sum())
    text = (
        f"{apa.count(games['participant'].nunique(), 'participant')} finished "
        f"{apa.count(len(games), 'game')}, and missed {missed:,} of {apa.count(trials, 'trial')} "
        f"({apa.percent(missed / trials, 1)}). Earnings are wins less losses, and a miss is a loss."
    )
    if games["trials"].nunique() > 1:
        text += (
            f" Games had {games['trials'].min():,} to {games['trials'].max():,} trials, so tests "
            f"use earnings per {analysis.usual_trials:,} trials."
        )
    if len(analysis.cells) < len(games):
        text += " A participant's games against one opponent in one condition were averaged."
    if not analysis.unfinished.empty:
        left = [
            f"{game['participant']} against {game['opponent']} "
            f"({task_name(game['condition'], 'condition')}, "
            f"{apa.count(game['answered'], 'answer')})"
            for game in records(analysis.unfinished)
        ]
        text += f" Left out of the behavioural results as unfinished: {shortlist(left)}."
    return text


def _earnings_table(analysis: Analysis) -> Table:
    rows = []
    for cell, test in zip(
        records(analysis.summary("earnings")), records(analysis.chance_tests), strict=True
    ):
        labels = [cell["condition"], cell["opponent"], f"{cell['n']:,}"]
        mean = f"{apa.number(cell['mean'])} ({apa.number(cell['se'])})"
        limits = apa.interval(test["low"], test["high"]) if pd.notna(test["p"]) else ""
        beyond = f"{apa.number(test['difference'])} {limits}".strip()
        rows.append([*labels, mean, beyond, apa.p_cell(test["p_holm"])])
    header = ["Condition", "Opponent", "n", "Mean (SE)", "Beyond guessing", "Holm p"]
    caption = (
        "Final earnings, and how far they lie above those of guessing with the same misses, with "
        f"95% intervals over participants. {key(analysis.cells['opponent'].cat.categories)}"
    )
    too_few = "" if analysis.as_published else _too_few(analysis.chance_tests)
    return Table(header, rows, caption.strip() + too_few, 2)


def _too_few(tests: pd.DataFrame) -> str:
    """Flipping signs allows no p below 2 in 2ⁿ, which Holm's correction multiplies."""
    is_grouped = tests["test"] == "Welch" if "test" in tests else pd.Series(False, tests.index)
    alone, corrected = fewest_to_flip(), fewest_to_flip(max(1, tests["p"].count()))
    text = " A test of fewer than {} people could not have reached significance"
    if (tests["n"][~is_grouped] < corrected).any():
        holm = f"; with Holm's correction it can take {corrected}" * (corrected > alone)
        return f"{text.format(alone)}{holm}."
    return (
        f"{text.format(FEWEST_TO_DEAL)}." * (tests["n"][is_grouped] < FEWEST_TO_DEAL).any().item()
    )


def _band_table(analysis: Analysis) -> Table:
    """The paper's test against chance."""
    rows = []
    for cell, curve in zip(records(analysis.summary("earnings")), analysis.curves, strict=True):
        final, low, high = curve.mean[-1], curve.chance_low[-1], curve.chance_high[-1]
        side = "above" if final > high + 1e-9 else "below" if final < low - 1e-9 else "within"
        numbers = [apa.number(final), apa.number(curve.standard_error[-1])]
        band = apa.interval(low, high)
        rows.append([curve.condition, curve.opponent, f"{cell['n']:,}", *numbers, band, side])
    header = ["Condition", "Opponent", "n", "Mean", "SE", "Chance band", "Position"]
    caption = "Final earnings. Guessing passes each edge of the band one time in twenty."
    return Table(header, rows, caption, 2)


def _earnings(analysis: Analysis) -> Section:
    blocks: list[Block] = [
        *([_band_table(analysis)] if analysis.as_published else []),
        figures.cumulative_earnings(analysis),
        *anova_blocks(analysis, "earnings", "earnings"),
    ]
    compared = [
        (analysis.framing_tests, "opponent", "Framing, by opponent"),
        (analysis.group_tests, "condition", "Groups, by condition"),
    ]
    blocks += [_differences(*each, analysis.as_published) for each in compared if len(each[0])]
    if "group" in analysis.cells:
        blocks.append("All other results pool the groups.")
    return Section("Earnings", blocks)


def _differences(tests: pd.DataFrame, within: str, caption: str, paper: bool) -> Table:
    rows = [
        [
            test[within],
            f"{test['first']} − {test['second']}",
            apa.number(test["difference"]),
            apa.interval(test["low"], test["high"]) if pd.notna(test["p"]) else apa.ABSENT,
            apa.number(test["t"]),
            apa.number(test["df"], int(test["test"] == "Welch")),
            apa.p_cell(test["p"]),
            apa.p_cell(test["p_holm"]),
        ]
        for test in records(tests)
    ]
    header = [within.capitalize(), "Contrast", "Difference", "95% CI", "t", "df", "p", "Holm p"]
    kinds = listed(list(tests["test"].unique()))
    caption = f"{caption} ({kinds} t-tests)."
    if "Welch" in kinds:
        caption += f" With a group of under {FEWEST_FOR_WELCH}, the df are that group's own."
    if not paper:
        caption += _too_few(tests)
    if tests["p"].isna().any():
        caption += " A dash marks a test that needs more people who finished those games."
    return Table(header, rows, caption, 2)


def _opponents(analysis: Analysis) -> Section:
    columns = {
        "Commoner option": ("opponent_majority", apa.bounded),
        "A fair coin's": ("fair_majority", apa.bounded),
        "Option 1": ("opponent_share_one", apa.bounded),
    }
    caption = (
        "The share of a game's trials on which the opponent took its commoner option, and option "
        "1. A bias beyond a coin's can be exploited without any mentalizing."
    )
    blocks = [
        cell_table(analysis, columns, caption),
        *anova_blocks(analysis, "opponent_majority", "the commoner option's share"),
    ]
    return Section("Opponents' bias", blocks)


def _reaction_times(analysis: Analysis) -> Section:
    if analysis.cells["rt_ms"].isna().all():
        return Section("Reaction times", ["The games have no reaction times (column rt_ms)."])
    columns = {"Mean, ms": ("rt_ms", lambda value: apa.number(value, 0))}
    blocks = [
        cell_table(analysis, columns, "Mean reaction times."),
        *anova_blocks(analysis, "rt_ms", "reaction times"),
    ]
    return Section("Reaction times", blocks)


def _individuals(analysis: Analysis) -> Section:
    rows = [
        [
            test["opponent"],
            f"{test['first']}, {test['second']}",
            f"{test['n']:,}",
            apa.bounded(test["r"]),
            apa.interval(test["low"], test["high"], unit=True),
            apa.p_cell(test["p"]),
            apa.p_cell(test["p_holm"]),
        ]
        for test in records(analysis.correlations)
    ]
    header = ["Opponent", "Conditions", "n", "r", "95% CI", "p", "Holm p"]
    correlations: Block = (
        Table(header, rows, "Correlation of earnings across framings:", 2)
        if rows
        else "Correlations across framings need four people who played in two of them."
    )
    return Section("Differences between people", [correlations, *_covariates(analysis)])


def _covariates(analysis: Analysis) -> list[Block]:
    if analysis.covariate_tests is None:
        return ["No scores on secondary tasks were given, so there is no covariate model."]
    if analysis.covariate_tests.empty:
        return [
            "The covariate model could not be fitted. It needs two more participants than scores, "
            "and no score that the others determine."
        ]
    omnibus = [
        [
            *(test["condition"], test["opponent"], f"{test['n']:,}"),
            *(apa.bounded(test["r_squared"]), apa.number(test["F"])),
            f"{test['df1']}, {test['df2']}",
            *(apa.p_cell(test["p"]), apa.p_cell(test["p_holm"])),
        ]
        for test in records(analysis.covariate_tests)
    ]
    slopes = [
        [
            *(test["condition"], test["opponent"], str(test["covariate"])),
            *(apa.number(test["slope"]), apa.number(test["se"])),
            *(apa.p_cell(test["p"]), apa.p_cell(test["p_holm"])),
        ]
        for test in records(analysis.covariate_slopes)
    ]
    cell = ["Condition", "Opponent"]
    return [
        Table(
            [*cell, "n", "R²", "F", "df", "p", "Holm p"],
            omnibus,
            "Earnings on all secondary scores, among those who have every score:",
            2,
        ),
        Table(
            [*cell, "Score", "Slope", "SE", "p", "Holm p"],
            slopes,
            "Earnings for one SD of each score, given the others:",
            3,
        ),
    ]


def _methods(analysis: Analysis, full: bool) -> str:
    paper = analysis.as_published
    chance = "with a binomial chance band" if paper else "with those of guessing by t-tests"
    sentences = [f"Earnings (wins less losses) in finished games were compared {chance}."]
    if not paper:
        sentences.append(
            "Except in large samples, the p of a t-test, correlation or regression was the larger "
            f"of the usual one and that from {SHUFFLES:,} permutations."
        )
    if not analysis.anovas.empty:
        ladder = paper and opponent_levels(analysis.cells["opponent"]) is not None
        coding = "a linear trend in its level" if ladder else "a category"
        unit = (
            "had pooled variance and an intercept for each participant"
            if paper
            else "took the participant as the unit (Hotelling's test with jackknife variances)"
        )
        sentences.append(
            f"ANOVAs {unit}, with the opponent as {coding}. Where p-values are adjusted, it is by "
            "Holm's (1979) method, over the rows of a table."
        )
    if full and analysis.coin_accuracy:
        sentences.append(
            "Volterra kernels were logistic regressions of each choice on both sides' previous "
            "eight, under standard Gaussian priors, cross-validated in ten blocks."
        )
    if full and not analysis.mediation.empty:
        sentences.append(
            "Optimality was the Fisher-transformed correlation of a game's kernel with that of the "
            "simulated best k-ToM response, and its mediation was tested by Sobel's method "
            "(Devaine et al., 2014)."
        )
    return " ".join(sentences)
