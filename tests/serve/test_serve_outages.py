"""Lost replies, stuck clips and withdrawals that have to wait, in Chromium."""

import pytest
from outages import Cut, erase, expect_unsent
from participants import (
    SHORT_GAMES,
    Player,
    act,
    eventually,
    lab_client,
    lose_reply,
    make_link,
    n_stored,
    play_to,
    press_space_when_invited,
    rows_of,
    screen_of,
    write_brief_match,
    write_settings,
)
from playwright.sync_api import expect

pytestmark = pytest.mark.usefixtures("without_coding")

CLIPS = "**/play/clips/**"
ANSWERS = "**/steps/*"


def test_every_request_may_arrive_twice(page, lab, study):
    write_brief_match(study)
    link = make_link(lab, "cards")
    seen = set()

    def lose_first_reply(route):
        if route.request.url in seen:
            return route.continue_()
        seen.add(route.request.url)
        return lose_reply(route)

    page.route(ANSWERS, lose_first_reply)
    page.route("**/withdraw", lose_first_reply)
    page.goto(link)
    play_to(page, "score")
    (round_,) = eventually(lambda: [r for r in rows_of(study / "card_rounds.csv") if r["correct"]])
    assert (round_["prediction"], round_["resumed"]) == ("left", "0")
    erase(page, "Leave the study")
    expect(page.get_by_text("You have withdrawn")).to_be_visible()
    expect(page.locator(".figures")).to_contain_text("€3.50")


def test_a_stuck_clip_hides_nothing_and_is_never_called_saved(page, open_page, lab, study):
    write_brief_match(study)
    link = make_link(lab, "cards")
    Player(link).play_to("match")
    page.route(CLIPS, lambda route: route.abort())
    page.goto(link)
    play_to(page, "predict")
    expect(page.get_by_text("Not sent yet: 1 recording")).to_be_visible()
    Player(link).play_to("debriefing")
    page.reload()
    for words in ("your payment", "What this study is about", "Withdraw and erase"):
        expect(page.get_by_text(words)).to_be_visible()
    expect_unsent(page, "Not sent yet: 1 recording")

    elsewhere = open_page(link)
    expect_unsent(elsewhere, "1 recording did not reach the research team")
    assert "1 clip not received" in lab.get("/").text

    page.route(CLIPS, lambda route: route.fulfill(status=413))  # as from a proxy with a low limit
    expect_unsent(page, "1 recording did not reach the research team")
    page.unroute(CLIPS)
    page.reload()
    expect(page.get_by_text("Everything is saved")).to_be_visible()
    assert len(list(study.glob("recordings/*/*.webm"))) == 1


def test_a_browser_without_storage_says_so_and_a_second_asking_is_flagged(page, lab, study):
    write_brief_match(study)
    link = make_link(lab, "cards")
    Player(link).play_to("match")
    page.add_init_script("indexedDB.open = () => { throw new DOMException('', 'SecurityError'); }")
    page.goto(link)
    step = play_to(page, "predict")
    expect(page.get_by_text("Everything so far is saved")).to_be_visible()
    outage = Cut(page, link)
    outage.begin()
    act(page, "predict")
    expect(page.get_by_text("This browser cannot keep it")).to_be_visible()
    outage.end()
    assert screen_of(page) == (step, "predict")
    act(page, "predict")
    rounds = eventually(lambda: [r for r in rows_of(study / "card_rounds.csv") if r["prediction"]])
    assert [row["resumed"] for row in rounds] == ["1"]


def test_after_an_outage_the_game_waits_and_then_shows_how_the_last_turn_ended(page, lab, study):
    write_settings(study, hide_and_seek=SHORT_GAMES | {"feedback_ms": 10_000})
    link = make_link(lab, "hide-and-seek")
    Player(link).play_to("game")
    page.goto(link)
    step = play_to(page, "trial")
    page.context.set_offline(True)
    act(page, "trial")
    expect(page.get_by_role("heading", name="Waiting for the research team")).to_be_visible()
    expect(page.get_by_role("button", name="Leave the study")).to_be_visible()
    page.context.set_offline(False)
    assert screen_of(page) == (step + 1, "paused")
    press_space_when_invited(page)
    expect(page.locator("#stage")).to_have_attribute("data-phase", "feedback")
    expect(page.get_by_text("Turn 1 of 4")).to_be_visible()


