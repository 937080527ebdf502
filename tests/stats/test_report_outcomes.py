"""Which model the report gives an outcome, and what it calls it."""

import re

import numpy as np
import pandas as pd
import pytest

import whichside


def text_of(folder):
    return " ".join(re.sub("<[^>]+>", " ", (folder / "report.html").read_text()).split())


def test_columns_of_ones_and_zeros_keep_their_kind_and_name(tmp_path):
    rows = [(f"p{who}", task) for who in range(12) for task in ("near", "far") for _ in range(4)]
    ones = np.random.default_rng(0).integers(2, size=len(rows))
    table = pd.DataFrame(rows, columns=["participant", "task"])
    (plan := tmp_path / "plan.toml").write_text("[outcomes.looking]\n[outcomes.smiled]")

    whichside.write_report(table.assign(prop_target=ones, smiled=ones), plan=plan, out=tmp_path)

    text = text_of(tmp_path)
    assert "mean share of looking time on the target was" in text
    assert "rate of smiled was" in text
    assert not re.search("rate of (share|value)", text)


def test_a_formula_of_onsets_leaves_out_unscored_looks_as_stats_lmm_does(tmp_path):
    looks = [(1, "", 300), (0, "", 320), (None, "returned to centre", 900)]
    rows = [(f"p{who}", on, why, ms + who) for who in range(8) for on, why, ms in looks]
    table = pd.DataFrame(rows, columns=["participant", "on_target", "reason", "onset_ms"])
    formula = "Onset_ms ~ 1 + (1 | participant)"
    (plan := tmp_path / "plan.toml").write_text(f'[outcomes.speed]\nformula = "{formula}"')

    whichside.write_report(table, plan=plan, out=tmp_path)

    assert whichside.fit_lmm(formula, table).fixed[0].estimate == pytest.approx(313.5)
    assert "(Intercept) 313.5 [" in text_of(tmp_path)


def test_a_numbered_condition_has_one_name_and_a_worded_one_keeps_its_own(tmp_path):
    rows = [(f"p{who}", task, int(who > 0)) for who in range(12) for task in ("1", "18 months")]
    table = pd.DataFrame(rows, columns=["participant", "task", "on_target"])
    whichside.write_report(table, out=tmp_path)
    text = text_of(tmp_path)
    assert "above chance in condition 1 (92% of 12, p = .006 ) and 18 months (92%" in text
    assert "task 1" not in text
