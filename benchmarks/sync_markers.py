"""How well sync markers are found, how seldom they are imagined, and what an hour costs.

python benchmarks/sync_markers.py [accuracy] [nothing] [hour]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import print_table, run
from sync_sessions import beep, chime, lit, room, utterance, write_recording

from whichside.sync.clock import fit_clock
from whichside.sync.evidence import Search
from whichside.sync.finding import find_marks

FRAME_MS = 1000 / 30
FIRST_SEED = 4000  # the weights and thresholds were chosen on lower seeds
STILL = [np.zeros((48, 64), np.uint8)] * 2
FIND = """import sys, pathlib
from whichside.sync.finding import Search, find_marks
search = Search("sound", sys.argv[3]) if sys.argv[3:] else Search()
search = search._replace(near_ms=tuple(map(float, sys.argv[2].split())))
find_marks(pathlib.Path(sys.argv[1]), search).marks[0]
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])"""


def some_beep(rng, lengths_ms=(200, 300, 500)):
    return beep(rng.choice([440, 880, 1000, 2000]), rng.choice(lengths_ms), rng.random() < 0.2)


def given(sound, folder):
    return Search(
        "sound", str(write_recording(folder / "marker.wav", sound / abs(sound).max() / 2))
    )


def session(kind, level, seed, folder):
    """Return the error in ms at a trial 15 s after the first marker, or None if it is refused."""
    rng = np.random.default_rng([seed, *kind.encode()])
    offset_ms, drift = rng.uniform(-60_000, 60_000), rng.uniform(-0.002, 0.002) * ("two" in kind)
    first_ms = rng.uniform(1000, 10_000)
    true_ms = [first_ms, first_ms + 30_000 * (1 + drift)][: 1 + ("two" in kind)]
    logged_ms = [first_ms - offset_ms, first_ms - offset_ms + 30_000][: len(true_ms)]
    length_s, path = 45 if "two" in kind else 15, folder / f"session.{('mp4', 'mkv')[seed % 2]}"
    search = Search(near_ms=tuple(logged_ms))
    if kind == "flash":
        write_recording(path, None, lit(rng, length_s, [(true_ms[0], rng.choice([50, 100, 500]))]))
    else:
        sound = some_beep(rng, [100] if "100" in kind else (200, 300, 500))
        if "odd" in kind:
            sound = beep(rng.uniform(400, 3000), rng.uniform(100, 500))
        if kind == "given sound":
            search = given(sound := chime() if seed % 2 else utterance(rng), folder)
        markers = [(ms, sound) for ms in true_ms]
        write_recording(path, room(rng, length_s, markers, level, music="music" in kind), STILL)
    clock = fit_clock(logged_ms, find_marks(path, search))
    due_ms = true_ms[0] + 15_000 * (1 + drift)
    return None if clock.cause else abs(clock.recording_ms(logged_ms[0] + 15_000) - due_ms)


def accuracy(folder):
    rows = []
    for kind, level, n in (
        *(("beep", 0.1, 30), ("beep", 0.05, 30), ("100 ms beep", 0.1, 20)),
        *(("two beeps, drift", 0.1, 10), ("given sound", 0.025, 20), ("flash", 0, 20)),
        *(("beep of an odd pitch", 0.1, 20), ("beep in music", 0.1, 20)),
    ):
        errors_ms = [session(kind, level, FIRST_SEED + at, folder) for at in range(n)]
        found = [error for error in errors_ms if error is not None]
        right = sum(error <= FRAME_MS for error in found)
        over = f"{20 * np.log10(level / 0.05):+.0f}" if level else ""
        rows.append((kind, over, n, right, n - len(found), len(found) - right, f"{max(found):.0f}"))
    header = ("Marker", "dB over speech", "Sessions", "Within a frame", "Refused", "Wrong")
    print_table((*header, "Worst error, ms"), rows)


def nothing(folder):
    claims = {"beep or flash": 0, "given sound": 0, "beep, in music": 0}
    search = given(chime(), folder)
    for seed in range(FIRST_SEED, FIRST_SEED + 100):
        rng, path = np.random.default_rng([seed, 2]), folder / f"none.{('mp4', 'mkv')[seed % 2]}"
        write_recording(path, room(rng, 60), lit(rng, 60, [], fps=15), fps=15)
        claims["beep or flash"] += bool(find_marks(path, Search()).marks)
        claims["given sound"] += bool(find_marks(path, search).marks)
        write_recording(path, room(rng, 30, music=True), STILL)
        claims["beep, in music"] += not fit_clock([0], find_marks(path, Search("beep"))).cause
    print_table(("Sought in 100 recordings without it", "Claimed"), claims.items())


def hour(folder):
    """Five minutes of talk, repeated, with a 640 x 480 picture and 48 kHz sound."""
    rng, rows = np.random.default_rng(2), []
    write_recording(folder / "talk.wav", room(rng, 300))
    write_recording(folder / "marked.wav", room(rng, 300, [(2000, beep()), (5000, chime())], 0.1))
    ffmpeg = ("ffmpeg", "-y", "-v", "error")
    run(*ffmpeg, "-f", "lavfi", "-i", "testsrc2=s=640x480:d=10:r=30", "-crf", 32, folder / "p.mp4")
    sought = {
        "beep": ("30000",),
        "beep, logged hours off": ("1e8",),
        "given sound": ("30000", sound := given(chime(), folder).sound),
        "given sound, logged hours off": ("1e8", sound),
    }
    for name, codec in (
        ("aac.mp4", ("aac", "-aac_coder", "fast")),
        ("opus.mkv", ("libopus", "-compression_level", 0)),
    ):
        for part in ("talk", "marked"):
            options = ("-ar", 48_000, "-c:a", *codec, folder / f"{part}-{name}")
            run(*ffmpeg, "-i", folder / f"{part}.wav", *options)
        parts = ["marked", *["talk"] * 11]
        (folder / "parts").write_text("".join(f"file {part}-{name}\n" for part in parts))
        inputs = (
            "-stream_loop",
            359,
            "-i",
            folder / "p.mp4",
            "-f",
            "concat",
            "-i",
            folder / "parts",
        )
        run(*ffmpeg, *inputs, "-c", "copy", folder / name)
        for kind, extra in sought.items():
            cost = run(sys.executable, "-c", FIND, folder / name, *extra)
            rows.append((name, kind, f"{cost.cpu_s:.1f}", int(cost.stdout) // 1024))
    print_table(("An hour", "Marker", "CPU s", "Peak MB"), rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (hour, accuracy, nothing):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(scratch))
