"""`stats tests`, and the check of a responses table."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from glmm.glmm_data import long_sessions, saved, words
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from whichside.errors import InputError
from whichside.modelling.classical import classical_tests
from whichside.modelling.responses import COLUMNS, check_responses

BOTH = ("gaze", "choice")


@pytest.fixture
def sample(samples):
    return samples / "belief_tracking_reconstructed.csv"


def table(rows):
    return pd.DataFrame(rows, columns=list(COLUMNS))


def test_every_number_matches_r(whichside, shared, sample):
    reference = json.loads((shared / "stats" / "reference" / "classical.json").read_text())
    result = whichside("stats", "tests", sample, "--json").json
    assert result["data"] == reference["data"]
    for kind in ("chance", "mcnemar"):
        for ours, theirs in zip(result[kind], reference[kind], strict=True):
            for key, value in theirs.items():
                assert ours[key] == (value if isinstance(value, str) else pytest.approx(value))


def test_the_published_figures_are_printed_with_the_warning(whichside, sample, tmp_path):
    text = words(whichside("stats", "tests", sample, "--figures", tmp_path).stdout)
    assert "gaze CL 32/44 .73 [.58, .84] .004" in text
    assert "gaze CL 1 9.09 .003 21 19" in text
    assert "FB 3 14 3 22 5.88 .015 .013" in text
    assert "below chance in FB (16% of 45, p < .001) and IG (13% of 45, p < .001)." in text
    assert (
        "gaze was on target more often than choice in FB (+26 points in 42 pairs, p = .013)" in text
    )
    assert "not the authors' data" in text
    assert "Reconstructed sample" in (tmp_path / "observed_rates.svg").read_text()


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), min_size=1, max_size=60))
def test_single_trials_give_the_textbook_tests(pairs):
    rows = [(who, "T", "gaze", gaze) for who, (gaze, _) in enumerate(pairs)]
    rows += [(who, "T", "choice", choice) for who, (_, choice) in enumerate(pairs)][::-1]
    result = classical_tests(table(rows))
    gaze, mcnemar = result.chance[0], result.mcnemar[0]
    exact = stats.binomtest(gaze.on_target, len(pairs))
    assert gaze.p_exact == pytest.approx(exact.pvalue)
    assert (gaze.low, gaze.high) == pytest.approx(exact.proportion_ci(method="wilson"))
    assert gaze.p == pytest.approx(stats.chisquare([gaze.on_target, gaze.n - gaze.on_target])[1])
    b, c = pairs.count((1, 0)), pairs.count((0, 1))
    assert (mcnemar.gaze_only, mcnemar.choice_only) == (b, c)
    if b + c:
        assert mcnemar.chisq == pytest.approx(max(abs(b - c) - 1, 0) ** 2 / (b + c))
        assert mcnemar.p_exact == pytest.approx(stats.binomtest(b, b + c).pvalue)
    else:
        assert (np.isnan(mcnemar.chisq), mcnemar.p_exact) == (True, 1)


@given(st.lists(st.lists(st.integers(0, 1), min_size=1, max_size=7), min_size=1, max_size=8))
def test_with_repeated_trials_the_exact_test_flips_whole_participants(people):
    rows = [(who, "T", "gaze", value) for who, values in enumerate(people) for value in values]
    balances = np.array([2 * sum(values) - len(values) for values in people])
    totals = np.array(list(itertools.product([-1, 1], repeat=len(people)))) @ balances
    expected = (np.abs(totals) >= abs(balances.sum())).mean()
    assert classical_tests(table(rows)).chance[0].p_exact == pytest.approx(expected)


def test_repeating_each_response_adds_no_evidence(sample):
    once = pd.read_csv(sample)
    single = classical_tests(once)
    tenfold = classical_tests(pd.concat([once.assign(trial=n) for n in range(10)]))
    assert tenfold.repeated and not single.repeated
    for a, b in zip(single.chance, tenfold.chance, strict=True):
        assert (b.n, b.p, b.p_exact) == pytest.approx((10 * a.n, a.p, a.p_exact))
        assert (b.low, b.high) == pytest.approx((a.low, a.high), abs=0.005)
    assert [t.p_exact for t in tenfold.mcnemar] == pytest.approx(
        [t.p_exact for t in single.mcnemar]
    )


def test_with_repeated_trials_the_json_says_so_and_keeps_the_pooled_tests_apart(
    whichside, sample, tmp_path
):
    data = pd.read_csv(sample)
    pd.concat([data] * 3).to_csv(tmp_path / "thrice.csv", index=False)
    once = whichside("stats", "tests", sample, "--json").json
    run = whichside("stats", "tests", tmp_path / "thrice.csv", "--json")
    assert (once["repeated"], run.json["repeated"]) == (False, True)
    assert "take the participant as the unit" in run.stderr
    for row in once["chance"] + once["mcnemar"]:
        assert row["pooled"].items() <= row.items()
    for row in run.json["chance"]:
        counts = [row["on_target"], row["n"] - row["on_target"]]
        assert row["pooled"]["p"] == pytest.approx(stats.chisquare(counts).pvalue)
        assert row["pooled"]["chisq"] == pytest.approx(3 * row["chisq"])
    for row in run.json["mcnemar"]:
        exact = stats.binomtest(row["gaze_only"], row["gaze_only"] + row["choice_only"])
        assert row["pooled"]["p_exact"] == pytest.approx(exact.pvalue)


@pytest.mark.parametrize("style", ["{:.2f}", "{:.1E}"])
def test_a_spreadsheets_number_formats_change_nothing(whichside, sample, tmp_path, style):
    data = pd.read_csv(sample)
    data["on_target"] = data["on_target"].map(style.format, na_action="ignore")
    data.to_csv(tmp_path / sample.name, index=False)
    for command in (["tests"], ["glmm", "on_target ~ task + (1 | participant)"]):
        plain, styled = (
            whichside("stats", command[0], path, *command[1:], "--json").json
            for path in (sample, tmp_path / sample.name)
        )
        assert styled == plain


def test_a_cell_with_no_response_has_no_test(whichside, sample, tmp_path):
    data = pd.read_csv(sample)
    data.loc[(data["task"] == "FB") & (data["measure"] == "gaze"), "on_target"] = np.nan
    text = words(whichside("stats", "tests", saved(data, tmp_path)).stdout)
    assert "gaze FB 0/0 – [–, –] –" in text
    assert "gaze FB 45 – – – –" in text
    assert "No trial of FB has both a gaze and a choice." in text


def test_spelling_and_order_change_nothing(sample):
    data = pd.read_csv(sample)
    odd = data.assign(
        task=data["task"].str.lower(),
        measure=data["measure"].str.title() + " ",
        on_target=data["on_target"].map({1: "1.00", 0: "no"}).fillna("NA"),
    )
    odd = odd.rename(columns={"on_target": "On Target"}).iloc[::-1]
    assert classical_tests(odd) == classical_tests(data)


def test_all_faults_are_listed_together():
    rows = [("A", "TB", "gaze", 1), ("A", "TB", "gaze", 0), ("a", "", "look", 2)]
    with pytest.raises(InputError) as refusal:
        check_responses(table(rows).assign(trial=1))
    for phrase in ["row 1: trial", "row 2: task is empty", "'look'", "'2'", "another letter case"]:
        assert phrase in str(refusal.value)


def test_a_notice_comes_from_the_table_and_never_from_its_numbers(whichside, sample, tmp_path):
    assert "not the authors' data" in whichside("stats", "tests", sample, "--json").json["notice"]
    bare = saved(pd.read_csv(sample).drop(columns="notice"), tmp_path)
    assert whichside("stats", "tests", bare, "--json").json["notice"] is None


def test_five_people_cannot_reach_significance_and_the_text_says_what_can(whichside, tmp_path):
    rows = [(who, "T", "gaze", int(trial >= 5)) for who in range(5) for trial in range(100)]
    text = words(whichside("stats", "tests", saved(table(rows), tmp_path)).stdout)
    assert "not testable in T (95% of 500 from 5 participants)" in text
    assert "not reliably" not in text
    assert "could not have reached significance" in text
    assert "5 of 5 in T (gaze) differ from chance" in text
    rows += [(5, "T", "gaze", 1)]
    assert "above chance" in whichside("stats", "tests", saved(table(rows), tmp_path)).stdout


def test_a_labs_own_table_needs_no_constant_column(whichside, tmp_path):
    own = pd.DataFrame({"Kid": range(24), "Look": ["hit"] * 18 + ["miss"] * 6, "Age": [2, 3] * 12})
    mapping = ["--column", "kid=participant", "--column", "Look=on_target", "--where", "age=3"]
    mapping += ["--value", "on_target:hit=1", "--value", "Look:miss=0"]
    run = whichside("stats", "tests", saved(own, tmp_path), *mapping, "--json")
    (row,) = run.json["chance"]
    assert (row["on_target"], row["n"]) == (9, 12)
    assert "no task column" in run.stderr
    refused = whichside("stats", "tests", saved(own, tmp_path), *mapping, "--where", "age=4")
    assert (refused.exit_code, "holds '2' and '3'" in refused.stderr) == (2, True)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), min_size=4, max_size=60))
def test_with_single_trials_gaze_predicts_choice_by_fishers_test(pairs):
    rows = [
        (who, "T", m, v) for who, pair in enumerate(pairs) for m, v in zip(BOTH, pair, strict=True)
    ]
    (found,) = classical_tests(table(rows)).prediction
    counts = np.array([[pairs.count((g, c)) for c in (1, 0)] for g in (1, 0)])
    if counts.sum(axis=0).all() and counts.sum(axis=1).all():
        assert (found.odds_ratio, found.p) == pytest.approx(tuple(stats.fisher_exact(counts)))
        assert found.low <= found.odds_ratio <= found.high
    else:
        assert np.isnan(found.p)


@pytest.mark.parametrize("cause", ["skill", "side bias", "gaze"])
def test_only_a_link_within_trials_counts_as_a_prediction(cause):
    rng = np.random.default_rng(1)
    who, side = np.repeat(np.arange(30), 20), np.tile([-1, 1], 300)
    lean = {"skill": rng.normal(0, 2, 30)[who], "side bias": 2 * side, "gaze": 0}[cause]
    gaze = lean + rng.logistic(size=600) > 0
    choice = lean + (cause == "gaze") * (2 * gaze - 1) + rng.logistic(size=600) > 0
    assert stats.fisher_exact(pd.crosstab(gaze, choice)).pvalue < 1e-6
    trials = pd.DataFrame({"participant": who, "trial": range(600), "target_side": side})
    both = [
        trials.assign(measure=m, on_target=1 * v) for m, v in zip(BOTH, (gaze, choice), strict=True)
    ]
    (found,) = classical_tests(pd.concat(both)).prediction
    assert (found.p < 0.05) == (found.low > 1) == (cause == "gaze")


@pytest.mark.parametrize("is_within", [True, False])
def test_means_take_one_value_from_each_participant(whichside, tmp_path, is_within):
    rng = np.random.default_rng(2)
    values = rng.uniform(0.3, 0.9, (2, 12, 5))
    task, who, _ = np.indices(values.shape).reshape(3, -1)
    data = pd.DataFrame({"participant": who + 100 * task * (not is_within), "task": task})
    path = saved(data.assign(share=values.ravel()), tmp_path)
    run = whichside("stats", "tests", path, "--mean", "share", "--against", 0.5, "--json")
    ((first, _), (pair,)) = (run.json["means"][0][key] for key in ("tasks", "pairs"))
    a, b = values.mean(axis=2)
    expected = stats.ttest_rel(a, b) if is_within else stats.ttest_ind(a, b, equal_var=False)
    assert (pair["t"], pair["p"]) == pytest.approx((expected.statistic, expected.pvalue))
    assert (pair["low"], pair["high"]) == pytest.approx(expected.confidence_interval())
    assert first["p"] == pytest.approx(stats.ttest_1samp(a, 0.5).pvalue)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "--against 50"),
        ({"means": ["rt"]}, "--where measure=gaze"),
        ({"means": [], "against": 3}, "--mean"),
    ],
)
def test_a_mean_that_would_mislead_is_refused(options, cause):
    rows = [(who, "TB", measure, 1) for who in range(8) for measure in BOTH]
    data = table(rows).assign(rt=range(16), prop_target=range(30, 46))
    with pytest.raises(InputError, match=cause):
        classical_tests(data, **options)


def test_a_few_long_sessions_make_no_rate_look_certain(whichside, tmp_path):
    run = whichside("stats", "tests", saved(long_sessions(), tmp_path), "--json")
    (row,) = run.json["chance"]
    assert row["low"] < 0.5 < row["rate"] and row["p_exact"] > 0.05
    assert row["log_bf10"] < 0
    assert row["participant_mean"] == pytest.approx((3 * 0.9 + 21 * 0.25) / 24)
    assert "participants' own rates, which `stats glmm` reports, is .33" in words(run.stderr)


@pytest.mark.parametrize("n_trials", [2, 16])
def test_shares_at_the_ceiling_from_few_trials_are_no_finding(whichside, tmp_path, n_trials):
    """Task A loses 1 trial in 32 to the distractor. 48 trials can miss that, and 384 hardly."""
    rows = [
        (who, task, trial, float(trial > 0 or who % 2 or task == "B"))
        for who in range(24)
        for task, n in (("A", 16), ("B", n_trials))
        for trial in range(n)
    ]
    data = pd.DataFrame(rows, columns=["participant", "task", "trial", "prop_target"])
    data["on_target"] = data["prop_target"].astype(int)
    (pair,) = whichside("stats", "tests", saved(data, tmp_path), "--json").json["means"][0]["pairs"]
    plain = stats.ttest_1samp([-1 / 16, 0] * 12, 0)
    assert pair["widened"] == (n_trials == 2)
    assert pair["p"] > 0.05 if n_trials == 2 else pair["p"] == pytest.approx(plain.pvalue)


def test_a_studys_excluded_trials_and_unscored_looks_enter_no_mean(whichside, tmp_path):
    data = pd.DataFrame(
        {
            "participant": list("ABCDE"),
            "on_target": [1, 0, 1, None, None],
            "reason": ["", "", "", "returned to centre", "excluded"],
            "onset_ms": [200, 300, 400, 900, None],
            "rating": [1, 2, 3, 4, 100],
        }
    )
    options = "--mean", "onset_ms", "--mean", "rating", "--json"
    means = whichside("stats", "tests", saved(data, tmp_path), *options).json["means"]
    assert [column["tasks"][0]["estimate"] for column in means] == [300, 2.5]
