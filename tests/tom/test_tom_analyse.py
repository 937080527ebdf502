import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.calibration import Truth, tally, tom_analyse
from whichside.modelling.tom import analyse_games, compare_models, fit_games
from whichside.modelling.tom.behaviour import associations
from whichside.modelling.tom.behaviour.associations import holm, sobel
from whichside.modelling.tom.behaviour.volterra import WEIGHTS
from whichside.modelling.tom.fitting import FitSettings
from whichside.parallel import Workers
from whichside.report.document import Finding, Folded, Plot
from whichside.report.plain import as_text
from whichside.report.style import render
from whichside.report.tom.behaviour import analysis_section
from whichside.report.tom.study import GameResults, ModelResults

LADDER = ["RB", "0-ToM", "1-ToM", "2-ToM"]


@pytest.fixture(scope="module")
def earnings(study_games):
    """Participants × (condition, opponent), counted independently."""
    won = (study_games["choice"] == study_games["opponent_choice"]).fillna(False).astype(int)
    scored = study_games.assign(points=2 * won - 1)
    return scored.pivot_table("points", "participant", ["condition", "opponent"], "sum")


@pytest.fixture(scope="module")
def analysis(study_games, earnings):
    noise = np.random.default_rng(0).normal(size=(2, len(earnings)))
    scores = {"memory": earnings["social", "RB"] + noise[0], "empathy": noise[1]}
    return analyse_games(study_games, pd.DataFrame(scores).reset_index())


def test_the_papers_anova_is_least_squares_with_participant_intercepts(study_games, earnings):
    long = earnings.stack([0, 1]).rename("y").reset_index()
    framing = (long["condition"] == "social") - 0.5
    level = long["opponent"].map(LADDER.index) - 1.5
    design = np.column_stack([framing, level, framing * level, pd.get_dummies(long["participant"])])
    slopes, (residual,), *_ = np.linalg.lstsq(design.astype(float), long["y"])
    df = 64 - 8 - 3
    variances = (
        residual / df * np.linalg.inv(design.T.astype(float) @ design.astype(float)).diagonal()
    )
    found = analyse_games(study_games, preset="paper").anova_of("earnings")
    assert found["df2"].tolist() == [df] * 3
    assert found["estimate"].tolist() == pytest.approx(slopes[:3])
    assert found["F"].tolist() == pytest.approx((slopes**2 / variances)[:3])
    own_contrasts = (earnings["social"] - earnings["non-social"]).mean(axis=1)
    assert found["p_robust"].iloc[0] == pytest.approx(stats.ttest_1samp(own_contrasts, 0).pvalue)


def test_the_default_anova_tests_each_participants_own_contrasts(analysis, earnings):
    found = analysis.anova_of("earnings").set_index("effect")
    change = (earnings["social"] - earnings["non-social"])[LADDER].to_numpy()
    for effect, own in [
        ("framing", change.mean(axis=1)),
        ("framing × opponent trend", change @ [-3, -1, 1, 3]),
    ]:
        assert found.loc[effect, "p"] == pytest.approx(stats.ttest_1samp(own, 0).pvalue)
        assert found.loc[effect, "df2"] == 7
    steps = np.diff(change)
    hotelling = 8 * steps.mean(axis=0) @ np.linalg.solve(np.cov(steps.T), steps.mean(axis=0))
    assert found.loc["framing × opponent", ["F", "df1", "df2"]].tolist() == pytest.approx(
        [hotelling * 5 / 21, 3, 5]
    )


def headline(games):
    return analysis_section(analyse_games(games)).blocks[:2]


def test_opponents_names_do_not_choose_the_test(study_games):
    games = study_games[(study_games["opponent"] != "RB") & (study_games["trial"] < 9)]
    assert headline(games.assign(opponent=games["opponent"].str[0])) == headline(games)


