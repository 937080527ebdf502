"""Agreement with lmerTest, and speed beside it. Needs R with lmerTest and jsonlite.

    python benchmarks/lmm.py [references] [random] [speed] [peers] [--keep FOLDER]

`peers` needs PEER_PYTHON to name a Python that has pandas, mixedlm and glmm.
"""

import json
import os
import statistics
from collections import Counter
from pathlib import Path

import pandas as pd
from glmm import N_RANDOM, lme4, main, names, timed_fit
from glmm_designs import Case, random_linear_case
from measure import SHARED, print_table, run

REFERENCES = SHARED / "stats" / "reference" / "lmer"
TOLERANCES = {"logLik": 1e-5, "Estimates": 1e-3, "SEs": 5e-4, "df": 1e-3, "F": 1e-3, "F's df": 0.02}
# Here lmerTest's tests of main effects depend on the baseline, and ours average over the levels.
OTHER_HYPOTHESES = ("~ h + f:h", "~ h * f - 1")
PEER = """
import sys, time, numpy as np, pandas as pd, glmm, mixedlm
data, formula = pd.read_csv(sys.argv[1]), sys.argv[2]
def with_mixedlm():
    fit = mixedlm.lmer(formula, data)
    return fit.vcov(), mixedlm.satterthwaite_df(fit)
for job in (with_mixedlm, lambda: glmm.fit(data, formula, reml=True).coef_df):
    times = []
    for _ in range(3):
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    print(np.median(times))
"""


def gaps(fit, reference: dict) -> dict[str, float]:
    """Estimates are in standard errors, and all after them relative."""
    fixed = list(zip(fit.fixed, reference["fixed"], strict=True))
    dfs = [row["df"] for _, row in fixed] if "REML" in reference else reference["df"]
    tests = list(zip(fit.type3, reference["type3"], strict=True))
    if any(terms in fit.formula for terms in OTHER_HYPOTHESES):
        tests = tests[-1:]
    return {
        "logLik": abs(fit.logLik - reference["logLik"]),
        "Estimates": max(abs(ours.estimate - row["estimate"]) / row["se"] for ours, row in fixed),
        "SEs": max(abs(ours.se / row["se"] - 1) for ours, row in fixed),
        "df": max(abs(ours.df / df - 1) for ours, df in zip(fit.fixed, dfs, strict=True)),
        "F": max((abs(ours.F - row["F"]) / max(1, row["F"]) for ours, row in tests), default=0),
        "F's df": max((abs(ours.df2 / row["df2"] - 1) for ours, row in tests), default=0),
    }


def misses(fit, reference: dict) -> list[str]:
    found = gaps(fit, reference)
    return [f"{key} {gap:.0e}" for key, gap in found.items() if not gap < TOLERANCES[key]]


def reference_cases() -> list[tuple[Case, dict]]:
    cases = []
    for path in sorted(REFERENCES.glob("*.json")):
        reference = json.loads(path.read_text())
        factors = reference["contrasts"] or {}
        case = Case(
            path.stem,
            reference["formula"],
            pd.read_csv(path.with_suffix(".csv")),
            link="identity",
            contrasts="sum" if "contr.sum" in str(factors) else "treatment",
            baseline={name: factor["levels"][0] for name, factor in factors.items()},
        )
        cases.append((case, reference))
    return cases


def references(folder: Path) -> None:
    cases, rows = reference_cases(), []
    (folder := folder / "linear").mkdir(exist_ok=True)
    peers = lme4([case for case, _ in cases], "default", folder)
    for (case, reference), peer in zip(cases, peers, strict=True):
        (fit, ours), theirs = timed_fit(case), peer["cpu_seconds"]
        found = [f"{gap:.0e}" for gap in gaps(fit, reference).values()]
        rows.append(
            [case.name, *found, f"{ours * 1e3:.1f}", f"{theirs * 1e3:.0f}", f"{theirs / ours:.0f}"]
        )
    print_table(["Case", *TOLERANCES, "CPU ms", "lmerTest ms", "Times less"], rows)


def random(folder: Path) -> None:
    cases = [random_linear_case(seed) for seed in range(N_RANDOM)]
    tight, fits = lme4(cases, "tight", folder), [case.fit() for case in cases]
    counts, doubts = Counter(), []
    for case, fit, reference in zip(cases, fits, tight, strict=True):
        counts["Converged"] += fit.converged
        counts["Same term names, order and number of rows"] += names(fit) == names(reference)
        counts["Same verdict on singularity"] += fit.singular == reference["singular"]
        counts["Within the tolerances"] += not misses(fit, reference)
        doubts += [(case, fit, reference)] * bool(misses(fit, reference))
    print_table([f"Of {N_RANDOM} random designs", "Count"], counts.items())
    starts = {case.name: {"theta": fit["theta"]} for case, fit, _ in doubts}
    again = lme4([case for case, _, _ in doubts], "again", folder, starts)
    rows = [
        [
            case.name,
            f"{fit.logLik - first['logLik']:+.0e}",
            ", ".join(misses(fit, first)),
            ", ".join(misses(fit, second)) or "none",
        ]
        for (case, fit, first), second in zip(doubts, again, strict=True)
    ]
    print_table(["Design", "logLik less lmer's", "Misses", "After a restart from ours"], rows)


def speed(folder: Path) -> None:
    cases = [random_linear_case(seed) for seed in range(N_RANDOM)]
    timed = zip(lme4(cases, "default", folder), map(timed_fit, cases), strict=True)
    ratios = sorted(peer["cpu_seconds"] / ours for peer, (_, ours) in timed)
    figures = (ratios[0], ratios[len(ratios) // 10], statistics.median(ratios), ratios[-1])
    header = ["Times less CPU: lowest", "10th centile", "Median", "Highest"]
    print_table(header, [[f"{figure:.1f}" for figure in figures]])


def peers(_: Path) -> None:
    case = next(case for case, _ in reference_cases() if "10k" in case.name)
    path = REFERENCES / f"{case.name}.csv"
    theirs = run(os.environ["PEER_PYTHON"], "-P", "-c", PEER, path, case.formula).stdout.split()
    seconds = [timed_fit(case)[1], *map(float, theirs)]
    print_table(["whichside CPU s", "mixedlm", "glmm"], [[f"{each:.2f}" for each in seconds]])


if __name__ == "__main__":
    main(references, random, speed, peers)
