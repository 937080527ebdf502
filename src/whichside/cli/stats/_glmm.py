"""What `stats glmm`, `stats lmm` and `stats power` share."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from whichside.cli._output import note, present
from whichside.errors import InputError

if TYPE_CHECKING:
    from whichside.modelling.glmm import MixedFit
    from whichside.modelling.glmm.bayes import BayesFit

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


@dataclass(frozen=True)
class Output:
    """Where a model's results go."""

    figures: Path | None
    as_json: bool
    overwrite: bool
    modes: bool
    export_r: Path | None

    def check(self, data: Path, continuous: bool) -> None:
        """Refuse what cannot be written before any long work."""
        if self.export_r:
            from whichside.files import check_free
            from whichside.report.glmm.rscript import file_names

            paths = [self.export_r / name for name in file_names(continuous)]
            if data.resolve() in map(Path.resolve, paths):
                raise InputError(f"--export-r would overwrite {data}; give it another folder.")
            check_free(paths, overwrite=self.overwrite)

    def show(self, fit: "MixedFit") -> None:
        from whichside.api.models import export_r
        from whichside.report.glmm.models import model_section

        if self.export_r:
            script = export_r(fit, self.export_r, overwrite=self.overwrite)
            note(f"To refit in lme4, run: Rscript {shlex.quote(str(script))}")
        section = partial(model_section, fit, list_modes=self.modes)
        present(section, fit.to_dict, fit.notice, self.figures, self.as_json, self.overwrite)

    def show_posterior(self, sample: "Callable[[], BayesFit]", *others: object) -> None:
        """`others` are the options given that suit only maximum likelihood."""
        if self.modes or self.export_r or any(others):
            raise InputError(
                "--bayes does not go with --compare, --bootstrap, --bayes-factor, --modes, "
                "--export-r, --scheduler, --small-sample, --agq or --ml."
            )
        note("Compiling and sampling the model, which takes a little while.")
        fit = sample()
        from whichside.report.glmm.bayes import bayes_section

        section = partial(bayes_section, fit)
        present(section, fit.to_dict, fit.notice, self.figures, self.as_json, self.overwrite)


def baselines(given: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in given or ():
        name, _, level = (part.strip() for part in text.partition("="))
        if not (name and level) or found.setdefault(name, level) != level:
            raise InputError(f"--baseline {text!r}: give each factor one, as in task=CL.")
    return found
