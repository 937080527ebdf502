"""The stats commands on a study, and on studies too small for the paper's models."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from glmm.glmm_data import saved, words
from merge.conftest import Lab

from whichside.api import models as api
from whichside.modelling import fit_glmm
from whichside.study.store import Study

SAMPLE = "belief_tracking_reconstructed.csv"


@pytest.fixture
def lab(tmp_path, whichside):
    """Twelve participants. The first one's clips are doubtful."""
    lab, rng = Lab(tmp_path / "my lab", whichside), np.random.default_rng(0)
    trials, choices = ["clip,participant,task,target_side"], ["participant,task,choice"]
    for number, task in product(range(12), ("TB", "FB")):
        clip, look = f"P{number}_{task}.mp4", rng.choice(["image_left", "image_right"])
        lab.film(clip, look if number else "doubtful")
        trials.append(f"{clip},P{number},{task},left")
        choices.append(f"P{number},{task},{rng.choice(['left', 'right'])}")
    lab.code("--not-mirrored", trials="\n".join(trials))
    lab.merge("\n".join(choices))
    return lab


@pytest.mark.parametrize("command", ["tests", "glmm"])
def test_a_study_gives_its_responses_afresh_and_says_what_is_unsettled(lab, whichside, command):
    table = whichside("stats", command, lab.study / "responses.csv", "--json")
    study = whichside("stats", command, lab.study, "--json")
    assert {**study.json, "data": ""} == {**table.json, "data": ""}
    assert "missing in 2 clips (awaiting review)" in study.stderr
    assert f"whichside review '{lab.study}' --coder NAME" in study.stderr

    lab.run("exclude", "P0", "--reason", "asleep")
    (lab.study / "responses.csv").write_text("stale")
    settled = whichside("stats", command, lab.study, "--json")
    assert settled.json != study.json
    assert "provisional" not in settled.stderr


def test_a_studys_notice_heads_its_models(lab, whichside):
    with Study.open(lab.study) as study:
        study.settings.notice = "Synthetic data."
    assert "Caution: Synthetic data." in whichside("stats", "glmm", lab.study).stdout


def test_python_takes_a_study_a_path_or_a_frame(lab):
    formula, path = "on_target ~ task + (1 | participant)", lab.study / "responses.csv"
    with Study.open(lab.study) as study:
        fits = [api.fit_glmm(formula, data) for data in (study, lab.study, path, pd.read_csv(path))]
    assert [fit.logLik for fit in fits] == pytest.approx([fits[0].logLik] * 4)
    assert api.fit_glmm(data=lab.study).headline.keys() == {"task", "measure", "task:measure"}


def test_a_runaway_maximal_model_leaves_the_parsimonious_answer(whichside, samples, tmp_path):
    data = pd.read_csv(samples / SAMPLE)
    in_fb = data["task"] == "FB"
    data.loc[in_fb, "on_target"] = data["participant"].factorize()[0][in_fb] % 2
    text = words(whichside("stats", "glmm", saved(data, tmp_path)).stdout)
    before, maximal = text.split("Maximal model")
    assert "No test of maximal: it did not converge." in before
    assert "the interaction of task and measure" in before
    assert "SDs ran away" in maximal
    assert "AIC" not in maximal


def test_a_study_that_supports_no_slope_gets_the_simple_model(whichside, samples, tmp_path):
    data = pd.read_csv(samples / SAMPLE).query("task in ['TB', 'CL']")
    is_gaze = data["measure"] == "gaze"
    data.loc[is_gaze, "on_target"] = data["participant"].factorize()[0][is_gaze] % 2
    path = saved(data, tmp_path)
    run = whichside("stats", "glmm", path, "--preset", "paper", "--json")
    simple = fit_glmm("on_target ~ task * measure + (1 | participant)", data)
    assert not run.json["models"]["parsimonious"]["converged"]
    assert (run.json["formula"], run.json["converged"]) == (simple.formula, True)
    assert run.json["logLik"] == pytest.approx(simple.logLik)
    assert [row["df"] for row in run.json["anova"]] == [None, 1]
    assert "parsimonious model did not converge" in run.stderr
    text = words(whichside("stats", "glmm", path, "--preset", "paper").stdout)
    assert "parsimonious model did not converge" in text
    assert "the interaction of task and measure" in text
    options = ["--preset", "paper", "--sizes", 20, "--simulations", 10, "--json"]
    power = whichside("stats", "power", path, *options)
    assert power.json["formula"] == simple.formula
