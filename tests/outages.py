"""Cut the network or kill the server under a participant's page."""

from dataclasses import dataclass

from participants import (
    PRIMARY,
    SHORT_GAMES,
    Player,
    act,
    eventually,
    lab_client,
    make_link,
    n_stored,
    play_to,
    rows_of,
    write_brief_match,
    write_settings,
)
from playwright.sync_api import expect

KINDS = {
    "cards": "consent camera looks look verdict rules match round predict reveal score questions",
    "hide-and-seek": "consent framing game trial total questions",
}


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


def check_every_kind_of_step(page, start_command, study, experiment, fault):
    """Play a session, and then withdraw, with a ``"cut"`` or a ``"kill"`` at each kind of step."""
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
