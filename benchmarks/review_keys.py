"""How near to a real look's onset the time course puts a key that is pressed during play.

    python benchmarks/review_keys.py

A scripted coder watches each reference clip at half speed, and presses the look's key 200 to
600 ms after its labelled onset. The page's own code places the change.
"""

import csv
import threading

import numpy as np
from fastapi import Response
from measure import SHARED, print_table
from playwright.sync_api import sync_playwright
from review import launch

from whichside.sides import IMAGE_SIDES
from whichside.web import server
from whichside.web.app import create_app
from whichside.web.coder.reels import Source, eye_reel
from whichside.web.guard import Access

FOOTAGE = SHARED / "gaze"
SPEED = 0.5
REACTIONS_MS = np.arange(200, 601, 50)

PLACE_KEYS = """async ([clip, keysMs, speed]) => {
  const { Reel } = await import("/static/coder/reel.js");
  const { TimeCourse } = await import("/static/coder/time_course.js");
  const eyes = await Reel.fetch(clip);
  return keysMs.map((liveMs) => {
    const player = { liveMs, speed, index: eyes.indexAt(liveMs), seek() {} };
    const draft = { spans: [[0, eyes.lengthMs, "centre"]] };
    const sheet = new TimeCourse({ eyes, given: [], differing: [], face: 0 }, player, draft);
    sheet.act("image_left");
    return sheet.draft.spans.find(([, , place]) => place === "image_left")[0];
  });
}"""


def serve_reels() -> Access:
    listener = server.listen()
    access = Access(server.port_of(listener))
    app = create_app(access)
    app.get("/")(lambda: Response("", media_type="text/html"))
    app.get("/{clip}")(lambda clip: Response(eye_reel(Source(FOOTAGE / "clips" / clip, 0, 3000))))
    threading.Thread(target=server.build_server(app).run, args=([listener],), daemon=True).start()
    return access


def main() -> None:
    with (FOOTAGE / "labels.csv").open() as file:
        looks = [row for row in csv.DictReader(file) if row["label"] in IMAGE_SIDES]
    errors_ms = []
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.goto(serve_reels().link())
        for look in looks:
            onset_ms = float(look["onset_ms"])
            keys_ms = (onset_ms + SPEED * REACTIONS_MS).tolist()
            placed_ms = page.evaluate(PLACE_KEYS, [look["clip"], keys_ms, SPEED])
            errors_ms += [time_ms - onset_ms for time_ms in placed_ms]
    ways = {"At the key": SPEED * REACTIONS_MS, "As the page places it": np.array(errors_ms)}
    print(f"{len(looks)} looks")
    print_table(
        ["Change", "Mean error, ms", "Within 50 ms", "Within 110 ms"],
        [
            [way, f"{ms.mean():.0f}", *(f"{np.mean(np.abs(ms) <= most):.0%}" for most in (50, 110))]
            for way, ms in ways.items()
        ],
    )


if __name__ == "__main__":
    main()
