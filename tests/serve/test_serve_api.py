"""The HTTP API, the overview, and what each kind of key opens."""

import re
import signal
import subprocess
import sys

import httpx
import pytest
from participants import (
    Player,
    api_key,
    eventually,
    lab_client,
    make_link,
    post_clip,
    rows_of,
    write_settings,
)

from samples.make import Look, Scene, write_clip
from whichside.web.service import intake
from whichside.web.site import service_app


@pytest.fixture
def stranger(access):
    with httpx.Client(base_url=access.local_origin, trust_env=False, timeout=60) as client:
        yield client


def test_a_posted_clip_is_coded_read_back_and_merged(lab, stranger, study, samples):
    truth = next(row for row in rows_of(samples / "truth.csv") if row["clip"] == "P01_FB.mp4")
    side = {"image_right": "left", "image_left": "right"}[truth["look"]]
    clip = (samples / "videos" / "P01_FB.mp4").read_bytes()
    fields = {"target_side": side, "choice": side, "certainty": 3}
    stranger.headers["Authorization"] = f"Bearer {api_key(lab)}"

    posted = post_clip(stranger, clip, **fields)
    assert (posted.status_code, posted.json()["status"]) == (201, "pending")
    code = stranger.get(posted.headers["location"], params={"wait": 60}).json()
    assert (code["status"], code["look"], code["screen_side"]) == ("auto", truth["look"], side)
    assert code["onset_ms"] == pytest.approx(float(truth["onset_ms"]), abs=70)

    assert post_clip(stranger, clip, **fields).json()["id"] == code["id"]
    assert post_clip(stranger, clip + b"other", **fields).status_code == 409
    eventually(lambda: [row["on_target"] for row in rows_of(study / "responses.csv")] == ["1"] * 2)
    assert lab.get("/files/responses.csv").text.startswith("participant,task,trial,measure")

    broken = post_clip(stranger, b"not a video", wait=60, trial="2").json()
    assert (broken["status"], broken["look"]) == ("unusable", None)


def test_a_trial_posted_with_a_fault_is_corrected_and_counts_once(lab, study, samples):
    clip = (samples / "videos" / "P01_FB.mp4").read_bytes()
    broken = post_clip(lab, clip[:500], wait=60, choice="right").json()
    assert broken["status"] == "unusable"
    refusal = post_clip(lab, clip).json()["error"]
    assert refusal["status"] == 409 and f"replaces={broken['id']}" in refusal["message"]
    assert post_clip(lab, clip, replaces="mistyped").status_code == 404
    assert post_clip(lab, clip, replaces=broken["id"], target_side=None).status_code == 400
    assert lab.get(f"/api/clips/{broken['id']}").status_code == 200

    unnumbered = post_clip(lab, clip, replaces=broken["id"]).json()
    fields = {"trial": "1", "choice": "left", "replaces": unnumbered["id"]}
    first, retry = (post_clip(lab, clip, wait=60, **fields).json() for _ in range(2))
    assert first == retry and first["status"] == "auto"
    assert lab.get(f"/api/clips/{broken['id']}").status_code == 404
    assert [path.stem for path in study.glob("recordings/posted-*/*")] == [first["id"]]
    expected = [("1", "choice", "left"), ("1", "gaze", first["screen_side"])]

    def responses():
        rows = rows_of(study / "responses.csv")
        return sorted((row["trial"], row["measure"], row["side"]) for row in rows)

    eventually(lambda: responses() == expected)


def test_the_api_says_when_a_look_is_no_choice_of_a_side(lab, study, tmp_path):
    """The other clips show where this participant's centre is."""
    scenes = [Scene((Look(400 + 100 * n, 14 * (-1) ** n),), length_ms=1400) for n in range(4)]
    scenes.append(Scene((Look(500, 0),), start_deg=14, length_ms=1400))
    codes = [
        post_clip(lab, write_clip(tmp_path / f"{n}.mp4", scene).read_bytes(), 60, trial=n).json()
        for n, scene in enumerate(scenes, start=1)
    ]
    codes = [lab.get(f"/api/clips/{code['id']}").json() for code in codes]
    assert [(code["screen_side"], code["no_response"]) for code in codes] == [
        *[("left", ""), ("right", "")] * 2,
        ("right", "returned to centre"),
    ]
    told = [code["no_response"] or code["screen_side"] for code in codes]
    eventually(lambda: [r["reason"] or r["side"] for r in rows_of(study / "responses.csv")] == told)


