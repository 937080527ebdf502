"""Coder mode as a coder uses it: the real command, a real browser, and only the keyboard."""

import shutil

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect
from review.coder_pages import SMALL_WINDOW, press, settled, write_note
from review.review_studies import (
    LEFT,
    RIGHT,
    doubtful,
    gaze_rows,
    plant_study,
    stored_rows,
    sure,
    write_frames,
)

from whichside.study.store import Study
from whichside.study.withdrawal.erasing import withdraw

CODES = {
    "zebulon_falsebelief.mp4": doubtful(LEFT, "two faces"),
    "quentin_ignorance.mp4": doubtful(None, "cut off"),
    "yolanda_truebelief.mp4": doubtful(RIGHT, "borderline size"),
    "xiomara_controlround.mp4": sure(RIGHT, 1234.5),
}


@pytest.fixture
def folder(tmp_path, samples):
    (tmp_path / "videos").mkdir()
    for clip, sample in zip(CODES, ["P10_IG", "P08_CL", "P01_FB", "P01_TB"], strict=True):
        shutil.copy(samples / "videos" / f"{sample}.mp4", tmp_path / "videos" / clip)
    return plant_study(tmp_path, CODES, target_side="left")


def looks(folder, coder="Anna"):
    return [row["look"] for row in stored_rows(folder) if row["coder"] == coder]


def test_a_whole_review_by_keyboard(folder, start_command, visit):
    server = start_command("review", folder, "--coder", "Anna")
    page = visit(server.link)
    assert "token" not in page.url
    expect(page.locator("#count")).to_have_text("Clip 1 of 4")
    press(page, "[", "[", *"[" * 8, "]", ".", ".", "o", "c")
    write_note(page, "wears glasses, so look left")
    press(page, "ArrowLeft")
    expect(page.locator("#status")).to_have_text(
        "Saved: picture left at 400 ms, returned to centre"
    )
    (first,) = stored_rows(folder)
    assert (first["note"], first["saw_whole"]) == ("wears glasses, so look left", 0)
    row = gaze_rows(folder)[first["clip"]]
    assert [row[c] for c in ("status", "look", "onset_ms", "landing")] == [
        "human",
        LEFT,
        "400",
        "centre",
    ]

    press(page, "ArrowLeft", "z")
    expect(page.locator("#count")).to_have_text("Clip 2 of 4")
    press(page, "ArrowRight", "ArrowDown", "ArrowUp")
    expect(page.get_by_role("heading", name="All done")).to_be_visible()
    assert looks(folder) == [LEFT, LEFT, None, RIGHT, "none", "unusable"]
    assert sorted(row["status"] for row in gaze_rows(folder).values()) == ["human"] * 3 + [
        "unusable"
    ]


def test_a_reload_and_a_killed_server_lose_no_acknowledged_answer(folder, start_command, visit):
    server = start_command("review", folder, "--coder", "Anna")
    page = visit(server.link)
    press(page, "ArrowLeft", "w")
    page.reload()
    expect(page.locator("#count")).to_have_text("Clip 2 of 4")
    press(page, "ArrowRight")
    server.kill()
    press(page, "ArrowDown")
    expect(page.get_by_role("alertdialog")).to_be_visible()
    assert [(row["look"], row["saw_whole"]) for row in stored_rows(folder)] == [
        (LEFT, 0),
        (RIGHT, 1),
    ]

    again = start_command("review", folder, "--coder", "anna", "--port", server.port)
    assert httpx.get(server.link, trust_env=False, timeout=60).status_code == 401
    page.goto(again.link)
    expect(page.locator("#count")).to_have_text("Clip 3 of 4")
    press(page, "z")
    assert looks(folder) == [LEFT, RIGHT, None]


def test_a_held_key_or_a_double_click_answers_once(folder, sit_down):
    page = sit_down("coder=Anna")
    for _ in range(5):
        page.keyboard.down("ArrowLeft")
        settled(page)
    page.keyboard.up("ArrowLeft")
    page.get_by_role("button", name="No look").focus()
    for _ in range(3):
        page.keyboard.down("Enter")
        settled(page)
    page.get_by_role("button", name="Picture right").hover()
    for click_count in (1, 2):
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        settled(page)
    assert looks(folder) == [LEFT, "none", RIGHT]


