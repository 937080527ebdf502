from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, gammaln, logsumexp, softmax

from benchmarks.calibration import tally, tom_compare
from whichside.modelling.tom import compare_models, fit_games, make_agent, simulate_study
from whichside.modelling.tom.models import PAPER_MODELS
from whichside.modelling.tom.selection import variational
from whichside.modelling.tom.selection.comparison import partitions
from whichside.modelling.tom.selection.questions import (
    Method,
    between_conditions,
    between_groups,
    select,
)
from whichside.modelling.tom.selection.sampler import (
    free_evidence,
    null_evidence,
    sample_frequencies,
)


def evidence_table(matrix, condition="c", models=PAPER_MODELS, first=0):
    """Participants × models as a table with only the promised columns."""
    rows = [
        (f"P{first + person}", condition, "RB", models[model], value, value)
        for (person, model), value in np.ndenumerate(matrix)
    ]
    columns = ["participant", "condition", "opponent", "model", "log_evidence", "free_energy"]
    return pd.DataFrame(rows, columns=columns)


def following(model, people=8):
    return 8.0 * np.eye(14)[[PAPER_MODELS.index(model)] * people] - 40


def by_name(entries, key="ep"):
    return {entry["name"]: entry[key] for entry in entries}


def words(run):
    return " ".join(run.stdout.split())


def cases(reference, *kinds):
    """Each case with its evidence, and the name of each model's family."""
    found = [case for case in reference("group_bms")["cases"] if case["kind"] in kinds]
    assert found
    for case in found:
        members = case.get("families") or [[model] for model in range(len(case["L"]))]
        family_of = {model: str(at) for at, models in enumerate(members) for model in models}
        yield case, np.array(case["L"]).T, [family_of[model] for model in sorted(family_of)]


def test_the_iteration_matches_the_toolbox(reference):
    for case, evidence, _ in cases(reference, "group"):
        fit, theirs = variational.iterate(evidence, np.array(case["prior"], float)), case["vba"]
        assert fit.counts == pytest.approx(theirs["alpha"], abs=1e-8)
        np.testing.assert_allclose(fit.attributions.T, theirs["r"], atol=1e-8)
        assert fit.free_energy == pytest.approx(theirs["F"], abs=1e-8)
        assert fit.updates == theirs["updates"]


def test_selection_matches_the_reference_by_either_method(reference):
    for case, evidence, families in cases(reference, "group", "trap"):
        prior = "2014" if sum(case["prior"]) > 1.5 else "current"
        iterated, sampled = (
            select(evidence, families, Method(way, prior)) for way in (True, False)
        )
        order = np.argsort([int(name) for name in sampled.names])
        key, theirs, derived = (
            "family_ep" if case["families"] else "ep",
            case["vba"],
            case["derived"],
        )
        assert iterated.frequencies.exceedance[order] == pytest.approx(theirs[key], abs=0.007)
        assert iterated.omnibus_risk == pytest.approx(theirs["bor"], abs=1e-8)
        assert sampled.frequencies.exceedance[order] == pytest.approx(
            derived[f"{key}_sampled"], abs=0.02
        )
        if "pxp" in theirs:
            assert iterated.protected_exceedance == pytest.approx(theirs["pxp"], abs=0.007)
        if "bor_correct_null" in derived:  # from the iteration's lower bound on the evidence
            null = null_evidence(evidence, np.array(case["prior"], float))
            assert expit(null - theirs["F"]) == pytest.approx(derived["bor_correct_null"], abs=1e-8)
            assert sampled.omnibus_risk <= derived["bor_correct_null"] + 0.01


