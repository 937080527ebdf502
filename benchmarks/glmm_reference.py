"""Write tests/glmm/reference: simulated data, and what lme4, lmerTest, car and emmeans make of it.

python benchmarks/glmm_reference.py
"""

import json
import tempfile
from pathlib import Path

from glmm import lme4
from glmm_designs import Case, own_study
from measure import ROOT

LINEAR = {"link": "identity"}
MODELS = {
    "slopes": ("y ~ x + f + (1 + c | g)", {}),
    "type3": ("cbind(hits, size - hits) ~ f * h + x + (1 | g) + (1 | item)", {"contrasts": "sum"}),
    "probit": ("y ~ x * h + (1 | site/g)", {"link": "probit"}),
    "quadrature": ("cbind(hits, size - hits) ~ x + offset(o) + (1 | g)", {"agq": 9}),
    "share": ("I(hits/size) ~ x + (1 | g)", {"weights": "size"}),
    "weighted_counts": ("cbind(hits, size - hits) ~ x + (1 | g)", {"weights": "dose"}),
    "no_fixed": ("y ~ 0 + (1 | g)", {}),
    "factorial": ("ms ~ f * h + c + (1 + c | g) + (1 | item)", LINEAR),
    "curved": ("log(ms) ~ f * log(age) + poly(w, 2) + (1 + x || g)", LINEAR | {"ml": True}),
    "one_term": ("ms ~ f + (1 | g) + (1 | g:f)", LINEAR | {"contrasts": "sum"}),
    "slope_by_level": ("ms ~ h/x + (1 | site/g)", LINEAR | {"weights": "size"}),
    "empty_cell": ("gappy ~ f * h + (1 | g)", LINEAR),
}


def main() -> None:
    data, folder = own_study(), ROOT / "tests" / "glmm" / "reference"
    cases = [Case(name, formula, data, **options) for name, (formula, options) in MODELS.items()]
    with tempfile.TemporaryDirectory() as scratch:
        results = lme4(cases, "full", Path(scratch))
    lines = []
    for case, result in zip(cases, results, strict=True):
        del result["cpu_seconds"]
        numbers = {"formula": case.formula, "options": case.options, **result}
        lines.append(f"{json.dumps(case.name)}: {json.dumps(numbers)}")
    folder.mkdir(exist_ok=True)
    data.to_csv(folder / "data.csv", index=False)
    (folder / "numbers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
