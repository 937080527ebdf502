import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp

from whichside.api import games as api
from whichside.errors import InputError
from whichside.modelling import fit_games
from whichside.modelling.tom import make_agent, simulate_study
from whichside.modelling.tom.games import read_games
from whichside.modelling.tom.models import PAPER_MODELS, model_named
from whichside.modelling.tom.running import Replay

QUICK = ["1-ToM", "2-BSL", "RL"]


@pytest.fixture
def one_game(few_games):
    return few_games.iloc[:20].astype(object)


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_fits_match_the_toolbox(reference, preset):
    data = reference("fits")
    columns = ("role", "choice", "opponent_choice")
    games = pd.concat(
        pd.DataFrame({key: game[key] for key in columns}).assign(
            participant=name, condition="c", opponent="o", trial=range(60)
        )
        for name, game in data["games"].items()
    )
    # The default bounds the influence models, which the toolbox does not. It tells in two games.
    bound_tells = {("3", "1-Inf"), ("4", "1-Inf"), ("3", "1-Inf-free"), ("4", "1-Inf-free")}
    fits = [
        fit
        for fit in data["fits"]
        if preset == "paper" or (fit["game"], fit["model"]) not in bound_tells
    ]
    names = [fit["model"] for fit in fits]
    evidence = fit_games(games, models=names, stake=1, preset=preset)
    evidence = evidence.set_index(["participant", "model"])
    replays = {game.participant: game for game in read_games(games)}
    for fit in fits:
        model, game = model_named(fit["model"]).as_printed(), replays[fit["game"]]
        row = evidence.loc[fit["game"], model.name]
        nested = model.name in ("1-ToM", "2-ToM", "3-ToM")
        replay = Replay(model, game.own, game.other, game.signs, 1)
        at_their_mean = replay.log_likelihoods(np.array([fit["mean"]]))[0]
        assert at_their_mean == pytest.approx(fit["log_likelihood"], abs=1e-4 if nested else 1e-7)
        sampled = len(model.parameters) > 3
        exact = fit["derived_log_evidence"]
        assert row["log_evidence"] == pytest.approx(exact, abs=0.2 if sampled else 0.05)
        if not fit.get("rounding_sensitive"):
            assert row["free_energy"] == pytest.approx(fit["F"], abs=0.02 if nested else 1e-3)
            for ending, key in (("_laplace", "mean"), ("_laplace_sd", "sd")):
                found = [row[name + ending] for name in model.parameters]
                assert found == pytest.approx(fit[key], abs=0.15 if nested else 1e-3)


@pytest.mark.parametrize("name", ["0-ToM", "RL", "WSLS", "Nash", "HGF", "2-Inf"])
def test_evidence_and_estimates_match_draws_from_the_prior(one_game, name):
    model, (game,) = model_named(name), read_games(one_game)
    points = np.random.default_rng(0).normal(model.prior_mean, 1, (100_000, len(model.parameters)))
    log_likelihood = Replay(model, game.own, game.other, game.signs, 2).log_likelihoods(points)
    weights = np.exp(log_likelihood - logsumexp(log_likelihood))
    row = fit_games(one_game, models=[name]).iloc[0]
    assert row["log_evidence"] == pytest.approx(logsumexp(log_likelihood) - np.log(1e5), abs=0.06)
    assert row[list(model.parameters)].tolist() == pytest.approx(weights @ points, abs=0.08)


def test_the_evidence_in_a_thicket_of_narrow_peaks_is_found():
    """Half lies far out in the prior. Sums over 2¹⁸ and 2¹⁹ points gave -39.5 and -39.7."""
    own = "100101010011010100101010101001010101011111100101011010101011"
    other = "000111010110110001111011110111110111101110001100000001100100"
    game = pd.DataFrame({"choice": list(own), "opponent_choice": list(other)})
    row = fit_games(game.assign(participant="P1", role="seeker"), models=["1-Inf"]).iloc[0]
    assert row["log_evidence"] == pytest.approx(-39.65, abs=0.2)


def test_the_stated_error_allows_for_peaks_that_the_draws_miss():
    """Two million draws gave -45.76. The draws' own standard error is 0.05."""
    own = "100111001001000110010011111011111010010010111000011011100111"
    other = "010101001110100111111011000011001010111111001010101001010000"
    game = pd.DataFrame({"choice": list(own), "opponent_choice": list(other)})
    row = fit_games(game.assign(participant="P1", role="seeker"), models=["2-Inf"]).iloc[0]
    assert abs(row["log_evidence"] + 45.76) < 2 * row["evidence_error"] < 0.4


