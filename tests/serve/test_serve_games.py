"""Hide-and-seek over HTTP, as its page plays it."""

import json
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from participants import Player, eventually, lab_client, make_link, rows_of, write_settings

from whichside.errors import InputError
from whichside.study.copies import keep_files, refresh_files
from whichside.study.excluding import exclude
from whichside.study.games import games_table, store_games
from whichside.study.store import Study
from whichside.web.site import service_app


def stored_opponent_choice(study, step):
    with closing(sqlite3.connect(study / "study.sqlite")) as db:
        (hidden,) = db.execute("SELECT hidden FROM steps WHERE number = ?", (step,)).fetchone()
    return json.loads(hidden)["opponent_choice"]


def test_a_whole_session_of_480_trials_reaches_the_games_table_and_tom_fit(
    lab, study, whichside, tmp_path
):
    write_settings(study)
    player = Player(make_link(lab, "hide-and-seek", "007"))
    told = player.play_to("debriefing")["shown"]

    eventually(lambda: len(rows_of(study / "games.csv")) == 480)
    games = pd.read_csv(study / "games.csv", dtype={"participant": str})
    sizes = games.groupby(["participant", "condition", "opponent", "role"]).trial.agg(list)
    assert [trials == list(range(1, 61)) for trials in sizes] == [True] * 8
    wins = (games.choice == games.opponent_choice).sum()
    assert (told["n_correct"], told["payment"]) == (wins, pytest.approx(5 + wins / 100))

    fit = whichside("tom", "fit", study, "--out", tmp_path / "evidence.csv", "--jobs", 1)
    assert fit.exit_code == 0, fit.stderr
    evidence = rows_of(tmp_path / "evidence.csv")
    assert len(evidence) == 8 * 14 and {row["participant"] for row in evidence} == {"007"}


def test_the_opponent_has_chosen_before_the_trial_and_the_page_learns_it_only_after(lab, study):
    player = Player(make_link(lab, "hide-and-seek"))
    while player.state["kind"] != "questions":
        sent = json.dumps(player.state["shown"])
        assert not any(word in sent for word in ("ToM", "RB", "opponent", "draw", "p_one"))
        if player.state["kind"] == "trial":
            fixed = stored_opponent_choice(study, player.state["step"])
            assert player.answer()["outcome"]["opponent_choice"] == fixed
        else:
            player.answer()


def test_a_repeated_answer_counts_once_and_an_early_or_bad_one_not_at_all(lab, study):
    player = Player(make_link(lab, "hide-and-seek"))
    step = player.play_to("trial")["step"]
    assert player.post(step + 1, {"choice": 0, "rt_ms": 300}).status_code == 409
    for bad in ({"choice": 2, "rt_ms": 1}, {"choice": 1}, {"choice": 1, "rt_ms": -1}, [1]):
        assert player.post(step, bad).status_code == 400
    first = player.answer(choice=0, rt_ms=321)
    assert player.post(step, {"choice": 1, "rt_ms": 999}).json() == first
    player.answer(choice=None, rt_ms=None)

    with Study.open(study) as store:
        games = games_table(store)[["trial", "choice", "rt_ms"]].fillna(-1)
    assert games.to_numpy().tolist() == [[1, 0, 321], [2, -1, -1]]


def test_a_participant_cannot_add_columns_to_the_labs_table(lab):
    player = Player(make_link(lab, "hide-and-seek"))
    step = player.play_to("questions")["step"]
    assert player.post(step, {"replies": {"strategy": "none", "bonus": "9"}}).status_code == 400
    assert player.answer(replies={"strategy": "none"})["kind"] == "debriefing"


def test_a_withdrawal_tells_the_lab_alone_what_is_left_to_remove(lab, study, whichside, caplog):
    video = study.parent / "videos" / "Q17_FB_left.mp4"
    video.parent.mkdir()
    video.write_text("filmed by the lab")
    pattern = ("--pattern", "{participant}_{task}_{target_side}")
    assert whichside("code", video.parent, "--study", study, *pattern, "--jobs", 1).exit_code == 0
    noted, blocked = (Player(make_link(lab, "hide-and-seek", name)) for name in ("Q17", "Q18"))
    for player in (noted, blocked):
        player.answer()
    (study / "notes.txt").write_text("Q17 came late")

    def withdraw(player):
        told = player.http.post(f"/play/{player.key}/withdraw").raise_for_status()
        assert study.name not in told.text
        return told.json()["complete"], [due["payment"] for due in told.json()["payments"]]

    assert withdraw(noted) == (False, [5])
    assert str(video) in caplog.text and str(study / "notes.txt") in caplog.text
    assert ".erasing" not in caplog.text

    (study / "games.csv").mkdir()  # cannot be replaced, like a file that a spreadsheet holds open
    with Study.open(study) as store:
        keep_files(store, "games.csv")
    assert withdraw(blocked) == (False, [5])
    assert "Q18 is gone from the tables, but traces remain" in caplog.text


