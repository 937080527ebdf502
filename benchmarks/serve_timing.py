"""Stimulus durations and the start of the coded window, against times that the page does not use.

    python benchmarks/serve_timing.py [cards | hide-and-seek]

When a phase reached the screen is the compositor's own report (Element Timing) for a mark painted
in the same frame. The fake camera's frames are numbered in their pixels, and a tap on the camera
notes when each was captured, so a clip's first frame can be told by its content.
"""

import shutil
import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
from measure import print_table
from playwright.sync_api import sync_playwright
from serve_support import browser, participants, service

WIDTH, HEIGHT, BITS = 640, 480, 8
DISPLAY_FRAME_MS, CAMERA_FRAME_MS = 1000 / 60, 1000 / 30
CARD_PHASES = {"cross": 750, "preview": 1750, "second-cross": 750, "cards": 1000, "blank": 2000}
CARD_PHASES |= {"move": 500}
REVEAL = ("none", "cards")
BETWEEN_TRIALS = ("feedback", "choose")
SEEK_PHASES = {"choose": 1300, "feedback": 1000, "pause": 300}

OBSERVE = """
window.onsets = [];
window.captures = [];
new PerformanceObserver((found) => {
  for (const entry of found.getEntries()) onsets.push([entry.renderTime, entry.identifier]);
}).observe({ type: "element" });

let mark = null;
new MutationObserver(() => {
  mark?.remove();
  mark = document.body.appendChild(document.createElement("div"));
  mark.setAttribute("elementtiming", document.getElementById("stage").dataset.phase || "none");
  Object.assign(mark.style, { position: "fixed", top: 0, left: 0, zIndex: 9 });
  mark.textContent = "x";
}).observe(document, { subtree: true, attributeFilter: ["data-phase"] });

async function tap(track) {
  for await (const frame of new MediaStreamTrackProcessor({ track, maxBufferSize: 4 }).readable) {
    const [arrival, stamp, width] = [performance.now(), frame.timestamp / 1000, frame.codedWidth];
    const row = new Uint8Array(3 * width);
    await frame.copyTo(row, { rect: { x: 0, y: 0, width, height: 2 } });
    frame.close();
    const levels = Array.from({ length: 8 }, (_, bit) => row[(bit + 0.5) * width / 8]);
    captures.push([arrival, stamp, levels]);
  }
}
const getUserMedia = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => {
  const stream = await getUserMedia(wanted);
  tap(stream.getVideoTracks()[0].clone());
  return stream;
};
"""


def write_numbered_frames(path):
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F30:1 Ip A1:1 C420jpeg\n".encode())
        for number in range(2**BITS):
            picture = np.full((HEIGHT * 3 // 2, WIDTH), 128, np.uint8)
            picture[:48] = np.repeat(30 + 190 * (number >> np.arange(BITS) & 1), WIDTH // BITS)
            file.write(b"FRAME\n" + picture.tobytes())


def number_in(levels):
    return sum(2**bit for bit, level in enumerate(levels) if level > 128)


@contextmanager
def observed_page(link):
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        camera = participants.FakeCamera(Path(scratch) / "camera.y4m")
        write_numbered_frames(camera.path)
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        flags = [*browser.CHROMIUM_FLAGS, *camera.flags]
        page = playwright.chromium.launch(executable_path=program, args=flags).new_page()
        page.add_init_script(OBSERVE)
        page.goto(link)
        yield page


def duration_rows(onsets, wanted_ms):
    errors = defaultdict(list)
    for (begun, phase), (ended, _) in pairwise(sorted(onsets)):
        if phase in wanted_ms:
            errors[phase].append(ended - begun - wanted_ms[phase])
    return [row(f"{p} ({ms} ms)", errors[p], DISPLAY_FRAME_MS) for p, ms in wanted_ms.items()]


def row(name, errors_ms, frame_ms):
    within = sum(abs(error) <= frame_ms for error in errors_ms)
    spread = f"{min(errors_ms):+.1f} to {max(errors_ms):+.1f}"
    return name, f"{np.median(errors_ms):+.1f}", spread, f"{within} of {len(errors_ms)}"


def window_errors_ms(study, rounds, onsets, captures):
    """For each clip, where the window is said to open less where the cards really came up."""
    # Frames are stamped on another clock; the promptest arrival gives the difference.
    offset_ms = min(arrival - stamp for arrival, stamp, _ in captures)
    shown = sorted(time for time, phase in onsets if phase == "cards")
    for clip in rounds:
        with av.open(study / "recordings" / clip["clip"]) as video:
            first = next(video.decode(video=0)).to_ndarray(format="gray")
        number = number_in(first[20, WIDTH // BITS // 2 :: WIDTH // BITS])
        # The numbers come round every 8.5 s, so only one frame shortly before can be meant.
        cue = shown.pop(0)
        times = [stamp + offset_ms for _, stamp, bits in captures if number_in(bits) == number]
        for time in times:
            if cue - 8000 < time < cue:
                yield time + float(clip["start_ms"]) - cue
        if clip["prediction"]:
            shown.pop(0)  # the cards are shown once more, for the pick to be revealed


def card_rows():
    settings = {"record_every_round": True, "known_looks": 0, "demonstration": ""}
    with service(cards=settings) as (study, start_up), participants.lab_client(start_up) as lab:
        with observed_page(participants.make_link(lab, "cards")) as page:
            participants.play_to(page, "debriefing")
            page.locator(".figures").wait_for()
            onsets, captures = page.evaluate("[onsets, captures]")
        rounds = participants.eventually(
            lambda: len(rows := participants.rows_of(study / "card_rounds.csv")) == 24 and rows
        )
        errors_ms = list(window_errors_ms(study, rounds, onsets, captures))
    print(f"Shortest recording before a window: {min(int(r['start_ms']) for r in rounds)} ms\n")
    # The cards of a revealed pick are no timed stimulus: they follow a screen without a phase.
    timed = [now for before, now in pairwise(sorted(onsets)) if (before[1], now[1]) != REVEAL]
    return [*duration_rows(timed, CARD_PHASES), row("window's start", errors_ms, CAMERA_FRAME_MS)]


def seek_rows():
    """Nobody answers, so every trial runs to its deadline. A fourth in a game would pause it."""
    with (
        service(hide_and_seek={"trials": 3}) as (_, start_up),
        participants.lab_client(start_up) as lab,
        observed_page(participants.make_link(lab, "hide-and-seek")) as page,
    ):
        screen = participants.screen_of(page)
        while screen[1] != "questions":
            if screen[1] != "trial":
                participants.act(page, screen[1])
            screen = participants.screen_of(page, after=screen)
        onsets = sorted(map(tuple, page.evaluate("onsets")))
    # Only a pause between two trials is a timed stimulus.
    between = {
        now
        for (_, a), now, (_, b) in zip(onsets, onsets[1:], onsets[2:], strict=False)
        if (a, b) == BETWEEN_TRIALS
    }
    timed = [
        (at, "" if phase == "pause" and (at, phase) not in between else phase)
        for at, phase in onsets
    ]
    return duration_rows(timed, SEEK_PHASES)


if __name__ == "__main__":
    parts = {"cards": card_rows, "hide-and-seek": seek_rows}
    rows = [row for name in sys.argv[1:] or parts for row in parts[name]()]
    print_table(["Phase", "Median error ms", "Range ms", "Within one frame"], rows)