def test_bad_fields_are_refused_by_name_and_leave_nothing(lab, study):
    for fields, word in [
        ({"target_side": "up"}, "target_side"),
        ({"target_side": None}, "target_side"),
        ({"task": None}, "task"),
        ({"participant": "../x"}, "name"),
        ({"start_ms": 900, "end_ms": 300}, "start_ms"),
        ({"start_ms": "nan"}, "start_ms"),
        ({"choice": "left", "certainty": -999}, "certainty"),
        ({"choice": "left", "certainty": 999}, "certainty"),
        ({"certainty": 3}, "certainty needs a choice"),
        ({"mirored": "true"}, "mirored"),
    ]:
        refusal = post_clip(lab, b"video", **fields)
        assert refusal.status_code in (400, 422) and word in refusal.json()["error"]["message"]
    assert lab.get("/api/clips/none").status_code == 404
    assert [path for path in (study / "recordings").rglob("*") if path.is_file()] == []


def test_each_key_opens_only_its_own_doors(lab, stranger):
    own, other = (Player(make_link(lab, "hide-and-seek")) for _ in range(2))
    lab_pages = ["/", "/coder/", "/docs", "/openapi.json", "/files/gaze.csv"]
    assert [lab.get(path).status_code for path in lab_pages[:4]] == [200] * 4
    for key, api_status in [("", 401), (own.key, 401), (api_key(lab), 404)]:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        assert {stranger.get(path, headers=headers).status_code for path in lab_pages} == {401}
        assert stranger.post("/runs", headers=headers).status_code == 401
        assert stranger.get("/api/clips/none", headers=headers).status_code == api_status
    assert "set-cookie" not in stranger.get(f"/play/{own.key}").headers
    assert stranger.get(f"/play/clips/{own.key}/3").status_code == 405
    assert stranger.get(f"/play/{own.key[:-1]}").status_code == 404
    assert lab.get("/files/study.sqlite").status_code == 404
    own.answer()
    assert other.resume()["kind"] == "consent"

    old = {"Authorization": f"Bearer {api_key(lab)}"}
    lab.post("/key")
    assert stranger.get("/api/clips/none", headers=old).status_code == 401


def test_uploads_past_the_size_or_rate_are_refused(lab):
    player = Player(make_link(lab, "hide-and-seek"))
    assert player.upload(1, bytes(intake.MAX_PLAY_CLIP_BYTES + 1)).status_code == 413
    assert player.post(0, {"text": "x" * intake.MAX_ANSWER_BYTES}).status_code == 413
    statuses = [player.upload(1, b"x").status_code for _ in range(intake.PLAY_CLIPS_A_MINUTE)]
    refusal = player.upload(1, b"x")
    assert (set(statuses), refusal.status_code) == ({409}, 429)
    assert 0 < int(refusal.headers["retry-after"]) <= 60
    assert Player(make_link(lab, "hide-and-seek")).upload(1, b"x").status_code == 409


def test_the_overview_makes_links_and_says_what_is_wrong(lab, study):
    def make(**form):
        return lab.post("/runs", data={"experiment": "hide-and-seek"} | form, follow_redirects=True)

    assert re.findall(r"(P\d+),http", make(count=3).text) == ["P001", "P002", "P003"]
    assert "P002 already has a link" in make(participant="P002").text
    assert make(participant="<script>").status_code == 400

    link = make_link(lab, "hide-and-seek")
    write_settings(study, hide_and_seek={"trials": "<b>many"})
    assert "hide_and_seek.trials: Input should be a valid integer" in lab.get("/").text
    told = lab.post(f"{link}/resume")
    assert told.status_code == 409 and str(study) not in told.text


def test_links_use_the_public_address_behind_a_proxy(serve_app, study):
    access = serve_app(lambda access: service_app(study, access), public_url="https://lab.example")
    with lab_client(access.link()) as lab:
        origin, _, key = make_link(lab, "hide-and-seek").partition("/play/")
        as_by_proxy = {"Host": "lab.example", "Origin": "https://lab.example"}
        assert origin == "https://lab.example"
        assert lab.post(f"/play/{key}/resume", headers=as_by_proxy).json()["kind"] == "consent"


def test_a_file_in_the_studys_place_is_a_clear_error(whichside, tmp_path):
    (tmp_path / "notes.txt").write_text("")
    run = whichside("serve", tmp_path / "notes.txt", "--port", 0, "--no-browser")
    assert run.exit_code == 2 and "notes.txt" in run.stderr


SERVING = """
import asyncio, functools, sys
from whichside import serve

def start():
    serve(sys.argv[1], port=0, open_browser=False, announce=functools.partial(print, flush=True))

async def cell():
    start()
"""


@pytest.mark.parametrize("call", ["start()", "asyncio.new_event_loop().run_until_complete(cell())"])
def test_python_serves_a_study_until_it_is_interrupted(tmp_path, call):
    """The second is a notebook. Each has its own process, as the browser's loop runs in this."""
    command = [sys.executable, "-c", SERVING + call, tmp_path / "new"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with lab_client(server.stdout.readline().strip()) as lab:
                links = [make_link(lab, "cards")]
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0
    assert len(links) == 1 and (tmp_path / "new" / "experiments" / "settings.toml").is_file()
