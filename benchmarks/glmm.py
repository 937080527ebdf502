"""Agreement with lme4, and speed beside it. Needs R with lme4 and jsonlite.

python benchmarks/glmm.py [references] [random] [command] [scale] [others] [--keep FOLDER]
"""

import argparse
import json
import statistics
import tempfile
import time
from collections import Counter
from itertools import product
from pathlib import Path

import pandas as pd
from glmm_designs import Case, crossed_study, random_case
from measure import ROOT, SHARED, WHICHSIDE, print_table, run

REFERENCES = SHARED / "stats" / "reference" / "glmer"
N_RANDOM = 200
TOLERANCES = (1e-5, 1e-4, 0.003)  # log-likelihood, estimates, relative standard errors


def lme4(cases: list[Case], mode: str, folder: Path, starts: dict | None = None) -> list[dict]:
    for case in cases:
        case.data.to_csv(folder / f"{case.name}.csv", index=False)
    listed = [
        {"name": c.name, "formula": c.formula, "link": c.link, **c.options}
        | {"start": (starts or {}).get(c.name)}
        for c in cases
    ]
    (folder / "cases.json").write_text(json.dumps(listed))
    run("Rscript", ROOT / "benchmarks" / "glmm_lme4.R", folder, mode)
    return [json.loads((folder / f"{case.name}.{mode}.json").read_text()) for case in cases]


def timed_fit(case: Case):
    """Return the fit, and the median CPU time of three, from the data frame to the errors."""
    times = []
    for _ in range(3):
        started = time.process_time()
        fit = case.fit()
        _ = fit.fixed, fit.random, fit.diagnoses  # each is worked out when it is first read
        times.append(time.process_time() - started)
    return fit, statistics.median(times)


def gaps(fit, reference: dict) -> tuple[float, float, float]:
    ours, rows = {effect.term: effect for effect in fit.fixed}, reference["fixed"]
    return (
        abs(fit.logLik - reference["logLik"]),
        max((abs(ours[row["term"]].estimate - row["estimate"]) for row in rows), default=0),
        max((abs(ours[row["term"]].se / row["se"] - 1) for row in rows), default=0),
    )


def agrees(fit, reference: dict) -> bool:
    return all(gap < limit for gap, limit in zip(gaps(fit, reference), TOLERANCES, strict=True))


def reference_cases() -> list[tuple[Case, dict]]:
    cases = []
    for path in sorted(REFERENCES.glob("*.json")):
        reference = json.loads(path.read_text())
        if "formula" in reference:
            factors = reference["contrasts"] or {}
            case = Case(
                path.stem,
                reference["formula"],
                pd.read_csv(path.with_suffix(".csv")),
                reference["link"],
                reference["nAGQ"],
                "sum" if "contr.sum" in str(factors) else "treatment",
                {name: factor["levels"][0] for name, factor in factors.items()},
                reference.get("weights"),
            )
            cases.append((case, reference.get("limit_fit", reference)))
    return cases


def references(folder: Path) -> None:
    cases, rows = reference_cases(), []
    peers = lme4([case for case, _ in cases], "default", folder)
    for (case, reference), peer in zip(cases, peers, strict=True):
        fit, ours = timed_fit(case)
        found = [f"{g:.0e}" for g in gaps(fit, reference)] if "fixed" in reference else ["–"] * 3
        theirs = peer["cpu_seconds"]
        rows.append([case.name, *found, f"{ours * 1e3:.1f}", f"{theirs * 1e3:.0f}"])
        rows[-1].append(f"{theirs / ours:.0f}")
    print_table(["Case", "logLik", "Estimates", "SEs", "CPU ms", "glmer ms", "Times less"], rows)


