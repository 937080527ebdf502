"""The whole analysis: fit the rival models, compare them and probe the prior."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Unpack

import pandas as pd

from whichside.modelling.mixing.comparison import (
    Comparison,
    Score,
    compare,
    compare_mixing,
)
from whichside.modelling.mixing.counts import Counts, count_responses
from whichside.modelling.mixing.fit import Fitting, MixingFit, fit_counts, load_kernels, settle
from whichside.modelling.mixing.logistic import logistic_scores
from whichside.modelling.mixing.models import PAPER_MODEL, PRESETS, Criterion
from whichside.modelling.mixing.questions import CHOSEN, plan_chosen, plan_paper
from whichside.modelling.mixing.rates import ObservedRates
from whichside.modelling.mixing.sensitivity import UnderPrior, under_priors
from whichside.parallel import Workers, parallel_map
from whichside.tables.notice import notice_of

FEWEST_TO_SHARE = 5000  # responses; with fewer, the fits end before new processes have started


@dataclass(frozen=True)
class MixingAnalysis:
    """`questions` holds "model", "systems" and "hypothesis", or "chosen" for a user's own set.

    `featured` is the fit whose estimates to report, or None if every candidate fails its checks or
    misses an observed rate. `displaced` is the fit that it clearly outpredicts and so replaces, if
    any. `sensitivity` holds its estimates under several priors. `with_logistic` ranks Models 1 to 4
    with the mixed logistic models, in the paper's set only.
    """

    fits: list[MixingFit]
    criterion: Criterion
    questions: dict[str, Comparison]
    skipped: dict[str, str]
    featured: MixingFit | None
    displaced: MixingFit | None
    sensitivity: list[UnderPrior]
    with_logistic: Comparison | None
    notice: str = ""

    @property
    def counts(self) -> Counts:
        return self.fits[0].counts

    def to_dict(self) -> dict[str, Any]:
        """Return what `whichside stats mixing --json` prints."""
        counts, rates = self.counts, ObservedRates.of(self.counts)
        observed = zip(
            counts.cells, rates.hits, rates.trials, rates.rate, rates.limits, strict=True
        )
        return {
            "notice": self.notice or None,
            "n_participants": int(counts.answered.sum()),
            "n_obs": int(counts.trials.sum()),
            "seed": self.fits[0].seed,
            "observed": [
                {"cell": cell, "on_target": int(hits), "n": int(n), "rate": hits / n}
                | {"participant_mean": mean, "participant_low": low, "participant_high": high}
                for cell, hits, n, mean, (low, high) in observed
            ],
            "questions": {name: answer.to_dict() for name, answer in self.questions.items()},
            "skipped": self.skipped,
            "with_logistic": self.with_logistic and self.with_logistic.to_dict(),
            "featured": self.featured and self.featured.model.label,
            "sensitivity": [probe.to_dict() for probe in self.sensitivity],
            "models": [fit.to_dict() for fit in self.fits],
        }


def analyse_mixing(
    data: pd.DataFrame,
    models: Sequence[int] = (),
    ties: Sequence[str] = (),
    *,
    workers: Workers | None = None,
    **fitting: Unpack[Fitting],
) -> MixingAnalysis:
    """Fit each of `models` under each of `ties`, or the paper's set if neither is given.

    The other arguments are those of `fit_mixing`, and each fit is the one that it would give.
    The preset "paper" also ranks by DIC. Without `workers`, all runs in this process.
    """
    counts, workers = count_responses(data), workers or Workers(jobs=1)
    priors, draws, seed = settle(counts, **fitting)
    if models or ties:
        plan = plan_chosen(priors, models, ties, counts.cells)
    else:
        plan = plan_paper(priors, counts.cells)
    here = workers if workers.scheduler else replace(workers, jobs=1)
    where = workers if counts.trials.sum() > FEWEST_TO_SHARE else here
    if where is not here:
        load_kernels(counts)
    fitted = parallel_map(partial(fit_counts, counts, draws=draws, seed=seed), plan.models, where)
    rivals = {
        question: [fitted[plan.models.index(model)] for model in members]
        for question, members in plan.questions.items()
    }
    criterion = PRESETS[fitting.get("preset", "default")].criterion
    candidates = rivals.get("model") or rivals[CHOSEN]
    featured, displaced = featured_among(candidates)
    with_logistic, quietly = None, replace(here, progress=None)
    if CHOSEN not in rivals:
        with_logistic = compare([*map(Score.of, candidates), *logistic_scores(data, quietly)])
    return MixingAnalysis(
        fitted,
        criterion,
        {name: compare_mixing(fits, criterion) for name, fits in rivals.items() if len(fits) > 1},
        plan.skipped,
        featured,
        displaced,
        under_priors(featured, quietly) if featured else [],
        with_logistic,
        notice_of(data),
    )


def featured_among(fits: list[MixingFit]) -> tuple[MixingFit | None, MixingFit | None]:
    """The paper's model, or else the first listed, unless it is unsound or clearly predicts worse.

    Taking whichever leads by a hair would make the reported estimates a matter of chance. The best
    sound fit stands in for it, and the second fit returned is the one that lost its place.
    """
    sound = [fit for fit in fits if fit.converged and not fit.missed_cells]
    if not sound:
        return None, None
    by_label = {fit.model.label: fit for fit in sound}
    contenders = compare_mixing(sound).contenders or list(by_label)
    usual = min(fits, key=lambda fit: fit.model.number != PAPER_MODEL).model.label
    if usual in contenders:
        return by_label[usual], None
    return by_label[contenders[0]], by_label.get(usual)