def test_the_tests_between_conditions_and_groups_match_the_toolbox(reference):
    for case, evidence, families in cases(reference, "between_conditions"):
        test = between_conditions(evidence, np.array(case["L2"]).T, families, Method(toolbox=True))
        assert test.frequencies.exceedance[0] == pytest.approx(case["derived"]["ep_same"], abs=1e-8)
        assert test.omnibus_risk == pytest.approx(case["vba"]["bor"], abs=1e-8)
        assert test.protected_exceedance[0] == pytest.approx(case["vba"]["pxp_same"], abs=0.007)
    for case, evidence, _ in cases(reference, "between_groups"):
        p_same = between_groups([evidence, np.array(case["L2"]).T], Method(toolbox=True)).value
        assert p_same == pytest.approx(case["vba"]["p_same"], abs=1e-8)


def test_the_sampler_matches_a_sum_over_every_labelling():
    evidence = np.random.default_rng(0).normal(0, 1.5, (5, 3))
    prior = np.array([0.5, 0.25, 0.25])
    labellings = np.array(list(product(range(3), repeat=5)))
    counts = prior + np.eye(3)[labellings].sum(axis=1)
    weights = softmax(evidence[np.arange(5), labellings].sum(axis=1) + gammaln(counts).sum(axis=1))
    found = select(evidence, ["a", "b", "b"], Method()).frequencies
    assert found.mean[0] == pytest.approx(weights @ counts[:, 0] / 6, abs=0.005)
    above_half = stats.beta.sf(0.5, counts[:, 0], 6 - counts[:, 0])
    assert found.exceedance[0] == pytest.approx(weights @ above_half, abs=0.008)
    assert found.attributions[:, 0] == pytest.approx(weights @ (labellings == 0), abs=0.008)


def summed_over_labellings(evidence, prior):
    """The log evidence that the frequencies are free."""
    people, models = evidence.shape
    labellings = np.array(list(product(range(models), repeat=people)))
    counts = prior + np.eye(models)[labellings].sum(axis=1)
    chance = (gammaln(counts) - gammaln(prior)).sum(axis=1) - gammaln(people + 1)
    return logsumexp(evidence[np.arange(people), labellings].sum(axis=1) + chance)


def test_protection_rests_on_the_true_evidence():
    first, second = np.random.default_rng(3).normal(-30, 1.5, (2, 4, 3))
    uneven, even = np.array([0.5, 0.25, 0.25]), np.full(3, 1 / 3)
    pairs = (first[:, :, None] + second[:, None, :]).reshape(4, 9)
    of_pairs = np.where(np.eye(3), 1 / 6, 1 / 12).ravel()
    for found, evidence, prior in [
        (select(first, ["a", "b", "b"], Method()), first, uneven),
        (between_conditions(first, second, ["a", "b", "c"], Method()), pairs, of_pairs),
    ]:
        null = np.log(np.exp(evidence) @ prior).sum()
        risk = expit(null - summed_over_labellings(evidence, prior))
        assert 0 < found.risk_error <= 0.004
        assert found.omnibus_risk == pytest.approx(risk, abs=4 * found.risk_error)
    apart = summed_over_labellings(first, even) + summed_over_labellings(second, even)
    same = expit(summed_over_labellings(np.vstack([first, second]), even) - apart)
    found = between_groups([first, second], Method())
    assert found.value == pytest.approx(same, abs=4 * found.error)


def test_the_evidence_of_a_large_group_matches_the_integral():
    rng = np.random.default_rng(0)
    evidence = rng.normal(np.eye(2)[(rng.random(300) < 0.3).astype(int)], 1.5)
    share = stats.beta.ppf((np.arange(4000) + 0.5) / 4000, 0.5, 0.5)
    exact = logsumexp(np.log(np.exp(evidence) @ [share, 1 - share]).sum(axis=0)) - np.log(4000)
    found = free_evidence(evidence, np.full(2, 0.5), 400, rng)
    assert found.error < 0.1
    assert found.value == pytest.approx(exact, abs=4 * found.error)


def test_real_games_get_the_risks_of_sequential_imputation(shared):
    games = pd.read_csv(shared / "tom" / "data" / "matching_pennies_2019.csv")
    evidence = fit_games(games).rename(columns={"opponent": "game"})  # spares the tests of each
    social, other = (each.families["T"] for each in compare_models(evidence).conditions)
    assert social.omnibus_risk < 1e-4
    assert other.omnibus_risk == pytest.approx(0.32, abs=0.03)


