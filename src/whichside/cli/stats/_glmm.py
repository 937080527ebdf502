"""What `stats glmm`, `stats lmm` and `stats power` share."""

import inspect
import shlex
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from whichside.cli import _options as common
from whichside.cli._output import note, present, progress_bar
from whichside.defaults import SEED
from whichside.errors import InputError

if TYPE_CHECKING:
    from whichside.api.request import Model
    from whichside.modelling.glmm import MixedFit

type Family = Literal["binomial", "gaussian"]

FIRST_IN_HELP = 4  # of a job's fields, which come before the command's own options

Formula = Annotated[
    str | None,
    typer.Argument(
        metavar="FORMULA",
        help="In lme4's notation and in quotes: 'on_target ~ task + (1 | participant)'.",
    ),
]
Outcome = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Without a formula: the column to analyse."),
]
Factors = Annotated[
    list[str] | None,
    typer.Option(
        "--factor",
        metavar="NAME",
        help="Without a formula: a factor of the design. Repeatable.  [default: task, measure]",
    ),
]
Preset = Annotated[
    Literal["paper"] | None,
    typer.Option(help="Use the models and tests of Lages & Scheel (2016), whatever the design."),
]
LinkName = Annotated[
    Literal["logit", "probit"], typer.Option(case_sensitive=False, help="The link function.")
]
Agq = Annotated[
    int,
    typer.Option(metavar="N", help="Adaptive quadrature nodes; 1 is Laplace's approximation."),
]
Baseline = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN=LEVEL",
        help="A factor's baseline; repeat for others.  [default: the first, as R sorts them]",
    ),
]
Contrasts = Annotated[
    Literal["treatment", "sum", "centred"] | None,
    typer.Option(
        case_sensitive=False,
        help="How factors are coded.  [default: treatment; centred without a formula]",
    ),
]
Weights = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Prior weights, as lme4 takes them.")
]
SmallSample = Annotated[
    bool,
    typer.Option(
        "--small-sample", help="Test a formula by participant, as the default model is tested."
    ),
]
Compare = Annotated[
    list[str] | None,
    typer.Option(metavar="FORMULA", help="Compare with this model too; repeat for more."),
]
Bootstrap = Annotated[
    int | None,
    typer.Option(metavar="N", help="Take intervals from N parametric bootstrap replicates."),
]
Modes = Annotated[bool, typer.Option("--modes", help="List the conditional modes.")]
ExportR = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="Write the data and an R script that refits in lme4."),
]
Bayes = Annotated[
    bool, typer.Option("--bayes", help="Sample the posterior, with weakly informative priors.")
]
Draws = Annotated[int, typer.Option(metavar="N", help="Draws a chain, for --bayes.")]


@dataclass(frozen=True, kw_only=True)
class Job:
    """The arguments and options that `stats glmm` and `stats lmm` both take."""

    data: common.Data
    formula: Formula = None
    outcome: Outcome = None
    factors: Factors = None
    baseline: Baseline = None
    contrasts: Contrasts = None
    weights: Weights = None
    small_sample: SmallSample = False
    compare: Compare = None
    bootstrap: Bootstrap = None
    modes: Modes = False
    export_r: ExportR = None
    bayes: Bayes = False
    draws: Draws = 2000
    columns: common.Column = None
    values: common.Value = None
    where: common.Where = None
    figures: common.Figures = None
    overwrite: common.Overwrite = False
    seed: common.Seed = SEED
    jobs: common.Jobs = None
    scheduler: common.Scheduler = None
    as_json: common.Json = False

    def run(
        self, family: Family, fit: "Callable[..., MixedFit]", own: "Model", needs_fit: bool
    ) -> "MixedFit | None":
        """Show the `fit`, or with --bayes the posterior. `own` are the family's own options.

        `needs_fit` says that one of the command's own options does not go with --bayes.
        """
        model: Model = {
            "outcome": self.outcome,
            "factors": self.factors,
            "baseline": baselines(self.baseline),
            "contrasts": self.contrasts,
            "weights": self.weights,
            "small_sample": self.small_sample,
            "columns": self.columns,
            "values": self.values,
            "where": self.where,
            **own,
        }
        if not self.bayes:
            return self._fit(family, partial(fit, **model))
        others = (self.compare, self.modes, self.export_r, self.scheduler, self.small_sample)
        if needs_fit or self.bootstrap is not None or any(others):
            raise InputError(
                "--bayes does not go with --compare, --bootstrap, --bayes-factor, --modes, "
                "--export-r, --scheduler, --small-sample, --agq or --ml."
            )
        self._sample(family, model)
        return None

    def _fit(self, family: Family, fit: "Callable[..., MixedFit]") -> "MixedFit":
        from whichside.api.models import export_r
        from whichside.parallel import Workers
        from whichside.report.glmm.models import model_section

        if self.export_r:
            self._check_export(self.export_r, continuous=family == "gaussian")
        with progress_bar("Bootstrap") if self.bootstrap else nullcontext() as progress:
            fitted = fit(
                self.formula,
                self.data,
                compare=self.compare or (),
                bootstrap=self.bootstrap,
                seed=self.seed,
                workers=Workers(self.jobs, self.scheduler, progress),
            )
        if self.export_r:
            script = export_r(fitted, self.export_r, overwrite=self.overwrite)
            note(f"To refit in lme4, run: Rscript {shlex.quote(str(script))}")
        section = partial(model_section, fitted, list_modes=self.modes)
        present(section, fitted.to_dict, fitted.notice, self.figures, self.as_json, self.overwrite)
        return fitted

    def _check_export(self, folder: Path, continuous: bool) -> None:
        """Refuse what cannot be written before any long work."""
        from whichside.files import check_free
        from whichside.report.glmm.rscript import file_names

        paths = [folder / name for name in file_names(continuous)]
        if self.data.resolve() in map(Path.resolve, paths):
            raise InputError(f"--export-r would overwrite {self.data}; give it another folder.")
        check_free(paths, overwrite=self.overwrite)

    def _sample(self, family: Family, model: "Model") -> None:
        from whichside.api.models import sample_posterior

        note("Compiling and sampling the model, which takes a little while.")
        fit = sample_posterior(
            self.formula,
            self.data,
            family=family,
            draws=self.draws,
            seed=self.seed,
            jobs=self.jobs,
            **model,
        )
        from whichside.report.glmm.bayes import bayes_section

        section = partial(bayes_section, fit)
        present(section, fit.to_dict, fit.notice, self.figures, self.as_json, self.overwrite)


def taking_job(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer a `Job`'s fields in place of the command's first parameter."""
    shared = list(inspect.signature(Job).parameters.values())
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def whole(**given: Any) -> None:
        command(Job(**{field.name: given.pop(field.name) for field in shared}), **given)

    parameters = [*shared[:FIRST_IN_HELP], *own, *shared[FIRST_IN_HELP:]]
    whole.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return whole


def baselines(given: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in given or ():
        name, _, level = (part.strip() for part in text.partition("="))
        if not (name and level) or found.setdefault(name, level) != level:
            raise InputError(f"--baseline {text!r}: give each factor one, as in task=CL.")
    return found
