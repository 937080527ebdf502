"""Which model the report gives an outcome, and what it calls it."""

import re

import numpy as np
import pandas as pd

import whichside


def test_columns_of_ones_and_zeros_keep_their_kind_and_name(tmp_path):
    rows = [(f"p{who}", task) for who in range(12) for task in ("near", "far") for _ in range(4)]
    ones = np.random.default_rng(0).integers(2, size=len(rows))
    table = pd.DataFrame(rows, columns=["participant", "task"])
    (plan := tmp_path / "plan.toml").write_text("[outcomes.looking]\n[outcomes.smiled]")

    whichside.write_report(table.assign(prop_target=ones, smiled=ones), plan=plan, out=tmp_path)

    text = " ".join(re.sub("<[^>]+>", " ", (tmp_path / "report.html").read_text()).split())
    assert "mean share of looking time on the target was" in text
    assert "rate of smiled was" in text
    assert not re.search("rate of (share|value)", text)
