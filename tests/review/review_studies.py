"""Studies with known machine codes, and ways to act on them as a coder would."""

import csv
import json
import struct
from dataclasses import astuple
from itertools import accumulate, pairwise

import av
import cv2
import numpy as np

from whichside.formats.trial import Trial
from whichside.gaze.codes import CODER_VERSION
from whichside.looks.first_look import FirstLook
from whichside.looks.timeline import Timeline
from whichside.parallel import Workers
from whichside.study.copies import refresh_files
from whichside.study.linking import link_trials, replace_plan
from whichside.study.store import Study
from whichside.study.store.human_codes import add_code
from whichside.study.store.tracks import store_tracks, untracked
from whichside.study.videos import fingerprint, list_videos, take_in

LEFT, RIGHT = "image_left", "image_right"


def sure(look, onset_ms=None):
    return FirstLook(look, onset_ms, 0.99, "auto")


def doubtful(look=None, cause="borderline size"):
    return FirstLook(look, None, 0.6 if look else None, "review", f"because of {cause}", cause)


def plant_study(root, codes, **fields):
    """Make or extend a study in which clips named PARTICIPANT_TASK.mp4 have the given codes.

    They are stored as format 1's are, so that they can be anything, and have no timeline.
    A clip that is not in `root / "videos"` already gets a few bytes that are no video.
    """
    videos = root / "videos"
    videos.mkdir(exist_ok=True)
    for clip in codes:
        if not (videos / clip).exists():
            (videos / clip).write_text(clip)
    names = {clip: clip.removesuffix(".mp4").split("_") for clip in codes}
    trials = [Trial(c, participant=who, task=task, **fields) for c, (who, task) in names.items()]
    with Study.open(root / "study", create=True) as study:
        with study.transaction() as db:
            take_in(study, videos, fingerprint(study, list_videos(study, videos), Workers(jobs=1)))
            replace_plan(study, trials)
            link_trials(study)
            known = segments(study)
            db.executemany(
                "INSERT INTO former_codes VALUES (?, 'lages-2016', NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(known[clip], *astuple(code)) for clip, code in codes.items()],
            )
        refresh_files(study)
    return root / "study"


def plant_tracks(root, tracks, **fields):
    """Make a study whose clips have the given tracks, from which the machine judges them."""
    folder = plant_study(root, dict.fromkeys(tracks, doubtful()), **fields)
    with Study.open(folder) as study:
        for todo in untracked(study, CODER_VERSION, retry=False):
            track = {(todo.start_ms, todo.end_ms): tracks[todo.clip].to_bytes()}
            store_tracks(study, todo.content, "largest", CODER_VERSION, track)
        refresh_files(study)
    return folder


def timeline(*changes, end_ms=3000):
    """`timeline("centre", 500, LEFT)` is at the centre until 500 ms, and then on the left."""
    edges = pairwise([0, *changes[1::2], end_ms])
    return Timeline.of((*edge, place) for edge, place in zip(edges, changes[::2], strict=True))


def give(folder, coder, answers, **kind):
    with Study.open(folder) as study, study.transaction():
        known = segments(study)
        for clip, answer in answers.items():
            add_code(study, known[clip], coder, answer, **kind)


def segments(study):
    return dict(study.db.execute("SELECT clip, segment FROM links"))


def gaze_rows(folder):
    with (folder / "gaze.csv").open(newline="", encoding="utf-8") as file:
        return {row["clip"]: row for row in csv.DictReader(file)}


def stored_rows(folder):
    """Return every row that people have added, oldest first, with its clip."""
    with Study.open(folder) as study:
        rows = study.db.execute(
            "SELECT clip, h.* FROM human_codes h JOIN links USING (segment) ORDER BY h.id"
        )
        return [dict(zip((c[0] for c in rows.description), row, strict=True)) for row in rows]


def unpack(reel):
    """Return a reel's header and its images."""
    (size,) = struct.unpack(">I", reel[:4])
    header = json.loads(reel[4 : 4 + size])
    edges = pairwise(accumulate(header["sizes"], initial=4 + size))
    jpegs = [np.frombuffer(reel[start:end], np.uint8) for start, end in edges]
    return header, [cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED) for jpeg in jpegs]


def read_frames(path):
    with av.open(path) as video:
        return [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]


def write_frames(path, frames, times_ms=None):
    """Write a video in which every frame stands alone, so that none shows traces of another."""
    with av.open(path, "w", format="matroska") as video:
        stream = video.add_stream("ffv1", rate=1000, pix_fmt="yuv420p")
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format="rgb24")
            frame.pts = round(index * 100 / 3) if times_ms is None else times_ms[index]
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
    return path


def with_text(pixels, text, y_share):
    pixels = pixels.copy()
    origin = 10, round(pixels.shape[0] * y_share)
    cv2.putText(pixels, text, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255, 255, 255), 2)
    return pixels