def test_a_long_game_recovers_its_parameters():
    truth = {"log_volatility": -1.5, "log_temperature": -0.8, "bias": -0.4}
    games = simulate_study(
        {"c": make_agent("0-ToM", **truth)}, [make_agent("RB")], participants=1, trials=2000, seed=0
    )
    row = fit_games(games, models=["0-ToM"]).iloc[0]
    assert row["log_evidence"] == pytest.approx(row["free_energy"], abs=0.2)
    for name, value in truth.items():  # the participant is scattered around it with an SD of 0.25
        assert row[name] == pytest.approx(value, abs=0.75)
        assert row[name] == pytest.approx(row[f"{name}_laplace"], abs=row[f"{name}_sd"])
        assert row[f"{name}_sd"] < 0.15


def test_swapping_the_options_changes_only_the_sign_of_the_bias(few_games):
    games = few_games[few_games["participant"] == "S01"]
    swapped = games.assign(choice=1 - games["choice"], opponent_choice=1 - games["opponent_choice"])
    one, other = (fit_games(table) for table in (games, swapped))
    assert list(one["model"][:14]) == list(PAPER_MODELS)
    assert one["log_evidence"].equals(other["log_evidence"])
    assert one["bias"].equals(-other["bias"])
    assert (one["free_energy"] - other["free_energy"]).abs().median() < 1e-4


def test_swapping_the_options_leaves_the_mentalizing_models_free_energy_alone(study_games):
    swapped = study_games.copy()
    swapped[["choice", "opponent_choice"]] = 1 - swapped[["choice", "opponent_choice"]]
    models = ["1-ToM", "2-ToM", "3-ToM", "1-Inf", "2-Inf"]
    one, other = (fit_games(games, models=models, exact=False) for games in (study_games, swapped))
    assert one["free_energy"].equals(other["free_energy"])
    assert one["bias_laplace"].equals(-other["bias_laplace"])


def test_row_order_jobs_and_file_form_change_nothing(whichside, few_games, saved, tmp_path):
    shuffled = few_games.sample(frac=1, random_state=0).rename(columns=str.upper)
    shuffled["ROLE"] = "Seeker"
    shuffled.iloc[0, 1] = shuffled.iloc[0, 1].title()
    shuffled.loc[25, "OPPONENT"] = "0tom."
    outputs = []
    for jobs, path in ((1, saved(few_games)), (2, saved(shuffled, "other.csv", sep=";"))):
        out = tmp_path / f"evidence{jobs}.csv"
        run = whichside("tom", "fit", path, "--out", out, "--jobs", jobs, "--models", "1tom,1-Inf")
        assert run.exit_code == 0, run.stderr
        assert "whichside tom compare" in run.stderr
        outputs.append(out.read_text())
    assert outputs[0] == outputs[1]
    assert outputs[0].startswith("participant,condition,opponent,model,log_evidence,free_energy,")
    in_python = fit_games(pd.read_csv(saved(few_games)), models=["1-ToM", "1-Inf"])
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "evidence1.csv"), in_python)


def test_a_row_left_out_is_a_missed_trial(one_game):
    emptied = one_game.copy()
    emptied.loc[5, "choice"] = None
    one, other = (fit_games(games, models=QUICK) for games in (emptied, one_game.drop(5)))
    pd.testing.assert_frame_equal(one, other)
    assert set(one["n_trials"]) == {one_game["choice"].count() - 1}


def test_a_hider_is_a_seeker_of_the_other_option(one_game):
    hiding = one_game.assign(role="hider", opponent_choice=1 - one_game["opponent_choice"])
    one, other = (fit_games(games)["log_evidence"].tolist() for games in (one_game, hiding))
    assert one == pytest.approx(other, abs=0.1)


def test_repeated_games_of_unequal_length_stay_apart(one_game):
    empty = one_game[:4].assign(game=3, choice=None)
    games = pd.concat([one_game.assign(game=1), one_game[:7].assign(game=2), empty])
    evidence = fit_games(games.assign(participant=7))
    assert set(evidence["participant"]) == {7}
    assert evidence.groupby("game")["n_trials"].first().to_dict() == {1: 20, 2: 7, 3: 0}
    unanswered = evidence[evidence["game"] == 3]
    assert unanswered["log_evidence"].tolist() == pytest.approx([0] * 14, abs=0.03)


