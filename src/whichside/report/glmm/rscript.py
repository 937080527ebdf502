"""The data and the R script with which anyone can refit a model in lme4."""

from collections.abc import Iterable, Sequence
from itertools import batched

import numpy as np
import pandas as pd

from whichside.modelling.glmm import MixedFit
from whichside.modelling.glmm.specification.columns import (
    LOGICAL,
    Column,
    Columns,
    Factor,
    as_factor,
)
from whichside.modelling.glmm.specification.design import Design
from whichside.modelling.glmm.specification.expressions import evaluate
from whichside.modelling.glmm.specification.syntax import Node, call, name_node

_READING = r"""library({package})
if (!l10n_info()[["UTF-8"]]) invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script)) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."
data <- read.csv(file.path(folder, "{data_file}"), colClasses = "character", na.strings = "",
                 encoding = "UTF-8", blank.lines.skip = FALSE)
# An apostrophe keeps spreadsheets from running text such as "=a"; it is no part of the value.
data[] <- lapply(data, function(x) sub("^'(?='*\\s*[=+@-])", "", x, perl = TRUE))"""
_CENTRED = """# Dummies centred on zero: each is 1 or 0, less one over the number of levels.
contr.centred <- function(n, contrasts = TRUE, ...) {
  contr.treatment(n, contrasts = contrasts) - contrasts / length(n)
}
options(contrasts = c("contr.centred", "contr.poly"))"""
# Only a function is sure not to be hidden by a column of the same name.
_GAPS = "# Every model leaves out these rows.\ngaps <- function() {}"
_CONTROL = """# glmer's default tolerances stop early; these reach the maximum.
# Should it abort with "pwrssUpdate did not converge", raise tolPwrss towards 1e-7.
control <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12,
                        optCtrl = list(rhoend = 1e-9, maxfun = 2e5))"""
_LINEAR_CONTROL = (
    """control <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10, maxfun = 2e5))"""
)


def file_names(continuous: bool) -> tuple[str, str]:
    """Those of the data and of the script."""
    return ("lmm_data.csv", "lmm_refit.R") if continuous else ("glmm_data.csv", "glmm_refit.R")


def r_export(fit: MixedFit) -> tuple[pd.DataFrame, str]:
    """Return the data and the script for a fit, and for the models that it was compared with.

    Every row is kept, since functions such as scale() use the rows that a model drops.
    """
    assert fit.table is not None
    fits, continuous = list(fit.models.values()) or [fit], fit.family.continuous
    designs, columns = [each.design for each in fits], Columns(fit.table)
    data_file, script_file = file_names(continuous)
    reading = _READING.format(package="lmerTest" if continuous else "lme4", data_file=data_file)
    values = _used_columns(designs, columns)
    conversions = [_conversion(name, value, designs) for name, value in values.items()]
    left_out = (np.flatnonzero(~designs[0].complete) + 1).tolist() if len(fits) > 1 else []
    parts = [
        f"# Refits in lme4 what whichside fitted. Run it with: Rscript {script_file}",
        f"# {_quoted(fit.notice)}" if fit.notice else "",
        "\n".join([reading, f"names(data) <- {_vector(values)}", *conversions]),
        _GAPS.format(_vector(left_out)) if left_out else "",
        _CENTRED if designs[0].coding.contrasts == "centred" else "",
        _LINEAR_CONTROL if continuous else _CONTROL,
        *(
            _refit(each, f"model{at}", columns, bool(left_out))
            for at, each in enumerate(fits, start=1)
        ),
    ]
    if len(fits) > 1:
        ordered = sorted(range(len(fits)), key=lambda at: (not fits[at].random, fits[at].df))
        parts.append(f"print(anova({', '.join(f'model{at + 1}' for at in ordered)}))")
    cells = pd.DataFrame({name: _cells(value) for name, value in values.items()})
    return cells, "\n\n".join(filter(None, parts)) + "\n"


def _used_columns(designs: Sequence[Design], columns: Columns) -> dict[str, Column]:
    formulas = [design.formula for design in designs]
    nodes = [node for formula in formulas for node in (formula.response, *formula.predictors)]
    nodes += [name_node(name)] if (name := designs[0].coding.weights) else []
    values = {name: columns.values(name) for node in nodes for name in node.columns()}
    groups = [node for formula in formulas for bar in formula.bars for node in bar.group]
    names = [name for node in groups for name in node.columns() if name not in values]
    return values | {name: columns.labels(name) for name in names}