def test_too_few_people_are_told_how_many_it_takes(whichside, saved):
    def said(people):
        certain = 5 * following("RL", people)
        return words(whichside("tom", "compare", saved(evidence_table(certain))))

    assert "could not have settled whether most people mentalize, which takes at least 5" in said(4)
    assert "favoured non-mentalizing" in said(5)


def test_a_verdict_between_conditions_must_survive_a_flatter_prior():
    families = partitions(PAPER_MODELS)["T"]
    first = following("RL", 12)
    leaning = np.vstack(
        [following("RL", 8), following("RL", 4) / 2 + following("1-ToM", 4) * 0.775]
    )
    assert between_conditions(first, first, families, Method()).is_settled
    mixed = between_conditions(first, leaning, families, Method())
    assert mixed.protected_exceedance[0] > 0.99
    assert not mixed.is_settled


def test_an_even_split_seldom_gets_a_verdict():
    cells = tally(tom_compare.judge, tom_compare.TRUTHS[1:2], studies=10)
    assert len(cells) == 4
    assert sum(cell.happened for cell in cells) <= 0.07 * 40


def test_a_large_group_is_shared_evenly_between_models_that_fit_alike():
    evidence = np.tile([0.0, 0.0] + [-20.0] * 12, (300, 1))
    found = select(evidence, PAPER_MODELS, Method()).frequencies
    assert found.exceedance[:2] == pytest.approx([0.5, 0.5], abs=0.04)


def test_noise_is_seldom_taken_for_mentalizing():
    family_of = np.array([family == "T+" for family in partitions(PAPER_MODELS)["T"]], np.int64)
    prior = Method().prior_counts(family_of)
    alarms = sum(
        sample_frequencies(noise, prior, family_of, 4000, seed=0).exceedance[1] > 0.95
        for noise in np.random.default_rng(0).normal(0, 1.5, (100, 26, 14))
    )
    assert alarms <= 5


def test_coin_flippers_are_not_taken_for_mentalizers():
    games = simulate_study({"c": make_agent("Nash")}, participants=12)
    models = ["1-ToM", "2-ToM", "3-ToM", "RL", "Nash"]
    (result,) = compare_models(fit_games(games, models=models)).conditions
    assert result.models.names[result.models.leader] == "Nash"
    assert result.families["T"].names[result.families["T"].leader] == "T-"


def test_guessing_in_short_games_is_not_taken_for_mentalizing(whichside, saved):
    guessers = {"c": make_agent("RB", p_one=0.5)}
    games = simulate_study(
        guessers, [make_agent("0-ToM"), make_agent("1-ToM")], participants=100, trials=8
    )
    path = saved(fit_games(games, models=["3-ToM", "RL", "Nash"]))
    (misled,) = whichside("tom", "compare", path, "--json", "--no-coin").json["conditions"]
    assert by_name(misled["families"])["T+"] > 0.95
    (result,) = whichside("tom", "compare", path, "--json").json["conditions"]
    assert by_name(result["families"])["T+"] < 0.05
    assert by_name(misled["models"])["3-ToM"] > 0.95
    assert list(by_name(result["models"])) == ["3-ToM", "RL", "Nash"]
    assert by_name(result["models"], "pxp")["Nash"] > 0.95
    assert by_name(result["models"])["3-ToM"] < 0.05
    assert "favoured Nash, which chooses at random" in words(whichside("tom", "compare", path))


def test_the_coin_stays_out_of_evidence_on_another_scale():
    table = evidence_table(following("2-ToM") - 100).assign(n_trials=60)
    comparison = compare_models(table)
    models = comparison.conditions[0].models
    assert not comparison.evidence.has_coin
    assert models.names[models.leader] == "2-ToM"