def test_looking_closely(folder, sit_down):
    page = sit_down("coder=Anna")
    position, pace = page.locator("#position"), page.locator("#pace")
    picture = "document.getElementById('view').toDataURL()"
    expect(pace).to_have_text("Playing at full speed")
    expect(position).not_to_contain_text("Frame 1 of")
    press(page, "s", "s")
    expect(pace).to_have_text("Playing at quarter speed")

    width = page.locator("#timeline").bounding_box()["width"]
    page.locator("#timeline").click(position={"x": 14 + (width - 28) / 6, "y": 30})
    expect(position).to_contain_text("· 500 ms")
    press(page, "p", ",")
    expect(position).to_contain_text("· 467 ms")
    press(page, "]", "f")
    expect(pace).to_have_text("Flicking with frame 16")
    seen = set()
    for _ in range(1200):
        seen.add(page.evaluate(picture))
        if len(seen) > 1:
            break
        page.wait_for_timeout(50)
    assert len(seen) > 1

    press(page, "?", "ArrowLeft")
    expect(page.get_by_role("dialog")).to_contain_text("first sideways saccade")
    press(page, "Escape", "l")
    expect(page.locator("#status")).to_have_text("Left for later.")
    assert looks(folder) == []


def test_peyecoders_keys_answer_with_digits_and_step_with_arrows(folder, sit_down):
    page = sit_down("coder=Anna&keys=peyecoder")
    expect(page.get_by_role("button", name="Picture left")).to_contain_text("1")
    press(
        page,
        *"[" * 9,
        "ArrowRight",
        "ArrowRight",
        "ArrowLeft",
        "Enter",
        "3",
        "1",
        "5",
        "k",
        "ArrowUp",
    )
    assert looks(folder) == [RIGHT, LEFT, "none", "unusable"]
    assert stored_rows(folder)[0]["onset_ms"] == pytest.approx(33.3)


def test_two_coders_at_once_and_then_an_adjudicator(
    folder, sit_down, start_command, visit, whichside
):
    note = "<img src=x onerror=alert(1)><b>tiny</b>"
    anna = sit_down("coder=Anna")
    ben = visit(start_command("review", folder, "--coder", "<i>Ben</i>").link)
    expect(ben.locator("#who")).to_have_text("Coding as <i>Ben</i>")
    write_note(ben, note)
    for key in ("ArrowRight", "ArrowLeft", "ArrowLeft", "ArrowLeft"):
        press(anna, "ArrowLeft")
        press(ben, key)
    expect(ben.locator("#outcome")).to_have_text("Some work is still open")
    expect(ben.locator("#loose-ends")).to_contain_text("Coders disagree on 1 clip")
    disputed = next(row["clip"] for row in stored_rows(folder) if row["look"] == RIGHT)
    assert {clip for clip, row in gaze_rows(folder).items() if row["status"] != "human"} == {
        disputed
    }

    cleo = sit_down("coder=Cleo&queue=disagreements")
    given = cleo.locator("#given")
    for text in ("Anna: picture left", "<i>Ben</i>: picture right", note):
        expect(given).to_contain_text(text)
    assert given.locator("img, b, i").count() == 0
    press(cleo, "ArrowRight")
    assert gaze_rows(folder)[disputed]["look"] == RIGHT
    people = whichside("agreement", folder, "--json").json["pairs"][-1]
    assert (people["coders"], people["n"], people["agreement"]) == (["<i>Ben</i>", "Anna"], 4, 0.75)


