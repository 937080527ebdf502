"""Simulated participants of the experiments: over HTTP, and in a browser with a fake camera."""

import json
import re
import time
from functools import cache
from random import Random

import cv2
import httpx
from folders import read_rows

from samples.make import Scene, render

PATIENCE_S = 90  # only a failing test waits this long
REACTION_MS = 250  # from a star or the cards to the fake camera's look
SHORT_CARDS = {
    **{"cross_ms": 0, "preview_ms": 0, "second_cross_ms": 50, "move_ms": 0},
    **{"cards_ms": 100, "blank_ms": 1100, "known_look_ms": 1200, "known_looks": 2},
    "known_look_attempts": 5,
    "demonstration": "",
}
POSTED_TRIAL = {"participant": "P01", "task": "FB", "target_side": "left", "mirrored": "false"}
SHORT_GAMES = {"trials": 4, "feedback_ms": 0, "pause_ms": 0, "deadline_ms": 10_000}


def write_settings(study, cards=None, hide_and_seek=None):
    """Write ``experiments/settings.toml`` as a lab would, with only the lines that differ."""
    lines = []
    for table, values in {"cards": cards, "hide_and_seek": hide_and_seek}.items():
        lines += [f"[{table}]", *(f"{k} = {json.dumps(v)}" for k, v in (values or {}).items())]
    (study / "experiments").mkdir(parents=True, exist_ok=True)
    (study / "experiments" / "settings.toml").write_text("\n".join(lines))


def write_brief_match(study, **cards):
    """Make the card game one match whose only recorded round is its first."""
    rounds = ['{ left = "spades", right = "hearts", pick = "left" }'] * 8
    rounds[0] = rounds[0].replace(" }", ', task = "TB" }')
    lines = ['target = "spades"', 'rank = "2"', 'colours = ["red", "blue"]']
    path = study / "experiments" / "matches" / "brief.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([*lines, f"rounds = [{', '.join(rounds)}]"]))
    brief = {"matches": ["brief"], "known_looks": 0, "blank_ms": 400}
    write_settings(study, SHORT_CARDS | brief | cards, SHORT_GAMES)


def rows_of(path):
    return read_rows(path) if path.exists() else []


def eventually(find):
    """Wait for background work: give the first true result of ``find()``."""
    give_up = time.monotonic() + PATIENCE_S
    while not (found := find()):
        assert time.monotonic() < give_up, "the service never got there"
        time.sleep(0.05)
    return found


def lab_client(start_up_link):
    """An HTTP client that has come in by the start-up link."""
    origin, _, token = start_up_link.partition("/?token=")
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(base_url=origin, headers=headers, timeout=PATIENCE_S, trust_env=False)


def make_link(lab, experiment, participant=""):
    made = lab.post("/api/runs", json={"experiment": experiment, "participant": participant})
    assert made.status_code == 201, made.text
    return made.json()["link"]


def post_clip(client, content, wait=0, **fields):
    """Post to the API. A field that is given as None is left out."""
    fields = {name: value for name, value in (POSTED_TRIAL | fields).items() if value is not None}
    files = {"video": ("clip.mp4", content)}
    return client.post("/api/clips", params={"wait": wait}, data=fields, files=files)


def api_key(lab):
    return re.search(r'id="key">(\w+)<', lab.get("/docs").text)[1]


def plain_answer(state, rng):
    """A valid answer to any step."""
    match state["kind"]:
        case "consent":
            return {"agreed": True}
        case "camera":
            return {"width_px": 640, "height_px": 480, "fps": 30}
        case "look" | "round":
            recording = {"start_ms": 0, "clock": "capture", "format": "mp4"}
            return {"shown_ms": {}, "recording": state["shown"]["window_ms"] and recording}
        case "predict":
            return {"side": rng.choice(["left", "right"]), "certainty": 2, "rt_ms": 900}
        case "trial":
            return {"choice": rng.randrange(2), "rt_ms": rng.randrange(200, 900)}
        case "questions":
            return {"replies": {}}
        case _:
            return {}


class Player:
    """Sends the requests that a participant's page sends, with no token but the link's."""

    def __init__(self, link):
        origin, _, self.key = link.partition("/play/")
        no_pool = httpx.Limits(max_keepalive_connections=0)  # so that nothing needs closing
        options = {"timeout": PATIENCE_S, "limits": no_pool, "trust_env": False, "verify": False}
        self.http = httpx.Client(base_url=origin, **options)
        self.rng = Random(1)
        self.resume()

    def resume(self):
        self.state = self.http.post(f"/play/{self.key}/resume", json={}).raise_for_status().json()
        return self.state

    def post(self, step, answer):
        return self.http.post(f"/play/{self.key}/steps/{step}", json=answer)

    def answer(self, **answer):
        answer = plain_answer(self.state, self.rng) | answer
        self.state = self.post(self.state["step"], answer).raise_for_status().json()
        return self.state

    def play_to(self, kind):
        while self.state["kind"] != kind:
            self.answer()
        return self.state

    def upload(self, step, content):
        return self.http.put(f"/play/clips/{self.key}/{step}", content=content)


