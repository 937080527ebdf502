import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from whichside.api.games import simulate_games
from whichside.modelling.tom import simulate_study


def test_each_level_beats_the_one_below(whichside, tmp_path):
    options = ("--tournament", "--games", 400, "--json", "--figures", tmp_path)
    pairings = whichside("tom", "simulate", *options).json["pairings"]
    earnings = {(each["player"], each["opponent"]): each["earnings"] for each in pairings}
    # From an independent implementation; a mean of 400 games has a standard error of 0.4.
    expected = {("0-ToM", "RB"): 8.0, ("1-ToM", "0-ToM"): 8.5, ("2-ToM", "1-ToM"): 5.1}
    expected |= {("3-ToM", "2-ToM"): 2.9, ("0-ToM", "1-ToM"): -8.8, ("2-ToM", "2-ToM"): 0.0}
    assert {pair: earnings[pair] for pair in expected} == pytest.approx(expected, abs=1.5)
    assert (tmp_path / "tom_tournament.png").exists()


def test_a_pairing_writes_the_games_that_it_reports(whichside, tmp_path):
    words = ("tom", "simulate", "1-ToM", "0-ToM:bias=1", "--role", "hider", "--games", 300)
    run = whichside(*words, "--out", tmp_path / "games.csv", "--json", "--jobs", 2)
    games = pd.read_csv(tmp_path / "games.csv")
    points = np.where(games["choice"] != games["opponent_choice"], 1, -1)
    assert run.json["pairings"][0]["earnings"] == pytest.approx(points.sum() / 300)
    assert run.json == whichside(*words, "--json", "--jobs", 1).json
    assert run.json != whichside(*words, "--json", "--seed", 1).json
    assert "As hider against 0-ToM:bias=1" in whichside(*words, "--figures", tmp_path).stdout


def test_a_study_has_the_papers_design(whichside, tmp_path):
    assert whichside("tom", "simulate", "--out", tmp_path / "games.csv").exit_code == 0
    games = pd.read_csv(tmp_path / "games.csv")
    assert games.groupby(["participant", "condition", "opponent"]).size().tolist() == [60] * 208
    assert 0.002 < games["choice"].isna().mean() < 0.01
    assert games["choice"].isna().equals(games["opponent_choice"].isna())
    biased = games[games["opponent"] == "RB"]
    shares = biased.pivot_table("opponent_choice", "participant", "condition")
    assert (shares["social"] - shares["non-social"]).abs().mean() == pytest.approx(0.3, abs=0.05)
    assert shares["social"].mean() == pytest.approx(0.5, abs=0.04)


def test_python_simulates_what_the_command_does(whichside, tmp_path):
    whichside("tom", "simulate", "--out", tmp_path / "games.csv", "--participants", 2)
    written = pd.read_csv(tmp_path / "games.csv", dtype={"choice": "Int64"})["choice"]
    for function in (simulate_study, simulate_games):
        assert function(participants=2)["choice"].equals(written)


def test_real_games_are_replaced_only_on_request(whichside, tmp_path):
    (path := tmp_path / "games.csv").write_text("a lab's own")
    words = ("tom", "simulate", "--out", path, "--participants", 1)
    assert "is in the way" in whichside(*words).stderr
    assert path.read_text() == "a lab's own"
    assert whichside(*words, "--overwrite").exit_code == 0
    assert whichside(*words, "--seed", 1).exit_code == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "--out FILE"),
        (("1-ToM",), "a player and an opponent"),
        (("RL", "RB", "--participants", 3), "for a study only"),
        (("RL", "RB", "--games", 10**7), "limit is 20,000,000"),
        (("--out", "unwritten.csv", "--player", "2-ToM"), "social=2-ToM"),
    ],
)
def test_a_muddled_request_is_refused(whichside, words, message):
    run = whichside("tom", "simulate", *words)
    assert run.exit_code == 2
    assert message in run.stderr


def test_distinct_models_are_recovered_in_the_users_design(whichside, study_games, saved, tmp_path):
    design = study_games.replace({"opponent": {"2-ToM": "a friend"}}).assign(role="hider")
    words = ("tom", "recover", saved(design), "--models", "1-ToM,2-BSL,WSLS", "--players", 8)
    result = whichside(*words, "--json", "--jobs", 2).json
    assert np.trace(result["confusion_by_player"]) >= 22
    assert np.sum(result["confusion_by_game"], axis=1).tolist() == [32] * 3
    found = {(each["model"], each["parameter"]): each for each in result["parameters"]}
    assert found["WSLS", "log_inverse_temperature"]["r"] > 0.6
    assert np.mean([each["coverage"] for each in found.values()]) > 0.88
    assert result == whichside(*words, "--json", "--jobs", 1).json
    text = whichside(*words, "--laplace-only", "--figures", tmp_path).stdout
    assert "RB and a friend were reused" in " ".join(text.split())
    assert (tmp_path / "tom_confusion_by_player.svg").exists()


def test_only_the_first_run_compiles_and_it_says_so(tmp_path):
    command = [sys.executable, "-m", "whichside", "tom", "simulate", "2-ToM", "HGF", "--jobs", "1"]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    cold, cached = (
        subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert cold.stderr.count("Compiling") == 1
    assert "Compiling" not in cached.stderr
    assert cold.stdout == cached.stdout