def test_beliefs_are_those_held_before_each_trial(whichside, few_games, saved, tmp_path):
    games = few_games.iloc[:40].drop(3)
    options = ("--out", tmp_path / "e.csv", "--beliefs", tmp_path / "b.csv", "--laplace-only")
    assert whichside("tom", "fit", saved(games), *options, "--models", "2-ToM,RL").exit_code == 0
    evidence, beliefs = pd.read_csv(tmp_path / "e.csv"), pd.read_csv(tmp_path / "b.csv")
    assert len(beliefs) == 2 * 39
    chosen = beliefs["p_choice"].where(beliefs["choice"] == 1, 1 - beliefs["p_choice"])
    beliefs["log_p"] = np.log(chosen).where(beliefs["choice"].notna())
    totals = beliefs.groupby(["opponent", "model"])["log_p"].sum()
    for row in evidence.itertuples():
        assert totals[row.opponent, row.model] == pytest.approx(row.log_likelihood)
    tom = beliefs[beliefs["model"] == "2-ToM"]
    assert tom[["p_opponent_choice", "p_level0"]].iloc[0].tolist() == pytest.approx([0.5, 0.5])
    assert (tom["p_level0"] + tom["p_level1"]).tolist() == pytest.approx([1] * 39)
    assert tom["p_level0"].std() > 0.001


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("choice", 2, "choice as 0 or 1"),
        ("opponent_choice", "left", "cannot be read"),
        ("trial", 1, "repeat a trial"),
        ("trial", 2.5, "whole number"),
        ("trial", 10**9, "up to 10,000"),
        ("role", "player", "'seeker' or 'hider'"),
        ("participant", None, "needs its participant"),
        ("rt_ms", -1, "negative"),
    ],
)
def test_a_bad_cell_is_named(whichside, one_game, saved, tmp_path, column, value, message):
    one_game.loc[4, column] = value
    run = whichside("tom", "fit", saved(one_game), "--out", tmp_path / "e.csv")
    assert run.exit_code == 2
    assert message in run.stderr
    assert "row 6" in run.stderr or value == 10**9
    assert not (tmp_path / "e.csv").exists()


def test_unusable_tables_are_refused(one_game):
    for table, message in (
        (one_game.drop(columns="role"), "no column role"),
        (one_game.assign(participant=["s01"] + ["S01"] * 19), "'s01' and 'S01'"),
        (one_game[:0], "holds no games"),
        (one_game.assign(choice=None), "No trial has"),
        (one_game.assign(group=["a", "b"] * 10), "one group"),
    ):
        with pytest.raises(InputError, match=message):
            fit_games(table)


def test_roles_may_swap_within_a_game(whichside, saved):
    # A player who always takes the option that would just have won.
    other = np.random.default_rng(0).integers(2, size=40)
    seeking = np.arange(40) // 10 % 2 == 0
    choice = np.where(seeking, np.roll(other, 1), 1 - np.roll(other, 1))
    role = np.where(seeking, "seeker", "hider")
    games = pd.DataFrame(
        {"participant": "p", "role": role, "choice": choice, "opponent_choice": other}
    )
    told, untold = (
        fit_games(table, models=["0-ToM", "Nash"])["log_evidence"]
        for table in (games, games.assign(role="seeker"))
    )
    assert told[0] > told[1] + 10 > untold[0] + 8
    result = whichside("tom", "analyse", saved(games), "--no-models", "--json").json
    wins = ((choice == other) == seeking).sum()
    assert result["means"]["earnings"][0]["mean"] == 2 * wins - 40
    assert result["means"]["opponent_lag1"][0]["mean"] > 1


def test_a_labs_own_columns_give_the_same_fits(whichside, few_games, saved, tmp_path):
    theirs = few_games.rename(columns={"participant": "Subject"}).drop(columns="trial")
    theirs["role"] = "matcher"
    options = ["--column", "Subject=participant", "--value", "role:matcher=seeker"]
    options += ["--where", "condition=social", "--models", "RL,WSLS", "--out", tmp_path / "e.csv"]
    assert whichside("tom", "fit", saved(theirs), *options).exit_code == 0
    social = few_games[few_games["condition"] == "social"].drop(columns="condition")
    expected = api.fit_games(saved(social, "social.csv"), models=["RL", "WSLS"])
    found = pd.read_csv(tmp_path / "e.csv")
    assert found["log_evidence"].tolist() == pytest.approx(expected["log_evidence"].tolist())
    evidence = saved(found.drop(columns="condition").rename(columns={"model": "learner"}))
    run = whichside("tom", "compare", evidence, "--column", "learner=model", "--json")
    assert run.json["conditions"][0]["n"] == 3


def test_the_games_are_never_overwritten(whichside, one_game, saved):
    path = saved(one_game)
    before = path.read_bytes()
    assert whichside("tom", "fit", path, "--out", path, "--overwrite").exit_code == 2
    assert path.read_bytes() == before