@cache
def _footage(gaze_deg, size_px):
    """The samples' face with a steady gaze, as a loop that runs forwards and then backwards."""
    frames = [
        b"FRAME\n" + cv2.cvtColor(frame, cv2.COLOR_RGB2YUV_I420).tobytes()
        for frame in render(Scene(start_deg=gaze_deg, length_ms=130, size_px=size_px))
    ]
    header = b"YUV4MPEG2 W%d H%d F30:1 Ip A1:1 C420jpeg\n" % size_px
    return header + b"".join(frames + frames[-2:0:-1])


class FakeCamera:
    """Chromium's fake camera, showing a face that looks where it is told to.

    Chromium reads the file afresh for each frame, so rewriting it in place turns the eyes.
    The usual size is small, so that even a busy machine can encode every frame.
    """

    # A camera that faces the participant sees a look to their left as one to the picture's right.
    GAZE_DEG = {"left": 16, "right": -16, None: 0}  # noqa: RUF012

    def __init__(self, path, size_px=(320, 240)):
        self.path, self.size_px = path, size_px
        self.flags = (
            "--use-fake-ui-for-media-stream",
            "--use-fake-device-for-media-stream",
            f"--use-file-for-fake-video-capture={path}",
        )
        for gaze_deg in self.GAZE_DEG.values():
            _footage(gaze_deg, size_px)
        path.write_bytes(_footage(0, size_px))

    def look_at(self, side):
        with self.path.open("r+b") as file:
            file.write(_footage(self.GAZE_DEG[side], self.size_px))

    def watch(self, page, card_to_look_at):
        """From the next page load on, look at each star, and at ``card_to_look_at()``."""
        page.expose_function("lookAt", self.look_at)
        page.expose_function("lookAtCard", lambda: self.look_at(card_to_look_at()))
        page.add_init_script(f"const REACTION_MS = {REACTION_MS}; {_WATCH_PHASES}")


_WATCH_PHASES = """
new MutationObserver(() => {
  const { phase, kind } = document.getElementById("stage").dataset;
  if (phase === "star") {
    const { x } = document.querySelector(".field > .star").getBoundingClientRect();
    setTimeout(lookAt, REACTION_MS, x < innerWidth / 2 ? "left" : "right");
  } else if (phase === "cards" && kind === "round") setTimeout(lookAtCard, REACTION_MS);
  else if (["", "between", "prompt"].includes(phase) || kind === "look") lookAt(null);
}).observe(document, { subtree: true, attributeFilter: ["data-phase"] });
"""


# What follows uses only methods that `firefox.FirefoxPage` has too.

_NEW_SCREEN = """(before) => {
  const { step, kind } = document.getElementById("stage").dataset;
  window.screenFound = [Number(step), kind];
  const isSettled = kind && !["preparing", "waiting"].includes(kind);
  return isSettled && String(screenFound) !== String(before);
}"""
PRIMARY = "#stage button.primary:enabled"


def screen_of(page, after=None):
    """Wait for a screen other than ``after``, and give its step and kind."""
    page.wait_for_function(_NEW_SCREEN, arg=after and list(after))
    return tuple(page.evaluate("screenFound"))


def press_space_when_invited(page):
    page.wait_for_selector(PRIMARY)
    page.evaluate(f"document.querySelector('{PRIMARY}').scrollIntoView({{block: 'nearest'}})")
    page.keyboard.press("Space")


def act(page, kind, arrow="ArrowLeft"):
    """Do what the screen of this kind asks of a participant."""
    match kind:
        case "consent":
            page.click(PRIMARY)
        case "look":
            pass
        case "predict":
            page.wait_for_selector(".prediction")
            for key in (arrow, "3", "Space"):
                page.keyboard.press(key)
        case "trial":
            page.wait_for_selector("#stage[data-phase='choose']")
            # A press counts only once the options have reached the screen.
            page.evaluate(_THREE_FRAMES)
            page.keyboard.press(arrow)
        case "questions":
            page.fill("textarea", "=1+1 <b>")
            page.click(PRIMARY)
        case _:
            press_space_when_invited(page)


_THREE_FRAMES = """async () => {
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
}"""


def play_to(page, wanted):
    """Play until a screen of the ``wanted`` kind comes up, and give its step."""
    screen = screen_of(page)
    while screen[1] != wanted:
        act(page, screen[1])
        screen = screen_of(page, after=screen)
    return screen[0]


def open_new_link(page, access, experiment):
    page.goto(access.link())
    page.locator(f"#{experiment}").get_by_role("button", name="Make link").click()
    page.locator(".made a").click()


def lose_reply(route):
    """For ``page.route``: the request reaches the server, and its reply never comes back."""
    route.fetch()
    route.abort()


def n_stored(page):
    """How many records the browser's own store holds."""
    return page.evaluate("""() => new Promise((resolve) => {
      indexedDB.open("whichside").onsuccess = ({ target: { result: database } }) => {
        const counting = database.transaction("clips").objectStore("clips").count();
        counting.onsuccess = () => resolve(counting.result);
      };
    })""")
