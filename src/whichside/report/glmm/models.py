"""A mixed model of either family: its result first, and then its full output and checks."""

import math
import shlex
from collections.abc import Iterator, Sequence
from functools import partial

from whichside.modelling.glmm import MixedFit
from whichside.modelling.glmm.effects import Bootstrap
from whichside.modelling.glmm.results import ComparedModel
from whichside.report import apa
from whichside.report.document import Block, Caution, Folded, Plot, Section, Table, Verbatim
from whichside.report.glmm.effects import Results, data_sentence, effect_blocks, sd_table
from whichside.report.glmm.figures import draw_modes, draw_residuals
from whichside.report.glmm.findings import Names, findings, statistic
from whichside.report.glmm.methods import bootstrap_sentence, citations, methods
from whichside.report.glmm.summary import lme4_summary

_LIMITS = {"wald": "Wald", "satterthwaite": "Satterthwaite", "participant": "by-participant"}


def model_section(
    fit: MixedFit, names: Names | None = None, label: str = "", list_modes: bool = False
) -> Section:
    """`names` spells out columns and levels, and `label` begins the figures' names."""
    names, label = names or {}, label or ("lmm" if fit.family.continuous else "glmm")
    singular = [found.message for found in fit.diagnoses if found.kind == "singular"]
    cautions = [Caution(text) for text in (*fit.messages, *fit.advice) if text not in singular]
    details: list[Block] = [*map(Caution, singular), data_sentence(fit.design)]
    shown: list[Block] = []
    if not fit.estimate.separated_rows.all():
        details.append(Verbatim(lme4_summary(fit)))
    if tested := fit.converged or fit.method.name == "participant":
        limits = "bootstrap" if fit.bootstrap else _LIMITS[fit.method.name]
        results = Results(fit.design, fit.family, fit.effects, limits, label, names, fit.chance)
        shown, rest = effect_blocks(results)
        details += [*_test_blocks(fit), *rest, *_checks(fit, label, list_modes)]
    details += _comparison_blocks(fit)
    found = findings(fit, names) if tested else []
    if fit.bayes_factors:
        from whichside.report.glmm.evidence import bayes_finding, bayes_table  # loads SciPy

        found.append(bayes_finding(fit.bayes_factors))
        shown.append(bayes_table(fit.bayes_factors))
    title = "Linear mixed model" if fit.family.continuous else "Mixed logistic model"
    title = title.replace("logistic", "probit") if fit.family.link_name == "probit" else title
    folded = Folded("Model output and checks", details)
    return Section(title, [*found, *cautions, *shown, folded], methods(fit), citations(fit))


def _test_blocks(fit: MixedFit) -> Iterator[Block]:
    if fit.method.name == "participant":
        yield (
            "The summary above has the model's own tests, as R gives them. All other tests and "
            "intervals take the participant as the unit."
        )
    if fit.origin != "formula":
        yield "Give any --column, --value and --where again when you refit."
        yield Verbatim(f"To refit: {_command(fit)}")
    if fit.nAGQ > 1 and abs(fit.logLik - fit.logLik_full) > 1e-9:
        yield (
            "With quadrature and counts, lme4 leaves a constant out of logLik, AIC and BIC, and so "
            f"do these figures. The full log-likelihood is {apa.number(fit.logLik_full)}."
        )
    if fit.type3:
        rows = [
            [test.term, apa.ABSENT if math.isnan(test.p) else statistic(test), apa.p_cell(test.p)]
            for test in fit.type3
        ]
        caption = (
            "Type III tests. Each effect is averaged over the factors that it interacts with, and "
            "any covariate that it interacts with is at 0."
        )
        yield Table(["Term", "Test", "p"], rows, caption)


def _command(fit: MixedFit) -> str:
    coding = fit.design.coding
    words = ["whichside", "stats", "lmm" if fit.family.continuous else "glmm", "DATA", fit.formula]
    words += ["--contrasts", coding.contrasts] * bool(fit.design.factors)
    for node, levels in fit.design.factors.items():
        words += ["--baseline", f"{node.label}={levels.levels[0]}"]
    words += ["--link", "probit"] * (fit.family.link_name == "probit")
    words += ["--agq", str(fit.nAGQ)] * (fit.nAGQ > 1)
    words += ["--ml"] * (fit.family.continuous and not fit.REML)
    words += [] if fit.chance is None else ["--chance", f"{fit.chance:.12g}"]
    words += ["--weights", coding.weights] if coding.weights else []
    return shlex.join([*words, *["--small-sample"] * (fit.method.name == "participant")])


def _checks(fit: MixedFit, label: str, list_modes: bool) -> Iterator[Block]:
    if fit.bootstrap:
        yield from _bootstrap_blocks(fit.bootstrap)
    if fit.family.continuous:
        caption = (
            "Residuals, in SDs. On the left they should form an even band, and on the right they "
            "should follow the line."
        )
        draw = partial(draw_residuals, fit.fitted, fit.scaled_residuals)
        yield Plot(f"{label}_residuals", caption, draw, (6.5, 2.8))
    if not (fit.random and fit.converged):
        return
    caption = "Conditional modes: each group's most probable departure from the fixed effects."
    draw = partial(draw_modes, fit.conditional_modes)
    yield Plot(f"{label}_conditional_modes", caption, draw, (6.5, 2.8))
    for group, modes in fit.conditional_modes.items() if list_modes else ():
        rows = [
            [level, *(apa.number(value, 4) for value in row)]
            for level, *row in modes.itertuples(name=None)
        ]
        yield Table([group, *modes.columns], rows, f"Conditional modes by {group}.")


def _bootstrap_blocks(resampled: Bootstrap) -> list[Block]:
    tables = [sd_table(resampled.sds, "bootstrap")] if resampled.sds else []
    return [*tables, bootstrap_sentence(resampled)]


def _comparison_blocks(fit: MixedFit) -> list[Block]:
    if not (comparison := fit.comparison):
        return []
    rows = [
        [
            row.model,
            str(row.npar),
            *(apa.number(value) for value in (row.AIC, row.BIC, row.logLik, row.chisq)),
            apa.number(row.df, 0),
            apa.p_cell(row.p),
        ]
        for row in comparison
    ]
    notes = [
        f"{'No test of' if row.p is None else 'The test of'} {row.model}"
        f"{':' if row.p is None else ' is'} {row.note}."
        for row in comparison
        if row.note
    ]
    caption = "Each likelihood-ratio test is against the row above. All models use the same rows"
    caption += ", and were refitted by maximum likelihood." if fit.REML else "."
    blocks: list[Block] = [
        Verbatim("\n".join(f"{row.model}: {row.formula}" for row in comparison)),
        Table(["Model", "Parameters", "AIC", "BIC", "logLik", "χ²", "df", "p"], rows, caption),
        " ".join([*notes, _preferred(comparison)]).strip(),
    ]
    if any(row.model == "maximal" for row in comparison):
        maximal = fit.models["maximal"]
        summary = [Verbatim(lme4_summary(maximal))] if maximal.converged else []
        blocks.append(Section("Maximal model", [*map(Caution, maximal.messages), *summary]))
    return blocks


def _preferred(comparison: Sequence[ComparedModel]) -> str:
    fitted = [row for row in comparison if not math.isnan(row.AIC)]
    if len(fitted) < 2:
        return ""
    by_aic, by_bic = (min(fitted, key=lambda row: getattr(row, key)) for key in ("AIC", "BIC"))
    if by_aic is by_bic:
        return f"AIC and BIC are both lowest for {by_aic.model}."
    return f"AIC is lowest for {by_aic.model}, and BIC for {by_bic.model}."
