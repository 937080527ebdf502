"""The mixing models' results, in words, tables and figures."""

from whichside.modelling.mixing import MixingAnalysis, MixingFit
from whichside.modelling.mixing.comparison import MIN_DIC_DIFFERENCE, MIN_LOOIC_DIFFERENCE
from whichside.modelling.mixing.criteria import MAX_PARETO_K
from whichside.modelling.mixing.density import QUADRATURE_TOLERANCE
from whichside.modelling.mixing.sampling import CHAINS, MAX_RHAT, MIN_ESS
from whichside.modelling.mixing.ties import UNTIED
from whichside.report import apa
from whichside.report.citations import LAGES
from whichside.report.document import Block, Caution, Folded, Section, Table
from whichside.report.mixing import figures
from whichside.report.mixing.answers import answer_sections, doubts, findings
from whichside.report.mixing.cells import Names, cell_name
from whichside.report.mixing.estimates import estimate_sections, rates_table
from whichside.wording import listed, shortlist

CITATIONS = (
    LAGES,
    "Hoffman, M. D., & Gelman, A. (2014). The No-U-Turn sampler: Adaptively setting path lengths "
    "in Hamiltonian Monte Carlo. Journal of Machine Learning Research, 15, 1593–1623.",
    "Spiegelhalter, D. J., Best, N. G., Carlin, B. P., & van der Linde, A. (2002). Bayesian "
    "measures of model complexity and fit. Journal of the Royal Statistical Society: Series B, "
    "64(4), 583–639.",
    "Vehtari, A., Gelman, A., & Gabry, J. (2017). Practical Bayesian model evaluation using "
    "leave-one-out cross-validation and WAIC. Statistics and Computing, 27(5), 1413–1432.",
    "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., & Bürkner, P.-C. (2021). "
    "Rank-normalization, folding, and localization: An improved R-hat for assessing convergence "
    "of MCMC. Bayesian Analysis, 16(2), 667–718.",
)


def mixing_section(
    analysis: MixingAnalysis, names: Names | None = None, *, full: bool = False
) -> Section:
    """The answers and the rates come first. `names` has words for the tasks' codes.

    A chapter of a report leaves out the lesser tables and figures, which `full` adds.
    """
    names, featured = names or {}, analysis.featured
    details: list[Block] = [
        _opening(analysis),
        *answer_sections(analysis, names, full),
        *estimate_sections(analysis, names, full),
        _checks(analysis.fits),
    ]
    blocks: list[Block] = [
        *findings(analysis),
        *map(Caution, withheld(analysis, names)),
        *doubts(analysis),
        *([_two_peaks(featured)] if featured and featured.has_two_peaks else []),
        figures.rates(analysis, names),
        rates_table(analysis, names),
        Folded("Model comparisons, parameters and checks", details),
    ]
    return Section("Log-odds mixing models", blocks, _methods(analysis), CITATIONS)


def withheld(analysis: MixingAnalysis, names: Names | None = None) -> list[str]:
    """Say which fits failed, and which of those whose estimates could be shown miss the data."""
    texts = [
        f"{fit.model.label} failed its checks, so nothing rests on it: {'; '.join(fit.problems)}."
        for fit in analysis.fits
        if not fit.converged
    ]
    shown = "model" in analysis.questions  # the paper's tied fits are only there to be ranked
    for fit in analysis.fits:
        if fit.converged and fit.missed_cells and not (shown and fit.model.ties != UNTIED):
            cells = shortlist([cell_name(cell, names or {}) for cell in fit.missed_cells], 3)
            texts.append(
                f"{fit.model.label} misses the observed rate ({cells}), so its estimates are "
                "withheld."
            )
    return texts


def _two_peaks(fit: MixingFit) -> Caution:
    way = "a high bias with low" if fit.model.own_beta else "a high weight with small"
    return Caution(
        f"{fit.model.label} explains these data in two ways: by {way} task "
        "parameters, or the reverse. The less likely has a probability of "
        f"{apa.bounded(fit.chains.lesser_peak)}. Its rates and LOOIC allow for both. Its means of "
        "alpha, beta and theta lie between the two and should not be reported, and it is not "
        "ranked by DIC."
    )


