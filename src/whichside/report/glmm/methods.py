"""How a mixed model was fitted and tested, for a paper's methods section."""

from whichside.modelling.glmm import MixedFit
from whichside.modelling.glmm.effects import Bootstrap
from whichside.modelling.glmm.priors import LKJ_SHAPE
from whichside.report.citations import HOLM, LAGES
from whichside.report.glmm.effects import data_sentence

_BATES = (
    "Bates, D., Mächler, M., Bolker, B., & Walker, S. (2015). Fitting linear mixed-effects models "
    "using lme4. Journal of Statistical Software, 67(1), 1–48."
)
_KUZNETSOVA = (
    "Kuznetsova, A., Brockhoff, P. B., & Christensen, R. H. B. (2017). lmerTest package: Tests in "
    "linear mixed effects models. Journal of Statistical Software, 82(13), 1–26."
)
_TESTS = {
    "wald": "Terms (type III), coefficients and contrasts have Wald tests",
    "satterthwaite": "Terms (type III), coefficients and contrasts were tested with "
    "Satterthwaite's degrees of freedom (Kuznetsova et al., 2017)",
    "participant": "Terms (type III), coefficients and contrasts were tested with the larger of "
    "the model's variance and the leave-one-participant-out jackknife's, on the effective number "
    "of participants less one degrees of freedom, with Rao and Scott's correction for joint tests",
}


def citations(fit: MixedFit) -> list[str]:
    paper = [LAGES] * ("parsimonious" in fit.models)
    return [*paper, _BATES, HOLM, *[_KUZNETSOVA] * (fit.method.name == "satterthwaite")]


def methods(fit: MixedFit) -> str:
    halves = fit.method.name == "participant" and not fit.family.continuous
    sentences = [
        "The models follow Lages and Scheel (2016)." * ("parsimonious" in fit.models),
        _fitting(fit),
        *fit.notes,
        data_sentence(fit.design),
        f"{_TESTS[fit.method.name]}; contrasts also have Holm's (1979) correction.",
        "For these tests, half a success and half a failure were added to each cell." * halves,
        bootstrap_sentence(fit.bootstrap) if fit.bootstrap else "",
        "Nested models were compared by likelihood ratio, AIC and BIC." * bool(fit.comparison),
        _priors(fit),
        "The fit was singular." * (fit.singular and fit.converged),
        "The fit did not converge." * (not fit.converged),
    ]
    return " ".join(filter(None, sentences))


def bootstrap_sentence(resampled: Bootstrap) -> str:
    text = (
        f"Intervals are percentiles of {resampled.replicates:,} parametric bootstrap replicates "
        f"(seed {resampled.seed})."
    )
    if resampled.failed:
        text += f" {resampled.failed:,} did not converge and were left out."
    if resampled.unbounded:
        text += f" In {resampled.unbounded:,} a cell was unanimous; their infinite estimates count."
    return text


def _fitting(fit: MixedFit) -> str:
    kind, criterion = "A linear model", "restricted " * fit.REML + "maximum likelihood"
    if not fit.family.continuous:
        kind = f"A binomial model with a {fit.family.link_name} link"
        if fit.random and fit.nAGQ > 1:
            criterion += f" with adaptive Gauss-Hermite quadrature with {fit.nAGQ} nodes"
        elif fit.random:
            criterion += " with the Laplace approximation"
    return (
        f"{kind}, {fit.formula} in lme4's notation (Bates et al., 2015), was fitted by {criterion}."
    )


def _priors(fit: MixedFit) -> str:
    if not fit.bayes_factors:
        return ""
    stated, wider = fit.bayes_factors[0], fit.bayes_factors[0].wider
    return (
        "Each Bayes factor compares the model with the same one less that fixed effect, by "
        f"importance sampling. Coefficients had Normal(0, {stated.prior_sd:g}) priors, random SDs "
        f"half-Normal({stated.random_prior_sd:g}) and correlations LKJ({LKJ_SHAPE:g}); the wider "
        f"prior had {wider.prior_sd:g} and {wider.random_prior_sd:g} in their place."
    )
