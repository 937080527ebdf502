"""Time and memory of `whichside code`, start-up included, beside the baseline.

python benchmarks/gaze_speed.py [folders] [long] [judging]
"""

import csv
import subprocess
import sys
import time

from gaze_footage import FOOTAGE, SCRATCH, real_clips, run_baseline, run_whichside
from measure import print_table

from whichside.gaze import Settings, Window
from whichside.gaze.tracking import track_windows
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


def ffmpeg(*words):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, words)], check=True)


def converted(name, clips):
    width, height, suffix, options = FORMATS[name]
    fit = f"scale={width}:{height}:force_original_aspect_ratio=decrease:force_divisible_by=2"
    filters = f"{fit},pad={width}:{height}:-1:-1:gray,setsar=1,fps=30"
    (folder := SCRATCH / name).mkdir(parents=True, exist_ok=True)
    for clip in clips:
        if not (path := folder / (clip.path.stem + suffix)).exists():
            ffmpeg("-i", clip.path, "-vf", filters, *options.split(), path)
    return folder


def linked(name, clips):
    (folder := SCRATCH / name).mkdir(parents=True, exist_ok=True)
    for clip in clips:
        (folder / clip.path.name).write_bytes(clip.path.read_bytes())
    return folder


def time_folders():
    clips = real_clips()
    labels = {clip.path.stem: clip.look for clip in clips}
    folders = {
        "Real clips": FOOTAGE / "clips",
        "No look": linked("no look", [clip for clip in clips if clip.look == "none"]),
        **{name: converted(name, clips[::EVERY_NTH_CLIP]) for name in FORMATS},
    }
    table = []
    for name, folder in folders.items():
        (rows, ours), (_, theirs) = run_whichside(folder), run_baseline(folder)
        right = sum(row["look"] == labels[clip.partition(".")[0]] for clip, row in rows.items())
        table.append(
            (
                name,
                f"{right} of {len(rows)}",
                f"{ours.cpu_s:.1f} / {theirs.cpu_s:.1f}",
                f"{theirs.cpu_s / ours.cpu_s:.1f}",
                f"{ours.wall_s:.1f} / {theirs.wall_s:.1f}",
                f"{theirs.wall_s / ours.wall_s:.1f}",
                f"{ours.peak_mb:.0f} / {theirs.peak_mb:.0f}",
            )
        )
    header = ["Folder", "Right", "CPU s", "Times less", "Wall s", "Times less", "Peak MB"]
    print_table(header, table)


def time_long_recordings():
    """One 3 s clip at 1080p, repeated without re-encoding, with a window every half minute."""
    clip = real_clips()[::EVERY_NTH_CLIP][1]
    source = converted("1080p H.264", [clip]) / clip.path.name
    table = []
    for minutes in (6, 60):
        (folder := SCRATCH / f"{minutes} minutes").mkdir(exist_ok=True)
        ffmpeg("-stream_loop", 20 * minutes - 1, "-i", source, "-c", "copy", folder / "long.mp4")
        starts_ms = range(0, 60_000 * minutes, 1000 * WINDOW_EVERY_S)
        with (trials := SCRATCH / "trials.csv").open("w", newline="") as file:
            csv.writer(file).writerows(
                [
                    ("clip", "participant", "task", "trial", "target_side", "start_ms"),
                    *(("long.mp4", "P1", "TB", ms, "left", ms) for ms in starts_ms),
                ]
            )
        for given, options in (("windows", ("--trials", trials)), ("no windows", ())):
            rows, cost = run_whichside(folder, *options)
            right = sum(row["look"] == clip.look for row in rows.values())
            outcome = f"{right} of {len(rows)} right" if options else "refused"
            assert options or [row["status"] for row in rows.values()] == ["unusable"]
            table.append(
                (f"{minutes} min, {given}", outcome, f"{cost.cpu_s:.1f}", f"{cost.peak_mb:.0f}")
            )
        (folder / "long.mp4").unlink()
    print_table(["1080p recording", "Outcome", "CPU s", "Peak MB"], table)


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
