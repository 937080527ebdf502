"""The coder beside the baseline: real clips, planted looks, and the same footage altered.

    python benchmarks/gaze_accuracy.py [real] [planted] [altered] [--seed N] [--no-baseline]

Looks are planted by the footage's own script, which shares no code with the coder.
"""

import argparse
import subprocess
from dataclasses import replace

from gaze_footage import (
    FOOTAGE,
    PEER,
    SCRATCH,
    Clip,
    real_clips,
    run_baseline,
    run_whichside,
    set_aside,
)
from measure import print_table

from whichside.gaze import Window, code_clip

ONSET_MS = 70
ALTERATIONS = {
    "rescaled to 75%": ("scale=trunc(iw*3/8)*2:-2", 18),
    "tilted by 8°": ("rotate=8*PI/180", 18),
    "brightened": ("eq=brightness=0.12", 18),
    "CRF 30": ("null", 30),
}
MOVED_MS = 120


def planted(seed, sources):
    """Run the planter with another seed. It names its files SOURCE_DEGREES_SIDE_ONSET."""
    folder = SCRATCH / f"reference-planted-{seed}"
    if not folder.exists():
        (scratch := folder.with_suffix(".part")).mkdir(parents=True, exist_ok=True)
        script = (FOOTAGE / "plant_looks.py").read_text()
        (planter := SCRATCH / "planter.py").write_text(script.replace("rng(7)", f"rng({seed})"))
        command = [*PEER, planter, scratch, *(clip.path for clip in sources)]
        subprocess.run(command, check=True, capture_output=True)
        scratch.rename(folder)
    clips, people = [], {clip.path.stem: clip.person for clip in sources}
    for path in sorted(folder.iterdir()):
        source, degrees, side, onset_ms = path.stem.split("_")
        clips.append(
            Clip(path, people[source], f"image_{side}", float(onset_ms), f"Planted, {degrees}°")
        )
    return clips


def altered(clip, name):
    filters, crf = ALTERATIONS[name]
    (folder := SCRATCH / f"altered {list(ALTERATIONS).index(name)}").mkdir(
        parents=True, exist_ok=True
    )
    if not (path := folder / clip.path.name).exists():
        encoding = ["-vf", filters, "-preset", "veryfast", "-crf", str(crf), "-threads", "1"]
        subprocess.run(["ffmpeg", "-v", "error", "-i", clip.path, *encoding, path], check=True)
    return path


def score(clips, rows):
    pairs = [(clip, rows[clip.path.name]) for clip in clips]
    right = [(clip, row) for clip, row in pairs if row["look"] == clip.look]
    auto = [row["look"] == clip.look for clip, row in pairs if row["status"] == "auto"]
    n_looks = sum(clip.onset_ms is not None for clip in clips)
    on_time = sum(
        abs(float(row["onset_ms"]) - clip.onset_ms) <= ONSET_MS
        for clip, row in right
        if clip.onset_ms is not None
    )
    return (
        f"{len(right)} of {len(clips)}",
        len(clips) - len(auto),
        f"{auto.count(False)} of {len(auto)}",
        f"{on_time} of {n_looks}" if n_looks else "",
    )


def print_accuracy(clips, coders):
    aside = set_aside()
    rows = {name: run(clips[0].path.parent)[0] for name, run in coders.items()}
    table = [
        (kind, people, name, *score(chosen, rows[name]))
        for kind in sorted({clip.kind for clip in clips})
        for people, is_aside in (("set aside", True), ("others", False))
        if (chosen := [c for c in clips if c.kind == kind and (c.person in aside) == is_aside])
        for name in coders
    ]
    onset = f"Onset within {ONSET_MS} ms"
    print_table(["Clips", "People", "Coder", "Right", "Review", "Wrong among auto", onset], table)


def print_alterations(clips):
    """Count the sure codes that differ from the sure code of the clip as it is."""
    plain = {clip: code_clip(clip.path) for clip in clips}
    versions = {
        name: {clip: code_clip(altered(clip, name)) for clip in clips} for name in ALTERATIONS
    }
    versions[f"window {MOVED_MS} ms later"] = {
        clip: code_clip(clip.path, Window(MOVED_MS, 3000))
        for clip, code in plain.items()
        if (code.onset_ms or 3000) > MOVED_MS + ONSET_MS  # or the look itself leaves the window
    }
    table = []
    for name, codes in versions.items():
        sure = [c for c, code in codes.items() if code.status == plain[c].status == "auto"]
        differ = [clip.path.stem for clip in sure if codes[clip].look != plain[clip].look]
        review = sum(code.status != "auto" for code in codes.values())
        table.append((name, len(codes), review, len(sure), len(differ), " ".join(differ)))
    print_table(["Footage", "Clips", "Review", "Both sure", "Disagree", "Which"], table)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["real", "planted", "altered"])
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--no-baseline", action="store_true")
    arguments = parser.parse_args()
    coders = {"whichside": run_whichside} | (
        {} if arguments.no_baseline else {"baseline": run_baseline}
    )
    real = [replace(clip, kind="Real") for clip in real_clips()]
    if "real" in arguments.parts:
        print_accuracy(real, coders)
    if "planted" in arguments.parts:
        print_accuracy(planted(arguments.seed, [c for c in real if c.look == "none"]), coders)
    if "altered" in arguments.parts:
        aside = set_aside()
        print_alterations([clip for clip in real if clip.person in aside])


if __name__ == "__main__":
    main()