def test_a_withdrawal_that_a_crash_cut_short_is_finished_at_the_next_start(
    lab, serve_app, study, monkeypatch
):
    player = Player(make_link(lab, "hide-and-seek", "Zebedee"))
    player.play_to("debriefing")
    eventually(lambda: [row for row in rows_of(study / "runs.csv") if row["finished"]])
    with monkeypatch.context() as crashing:
        crashing.setattr("whichside.study.withdrawal.erasing.delete_derived", None)
        assert player.http.post(f"/play/{player.key}/withdraw").status_code == 500
    assert "Zebedee" in (study / "games.csv").read_text()

    restarted = serve_app(lambda access: service_app(study, access))
    assert rows_of(study / "games.csv") == rows_of(study / "runs.csv") == []
    assert [path for path in study.glob("recordings/**/*") if path.is_file()] == []
    with lab_client(restarted.link()) as again:
        assert again.post(f"/play/{player.key}/withdraw").status_code == 410
        assert again.post(f"/play/{player.key[::-1]}/withdraw").status_code == 404


def test_a_session_keeps_the_settings_it_began_with(lab, study):
    early, late = (Player(make_link(lab, "hide-and-seek")) for _ in range(2))
    early.answer()
    write_settings(study, hide_and_seek={"trials": 7})
    assert [player.play_to("trial")["shown"]["n_trials"] for player in (early, late)] == [4, 7]


def test_cells_are_dealt_at_consent_and_an_excluded_participants_is_dealt_again(lab, study):
    links = [make_link(lab, "hide-and-seek") for _ in range(4)]
    first, second = (Player(link) for link in (links[0], links[2]))
    assert [p.answer()["shown"]["framing"] for p in (first, second)] == ["hide-and-seek", "casino"]
    second.play_to("total")
    with Study.open(study) as store:
        exclude(store, "P003", "did not follow the instructions")
        with pytest.raises(InputError, match="no games"):
            games_table(store)
    assert Player(links[3]).answer()["shown"]["framing"] == "casino"


def test_a_killed_server_resumes_at_the_same_trial_against_the_same_choice(start_command, study):
    server = start_command("serve", study, "--port", 0)
    with lab_client(server.link) as lab:
        link = make_link(lab, "hide-and-seek")
    player = Player(link)
    player.play_to("trial")
    before = [player.answer(), player.answer()][-1]
    fixed = stored_opponent_choice(study, before["step"])
    server.kill()

    start_command("serve", study, "--port", server.port)
    player = Player(link)
    assert player.state == before
    assert player.answer()["outcome"]["opponent_choice"] == fixed
    player.play_to("debriefing")
    eventually(lambda: len(rows_of(study / "games.csv")) == 2 * 4 * 4)


def test_a_stored_games_table_comes_back_and_replaces_the_last(tmp_path):
    def table(participant):
        labels = {"participant": participant, "condition": "social", "opponent": "RB"}
        choices = {"choice": [1, None, 0], "opponent_choice": [0, None, 0]}
        return pd.DataFrame(labels | {"trial": [1, 2, 3], "role": "seeker", "group": "A"} | choices)

    with Study.open(tmp_path, create=True) as store:
        store_games(store, table("old"))
        store_games(store, table("007"))
        found = games_table(store)
        refresh_files(store)
    pd.testing.assert_frame_equal(found[table("007").columns], table("007"))
    assert [row["choice"] for row in rows_of(tmp_path / "games.csv")] == ["1", "", "0"]


def test_a_labs_own_games_file_is_left_alone_in_a_study_without_games(tmp_path):
    (tmp_path / "games.csv").write_text("the lab's own")
    with Study.open(tmp_path, create=True) as store:
        refresh_files(store)
    assert (tmp_path / "games.csv").read_text() == "the lab's own"
