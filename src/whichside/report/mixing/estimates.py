"""What the featured mixing model estimates: rates first, latent parameters second."""

import pandas as pd
from scipy.special import expit

from whichside.modelling.mixing import MixingAnalysis, MixingFit
from whichside.modelling.mixing.models import MODELS
from whichside.modelling.mixing.predictive import PredictiveCheck, predictive_check
from whichside.modelling.mixing.rates import ObservedRates
from whichside.modelling.mixing.sensitivity import UnderPrior
from whichside.report import apa
from whichside.report.document import Block, Caution, Section, Table
from whichside.report.mixing import figures
from whichside.report.mixing.cells import Names, cell_name
from whichside.wording import listed

NOTABLE_SHIFT = 0.1  # in probability: about the uncertainty of a rate from 45 participants
MISFIT_P = 0.025  # in either tail
MAX_LISTED_PREDICTIONS = 20


def rates_table(analysis: MixingAnalysis, names: Names) -> Table:
    fit, observed = analysis.featured, ObservedRates.of(analysis.counts)
    header = ["Cell", "On target", "Observed rate"]
    rows = [
        [cell_name(cell, names), f"{hits:,} of {n:,}", _rate(rate, *limits)]
        for cell, hits, n, rate, limits in zip(
            analysis.counts.cells,
            observed.hits,
            observed.trials,
            observed.rate,
            observed.limits,
            strict=True,
        )
    ]
    caption = "Responses on target, and the mean of participants' own rates with its 95% interval."
    if fit:
        header.append("Population rate")
        for row, (_, rate) in zip(rows, fit.by_cell("population_rate").iterrows(), strict=True):
            row.append(_rate(rate["mean"], rate["q2.5"], rate["q97.5"]))
        caption += (
            " The population rate is the chance for a new participant, under "
            f"{fit.model.label} ({MODELS[fit.model.number]})."
        )
    if fit and analysis.displaced:
        caption += (
            f" All estimates shown are from {fit.model.label}, because it predicts clearly better "
            f"than {analysis.displaced.model.label}."
        )
    return Table(header, rows, caption)


def _rate(rate: float, low: float, high: float) -> str:
    return f"{apa.bounded(rate)} {apa.interval(low, high, unit=True)}"


def estimate_sections(analysis: MixingAnalysis, names: Names, full: bool) -> list[Section]:
    if (fit := analysis.featured) is None:
        return []
    title = f"Latent parameters of {fit.model.label}"
    if not full:
        in_words = [
            each for each in _sensitivity(analysis.sensitivity) if not isinstance(each, Table)
        ]
        return [
            Section(title, [_parameters(fit), *in_words, *_predictive(fit, predictive_check(fit))])
        ]
    others = "For another fit's estimates, name it alone with --model and --ties."
    latent: list[Block] = [
        *([others] if len(analysis.fits) > 1 else []),
        _parameters(fit),
        figures.task_parameters(fit, names),
        *_sensitivity(analysis.sensitivity),
        *_participants(fit),
        figures.weighting_curves(fit),
    ]
    check = predictive_check(fit)
    checked = [*_predictive(fit, check), figures.predictive(fit, check, names)]
    sections = [Section(title, latent), Section("Posterior predictive check", checked)]
    return [*sections, _missing(fit)] if len(fit.predictions) else sections


def _interval(row: pd.Series, *, unit: bool = False) -> str:
    return apa.interval(row["q2.5"], row["q97.5"], unit=unit)


def _parameters(fit: MixingFit) -> Table:
    shared = [name for name in ("theta", "beta", "theta_sd") if name in fit.parameters.index]
    rows = []
    for name in [*(f"alpha[{cell}]" for cell in fit.counts.cells), *shared]:
        row = fit.parameters.loc[[name]].iloc[0]
        cells = [name, apa.number(row["mean"]), apa.number(row["sd"]), _interval(row)]
        if name in ("beta", "theta_sd"):
            rows.append([*cells, "", ""])
        else:
            rows.append([*cells, apa.bounded(expit(row["mean"])), _interval(expit(row), unit=True)])
    caption = (
        "Alpha is the log odds of a participant with a weight of 1, whom the bias does not move. "
        "It is not a rate, and most participants lie between it and the bias."
    )
    if not fit.model.own_beta:
        caption += " With one weight for all, the data can barely separate alpha from beta."
    header = ["Parameter", "Mean", "SD", "95% interval", "As probability", "95% interval"]
    return Table(header, rows, caption)


