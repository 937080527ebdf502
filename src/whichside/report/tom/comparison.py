"""Random-effects model selection, in words, figures and JSON."""

from functools import partial
from typing import Any

from whichside.modelling.tom.selection.comparison import Comparison, ConditionResult
from whichside.modelling.tom.selection.questions import DECISIVE
from whichside.report import apa
from whichside.report.citations import DEVAINE, RIGOUX, STEPHAN
from whichside.report.document import Block, Caution, Folded, Plot, Section, Table
from whichside.report.tom.drawing import MAX_PANELS
from whichside.report.tom.findings import comparison_findings
from whichside.report.tom.fit import STAKE_ONE
from whichside.report.tom.frequencies import MAX_COLUMNS, draw_frequencies, entries, family_entries
from whichside.report.tom.glossary import key

FEW_PARTICIPANTS = 8
ROUGH_EXCEEDANCE = 0.02
_COLUMNS = ["Frequency", "SD", "Exceedance", "Protected", "Its error"]


def comparison_section(comparison: Comparison, *, full: bool = True) -> Section:
    """Without ``full``, one table stands for those of each condition."""
    blocks: list[Block] = [
        *comparison.left_out,
        key(comparison.evidence.models),
        "Exceedance is the probability of being the most frequent. Protected exceedance (PXP) also "
        f"allows that all may be equally frequent, and settles a question above "
        f"{apa.bounded(DECISIVE)}. Its error is the Monte Carlo standard error.",
    ]
    if comparison.conditions[0].families:
        blocks.append("T+ models represent the opponent's beliefs; B+ models learn by Bayes' rule.")
    if comparison.evidence.has_coin:
        blocks.append(
            "Nash stands for all who choose at random: with a bias, or like a fair coin. Without "
            "the coin, people who guess can be taken for mentalizers."
        )
    shown = comparison.conditions[:MAX_PANELS]
    caption = "The estimated share of people who follow each model, with the posterior SD."
    caption += " The dotted line marks equal shares."
    size = (6.5, 1.2 + 0.19 * len(comparison.evidence.models) * -(-len(shown) // MAX_COLUMNS))
    figure = Plot("tom_models", caption, partial(draw_frequencies, shown), size)
    blocks += map(_condition, comparison.conditions) if full else [_side_by_side(shown)]
    if full and comparison.stability:
        blocks.append(_stability(comparison))
    if comparison.groups:
        blocks.append(_groups(comparison))
    details = Folded("Model comparison in detail", list(filter(None, blocks)))
    shown_first: list[Block] = [
        *comparison_findings(comparison),
        *map(Caution, cautions(comparison)),
        figure,
    ]
    return Section(
        "Model comparison",
        [*shown_first, details],
        _methods(comparison),
        [DEVAINE, STEPHAN, RIGOUX],
    )


def cautions(comparison: Comparison) -> list[str]:
    results = comparison.conditions
    found = []
    if comparison.method.toolbox:
        found.append(
            "The toolbox's iteration favours the smaller family: it finds mentalizing in pure "
            "noise most of the time. Use it only to compare with published figures."
        )
    if comparison.evidence.measure == "free_energy":
        found.append(
            "The free energy overrates Volterra, and often underrates the influence models by "
            "far. The exact log evidence does neither."
        )
    if comparison.evidence.stake == "1":
        found.append(STAKE_ONE)
    leaders = {result.models.names[result.models.leader] for result in results}
    if not comparison.evidence.has_coin and leaders & {"2-ToM", "3-ToM"}:
        found.append(
            "In short games, people who guess look like 2- or 3-ToM, and no fair coin was compared "
            "to rule that out. That needs Nash's evidence and n_trials, as `tom fit` writes them."
        )
    if (fewest := min(len(result.participants) for result in results)) < FEW_PARTICIPANTS:
        found.append(f"With {apa.count(fewest, 'participant')}, the frequencies rest on little.")
    runs = [run for result in results for run in (result.models, *result.families.values())]
    runs += [test.selection for test in comparison.stability]
    errors = [run.protected_error.max() for run in runs]
    if (error := max(errors + [test.p_same_mcse for test in comparison.groups])) > ROUGH_EXCEEDANCE:
        found.append(f"The sampler moved slowly: probabilities are uncertain by up to {error:.2f}.")
    return found


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    evidence, method = comparison.evidence, comparison.method
    return {
        "conditions": [_condition_json(result) for result in comparison.conditions],
        "between_conditions": [
            {
                **{name: getattr(test, name) for name in ("factor", "first", "second", "within")},
                "n": test.participants,
                "of": comparison.stability_of,
                "reading": test.reading,
                "ep_same": test.ep_same,
                "pxp_same": test.pxp_same,
                "bor": test.selection.omnibus_risk,
                "pxp_mcse": test.selection.protected_error[0],
                "bor_mcse": test.selection.risk_error,
            }
            for test in comparison.stability
        ],
        "between_groups": [vars(test) for test in comparison.groups],
        "ranked_by": evidence.measure,
        "method": "iteration" if method.toolbox else "sampler",
        "prior": method.prior,
        "coin": evidence.has_coin,
        "seed": method.seed,
        "notes": [*cautions(comparison), *comparison.left_out],
    }


def _condition_json(result: ConditionResult) -> dict[str, Any]:
    shares = result.models.frequencies.attributions
    return {
        "condition": result.condition,
        "n": len(result.participants),
        "models": entries(result.models),
        "families": family_entries(result),
        "winning_family": result.winning_family,
        "within_winning_family": entries(result.within_winner) if result.within_winner else [],
        "attributions": {
            participant: dict(zip(result.models.names, row, strict=True))
            for participant, row in zip(result.participants, shares, strict=True)
        },
    }


def _table(label: str, shown: list[dict[str, Any]], caption: str) -> Table:
    rows = [
        [
            entry["name"],
            *(apa.bounded(entry[name], 3) for name in ("frequency", "sd")),
            *(apa.p_cell(entry[name]) for name in ("ep", "pxp")),
            apa.bounded(entry["pxp_mcse"], 3),
        ]
        for entry in shown
    ]
    return Table([label, *_COLUMNS], rows, caption)


def _side_by_side(results: list[ConditionResult]) -> Table:
    columns = [[*family_entries(result), *entries(result.models)] for result in results]
    rows = [
        [row[0]["name"], *(f"{apa.bounded(e['frequency'])} ({apa.p_cell(e['pxp'])})" for e in row)]
        for row in zip(*columns, strict=True)
    ]
    caption = "The estimated frequency of each family and model, with its protected exceedance:"
    return Table(["Family or model", *(result.condition for result in results)], rows, caption)


def _condition(result: ConditionResult) -> Section:
    blocks: list[Block] = []
    if result.families:
        blocks.append(_table("Family", family_entries(result), "How common each family is:"))
    blocks.append(_table("Model", entries(result.models), "How common each model is:"))
    if result.within_winner:
        caption = f"Within the leading family, {result.winning_family}, as if everyone were in it:"
        blocks.append(_table("Model", entries(result.within_winner), caption))
    people = apa.count(len(result.participants), "participant")
    return Section(f"Condition {result.condition} ({people})", blocks)


def _stability(comparison: Comparison) -> Section:
    what = "family (T+ or T-)" if comparison.stability_of == "T" else "model"
    rows = [
        [
            f"{test.first}, {test.second}",
            test.within or "all opponents",
            test.reading,
            f"{test.participants:,}",
            apa.p_cell(test.ep_same),
            apa.p_cell(test.pxp_same),
            apa.bounded(test.selection.protected_error[0], 3),
        ]
        for test in comparison.stability
    ]
    header = ["Between", "Within", "Reading", "n", "Exceedance", "Protected", "Its error"]
    caption = f"The probability that most people keep to the same {what}. "
    caption += "It is settled only if a flatter prior agrees."
    return Section("Between conditions", [Table(header, rows, caption, 3)])


def _groups(comparison: Comparison) -> Section:
    rows = [
        [
            ", ".join(test.names),
            test.within or apa.ABSENT,
            test.reading,
            "{:,}, {:,}".format(*test.sizes),
            apa.p_cell(test.p_same),
            apa.bounded(test.p_same_mcse, 3),
        ]
        for test in comparison.groups
    ]
    caption = "The probability that two sets of people have the same model frequencies:"
    header = ["Between", "Within", "Reading", "n", "Probability", "Its error"]
    return Section("Between groups", [Table(header, rows, caption, 3)])


def _methods(comparison: Comparison) -> str:
    method = comparison.method
    measure = "free energies" if comparison.evidence.measure == "free_energy" else "log evidences"
    solver = (
        "the VBA toolbox's variational iteration"
        if method.toolbox
        else f"Gibbs sampling, with the evidence from sequential imputation (seed {method.seed})"
    )
    total = "1" if method.prior == "current" else "1 for each model or family"
    coin = " A fair coin, with no parameters, was entered as a second form of the Nash model."
    return (
        f"The {measure} of {len(comparison.evidence.models)} models were summed over each "
        "participant's games in a condition and entered into random-effects Bayesian model "
        f"selection (Stephan et al., 2009; Rigoux et al., 2014), solved by {solver}, with "
        f"Dirichlet prior counts that total {total}.{coin * comparison.evidence.has_coin}"
    )
