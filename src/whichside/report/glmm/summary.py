"""A fit laid out as lme4's `summary` lays it out."""

import math
import re
from collections.abc import Sequence

import numpy as np

from whichside.modelling.glmm import MixedFit
from whichside.modelling.glmm.results import RandomEffects

MAX_CORRELATED_TERMS = 12  # beyond which lme4 leaves the correlations out, too
_SMALLEST_P = 2e-16
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_STAR_KEY = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"


def lme4_summary(fit: MixedFit) -> str:
    groups = "; ".join(f"{name}, {count}" for name, count in fit.n_groups.items())
    size = f"Number of obs: {fit.n_obs}" + (f", groups:  {groups}" if groups else "")
    sigma = fit.sigma if fit.family.continuous else math.nan
    size += "" if fit.random or math.isnan(sigma) else f"; residual SD: {_digits(sigma)}"
    parts = [
        _heading(fit),
        _criteria(fit),
        _residuals(fit),
        f"Random effects:\n{random_effects(fit.random, sigma)}\n{size}" if fit.random else size,
        _fixed_effects(fit),
        _correlations(fit),
    ]
    return "\n\n".join(filter(None, parts))


def random_effects(terms: Sequence[RandomEffects], sigma: float) -> str:
    widest = max(len(term.terms) for term in terms) - 1
    rows = [["Groups", "Name", "Variance", "Std.Dev.", *(["Corr"] + [""] * widest)[:widest]]]
    for term in terms:
        for at, (name, sd) in enumerate(zip(term.terms, term.sd, strict=True)):
            correlations = [_number(value, 2).rjust(5) for value in term.corr[at][:at]]
            group, spread = "" if at else term.group, [_digits(sd**2), _digits(sd)]
            rows.append([group, name, *spread, *correlations, *[""] * (widest - at)])
    if not math.isnan(sigma):
        rows.append(["Residual", "", _digits(sigma**2), _digits(sigma), *[""] * widest])
    return _aligned(rows, left=2, indent=" ")


def _heading(fit: MixedFit) -> str:
    if fit.family.continuous:
        return (
            f"Linear {'mixed ' * bool(fit.random)}model fit by "
            f"{'REML' if fit.REML else 'maximum likelihood'}. t-tests use Satterthwaite's method\n"
            f"Formula: {fit.formula}"
        )
    method = "Laplace Approximation"
    if fit.nAGQ > 1:
        method = f"Adaptive Gauss-Hermite Quadrature, nAGQ = {fit.nAGQ}"
    kind = f"mixed model fit by maximum likelihood ({method})"
    return (
        f"Generalized linear {kind if fit.random else 'model fit by maximum likelihood'}\n"
        f" Family: binomial  ( {fit.family.link_name} )\nFormula: {fit.formula}"
    )


def _criteria(fit: MixedFit) -> str:
    if fit.REML:
        return f"REML criterion at convergence: {-2 * fit.logLik:.1f}"
    figures = [_number(value, 1) for value in (fit.AIC, fit.BIC, fit.logLik, -2 * fit.logLik)]
    header = ["AIC", "BIC", "logLik", "deviance", "df.resid"]
    return _aligned([[name.rjust(8) for name in header], [*figures, str(fit.n_obs - fit.df)]], 0)


def _residuals(fit: MixedFit) -> str:
    ordered = np.sort(fit.scaled_residuals)
    quartiles = np.interp(np.linspace(0, len(ordered) - 1, 5), np.arange(len(ordered)), ordered)
    rows = [["Min", "1Q", "Median", "3Q", "Max"], [_number(value, 4) for value in quartiles]]
    return f"Scaled residuals:\n{_aligned(rows, 0)}"


def _fixed_effects(fit: MixedFit) -> str:
    if not fit.fixed:
        return "No fixed effects"
    smallest = min((effect.se for effect in fit.fixed_as_in_r if effect.se > 0), default=1)
    with_df = fit.family.continuous
    decimals = max(2 if with_df else 4, 3 - math.floor(math.log10(smallest)))
    test = ["df", "t value", "Pr(>|t|)"] if with_df else ["z value", "Pr(>|z|)"]
    rows = [["", "Estimate", "Std. Error", *test, ""]]
    for effect in fit.fixed_as_in_r:
        p = f"< {_SMALLEST_P}" if effect.p < _SMALLEST_P else _digits(effect.p, 3)
        stars = next((mark for limit, mark in _STARS if effect.p < limit), "")
        figures = [_number(effect.estimate, decimals), _number(effect.se, decimals)]
        rows.append(
            [
                effect.term,
                *figures,
                *[_number(effect.df, 2)] * with_df,
                _number(effect.statistic, 3),
                p,
                stars.ljust(3),
            ]
        )
    key = f"\n---\n{_STAR_KEY}" if any(row[-1].strip() for row in rows) else ""
    return f"Fixed effects:\n{_aligned(rows, 1)}{key}"


def _correlations(fit: MixedFit) -> str:
    if not 1 < len(fit.fixed) <= MAX_CORRELATED_TERMS or any(
        math.isnan(e.se) for e in fit.fixed_as_in_r
    ):
        return ""
    kept, errors = ~fit.estimate.aliased, np.array([effect.se for effect in fit.fixed_as_in_r])
    correlation = fit.estimate.covariance[np.ix_(kept, kept)] / errors / errors[:, None]
    names = [effect.term for effect in fit.fixed_as_in_r]
    rows = [["", *map(_abbreviated, names[:-1])]]
    for at, name in enumerate(names[1:], start=1):
        cells = [_number(value, 3) for value in correlation[at, :at]]
        rows.append([name, *cells, *[""] * (len(names) - 1 - at)])
    return f"Correlation of Fixed Effects:\n{_aligned(rows, 1)}"


def _abbreviated(name: str, length: int = 6) -> str:
    """Drop small vowels from the right, then small letters, much as R does."""
    for letters in ("aeiou", "a-z"):
        for found in reversed(list(re.finditer(f"(?<=.)[{letters}]", name))):
            if len(name) > length:
                name = name[: found.start()] + name[found.end() :]
    return name


def _number(value: float, decimals: int) -> str:
    if math.isnan(value):
        return "NA"
    return f"{value:z.{decimals}f}" if decimals <= 8 else f"{value:.3e}"


def _digits(value: float, significant: int = 4) -> str:
    return (
        "NA"
        if math.isnan(value)
        else f"{value:#.{max(significant, len(f'{value:.0f}'))}g}".rstrip(".")
    )


def _aligned(rows: Sequence[Sequence[str]], left: int, indent: str = "") -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    formats = [f"{'<' if at < left else '>'}{width}" for at, width in enumerate(widths)]
    return "\n".join(indent + " ".join(map(format, row, formats)).rstrip() for row in rows)
