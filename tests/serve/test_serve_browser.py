"""Stray keys, pauses, second windows and small screens, in Chromium."""

import pytest
from participants import (
    PRIMARY,
    SHORT_CARDS,
    SHORT_GAMES,
    Player,
    act,
    eventually,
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

UPRIGHT = {"width": 768, "height": 1024}


def test_a_held_or_doubled_key_skips_nothing(page, lab, study):
    write_settings(study, SHORT_CARDS | {"known_looks": 0, "blank_ms": 200})
    link = make_link(lab, "cards")
    step = Player(link).play_to("round")["step"]
    stage = page.locator("#stage")
    page.goto(link)
    press_space_when_invited(page)  # a timed step waits to be taken up

    expect(stage).to_have_attribute("data-phase", "prompt")
    page.locator("#stage button.primary:enabled").wait_for()
    page.keyboard.down("Space")
    expect(page.get_by_role("button", name="Continue")).to_be_enabled()
    for _ in range(5):
        page.keyboard.down("Space")
    page.wait_for_timeout(300)
    assert screen_of(page) == (step + 1, "score")
    page.keyboard.up("Space")

    page.evaluate(_DOUBLE_PRESS)
    expect(stage).to_have_attribute("data-phase", "prompt")
    page.wait_for_timeout(300)
    assert screen_of(page) == (step + 2, "round")

    page.keyboard.press("Escape")
    expect(page.get_by_role("heading", name="Paused")).to_be_visible()
    press_space_when_invited(page)
    expect(stage).to_have_attribute("data-phase", "prompt")
    assert screen_of(page) == (step + 2, "round")

    asked = play_to(page, "predict")
    for key in ("Space", "ArrowLeft", "Space"):  # no way past without a card and a certainty
        page.keyboard.press(key)
    page.wait_for_timeout(300)
    assert screen_of(page) == (asked, "predict")


# A burst of presses, timed within the page so that a busy machine cannot stretch it.
_DOUBLE_PRESS = """async () => {
  const press = () => ["keydown", "keyup"].forEach((type) =>
    dispatchEvent(new KeyboardEvent(type, { key: " ", code: "Space" })));
  const started = performance.now();
  press();
  while (performance.now() < started + 250) {
    press();
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}"""


def test_a_key_held_past_the_deadline_answers_nothing(page, lab, study):
    write_settings(study, hide_and_seek=SHORT_GAMES | {"deadline_ms": 200, "trials": 2})
    link = make_link(lab, "hide-and-seek")
    Player(link).play_to("game")
    page.goto(link)
    page.locator(".meeting").wait_for()
    page.keyboard.down("ArrowLeft")
    press_space_when_invited(page)
    while not page.get_by_text("0 of 2").is_visible():
        page.keyboard.down("ArrowLeft")
        page.wait_for_timeout(30)
    games = eventually(lambda: len(rows := rows_of(study / "games.csv")) == 2 and rows)
    assert {(row["choice"], row["opponent_choice"]) for row in games} == {("", "")}


def test_a_refused_camera_is_explained(page, lab):
    link = make_link(lab, "cards")
    page.add_init_script(
        "navigator.mediaDevices.getUserMedia = "
        "() => Promise.reject(new DOMException('', 'NotAllowedError'))"
    )
    page.goto(link)
    act(page, "consent")
    expect(page.get_by_text("may not use the camera")).to_be_visible()
    expect(page.locator("#recording")).to_be_hidden()


def test_a_reload_and_a_pause_each_count_once(page, lab, study):
    write_brief_match(study)
    link = make_link(lab, "cards")
    Player(link).play_to("match")
    page.goto(link)
    for interrupt in (page.reload, lambda: page.keyboard.press("Escape")):
        play_to(page, "round")
        page.wait_for_selector(PRIMARY)
        page.route("**/resume", lose_reply, times=1)  # the retry is no second reload
        interrupt()
        expect(page.get_by_role("heading", name="Paused")).to_be_visible()
        play_to(page, "score")
    Player(link).play_to("debriefing")
    rounds = eventually(lambda: len(rows := rows_of(study / "card_rounds.csv")) == 8 and rows)[:2]
    assert [row["resumed"] for row in rounds] == ["1", "1"]
    assert {(row["window_width_px"], row["window_height_px"]) for row in rounds} == {("800", "500")}


def test_a_second_window_is_told_that_its_answer_did_not_count(page, lab, study):
    write_brief_match(study)
    link = make_link(lab, "cards")
    Player(link).play_to("predict")
    stale = page.context.new_page()
    for window in (stale, page):
        window.goto(link)
        window.wait_for_selector(".prediction")
    act(page, "predict", "ArrowRight")
    expect(page.get_by_text("Not this time")).to_be_visible()
    act(stale, "predict", "ArrowLeft")  # which would have been right
    expect(stale.get_by_text("already been answered in another window")).to_be_visible()
    press_space_when_invited(stale)
    expect(stale.get_by_text("Not this time")).to_be_visible()
    eventually(lambda: [r["prediction"] for r in rows_of(study / "card_rounds.csv")] == ["right"])


def test_terms_that_change_while_consent_is_open_are_shown_before_they_apply(page, lab, study):
    page.goto(make_link(lab, "hide-and-seek"))
    expect(page.locator(".terms")).to_contain_text("€5.00")
    write_settings(study, hide_and_seek=SHORT_GAMES | {"base_pay": 1, "pay_per_correct": 0})
    act(page, "consent")
    expect(page.get_by_text("have changed since")).to_be_visible()
    assert "not started" in lab.get("/").text
    press_space_when_invited(page)
    expect(page.locator(".terms")).to_contain_text("€1.00")
    play_to(page, "framing")
    eventually(lambda: [float(row["payment"]) for row in rows_of(study / "runs.csv")] == [1])


def test_typed_replies_outlast_a_reload_and_then_leave_the_browser(page, lab):
    link = make_link(lab, "hide-and-seek")
    Player(link).play_to("questions")
    page.goto(link)
    page.fill("textarea", "I always went left")
    eventually(lambda: n_stored(page) == 1)
    page.reload()
    expect(page.locator("textarea").first).to_have_value("I always went left")
    page.click(PRIMARY)
    expect(page.get_by_text("Everything is saved")).to_be_visible()
    eventually(lambda: n_stored(page) == 0)


def test_a_run_of_misses_pauses_the_game_and_so_does_the_button(open_page, camera, lab, study):
    write_settings(study, hide_and_seek=SHORT_GAMES | {"deadline_ms": 100, "trials": 8})
    link = make_link(lab, "hide-and-seek")
    first = Player(link).play_to("trial")["step"]
    page = open_page(link, camera.flags, has_touch=True, viewport={"width": 800, "height": 500})
    press_space_when_invited(page)
    expect(page.get_by_text("You missed 3 turns in a row")).to_be_visible()
    page.wait_for_timeout(400)
    assert screen_of(page) == (first + 3, "paused")

    for experiment, kind in {"hide-and-seek": "trial", "cards": "round"}.items():
        write_brief_match(study, preview_ms=10_000)
        link = make_link(lab, experiment)
        step = Player(link).play_to(kind)["step"]
        page.goto(link)
        play_to(page, kind)
        page.get_by_role("button", name="Pause").tap()
        assert screen_of(page, after=(step, kind)) == (step, "paused")


def test_an_upright_tablet_is_told_to_turn_also_in_the_middle_of_a_round(page, lab, study):
    write_brief_match(study)
    link = make_link(lab, "cards")
    step = Player(link).play_to("round")["step"]
    page.set_viewport_size(UPRIGHT)
    page.goto(link)
    for _ in range(2):
        expect(page.get_by_text("Please turn your screen")).to_be_visible()
        page.set_viewport_size({"width": 1024, "height": 768})
        assert screen_of(page) == (step, "paused")
        play_to(page, "round")
        page.set_viewport_size(UPRIGHT)


_CUT_OFF = """() => [...document.querySelectorAll("#stage :is(h1, li, td, th, button, .card)")]
  .filter((node) => {
    const box = node.getBoundingClientRect();
    const bar = document.querySelector(".bar")?.offsetHeight ?? 0;
    return box.x < 0 || box.right > innerWidth || box.y < bar || box.bottom > innerHeight - bar;
  })
  .map((node) => node.textContent)"""


def test_the_rules_and_the_score_are_wholly_in_view(page, lab, study):
    write_brief_match(study)
    link = make_link(lab, "cards")
    player = Player(link)
    for kind in ("rules", "match", "predict", "score"):
        player.play_to(kind)
        page.goto(link)
        assert screen_of(page)[1] == kind
        for width, height in [(1093, 500), (1024, 768), (768, 700)]:
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate(_CUT_OFF) == [], (kind, width, height)


def test_the_space_bar_scrolls_through_rules_that_do_not_fit(page, lab, study):
    write_brief_match(study)
    link = make_link(lab, "cards")
    step = Player(link).play_to("rules")["step"]
    page.set_viewport_size({"width": 600, "height": 280})
    page.goto(link)
    page.wait_for_selector(PRIMARY)
    for words in ("anticipate every pick", "players compete", "To pause"):
        expect(page.locator(".rules")).to_contain_text(words)
    page.keyboard.press("Space")
    page.wait_for_function("() => scrollY > 0")
    assert screen_of(page) == (step, "rules")
    press_space_when_invited(page)
    assert screen_of(page, after=(step, "rules"))[1] == "match"