@pytest.mark.parametrize("how", ["rows end", "every later trial is missed", "rows have a gap"])
def test_a_drop_out_changes_nothing_but_the_count(few_games, how):
    luck = few_games[:20].assign(participant="S99", choice=few_games["opponent_choice"])
    left = {
        "rows end": luck[:6],
        "every later trial is missed": luck.assign(choice=luck["choice"][:6]),
        "rows have a gap": luck.iloc[[0, 1, 2, 3, 4, 19]],
    }[how]
    whole, found = analyse_games(few_games), analyse_games(pd.concat([few_games, left]))
    for table in ("anovas", "framing_tests", "earnings_by_condition"):
        pd.testing.assert_frame_equal(getattr(found, table), getattr(whole, table))
    assert found.unfinished[["participant", "answered"]].to_numpy().tolist() == [["S99", 6]]
    assert "leaving out 1 unfinished game of 1 participant" in analysis_section(found).blocks[0]


def test_meeting_only_the_easy_opponent_does_not_raise_a_mean():
    won = {"easy": [1, 1, 1, 1], "hard": [0, 0, 0, 1]}
    met = [("a", "easy"), ("a", "hard"), ("b", "easy"), ("b", "hard"), ("c", "easy")]
    rows = [(*game, choice) for game in met for choice in won[game[1]]]
    games = pd.DataFrame(rows, columns=["participant", "opponent", "choice"])
    found = analyse_games(games.assign(role="seeker", opponent_choice=1)).earnings_by_condition
    assert found["mean"].tolist() == [(4 - 2) / 2]


def test_a_framing_between_people_is_tested_between_them(study_games, earnings):
    social = study_games["participant"] < "S05"
    found = analyse_games(study_games[social == (study_games["condition"] == "social")])
    means = earnings["social"][:4].mean(axis=1), earnings["non-social"][4:].mean(axis=1)
    test = found.anova_of("earnings").iloc[0]
    assert test["estimate"] == pytest.approx(means[0].mean() - means[1].mean())
    assert test["F"] == pytest.approx(stats.ttest_ind(*means).statistic ** 2, rel=0.2)
    assert set(found.framing_tests["test"]) == {"Welch"}


def test_skill_that_varies_between_framings_is_no_framing_effect():
    cells = tally(tom_analyse.judge, [Truth(26, 60, spread=0.25)], studies=20)
    false = [cell for cell in cells if cell.kind == "false finding"]
    assert sum(cell.happened for cell in false) <= 0.07 * sum(cell.n for cell in false)
    assert next(cell for cell in false if cell.sentence == "framing").happened <= 3
    assert all(cell.share >= 0.9 for cell in cells if cell.kind == "coverage")


def test_framing_tests_and_correlations_are_by_opponent(analysis, earnings):
    for at, opponent in enumerate(LADDER):
        pair = earnings["social", opponent], earnings["non-social", opponent]
        assert analysis.framing_tests["t"][at] == pytest.approx(stats.ttest_rel(*pair).statistic)
        assert analysis.correlations["r"][at] == pytest.approx(stats.pearsonr(*pair).statistic)


def test_the_covariate_model_finds_a_planted_score(analysis):
    tests, slopes = analysis.covariate_tests, analysis.covariate_slopes
    assert tests.loc[tests["p_holm"] < 0.001, ["condition", "opponent"]].to_numpy().tolist() == [
        ["social", "RB"]
    ]
    assert slopes.loc[slopes["p_holm"] < 0.001, "covariate"].tolist() == ["memory"]
    assert "Earnings for one SD of each score" in as_text(analysis_section(analysis))


def test_one_person_who_stands_out_twice_is_no_correlation():
    """Among 12 people that happens by chance one time in 12."""
    earnings = np.where(np.arange(12) == 0, 20, 48 + np.arange(24).reshape(2, 12) % [[3], [2]])
    cells = pd.DataFrame(
        [(f"P{who}", f"c{at}", "RB", value) for (at, who), value in np.ndenumerate(earnings * 1.0)],
        columns=["participant", "condition", "opponent", "earnings"],
    )
    scores = pd.DataFrame({"passed": [0.0] + [1.0] * 11}, [f"P{who}" for who in range(12)])
    assert associations.correlations(cells, paper=True)["p"][0] < 1e-6
    assert associations.correlations(cells)["p"][0] > 0.01
    for table in associations.covariate_models(cells, scores):
        assert table["p"].tolist() == pytest.approx([1 / 12] * 2, abs=0.01)


