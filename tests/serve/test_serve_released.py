"""A study from the released format goes on being served."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from participants import Player, eventually, post_clip, rows_of

FORMAT_1 = Path(__file__).parents[1] / "core" / "released" / "1"
# Its one session, put back to where the second game's first trial has just been answered.
REWIND = """
UPDATE runs SET position = 8, n_asked = 3, finished = NULL;
UPDATE steps SET answer = NULL, outcome = NULL WHERE number >= 8;
DELETE FROM game_trials WHERE game > '2' OR (game = '2' AND trial = 2);
"""


@pytest.fixture
def study(tmp_path):
    folder = tmp_path / "study"
    folder.mkdir()
    shutil.copy(FORMAT_1 / "gaze.csv", folder)
    with closing(sqlite3.connect(folder / "study.sqlite")) as db:
        db.executescript((FORMAT_1 / "study.sql").read_text(encoding="utf-8") + REWIND)
    return folder


def test_a_session_under_way_goes_on_and_a_posted_clip_keeps_its_id(lab, access, study):
    assert post_clip(lab, b"video", participant="X1").json()["id"] == "85459674e34af30899d1f7e1"
    eventually(lambda: "X1" in {row["participant"] for row in rows_of(study / "gaze.csv")})

    player = Player(f"{access.local_origin}/play/fa2d2edbe8bd33cd90c2309a9cc16de8")
    assert player.post(7, {"choice": 0, "rt_ms": 300}).json() == player.state
    assert player.play_to("debriefing")["shown"]["n_asked"] == 16
    eventually(lambda: len(rows_of(study / "games.csv")) == 16)
