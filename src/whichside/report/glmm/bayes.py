"""A mixed model's posterior, in words, tables and a figure."""

from whichside.modelling.glmm.bayes import CHAINS, WARM_UP, BayesFit
from whichside.modelling.glmm.bayes_model import COEFFICIENT_SD, RANDOM_SD_SCALE, prior_unit
from whichside.modelling.glmm.priors import LKJ_SHAPE
from whichside.report import apa
from whichside.report.document import Block, Caution, Finding, Folded, Section, Table, Verbatim
from whichside.report.glmm.effects import Results, data_sentence, effect_blocks, sd_table
from whichside.report.glmm.findings import cell_sentence
from whichside.report.glmm.summary import random_effects

CITATIONS = (
    "Capretto, T., Piho, C., Kumar, R., Westfall, J., Yarkoni, T., & Martin, O. A. (2022). Bambi: "
    "A simple interface for fitting Bayesian linear models in Python. Journal of Statistical "
    "Software, 103(15), 1–29.",
    "Lewandowski, D., Kurowicka, D., & Joe, H. (2009). Generating random correlation matrices "
    "based on vines and extended onion method. Journal of Multivariate Analysis, 100(9), "
    "1989–2001.",
)


def bayes_section(fit: BayesFit) -> Section:
    result: list[Block] = [*map(Caution, fit.messages)]
    details: list[Block] = [
        Verbatim(f"Formula: {fit.design.formula.text}"),
        data_sentence(fit.design),
        _methods(fit),
        _coefficient_table(fit),
    ]
    if fit.random:
        summary = random_effects(fit.random, fit.sigma)
        details += [
            Verbatim(f"Random effects (posterior means):\n{summary}"),
            sd_table(fit.sds, "credible"),
        ]
    if fit.converged:
        label = "lmm" if fit.family.continuous else "glmm"
        shown, rest = effect_blocks(Results(fit.design, fit.family, fit.effects, "credible", label))
        sentence = cell_sentence(fit.design, fit.effects, {})
        result, details = [*[Finding(sentence)] * bool(sentence), *result, *shown], details + rest
    title = f"Bayesian {'linear' if fit.family.continuous else 'binomial'} mixed model"
    blocks = [*result, Folded("Model output and checks", details)]
    return Section(title, blocks, _methods(fit), CITATIONS)


def _coefficient_table(fit: BayesFit) -> Table:
    rows = [
        [
            effect.term,
            apa.number(effect.estimate, 3),
            apa.number(effect.se, 3),
            apa.interval(effect.low, effect.high, 3),
            apa.p_cell(above),
            apa.number(rhat, 3),
            apa.number(ess, 0),
        ]
        for effect, above, rhat, ess in zip(
            fit.effects.coefficients, fit.above_zero, fit.rhat, fit.ess, strict=True
        )
    ]
    scale = "" if fit.family.continuous else f", in {fit.family.link_name}s"
    header = ["Term", "Mean", "SD", "95% interval", "P(> 0)", "R-hat", "ESS"]
    return Table(header, rows, f"The posterior of the fixed effects{scale}.")


def _methods(fit: BayesFit) -> str:
    unit, checks = prior_unit(fit.family), fit.checks
    return (
        f"The model was built with bambi and sampled with nutpie: {CHAINS} chains of "
        f"{checks.draws:,} draws after {WARM_UP:,} of warm-up, seed {fit.seed}. With predictors "
        f"{'and the outcome ' * fit.family.continuous}standardised, coefficients had "
        f"Normal(0, {COEFFICIENT_SD * unit:.3g}) priors, SDs "
        f"half-Normal({RANDOM_SD_SCALE * unit:.3g}) and any correlations LKJ({LKJ_SHAPE:g}). The "
        f"largest R-hat was {checks.max_rhat:.3f}, the smallest effective sample size "
        f"{checks.min_ess:,.0f}, and {checks.divergences} transitions diverged."
    )
