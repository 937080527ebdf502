"""`stats power` against exact power, and its options."""

import numpy as np
import pytest
from glmm.glmm_data import repeated, saved, simulated, words
from scipy import stats

from whichside.api.power import simulate_power
from whichside.parallel import Workers


@pytest.fixture
def power(whichside):
    return lambda *args: whichside("stats", "power", "--jobs", 1, *args)


def curves(result):
    return {(test["family"], test["test"]): test["power"] for test in result["tests"]}


def exact_power(rate, size, kept):
    """Of the chi-square test against chance, when each response is kept with that chance."""
    n, k = np.ogrid[1 : size + 1, : size + 1]
    rejects = (2 * k - n) ** 2 / n > stats.chi2.isf(0.05, 1)
    return (stats.binom.pmf(n, size, kept) * stats.binom.pmf(k, n, rate) * rejects).sum()


@pytest.mark.parametrize(("missing", "error"), [(0, 0), (0.4, 0), (0, 0.15)])
def test_missing_gaze_and_coding_error_cost_exactly_the_power_they_should(power, missing, error):
    options = ["--missing-gaze", missing, "--coding-error", error, "--simulations", 600]
    result = power("--rates", "gaze:FB=0.3", "--sizes", 50, *options, "--json").json
    expected = exact_power(0.3 + 0.4 * error, 50, 1 - missing)
    assert curves(result)["chance", "gaze FB"] == pytest.approx([expected], abs=0.055)


def test_stated_rates_are_population_rates_and_faults_touch_only_gaze(power):
    options = ["--participant-sd", 2, "--coding-error", 0.5, "--sizes", 40, "--simulations", 300]
    found = curves(power("--rates", "gaze:FB=0.1,choice:FB=0.3", *options, "--json").json)
    assert found["chance", "choice FB"] == pytest.approx([exact_power(0.3, 40, 1)], abs=0.075)
    assert found["chance", "gaze FB"] == pytest.approx([0.05], abs=0.04)


def test_a_fitted_model_gives_the_power_that_its_standard_error_implies(power, whichside, tmp_path):
    path, formula = saved(simulated(7), tmp_path), "y ~ x + f + (1 | g)"
    z = whichside("stats", "glmm", path, formula, "--json").json["fixed"][2]["z"]
    result = power(path, formula, "--sizes", "90,15", "--simulations", 150, "--json").json
    expected = stats.norm.sf(1.96 - abs(z) * np.sqrt([15 / 30, 90 / 30]))
    assert curves(result)["coefficient", "fb"] == pytest.approx(expected, abs=0.12)
    assert (result["sizes"], result["tests"][1]["needed"]) == ([15, 90], 15)


def test_items_stay_as_they_are_while_participants_multiply(power, tmp_path):
    data = simulated(8, items=10, sd=0.3, item_sd=1.2).assign(late=lambda d: d["item"] >= 5)
    args = [saved(data, tmp_path), "y ~ late + (1 | g) + (1 | item)", "--sizes", "30,150"]
    assert "--by" in power(*args).stderr
    found = curves(power(*args, "--by", "g", "--simulations", 40, "--json").json)
    small, large = found["coefficient", "lateTrue"]
    assert large == pytest.approx(small, abs=0.25)


def test_the_sample_gives_a_labelled_table_and_curve_on_any_number_of_cores(
    power, samples, tmp_path
):
    args = [samples / "belief_tracking_reconstructed.csv", "--sizes", "10,60", "--simulations", 20]
    args += ["--preset", "paper"]
    run = power(*args, "--figures", tmp_path)
    assert run.stdout == power(*args, "--jobs", 2).stdout
    for phrase in ["not the authors' data", "Gaze against choice IG", "They count as misses"]:
        assert phrase in words(run.stdout)
    assert (tmp_path / "power.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "Give either DATA"),
        (["--rates", "gaze:FB"], "is no rate"),
        (["--rates", "gaze:FB=40"], "between 0.001 and 0.999"),
        (["--rates", "gaze:FB=.4,gaze:fb=.5"], "given twice"),
        (["--rates", "gaze:FB=.4,choice:TB=.8"], "gaze:TB has no rate"),
        (["--rates", "gaze:FB=.4", "--sizes", "ten"], "whole numbers"),
        (["--rates", "gaze:FB=.4", "--sizes", "9999999"], "1,000,000 rows"),
        (["--rates", "gaze:FB=.4", "--missing-gaze", 6], "such as 0.06"),
        (["--rates", "gaze:FB=.4", "--link", "probit"], "need DATA"),
        (["--rates", "A=.4,B=.5", "--between", "age"], "the factors are task"),
        (["--rates", "young:A=.4,old:A=.5"], "--factor group"),
        (["--means", "A=500,B=550"], "go together"),
        (["--means", "A=500,B=550", "--sd", 80], "--participant-sd"),
    ],
)
def test_bad_plans_are_explained(power, args, message):
    run = power(*args)
    assert (run.exit_code, message in run.stderr) == (2, True)