def _cells(value: Column) -> np.ndarray:
    return (
        np.array([*value.levels, ""], object)[value.codes] if isinstance(value, Factor) else value
    )


def _conversion(name: str, value: Column, designs: Sequence[Design]) -> str:
    column = f"data[[{_quoted(name)}]]"
    if not isinstance(value, Factor):
        return f"{column} <- as.numeric({column})"
    if value.logical:
        return f"{column} <- {column} == {_quoted(value.levels[1])}"
    for design in designs:
        if name in design.coding.baseline and name_node(name) in _with_levels(design):
            value = value.with_baseline(design.coding.baseline[name], name)
    return f"{column} <- factor({column}, {_vector(value.levels)})"


def _with_levels(design: Design) -> list[Node]:
    return [design.formula.response, *design.factors]


def _refit(fit: MixedFit, name: str, columns: Columns, has_gaps: bool) -> str:
    design = fit.design
    releveled = _releveled(design, columns)
    arguments = [
        design.formula.tree.substituted(releveled).text,
        "data = data",
    ]
    if not fit.family.continuous:
        arguments[-1] += f', family = binomial("{fit.family.link_name}")'
    if design.coding.weights:
        arguments.append(f"weights = {name_node(design.coding.weights).text}")
    fixed = [node for node in design.formula.fixed.variables if node in design.factors]
    if design.coding.contrasts == "sum" and fixed:
        names = [
            n.head if n.kind == "name" else n.text for n in (releveled.get(n, n) for n in fixed)
        ]
        coded = ", ".join(f'{_quoted(name)} = "contr.sum"' for name in names)
        arguments.append(f"contrasts = list({coded})")
    if has_gaps:
        arguments.append("subset = -gaps()")
    if fit.random:
        option = f"REML = {LOGICAL[fit.REML]}" if fit.family.continuous else f"nAGQ = {fit.nAGQ}"
        arguments.append(f"{option}, control = control")
    function = ("lm" if fit.family.continuous else "glm") + "er" * bool(fit.random)
    likelihood = f"logLik({name}, REML = TRUE)" if fit.REML else f"logLik({name})"
    with_anova = function == "lmer" and design.formula.fixed.terms
    return (
        f"{name} <- {function}(\n  " + ",\n  ".join(arguments) + "\n)\n"
        f"{_second_start(fit, name)}print(summary({name}))\n"
        + (f"print(anova({name}))\n" if with_anova else "")
        + f'cat("logLik in R:", format(c({likelihood}), digits = 10), '
        f'"; in whichside: {fit.logLik:.6f}\\n")'
    )


def _second_start(fit: MixedFit, name: str) -> str:
    if not (fit.random and fit.converged) or fit.estimate.separated_rows.any():
        return ""
    theta, fixef = _vector(fit["theta"]), _vector(effect.estimate for effect in fit.fixed)
    start = (
        f"start = list(theta = {theta},\n    fixef = {fixef}),\n"
        "    control = modifyList(control, list(nAGQ0initStep = FALSE))"
    )
    start = f"start = {theta}" if fit.family.continuous else start
    return (
        f"if (logLik({name}) < {fit.logLik - 1e-4:.6f}) {{\n"
        '  message("lme4 stalled below the maximum; restarting it from whichside\'s estimates.")\n'
        f"  {name} <- update({name}, {start})\n}}\n"
    )


def _releveled(design: Design, columns: Columns) -> dict[Node, Node]:
    """Only a column of words takes its baseline in the data. Anything else does in the formula."""
    changed = {}
    for node in _with_levels(design):
        for name in design.coding.baseline.keys() & node.aliases:
            value = evaluate(node, columns)
            factor = as_factor(value)
            if node.kind == "name" and factor is value and not factor.logical:
                continue
            first = factor.with_baseline(design.coding.baseline[name], name).levels[0]
            level = LOGICAL[factor.levels.index(first)] if factor.logical else first
            reference = [("ref", Node(_quoted(level), "literal"))]
            changed[node] = call("relevel", [call("factor", [node])], reference)
    return changed


def _vector(values: Iterable[str | float]) -> str:
    items = [_quoted(value) if isinstance(value, str) else f"{value:.10g}" for value in values]
    return "c(" + ",\n    ".join(", ".join(line) for line in batched(items, 6)) + ")"


def _quoted(text: str) -> str:
    """R refuses some invisible characters in a string, unless they are escaped."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped) + '"'
