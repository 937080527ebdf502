"""Whole simulated experiments, with exact truth, on the people who were set aside.

    python benchmarks/gaze_sessions.py [--seed N] [--repeats N] [--others]

The footage's own simulator animates one frame of each person. A trial's right value is the side of
its first move onto a side. It is empty if there is none, or if a return to the centre came first.
"""

import argparse
import csv
import subprocess
from collections import Counter, defaultdict
from itertools import batched

from gaze_footage import FOOTAGE, PEER, SCRATCH, real_clips, set_aside
from measure import print_table

from whichside.gaze import Settings, Window
from whichside.gaze.tracking import track_windows
from whichside.looks.first_look import why_no_response
from whichside.looks.judging import Trial, judge
from whichside.sides import IMAGE_SIDES, screen_side

SESSIONS = {
    "12°, calm": {"degrees": 12},
    "12°, lively": {"degrees": 12, "motion": "lively"},
    "6°, calm": {"degrees": 6},
    "12°, poor webcam": {"degrees": 12, "motion": "lively", "fps": 15, "kbps": 300, "noise": 5},
}
TRIALS = 16
QUESTION = Window().question(Settings())


def simulate(session, seed, sources):
    options = [f"--{name}={value}" for name, value in (session | {"seed": seed}).items()]
    folder = SCRATCH / f"session{''.join(options)}-{sources[0].stem}"
    if not (folder / "frames.csv").exists():
        command = [*PEER, FOOTAGE / "simulate_session.py", folder, *sources, *options]
        subprocess.run(command, check=True, capture_output=True)
    return folder


def read(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def judged(truth, tracks, settings, known):
    """Yield each trial's truth, look and timeline. In a card game, half have a known side."""
    for rows in batched(truth, TRIALS // 2 if known else TRIALS):
        cued = [row for row in rows if known and row["kind"] == "ordinary"][: len(rows) // 2]
        sides = [screen_side(r["first_look"], False) if r in cued else None for r in rows]
        trials = [
            Trial(tracks[r["clip"]], QUESTION, True, s) for r, s in zip(rows, sides, strict=True)
        ]
        found = judge(trials, settings.criteria())
        yield from zip(rows, found.looks, found.timelines, strict=True)


def count(trials, frames, frame_ms):
    counts = Counter()
    for row, look, timeline in trials:
        right = "none" if row["kind"] == "side_returns" else row["first_look"]
        value = (
            "none" if why_no_response(look.look or "none", look.start, look.landing) else look.look
        )
        is_sure = look.status == "auto"
        counts.update(trials=1, review=not is_sure, wrong=is_sure and value != right)
        if is_sure and value == right != "none":
            late_ms = look.onset_ms - float(row["onset_ms"])
            counts.update(looks=1, on_time=abs(late_ms) <= frame_ms, late_ms=late_ms)
        rests = [f for f in frames[row["clip"]] if f["place"] != "blink" and f["saccade"] == "0"]
        places = timeline.places_at(float(frame["time_ms"]) + 1 for frame in rests)
        for frame, place in zip(rests, places, strict=True):
            opposite = {frame["place"], place} == set(IMAGE_SIDES)
            counts.update(frames=1, placed=frame["place"] == place, opposite=opposite)
            counts.update(unseen=place == "unseen")
    return counts


def figures(counts):
    return (
        counts["trials"],
        counts["wrong"],
        f"{counts['review']} ({counts['review'] / counts['trials']:.1%})",
        *(f"{counts[key] / counts['frames']:.2%}" for key in ("placed", "opposite", "unseen")),
        f"{counts['on_time'] / counts['looks']:.0%}",
        f"{counts['late_ms'] / counts['looks']:+.0f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=8100)
    parser.add_argument("--repeats", type=int, default=2, help="of each session, on new seeds")
    parser.add_argument("--others", action="store_true", help="the people who were not set aside")
    arguments = parser.parse_args()
    aside = set_aside()
    clips = [clip for clip in real_clips() if (clip.person in aside) != arguments.others]
    sources = list({clip.person: clip.path for clip in reversed(clips)}.values())
    totals, sessions = defaultdict(Counter), [*SESSIONS.items()] * arguments.repeats
    for seed, (name, session) in enumerate(sessions, arguments.seed):
        folder = simulate(session, seed, sources)
        truth, frames = read(folder / "truth.csv"), defaultdict(list)
        for frame in read(folder / "frames.csv"):
            frames[frame["clip"]].append(frame)
        tracks = {clip: track_windows(folder / "videos" / clip, [Window()])[0] for clip in frames}
        designs = {
            "16 trials": (Settings(), False),
            "16 trials, distance given": (Settings(target_degrees=session["degrees"]), False),
            "4 trials and 4 known sides": (Settings(), True),
        }
        for design, (settings, known) in designs.items():
            trials = judged(truth, tracks, settings, known)
            totals[name, design].update(count(trials, frames, 1000 / session.get("fps", 30)))
    table = [(*key, *figures(counts)) for key, counts in totals.items()]
    header = ["Session", "Design", "Trials", "Sure and wrong", "Review", "Frames right"]
    print_table([*header, "Opposite", "Unseen", "Onset within a frame", "Mean lag, ms"], table)


if __name__ == "__main__":
    main()