def test_a_small_group_at_the_floor_is_not_told_from_a_large_one_or_from_guessing():
    """If 9 of 40 people win once, none is among a given 10 in one study of 20."""
    rows = [(who, "few" if who < 10 else "many", "RB", -8.0 + 2 * (who > 30)) for who in range(40)]
    cells = pd.DataFrame(rows, columns=["participant", "condition", "opponent", "earnings"])
    paper, default = (
        associations.differences(cells, "condition", "opponent", each) for each in (True, False)
    )
    assert paper["p"][0] < 0.002
    assert default["p"][0] == pytest.approx(stats.hypergeom(40, 9, 10).pmf(0), abs=0.01)
    three = cells[:3].assign(beyond_guessing=[6.0, 6.0, 7.0])
    assert associations.against_guessing(three, 8)["p"][0] == pytest.approx(1 / 4, abs=0.01)


def test_kernels_are_the_volterra_models_estimates(analysis, study_games):
    fits = fit_games(study_games, models=["Volterra"], exact=False)
    theirs = fits[[f"{name}_laplace" for name in WEIGHTS]].to_numpy()
    assert analysis.games[list(WEIGHTS)].to_numpy() == pytest.approx(theirs, abs=0.05)


def test_a_coin_looks_predictable_in_sample_only(analysis):
    assert analysis.coin_accuracy["accuracy"] == pytest.approx(0.73, abs=0.012)
    assert analysis.coin_accuracy["held_out_accuracy"] == pytest.approx(0.5, abs=0.015)


def test_mentalizers_are_nearer_the_best_response_to_a_mentalizer(analysis):
    optimality = analysis.summary("optimality").set_index(["condition", "opponent"])["mean"]
    assert optimality["social", "1-ToM"] > 0.3 > 0 > optimality["non-social", "1-ToM"]
    assert analysis.best_responses["RB"][0].name == "0-ToM"
    assert analysis.mediation["factor"].tolist() == ["framing", "opponent"]
    bias = analysis.summary("opponent_majority").groupby("opponent")["mean"].mean()
    assert bias["RB"] == pytest.approx(0.65, abs=0.04)


def test_neither_labels_nor_roles_nor_row_order_matter(few_games):
    hiding = few_games.assign(role="hider", choice=1 - few_games["choice"])
    one = analyse_games(few_games)
    other = analyse_games(hiding.sample(frac=1, random_state=0), workers=Workers(2))
    pd.testing.assert_frame_equal(one.anovas, other.anovas, atol=1e-6)
    pd.testing.assert_frame_equal(one.mediation, other.mediation)
    assert one.coin_accuracy == other.coin_accuracy


def test_the_chance_band_is_binomial_and_allows_for_misses():
    game = {"participant": "p", "condition": "c", "opponent": "o", "role": "seeker"}
    choices = [1] * 20 + [None] * 4
    games = pd.DataFrame({**game, "trial": range(24), "choice": choices, "opponent_choice": 1})
    (curve,) = analyse_games(games).curves
    # Guessing wins more than 14 of 20 with probability .021, and more than 13 with .058.
    assert (curve.mean[19], curve.chance_low[19], curve.chance_high[19]) == (20, -8, 8)
    assert (curve.mean[-1], curve.chance_low[-1], curve.chance_high[-1]) == (16, -12, 4)


def test_sobels_test_matches_the_toolbox(reference):
    data = reference("mediation")
    found = sobel(*(np.array(data[key]) for key in "XMY"))
    assert {key: found[key] for key in data["vba"]} == pytest.approx(data["vba"], abs=1e-8)


def test_holms_adjustment():
    adjusted = holm(pd.Series([0.04, np.nan, 0.01, 0.03]))
    assert adjusted.tolist() == pytest.approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)