def _sensitivity(probes: list[UnderPrior]) -> list[Block]:
    sound = [probe for probe in probes if not probe.problems]
    blocks: list[Block] = [
        f"The refit with the prior {probe.model.alpha_prior} failed and is not shown: "
        f"{'; '.join(probe.problems)}."
        for probe in probes
        if probe.problems
    ]
    if len(sound) < 2:
        return blocks
    latent = pd.DataFrame({_prior(probe): probe.latent for probe in sound})
    rate = pd.DataFrame({_prior(probe): probe.population_rate for probe in sound})
    latent_shift, rate_shift = (table.max(axis=1) - table.min(axis=1) for table in (latent, rate))
    header = ["Cell", *map(_prior, sound), "Moves by"]
    columns = [(probe.latent, probe.population_rate) for probe in sound]
    columns.append((latent_shift, rate_shift))
    rows = [
        [cell, *(f"{apa.bounded(a[cell])} ({apa.bounded(b[cell])})" for a, b in columns)]
        for cell in latent.index
    ]
    caption = "Alpha as a probability, and the population rate in brackets, by alpha's prior."
    summary = (
        f"With the prior, task parameters move by up to {apa.bounded(latent_shift.max())} "
        f"({latent_shift.idxmax()}) and population rates by up to {apa.bounded(rate_shift.max())}."
    )
    if max(latent_shift.max(), rate_shift.max()) > NOTABLE_SHIFT:
        advice = "Rest a conclusion on these estimates only if it holds under each prior."
        return [Table(header, rows, caption), Caution(f"{summary} {advice}"), *blocks]
    return [Table(header, rows, caption), summary, *blocks]


def _prior(probe: UnderPrior) -> str:
    return "Cauchy" if probe.model.cauchy_scale else f"SD {probe.model.alpha_sd:g}"


def _participants(fit: MixingFit) -> list[Block]:
    sentences = []
    for name, noun, own in [
        ("beta", "weights", fit.model.own_beta),
        ("theta", "biases", fit.model.own_theta),
    ]:
        if own:
            table = fit.by_participant(name)[fit.counts.answered]
            low, high = apa.number(table["mean"].min()), apa.number(table["mean"].max())
            sentences.append(
                f"Participants' estimated {noun} run from {low} to {high}, with a median "
                f"posterior SD of {apa.number(table['sd'].median())}."
            )
    return [" ".join(sentences)] if sentences else []


def _predictive(fit: MixingFit, check: PredictiveCheck) -> list[Block]:
    spreads = {
        "each person's share of responses on target": check.on_target,
        "how often each sides with the majority": check.with_majority,
    }
    blocks: list[Block] = [
        f"Do participants differ as much as {fit.model.label} expects? Of "
        f"{len(check.rate.replicated):,} studies simulated from it, "
        + listed(
            [
                f"{apa.percent(statistic.as_varied)} vary at least as much as this one in {what}"
                for what, statistic in spreads.items()
            ]
        )
        + f". Below {apa.percent(MISFIT_P, 1)} or above {apa.percent(1 - MISFIT_P, 1)} suggests a "
        "misfit."
    ]
    blocks += [
        Caution(
            f"This study varies {way} in {what} than {fit.model.label} expects, so the intervals "
            "of its latent parameters may mislead."
        )
        for what, statistic in spreads.items()
        for way, p in [("more", statistic.as_varied), ("less", statistic.as_alike)]
        if p < MISFIT_P
    ]
    return blocks


def _missing(fit: MixingFit) -> Section:
    shown = fit.predictions.head(MAX_LISTED_PREDICTIONS)
    rows = [
        [who, f"{measure}:{task}", f"{missing:,}", apa.bounded(p)]
        for who, measure, task, missing, p in shown.itertuples(index=False)
    ]
    caption = "The chance that a missing response was on target, given the participant's others."
    if len(shown) < len(fit.predictions):
        caption += f" These are the first {len(shown)} of {len(fit.predictions):,}; --json has all."
    table = Table(["Participant", "Cell", "Missing", "Chance"], rows, caption, label_columns=2)
    return Section("Missing responses", [table])