def test_no_traffic_reveals_the_trial_or_anyones_answer(folder, site, sit_down, open_page):
    ben = sit_down("coder=Benedikt")
    write_note(ben, "a confidential remark")
    press(ben, "ArrowLeft")
    ben.close()

    traffic = []

    def relay(route):
        request, response = route.request, route.fetch()
        text = f"{request.url} {request.post_data} {response.headers}"
        traffic.append((request.url, text.encode(), response.body()))
        route.fulfill(response=response)

    page = open_page(viewport=SMALL_WINDOW)
    page.route("**/*", relay)
    page.goto(f"{site.link('/coder/')}&coder=Anna")
    press(settled(page), "w", *["ArrowDown"] * 4)

    with Study.open(folder) as study:
        contents = [content[:12] for (content,) in study.db.execute("SELECT content FROM segments")]
    secrets = [
        *(word for clip in CODES for word in clip.removesuffix(".mp4").split("_")),
        *(text for code in CODES.values() for text in (code.reason, code.cause) if text),
        *(*contents, folder.parent.name, "1234.5", "benedikt", "confidential", "audit", "doubt"),
    ]
    assert sum("/eyes" in url for url, _, _ in traffic) == 4
    assert sum("/picture" in url for url, _, _ in traffic) == 1
    for url, envelope, body in traffic:
        assert url.startswith(site.local_origin)
        assert [secret for secret in secrets if secret.encode() in (envelope + body).lower()] == []
        if "/clips/" in url or "/open" in url:
            assert b"image_" not in body


class TestAwkwardFiles:
    @pytest.fixture
    def folder(self, tmp_path):
        (videos := tmp_path / "videos").mkdir()
        write_frames(videos / "A_wall.mp4", [np.full((120, 160, 3), 90, np.uint8)] * 30)
        write_frames(videos / "A_short.mp4", [np.full((120, 160, 3), 80, np.uint8)] * 2)
        codes = {f"A_{task}.mp4": doubtful() for task in ("wall", "short", "changed", "broken")}
        folder = plant_study(tmp_path, codes, start_ms=500.0, end_ms=1000.0)
        shutil.copy(videos / "A_wall.mp4", videos / "A_changed.mp4")
        return folder

    def test_no_face_or_frame_can_be_coded_and_a_changed_file_is_not_shown(self, folder, sit_down):
        page = sit_down("coder=Anna")
        for _ in range(2):
            expect(page.locator("#stage-text")).to_contain_text("Press W")
            press(page, "w", "ArrowUp")
        expect(page.locator("#loose-ends")).to_contain_text("2 clips could not be opened")
        answered = {row["clip"]: row["saw_whole"] for row in stored_rows(folder)}
        assert answered == {"A_wall.mp4": 1, "A_short.mp4": 1}


def test_a_withdrawal_in_mid_sitting_leaves_nothing_to_show_or_store(folder, sit_down):
    page = sit_down("coder=Anna")
    press(page, "ArrowLeft")
    with Study.open(folder) as study:
        for clip in CODES:
            withdraw(study, clip.split("_")[0])
    press(page, "ArrowLeft")
    expect(page.locator("#status")).to_contain_text("no longer in the queue")
    expect(page.locator("#summary")).to_have_text("No clips are waiting for you.")
    assert gaze_rows(folder) == {}
    with Study.open(folder) as study:
        assert study.db.execute("SELECT count(*) FROM human_codes").fetchone() == (0,)


def test_a_larger_site_asks_who_is_coding(site, open_page):
    page = open_page(site.link("/coder/"), viewport=SMALL_WINDOW)
    page.get_by_label("Your name").fill("Anna")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("Clip 1 of 4")


def test_an_answer_is_checked_and_counts_once(folder, site):
    options = {"params": {"coder": "Anna", "token": site.token}, "trust_env": False, "timeout": 60}
    with httpx.Client(base_url=f"{site.local_origin}/coder/", **options) as client:
        address = f"clips/{client.post('open').json()['clips'][0]['id']}/answer"
        for faulty in (
            {"look": "left"},
            {"onset_ms": 3001},
            {"onset_ms": -1},
            {"note": "x" * 1001},
            {"spans": [[0, 3000, LEFT]]},
            {"look": None, "spans": [[0, 3000, LEFT]]},
        ):
            assert client.post(address, json={"look": LEFT} | faulty).status_code == 422
        answer = {"look": "none", "onset_ms": 5, "ending": "centre"}
        assert [client.post(address, json=answer).status_code for _ in range(2)] == [200, 410]
    (row,) = stored_rows(folder)
    assert (row["look"], row["onset_ms"], row["ending"]) == ("none", None, "side")


@pytest.mark.parametrize(
    "words", [["machine"], ["Anna", "--all", "--second"], ["Anna", "--audit", "101"]]
)
def test_bad_options_are_refused(folder, whichside, words):
    assert whichside("review", folder, "--no-browser", "--coder", *words).exit_code == 2