def test_the_papers_tests_against_guessing_are_plain_t_tests(few_games):
    tests = analyse_games(few_games, preset="paper").chance_tests.dropna(subset="p")
    assert len(tests)
    assert tests["p"].tolist() == pytest.approx(2 * stats.t.sf(tests["t"].abs(), tests["df"]))


def apart(games):
    return games.assign(participant=games["participant"] + games["condition"])


@pytest.mark.parametrize(
    ("cut", "said"),
    [
        (lambda games: games[games["condition"] == "social"], "there is one condition"),
        (lambda games: games[:20].drop(columns="rt_ms"), "have no reaction times"),
        (lambda games: games[games["trial"] == 1], "No game has the 10 answered"),
        (lambda games: games[(games["opponent"] != "RB") | (games["trial"] < 11)], "per 20 trials"),
        (lambda games: games, "could not have reached significance: its test needs at least 4"),
        (lambda games: games[:20].assign(choice=[None, 1] * 10), "So many trials"),
        (lambda games: games.assign(opponent="x" + games["opponent"]), "Optimality needs"),
        (apart, "The effect of framing was"),
        (lambda games: apart(games).assign(group=games["participant"] > "S01"), "pool the groups"),
        (
            lambda games: games.assign(group=games["participant"] > "S01"),
            "fewer than 7 people could not have reached",
        ),
    ],
)
def test_a_thin_study_gets_what_it_allows(few_games, cut, said):
    section = analysis_section(analyse_games(cut(few_games)))
    text = " ".join(as_text(section).split())
    assert said in text
    assert " nan" not in text
    plots = [block for block in section.walk() if isinstance(block, Plot)]
    assert b"<svg" in render(plots[-1], ["svg"])["svg"]


def test_the_command_goes_from_games_to_figures(whichside, few_games, saved, tmp_path):
    options = ("--json", "--figures", tmp_path / "figures", "--out", tmp_path / "measures.csv")
    result = whichside("tom", "analyse", saved(few_games), *options).json
    assert len(result["means"]["earnings"]) == 8
    assert [each["condition"] for each in result["comparison"]["conditions"]] == [
        "social",
        "non-social",
    ]
    assert len(list((tmp_path / "figures").glob("*.png"))) == 5
    assert len(pd.read_csv(tmp_path / "measures.csv")) == 24


def test_the_write_up_opens_with_findings_that_stand_alone(study_games, study_evidence, analysis):
    models = ModelResults(FitSettings.of(), study_evidence, compare_models(study_evidence))
    section = GameResults(analysis, models).section()
    findings = [block for block in section.walk() if isinstance(block, Finding)]
    assert findings == section.blocks[:4]
    assert "hide-and-seek" in findings[0]
    assert all(isinstance(block, Folded) for block in section.blocks[-2:])
    earnings, _, families, single = findings
    cells = analysis.cells
    assert (
        f"{cells[cells['condition'] == 'social']['earnings'].mean():.2f} in the social" in earnings
    )
    assert "The effect of framing was significant, F(1, 7) = " in earnings
    assert "social condition (n = 8) favoured mentalizing (T+) models" in families
    assert "non-social" in families
    assert "no change" in families
    assert "favoured 2-ToM, which reasons 2 steps deep" in single


def test_covariates_of_other_people_are_refused(whichside, few_games, saved):
    scores = saved(pd.DataFrame({"participant": ["X", "Y"], "memory": [1, 2]}), "scores.csv")
    run = whichside("tom", "analyse", saved(few_games), "--covariates", scores)
    assert run.exit_code == 2
    assert "none of the participants" in run.stderr


def test_real_games_give_their_published_win_rates(shared):
    games = pd.read_csv(shared / "tom" / "data" / "matching_pennies_2019.csv")
    won = analyse_games(games).summary("earnings")["mean"] / 40 + 0.5
    assert won.tolist() == pytest.approx([0.482, 0.485, 0.500, 0.522, 0.553, 0.505], abs=0.001)
