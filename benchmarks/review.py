"""Time coder mode in headless Chromium, and `whichside agreement`.

    python benchmarks/review.py [--clips 10000] [--answers 20] [--pause-s 3]

The study's clips are links to one synthetic trial of 5 s, each with a window of its own so that it
counts as another clip. All share one track, since tracking is not what is timed.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from measure import ROOT, WHICHSIDE, print_table, run
from playwright.sync_api import sync_playwright

from whichside.formats.trial import Trial
from whichside.gaze.codes import CODER_VERSION, Window
from whichside.gaze.tracking import track_windows
from whichside.looks.timeline import Timeline
from whichside.parallel import Workers
from whichside.scoring.verdicts import Answer
from whichside.study.copies import refresh_files
from whichside.study.linking import link_trials, replace_plan
from whichside.study.store import Study
from whichside.study.store.footage import stored_segments
from whichside.study.store.human_codes import import_answers
from whichside.study.store.tracks import store_tracks, untracked
from whichside.study.videos import fingerprint, list_videos, take_in

sys.path.append(str(ROOT))
from samples.make import Look, Scene, write_clip

FLAGS = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"
LENGTH_MS = 5000
LOOKS = {
    Look(700, -12): "ArrowLeft",
    Look(1900, 12): "ArrowRight",
    Look(3100, 0): "ArrowDown",
    Look(4000, -12): "ArrowLeft",
}
FIRST_KEY_S, REACTION_S, CHECK_S = 1.5, 0.4, 2.0  # what the scripted coder takes

# Times each key to the display frame that follows the first drawing of the next clip.
STOPWATCH = """
window.delays = [];
let pressed = 0, shown = "";
addEventListener("keydown", (event) => { pressed = event.timeStamp; }, true);
const draw = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (...values) {
  draw.apply(this, values);
  const count = document.getElementById("count").textContent;
  if (this.canvas.id !== "view" || count === shown) return;
  shown = count;
  requestAnimationFrame(() => delays.push(performance.now() - pressed));
};
"""


def launch(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split())


def build_study(root: Path, n_clips: int) -> Path:
    film = write_clip(root / "trial.mp4", Scene(tuple(LOOKS), length_ms=LENGTH_MS))
    track = track_windows(film, [Window(0, LENGTH_MS)])[0].to_bytes()
    (videos := root / "videos").mkdir()
    trials = []
    for n in range(n_clips):
        (videos / f"{n}.mp4").symlink_to(film)
        trials.append(
            Trial(f"{n}.mp4", 0, LENGTH_MS - n / n_clips, f"P{n // 20}", "TB", str(n), "left")
        )
    with Study.open(root / "study", create=True) as study:
        with study.transaction():
            take_in(study, videos, fingerprint(study, list_videos(study, videos), Workers(jobs=1)))
            replace_plan(study, trials)
            link_trials(study)
            todo = untracked(study, CODER_VERSION, retry=False)
            tracks = {(each.start_ms, each.end_ms): track for each in todo}
            store_tracks(study, todo[0].content, "largest", CODER_VERSION, tracks)
        refresh_files(study)
    return root / "study"


@contextmanager
def sitting(page, study: Path, *options: str):
    """Yield the server's process once the first clip shows."""
    command = [WHICHSIDE, "review", study, "--coder", "timer", "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            page.goto(re.search(r"http\S+", server.stdout.readline().decode())[0])
            page.wait_for_function("() => delays.length === 1")
            yield server
            page.goto("about:blank")
        finally:
            server.terminate()


def cpu_s(process: subprocess.Popen) -> float:
    user, system = Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def time_first_looks(page, study: Path, n_answers: int, pause_s: float) -> dict[str, str]:
    started = time.perf_counter()
    with sitting(page, study) as server:
        first_s, first_cpu_s = time.perf_counter() - started, cpu_s(server)
        for n in range(n_answers):
            time.sleep(pause_s)
            page.keyboard.press("ArrowLeft")
            page.wait_for_function("(n) => delays.length === n", arg=n + 2)
        delays_ms, later_cpu_s = page.evaluate("delays.slice(1)"), cpu_s(server) - first_cpu_s
        peak_kb = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
    return {
        "Command to first clip, s": f"{first_s:.2f}",
        "Its CPU, s": f"{first_cpu_s:.2f}",
        "CPU for each further clip, s": f"{later_cpu_s / n_answers:.2f}",
        "Key to next clip, median ms": f"{np.median(delays_ms):.0f}",
        "Worst, ms": f"{max(delays_ms):.0f}",
        "Server's peak, MB": f"{int(peak_kb) / 1024:.0f}",
    }


def time_a_time_course(page, study: Path) -> float:
    """Return the seconds from one clip to the next, for a coder who keeps up at half speed."""
    with sitting(page, study, "--time-course"):
        shown = time.perf_counter()
        keys_s = {FIRST_KEY_S + look.at_ms / 500 + REACTION_S: key for look, key in LOOKS.items()}
        end_s = FIRST_KEY_S + LENGTH_MS / 500 + CHECK_S
        for at_s, key in {FIRST_KEY_S: "ArrowDown", **keys_s, end_s: "Enter"}.items():
            time.sleep(max(0, shown + at_s - time.perf_counter()))
            page.keyboard.press(key)
        page.wait_for_function("() => delays.length === 2")
        return time.perf_counter() - shown


def time_agreement(study: Path) -> float:
    """Compare the machine with two coders' timelines of every clip, in CPU seconds."""
    with Study.open(study) as opened:
        for coder, ms in (("first", 700), ("second", 760)):
            spans = [(0, ms, "centre"), (ms, 1900, "image_left"), (1900, 4999, "image_right")]
            answer = Answer(timeline=Timeline.of(spans))
            import_answers(opened, coder, dict.fromkeys(stored_segments(opened), answer))
    return run(WHICHSIDE, "agreement", study).cpu_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=10_000)
    parser.add_argument("--answers", type=int, default=20)
    parser.add_argument("--pause-s", type=float, default=3.0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as root, sync_playwright() as playwright:
        study = build_study(Path(root), options.clips)
        page = launch(playwright).new_page()
        page.add_init_script(STOPWATCH)
        figures = {
            "Clips": f"{options.clips:,}",
            **time_first_looks(page, study, options.answers, options.pause_s),
            "A 5 s time course, s": f"{time_a_time_course(page, study):.1f}",
            "`agreement`, CPU s": f"{time_agreement(study):.2f}",
        }
    print_table(list(figures), [list(figures.values())])


if __name__ == "__main__":
    main()
