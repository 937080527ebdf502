"""The network cut and the server killed: nothing is lost, doubled or falsely promised."""

from dataclasses import dataclass

import pytest
from participants import (
    PRIMARY,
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

CLIPS = "**/play/clips/**"
ANSWERS = "**/steps/*"
KINDS = {
    "cards": "consent camera looks look verdict rules match round predict reveal score questions",
    "hide-and-seek": "consent framing game trial total questions",
}


@pytest.fixture
def page(page):
    page.on("dialog", lambda warning: warning.accept())  # against leaving with something unsent
    return page


def erase(page, button="Withdraw and erase"):
    page.get_by_role("button", name=button).click()
    page.get_by_role("button", name="Erase my data", exact=True).click()


def expect_unsent(page, words="Not sent yet"):
    expect(page.locator("footer .outbox")).to_contain_text(words)
    assert "saved" not in page.inner_text("body")


@dataclass
class Cut:
    """The network goes, the participant closes the page, and they come back when it is there."""

    page: object
    link: str

    def begin(self):
        self.page.context.set_offline(True)

    def end(self):
        self.page.goto("about:blank")
        self.page.context.set_offline(False)
        self.page.goto(self.link)


@dataclass
class Kill:
    """The server is killed and started again, while the page stays open."""

    page: object
    server: object
    start: object

    def begin(self):
        self.server.kill()

    def end(self):
        self.server = self.start(self.server.port)


@pytest.mark.parametrize("fault", ["cut", "kill"])
@pytest.mark.parametrize("experiment", KINDS)
def test_an_outage_at_every_kind_of_step(page, start_command, study, experiment, fault):
    write_brief_match(study, known_looks=2, known_look_attempts=1, known_look_ms=400)
    if experiment == "hide-and-seek":
        write_settings(study, hide_and_seek=SHORT_GAMES | {"trials": 2, "opponents": ["1-ToM"]})

    def start(port):
        return start_command("serve", study, "--port", port)

    server = start(0)
    with lab_client(server.link) as lab:
        link = make_link(lab, experiment)
    outage = Cut(page, link) if fault == "cut" else Kill(page, server, start)
    page.goto(link)
    for kind in KINDS[experiment].split():
        if (experiment, kind) == ("cards", "questions"):  # the other rounds add nothing new
            Player(link).play_to(kind)
            page.reload()
        step = play_to(page, kind)
        if kind == "verdict":
            page.wait_for_selector(PRIMARY)
        outage.begin()
        act(page, kind, "ArrowRight")
        expect_unsent(page)
        outage.end()
        page.wait_for_function(f"() => stage.dataset.step > {step}")
    expect(page.get_by_text("Everything is saved")).to_be_visible()
    eventually(lambda: n_stored(page) == 0)

    (run,) = eventually(lambda: (rows := rows_of(study / "runs.csv"))[0]["finished"] and rows)
    assert run.get("age", run.get("strategy")) == "'=1+1 <b>"
    expect(page.locator(".figures")).to_contain_text(f"€{float(run['payment']):.2f}")
    if experiment == "cards":
        rounds = eventually(lambda: len(rows := rows_of(study / "card_rounds.csv")) == 8 and rows)
        assert [row["prediction"] for row in rounds] == ["right"] + [""] * 7
        assert (run["n_asked"], len(list(study.glob("recordings/run*/*.webm")))) == ("1", 3)
    else:
        assert [row["choice"] for row in rows_of(study / "games.csv")] == ["1", "0", "0", "0"]

    outage.begin()
    erase(page)
    expect(page.get_by_role("heading", name="Nothing is erased yet")).to_be_visible()
    expect_unsent(page, "No connection")
    assert rows_of(study / "runs.csv") != []
    outage.end()
    expect(page.get_by_text("You have withdrawn")).to_be_visible()
    expect(page.locator(".figures")).to_contain_text(f"€{float(run['payment']):.2f}")
    assert (rows_of(study / "runs.csv"), list(study.glob("recordings/*/*"))) == ([], [])
    assert n_stored(page) == 0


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


def test_clips_of_someone_whom_the_lab_withdrew_leave_their_browser(page, lab, study, whichside):
    write_brief_match(study)
    link = make_link(lab, "cards")
    Player(link).play_to("match")
    page.route(CLIPS, lambda route: route.abort())
    page.goto(link)
    play_to(page, "predict")
    page.goto("about:blank")
    assert whichside("withdraw", study, "P001", "--yes").exit_code == 0
    page.goto(link)
    expect(page.get_by_text("has been withdrawn")).to_be_visible()
    assert n_stored(page) == 0