def test_a_small_design_is_analysed_by_a_model_that_it_can_support(power):
    rates = "gaze:TB=.65,gaze:FB=.4,choice:TB=.8,choice:FB=.15"
    result = power("--rates", rates, "--sizes", 90, "--simulations", 40, "--json").json
    assert result["formula"] == "on_target ~ task * measure + (1 | participant)"
    assert result["untestable"] == [0]
    assert curves(result)["coefficient", "taskFB"] == [1]


def t_power(effect, se, df):
    return stats.nct.sf(stats.t.isf(0.025, df), df, effect / se)


def test_means_have_the_power_of_the_paired_or_two_sample_t_test(power):
    options = ["--means", "A=500,B=550", "--sd", 80, "--participant-sd", 60, "--sizes", 40]
    options += ["--simulations", 150, "--json"]
    within, between = power(*options), power(*options, "--between", "task")
    expected = [t_power(50, 80 * np.sqrt(2 / 40), 39), t_power(50, 100 * np.sqrt(2 / 20), 38)]
    found = [curves(run.json)["term", "task"][0] for run in (within, between)]
    assert found == pytest.approx(expected, abs=0.1)
    assert "--between task" in within.stderr
    assert (between.json["between"], between.json["messages"]) == (["task"], [])


def test_repeated_trials_are_analysed_by_the_default_model_and_keep_its_level():
    rates = {"young:A": 0.5, "young:B": 0.5, "old:A": 0.5, "old:B": 0.5}
    options = {"factors": ["age", "task"], "between": "age", "trials": 16, "cell_sd": 0.8}
    result = simulate_power(rates=rates, sizes=[16], simulations=60, workers=Workers(1), **options)
    assert result["formula"].endswith("(1 | participant) + (1 | participant:task)")
    assert (result["between"], result["within"]) == (["age"], ["task"])
    assert curves(result.to_dict())["term", "age:task"][0] < 0.12


def test_a_fitted_linear_model_gives_the_power_that_its_t_implies(power, whichside, tmp_path):
    path = saved(repeated(people=12, trials=4, effect=0.6), tmp_path)
    options = ["--outcome", "ms", "--where", "measure=gaze", "--json"]
    t = whichside("stats", "lmm", path, *options).json["fixed"][1]["t"]
    result = power(path, *options, "--sizes", 24, "--simulations", 80).json
    assert result["family"] == "gaussian"
    assert curves(result)["term", "task"][0] == pytest.approx(
        t_power(abs(t), 0.5**0.5, 23), abs=0.15
    )


def test_rates_that_name_no_measure_are_not_called_gaze():
    rates = {"A": 0.5, "B": 0.7}
    result = simulate_power(rates=rates, sizes=[8], simulations=10, workers=Workers(1))
    assert [curve.test for curve in result.curves if curve.family == "chance"] == ["A", "B"]


def test_five_people_have_no_power_against_chance_as_stats_tests_would_say(power):
    options = "--rates", "A=0.95", "--trials", 8, "--sizes", "5,6", "--simulations", 20
    found = curves(power(*options, "--json").json)["chance_exact", "A"]
    assert found[0] == 0 and found[1] > 0.8
    assert "Against chance A .00" in " ".join(power(*options).stdout.split())
