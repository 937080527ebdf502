"""Time and memory of `whichside code`, start-up included, beside the baseline.

python benchmarks/gaze_speed.py [folders] [long] [judging]
"""

import csv
import subprocess
import sys
import time
from collections import deque

from gaze_footage import FOOTAGE, SCRATCH, real_clips, run_baseline, run_whichside
from measure import print_table

from whichside.gaze import Settings, Window
from whichside.gaze.tracking import track_windows
from whichside.gaze.video import Video
from whichside.looks.judging import Trial, judge
from whichside.looks.track import Track

VPX = "-deadline realtime -cpu-used 8 -live 1"  # as a browser records
FORMATS = {
    "480p VP8": (640, 480, ".webm", f"-c:v libvpx -b:v 1M {VPX}"),
    "720p VP9": (1280, 720, ".webm", f"-c:v libvpx-vp9 -b:v 2.5M {VPX}"),
    "1080p H.264": (1920, 1080, ".mp4", "-c:v libx264 -preset superfast -b:v 4M"),
}
EVERY_NTH_CLIP = 4
WINDOW_EVERY_S = 30
RECORDING, TRIAL_EVERY_MS = FOOTAGE / "long" / "s07.webm", 4200  # the simulated experiment's pace


def ffmpeg(*words):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, words)], check=True)


def converted(name, clips):
    width, height, suffix, options = FORMATS[name]
    fit = f"scale={width}:{height}:force_original_aspect_ratio=decrease:force_divisible_by=2"
    filters = f"{fit},pad={width}:{height}:-1:-1:gray,setsar=1,fps=30"
    (folder := SCRATCH / name).mkdir(parents=True, exist_ok=True)
    for clip in clips:
        if not (path := folder / (clip.path.stem + suffix)).exists():
            ffmpeg("-i", clip.path, "-vf", filters, *options.split(), "-threads", 1, path)
    return folder


def linked(name, paths):
    (folder := SCRATCH / name).mkdir(parents=True, exist_ok=True)
    for path in paths:
        (folder / path.name).write_bytes(path.read_bytes())
    return folder


def with_trials(clip, starts_ms):
    """Write a trials table for one recording, and return the options that give it."""
    with (trials := SCRATCH / f"{clip}.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ("clip", "participant", "task", "trial", "target_side", "start_ms"),
                *((clip, "P1", "TB", ms, "left", ms) for ms in starts_ms),
            ]
        )
    return "--trials", trials


def decoding_s(folder):
    """The CPU time of decoding every frame and doing nothing with it."""
    started = time.process_time()
    for path in folder.iterdir():
        with Video(path) as video:
            deque(video.frames(), maxlen=0)
    return time.process_time() - started


def time_folders():
    clips = real_clips()
    with Video(RECORDING) as video:
        starts_ms = range(0, int(video.length_ms()) - TRIAL_EVERY_MS, TRIAL_EVERY_MS)
    folders = {
        "Real clips": [FOOTAGE / "clips"],
        "No look": [linked("no look", [clip.path for clip in clips if clip.look == "none"])],
        **{name: [converted(name, clips[::EVERY_NTH_CLIP])] for name in FORMATS},
        "One recording": [linked("long", [RECORDING]), *with_trials(RECORDING.name, starts_ms)],
    }
    table = []
    for name, (folder, *options) in folders.items():
        (rows, ours), (_, theirs) = run_whichside(folder, *options), run_baseline(folder)
        table.append(
            (
                name,
                f"{sum(bool(row['look']) for row in rows.values())} of {len(rows)}",
                f"{ours.cpu_s:.1f} / {theirs.cpu_s:.1f}",
                f"{theirs.cpu_s / ours.cpu_s:.2f}",
                f"{ours.wall_s:.1f} / {theirs.wall_s:.1f}",
                f"{theirs.wall_s / ours.wall_s:.2f}",
                f"{decoding_s(folder):.1f}",
                f"{ours.peak_mb:.0f} / {theirs.peak_mb:.0f}",
            )
        )
    header = ["Folder", "Coded", "CPU s", "Times less", "Wall s", "Times less", "Decoding s"]
    print_table([*header, "Peak MB"], table)


def time_long_recordings():
    """One 3 s clip at 1080p, repeated without re-encoding, with a window every half minute."""
    clip = real_clips()[::EVERY_NTH_CLIP][1]
    source = converted("1080p H.264", [clip]) / clip.path.name
    table = []
    for minutes in (6, 60):
        (folder := SCRATCH / f"{minutes} minutes").mkdir(exist_ok=True)
        ffmpeg("-stream_loop", 20 * minutes - 1, "-i", source, "-c", "copy", folder / "long.mp4")
        trials = with_trials("long.mp4", range(0, 60_000 * minutes, 1000 * WINDOW_EVERY_S))
        for given, options in (("windows", trials), ("no windows", ())):
            rows, cost = run_whichside(folder, *options)
            right = sum(row["look"] == clip.look for row in rows.values())
            outcome = f"{right} of {len(rows)} right" if options else "refused"
            assert options or [row["status"] for row in rows.values()] == ["unusable"]
            costs = f"{cost.cpu_s:.1f}", f"{cost.wall_s:.1f}", f"{cost.peak_mb:.0f}"
            table.append((f"{minutes} min, {given}", outcome, *costs))
        (folder / "long.mp4").unlink()
    print_table(["1080p recording", "Outcome", "CPU s", "Wall s", "Peak MB"], table)


def time_judging():
    """From stored tracks to first looks and timelines, as after a change of rule."""
    stored = [track_windows(clip.path, [Window()])[0].to_bytes() for clip in real_clips()[:32]]
    question, criteria, table = Window().question(Settings()), Settings().criteria(), []
    for each in (8, 16, 160):
        sitting, rounds = (stored * 5)[:each], 4000 // each
        started = time.process_time()
        for _ in range(rounds):
            judge([Trial(Track.from_bytes(track), question) for track in sitting], criteria)
        table.append((each, f"{rounds * each / (time.process_time() - started):.0f}"))
    print_table(["Trials a participant", "Trials a CPU second"], table)
    print(f"A track takes {min(map(len, stored))} to {max(map(len, stored))} bytes.")


if __name__ == "__main__":
    parts = {"folders": time_folders, "long": time_long_recordings, "judging": time_judging}
    for part in sys.argv[1:] or parts:
        parts[part]()