def _opening(analysis: MixingAnalysis) -> str:
    counts = analysis.counts
    missing = int(counts.missing.sum())
    sentences = [
        f"{apa.count(int(counts.trials.sum()), 'response')} from "
        f"{apa.count(int(counts.answered.sum()), 'participant')}"
        + (f", with {missing:,} more missing." if missing else "."),
        "The log odds of a response on target mix a task parameter (alpha) with a bias (theta), "
        "by a weight (beta): beta × alpha + (1 − beta) × theta.",
        f"Priors: {analysis.fits[0].model.priors}.",
    ]
    if counts.empty_cells:
        sentences.append(f"Left out for want of any response: {', '.join(counts.empty_cells)}.")
    return " ".join(sentences)


def _checks(fits: list[MixingFit]) -> Section:
    header = [
        "Fit",
        "LOOIC",
        "DIC",
        "R-hat",
        "ESS",
        "Divergent",
        "Pareto k",
        "Quadrature",
        "Checks",
    ]
    rows = [
        [
            fit.model.label,
            apa.number(fit.looic if fit.converged else None, 1),
            apa.number(fit.dic if fit.converged else None, 1),
            apa.number(fit.chains.max_rhat, 3),
            apa.number(min(fit.chains.min_ess, fit.chains.min_tail_ess), 0),
            str(fit.chains.divergences),
            apa.number(fit.held_out.max_pareto_k),
            apa.number(fit.chains.quadrature_error, 4),
            "passed" if fit.converged else "FAILED",
        ]
        for fit in fits
    ]
    caption = (
        f"A fit passes with R-hat up to {MAX_RHAT}, an effective sample size (ESS) of {MIN_ESS} in "
        f"bulk and tails, no divergent transitions to speak of, Pareto k up to {MAX_PARETO_K}, and "
        f"a quadrature error in the log-likelihood up to {QUADRATURE_TOLERANCE}."
    )
    notes = " ".join(note for fit in fits for note in _extra_effort(fit))
    return Section("Checks", [Table(header, rows, caption), *([notes] if notes else [])])


def _extra_effort(fit: MixingFit) -> list[str]:
    notes = []
    if (attempts := fit.chains.attempt) > 1:
        notes.append(f"{fit.model.label} was sampled {attempts} times, with more care each time.")
    if fit.converged and fit.has_two_peaks:
        notes.append(f"{fit.model.label} has two peaks.")
    if refits := fit.held_out.refits:
        notes.append(
            f"{fit.model.label} needed {apa.count(refits, 'refit')} without a participant whose "
            "Pareto k was too high."
        )
    return notes


def _methods(analysis: MixingAnalysis) -> str:
    model, draws = analysis.fits[0].model, analysis.fits[0].chains.values.shape[1]
    text = (
        f"We fitted {listed([fit.model.label for fit in analysis.fits])} of the log-odds "
        "mixing models (Lages & Scheel, 2016), in which logit p = beta × alpha + (1 − beta) × "
        f"theta. The priors were {model.priors}. Participants' own parameters were integrated out "
        "by Gaussian quadrature, and the others were sampled with nutpie's No-U-Turn sampler "
        f"(Hoffman & Gelman, 2014; {CHAINS} chains of {draws:,} kept draws) and checked following "
        "Vehtari et al. (2021)."
    )
    if analysis.featured and model.cauchy_scale:
        text += (
            " The intervals of population rates were widened, where need be, to hold Wilson's "
            "interval for the observed rate with the participant as the unit."
        )
    if analysis.featured and len(analysis.sensitivity) > 1:
        priors = listed([probe.model.alpha_prior for probe in analysis.sensitivity])
        text += f" As a check, {analysis.featured.model.label} was fitted with alpha {priors}."
    if analysis.with_logistic and any(rank.dic is None for rank in analysis.with_logistic.ranks):
        text += (
            " Mixed logistic models were scored on the same responses by refitting them without "
            "each participant or, in a large study, without each of several folds of them."
        )
    if not analysis.questions:
        return text
    by_participant = (
        "leave-one-participant-out cross-validation (LOOIC; Vehtari et al., 2017), under which "
        "two models counted as different when the 95% interval of their difference excluded 0 and "
        f"the difference exceeded {MIN_LOOIC_DIFFERENCE:g}"
    )
    if analysis.criterion == "dic":
        return (
            f"{text} Models were ranked by DIC (Spiegelhalter et al., 2002), with differences of "
            f"up to {MIN_DIC_DIFFERENCE:g} taken as ties, and also compared by {by_participant}."
        )
    return (
        f"{text} Models were compared by {by_participant}. DIC (Spiegelhalter et al., 2002) is "
        "given for reference."
    )