def test_a_simulated_study_is_recovered(whichside, study_evidence, saved, tmp_path):
    run = whichside("tom", "compare", saved(study_evidence), "--json", "--figures", tmp_path)
    social, other = run.json["conditions"]
    assert (social["condition"], other["condition"]) == ("social", "non-social")
    assert min(by_name(social["models"], "pxp")["2-ToM"], by_name(other["models"])["RL"]) > 0.95
    assert min(by_name(social["families"])["T+"], by_name(other["families"])["T-"]) > 0.95
    assert (social["winning_family"], other["winning_family"]) == ("T+B+", "T-B-")
    assert list(by_name(social["within_winning_family"])) == ["1-ToM", "2-ToM", "3-ToM"]
    assert sum(by_name(social["models"], "frequency").values()) == pytest.approx(1)
    tests = run.json["between_conditions"]
    assert [test["factor"] for test in tests] == ["condition"] * 5 + ["opponent"] * 12
    assert all((test["ep_same"] > 0.5) == (test["factor"] == "opponent") for test in tests)
    assert (tmp_path / "tom_models.svg").exists()


def test_row_order_and_jobs_change_nothing(whichside, saved):
    noise = np.random.default_rng(1).normal(-40, 2, (2, 6, 14))
    table = pd.concat([evidence_table(noise[0], "a"), evidence_table(noise[1], "b")])
    shuffled = saved(table.sample(frac=1, random_state=0), "shuffled.csv")
    one = whichside("tom", "compare", saved(table), "--json", "--jobs", 1).json
    assert one == whichside("tom", "compare", shuffled, "--json", "--jobs", 2).json


def test_noise_gets_no_verdict_and_the_paper_preset_a_caution(whichside, saved):
    path = saved(evidence_table(np.random.default_rng(2).normal(-40, 1.5, (26, 14))))
    assert "did not settle whether most people mentalize" in words(
        whichside("tom", "compare", path)
    )
    paper = whichside("tom", "compare", path, "--preset", "paper", "--json").json
    assert (paper["ranked_by"], paper["method"], paper["prior"]) == (
        "free_energy",
        "iteration",
        "2014",
    )
    assert "pure noise" in paper["notes"][0]


def test_groups_and_conditions_of_different_people_are_compared(whichside, saved):
    parts = [
        evidence_table(following(model), first=10 * at).assign(group=f"g{at}")
        for at, model in enumerate(["1-ToM", "1-ToM", "RL"])
    ]
    tests = whichside("tom", "compare", saved(pd.concat(parts)), "--json").json["between_groups"]
    assert [round(test["p_same"]) for test in tests] == [1, 0, 0]
    apart = pd.concat([parts[0], parts[2].assign(condition="d")]).drop(columns="group")
    assert "c, d  " in whichside("tom", "compare", saved(apart)).stdout.split("Between groups")[1]


def test_a_labs_own_models_are_compared_without_families(whichside, saved):
    table = evidence_table(np.tile([-30.0, -35.0], (8, 1)), models=["mine", "RL"])
    result = whichside("tom", "compare", saved(table.drop(columns="free_energy")), "--json").json
    assert by_name(result["conditions"][0]["models"])["mine"] > 0.99
    assert result["conditions"][0]["families"] == []
    assert "none is known for mine" in result["notes"][-1]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.assign(log_evidence=-table["log_evidence"]), "cannot be positive"),
        (lambda table: table.drop(3), "P0, c, RB lacks 3-ToM"),
        (lambda table: pd.concat([table, table[:1]]), "repeat a model"),
        (lambda table: table.assign(log_evidence=None), "--rank-by free_energy"),
        (lambda table: table.assign(log_evidence=table["log_evidence"][1:]), "row 2"),
        (lambda table: table.assign(stake=[1] * 14 + [2] * 14), "stake 1 and 2"),
        (lambda table: table[table["model"] == "RL"], "2 to 40 models"),
    ],
)
def test_evidence_that_would_mislead_is_refused(whichside, saved, spoil, message):
    run = whichside("tom", "compare", saved(spoil(evidence_table(following("RL", 2)))))
    assert run.exit_code == 2
    assert message in run.stderr