def random(folder: Path) -> None:
    cases = [random_case(seed) for seed in range(N_RANDOM)]
    peers, tight = (lme4(cases, mode, folder) for mode in ("default", "tight"))
    fits, times = zip(*map(timed_fit, cases), strict=True)
    counts, doubts = Counter(), []
    for case, fit, reference in zip(cases, fits, tight, strict=True):
        counts["Converged"] += fit.converged
        counts["Same term names, order and number of rows"] += names(fit) == names(reference)
        counts["Same verdict on singularity"] += fit.singular == reference["singular"]
        counts["Within the tolerances"] += agrees(fit, reference)
        if not agrees(fit, reference):
            doubts.append((case, fit, reference))
    print_table(["Of 200 random designs", "Count"], counts.items())
    _settle(doubts, folder)
    rows = []
    for label, crossed in (("Crossed", True), ("Others", False)):
        ratios = sorted(
            peer["cpu_seconds"] / ours
            for case, peer, ours in zip(cases, peers, times, strict=True)
            if ("item" in case.formula) == crossed
        )
        figures = (ratios[0], ratios[len(ratios) // 10], statistics.median(ratios), ratios[-1])
        rows.append([label, len(ratios), *(f"{figure:.1f}" for figure in figures)])
    print_table(["Times less CPU", "Designs", "Lowest", "10th centile", "Median", "Highest"], rows)


def names(fit) -> tuple:
    random = [(term["group"], term["terms"]) for term in fit["random"]]
    return [row["term"] for row in fit["fixed"]], random, fit["n_obs"]


def _settle(doubts: list, folder: Path) -> None:
    """Where the two differ, ask lme4 again from our estimates."""
    starts = {
        case.name: {"theta": fit["theta"], "fixef": [effect.estimate for effect in fit.fixed]}
        for case, fit, _ in doubts
    }
    again = lme4([case for case, _, _ in doubts], "again", folder, starts)
    rows = [
        [
            case.name,
            f"{fit.logLik - first['logLik']:+.0e}",
            f"{gaps(fit, first)[2]:.1%}",
            *(f"{gap:.0e}" for gap in gaps(fit, second)),
        ]
        for (case, fit, first), second in zip(doubts, again, strict=True)
    ]
    print_table(["Design", "logLik less lme4's", "SEs", "Again: logLik", "Estimates", "SEs"], rows)


def command(_: Path) -> None:
    rows = []
    for case, _ in reference_cases():
        if case.name in ("sim_singular", "cbpp_laplace", "contraception_probit", "paper_maximal"):
            path = REFERENCES / f"{case.name}.csv"
            script = (
                f"library(lme4); print(summary(glmer({case.formula}, read.csv('{path}'), "
                f"binomial('{case.link}'))))"
            )
            ours = (WHICHSIDE, "stats", "glmm", path, case.formula, "--link", case.link)
            costs = [[run(*words) for _ in range(3)] for words in (ours, ("Rscript", "-e", script))]
            medians = [statistics.median(c.cpu_s for c in own) for own in costs]
            medians += [statistics.median(c.wall_s for c in own) for own in costs]
            rows.append([case.name, *(f"{seconds:.2f}" for seconds in medians)])
    print_table(["Whole command", "CPU s", "Rscript CPU s", "Wall s", "Rscript wall s"], rows)


def scale(folder: Path) -> None:
    intercepts = "~ c * x + (1 | participant) + (1 | item)"
    slopes = "~ c * x + (1 + c | participant) + (1 + c | item)"
    rows = []
    for participants in (500, 5000):
        path = folder / f"crossed_{participants}.csv"
        crossed_study(participants, 200).to_csv(path, index=False)
        for (name, response), terms in product(
            (("glmm", "y"), ("lmm", "ms")), (intercepts, slopes)
        ):
            cost = run(WHICHSIDE, "stats", name, path, f"{response} {terms}", "--json")
            fit = json.loads(cost.stdout)
            assert fit["converged"]
            kind = "intercepts" if terms == intercepts else "correlated slopes"
            rows.append(
                [name, f"{fit['n_obs']:,}", kind, f"{cost.cpu_s:.1f}", f"{cost.peak_mb:,.0f}"]
            )
    print_table(["Command", "Rows", "Participants × 200 items", "CPU s", "Peak MB"], rows)


def others(folder: Path) -> None:
    sample, large = ROOT / "samples" / "belief_tracking_reconstructed.csv", folder / "large.csv"
    copies = [pd.read_csv(sample).assign(copy=str(number)) for number in range(100)]
    stacked = pd.concat(copies)
    stacked.assign(participant=stacked["participant"] + stacked["copy"]).to_csv(large, index=False)
    commands = {
        "`tests`": ("tests", sample),
        "`tests`, 4,500 participants": ("tests", large),
        "`glmm`, the paper's three models": ("glmm", sample),
        "`glmm`, the same for 4,500 participants": ("glmm", large),
        "`glmm --bootstrap 1000`": ("glmm", sample, "--bootstrap", 1000),
        "`power`, 2,500 studies": ("power", sample),
    }
    costs = {label: run(WHICHSIDE, "stats", *words) for label, words in commands.items()}
    rows = [[label, f"{cost.cpu_s:.1f}", f"{cost.peak_mb:.0f}"] for label, cost in costs.items()]
    print_table(["`whichside stats`, on the sample", "CPU s", "Peak MB"], rows)


def main(*jobs) -> None:
    parts = {part.__name__: part for part in jobs}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--keep", type=Path, help="keep lme4's results here, and reuse them")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.keep or Path(scratch)
        work.mkdir(exist_ok=True)
        for name in options.parts:
            parts[name](work)


if __name__ == "__main__":
    main(references, random, command, scale, others)