def test_no_turn_starts_behind_the_dialog(page, lab):
    link = make_link(lab, "hide-and-seek")
    step = Player(link).play_to("game")["step"]
    held = []
    page.route(ANSWERS, lambda route: held.append(route))
    page.goto(link)
    act(page, "game")
    page.get_by_role("button", name="Leave the study").click()
    eventually(lambda: page.wait_for_timeout(10) or held)[0].continue_()
    assert screen_of(page, after=(step, "game")) == (step + 1, "paused")
    page.get_by_role("button", name="Stay in the study").click()
    page.wait_for_timeout(300)
    assert screen_of(page) == (step + 1, "paused")


def test_the_check_of_the_looks_shows_an_outage(page, lab, study):
    link = make_link(lab, "cards")
    Player(link).play_to("verdict")
    page.goto(link)
    expect(page.get_by_text("Checking that your eyes")).to_be_visible()
    expect(page.locator("#stage .outbox")).to_contain_text("2 recordings did not reach")
    page.context.set_offline(True)
    expect(page.get_by_role("heading", name="Waiting for the research team")).to_be_visible()
    expect(page.locator("#stage .outbox")).to_contain_text("No connection")
    page.context.set_offline(False)
    expect(page.get_by_text("Checking that your eyes")).to_be_visible()


def test_another_study_on_the_same_port_is_not_taken_for_an_erasure(
    page, start_command, study, tmp_path
):
    server = start_command("serve", study, "--port", 0)
    with lab_client(server.link) as lab:
        link = make_link(lab, "hide-and-seek")
    Player(link).answer()
    page.goto(link)
    screen_of(page)
    server.kill()
    erase(page, "Leave the study")
    other = start_command("serve", tmp_path / "other", "--port", server.port)
    expect(page.get_by_text("Please ask the research team to erase")).to_be_visible()
    other.kill()
    start_command("serve", study, "--port", server.port)
    page.reload()
    expect(page.get_by_text("You have withdrawn")).to_be_visible()


@pytest.mark.parametrize("is_open", [False, True])
def test_clips_of_someone_whom_the_lab_withdrew_leave_their_browser(
    page, lab, study, whichside, is_open
):
    write_brief_match(study)
    link = make_link(lab, "cards")
    Player(link).play_to("match")
    page.route(CLIPS, lambda route: route.abort())
    page.goto(link)
    play_to(page, "predict")
    eventually(lambda: n_stored(page) == 1)
    if not is_open:
        page.goto("about:blank")
    assert whichside("withdraw", study, "P001", "--yes").exit_code == 0
    if is_open:
        page.unroute(CLIPS)
        eventually(lambda: n_stored(page) == 0)
    page.goto(link)
    expect(page.get_by_text("has been withdrawn")).to_be_visible()
    assert n_stored(page) == 0


@pytest.mark.parametrize("is_sent", [True, False], ids=["sent", "waiting"])
def test_a_withdrawal_through_one_link_ends_the_others_unsent_clips(page, lab, study, is_sent):
    write_brief_match(study)
    cards, seek = (make_link(lab, name, "Ada") for name in ("cards", "hide-and-seek"))
    somebody_elses = make_link(lab, "hide-and-seek", "Bea")
    Player(cards).play_to("match")
    Player(seek).answer()
    Player(somebody_elses).play_to("questions")
    page.route(CLIPS, lambda route: route.abort())
    page.goto(cards)
    play_to(page, "predict")

    other = page.context.new_page()
    other.goto(somebody_elses)
    other.fill("textarea", "a draft")
    eventually(lambda: n_stored(other) == 2)
    other.goto(seek)
    screen_of(other)
    if not is_sent:
        other.route("**/withdraw", lambda route: route.abort())
    erase(other, "Leave the study")
    expect(
        other.get_by_text("You have withdrawn" if is_sent else "No connection").first
    ).to_be_visible()
    expect(page.get_by_text("asked in another window")).to_be_visible()
    expect(page.locator("#recording")).to_be_hidden()
    assert n_stored(page) == (1 if is_sent else 2)  # the draft, and the withdrawal that waits
    other.close()

    uploads = []
    page.route(CLIPS, lambda route: uploads.append(route))
    page.reload()
    expect(
        page.get_by_text("has been withdrawn" if is_sent else "You have withdrawn")
    ).to_be_visible()
    assert (uploads, n_stored(page)) == ([], 1)
    assert lab.post(f"{seek}/resume").status_code == 410
