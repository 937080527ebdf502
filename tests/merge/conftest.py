import csv
import hashlib
from dataclasses import replace
from pathlib import Path

import pytest
from looks.planted_tracks import planted_track

from whichside.gaze.codes import CODER_VERSION, Settings, Window
from whichside.looks.track import Lapse, Track
from whichside.study.looks import current_looks
from whichside.study.store import Study
from whichside.study.store.human_codes import add_code

TRACKS = {
    "image_left": planted_track([(500, -12)]),
    "image_right": planted_track([(600, 12)]),
    "none": planted_track(),
    "return": planted_track([(700, 0)], start_deg=12),
    "within": planted_track([(700, 12)], start_deg=24),
    "doubtful": replace(planted_track([(800, 12)]), lapses=(Lapse("gap", 100, 700),)),
    "no face": Track(cause="no face", reason="no face was found"),
    "cut off": Track(cause="cut off", reason="the video ends early"),
}
TRIALS = """clip,participant,task,target_side
P01_TB.mp4,P01,TB,left
P01_FB.mp4,P01,FB,right
P02_TB.mp4,P02,TB,right
P02_FB.mp4,P02,FB,left
"""
CHOICES = """participant,task,choice
P01,TB,left
P01,FB,left
P02,TB,right
P02,FB,right
"""


class Lab:
    """A lab's folder. Its videos' tracks are planted in the study, so `code` has none to make."""

    def __init__(self, folder, whichside):
        self.folder, self.whichside = folder, whichside
        self.videos, self.study = folder / "videos", folder / "study"
        self.videos.mkdir(parents=True)

    def film(self, clip, look="image_right", window=(None, None), footage=None):
        path = self.videos / clip
        path.parent.mkdir(exist_ok=True)
        path.write_bytes((footage or clip).encode())
        content, reach = hashlib.sha256(path.read_bytes()), Window(*window).reach(Settings())
        track = TRACKS[look] if isinstance(look, str) else look
        with Study.open(self.study, create=True) as study:
            study.db.execute(
                "REPLACE INTO tracks VALUES (NULL, ?, ?, 'largest', ?, ?, '', ?)",
                (
                    content.hexdigest(),
                    window[0] or 0,
                    reach.end_ms,
                    CODER_VERSION,
                    track.to_bytes(),
                ),
            )

    def answer(self, clip, answer, coder="Ann", **how):
        with Study.open(self.study) as study:
            (segment,) = {row.segment for row in current_looks(study) if row.clip == clip}
            add_code(study, segment, coder, answer, **how)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def code(self, *options, trials=None, expect=0):
        given = ["--trials", self.write("trials.csv", trials)] if trials else []
        return self._run(expect, "code", self.videos, "--study", self.study, *given, *options)

    def merge(self, choices=None, *options, trials=None, expect=0):
        if isinstance(choices, str):
            choices = self.write("choices.csv", choices)
        given = ["--choices", choices] if choices else []
        given += ["--trials", self.write("trials.csv", trials)] if trials else []
        return self.run("merge", *given, *options, expect=expect)

    def run(self, command, *options, expect=0):
        return self._run(expect, command, self.study, *options)

    def rows(self, name="responses.csv"):
        with (self.study / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def results(self, measure):
        """Each trial's score, or the reason for having none."""
        return {
            " ".join([row["participant"], row["task"], row["trial"]]).strip(): (
                row["reason"] or int(row["on_target"])
            )
            for row in self.rows()
            if row["measure"] == measure
        }

    def state(self):
        with Study.open(self.study) as study:
            dump = list(study.db.iterdump())
        return dump, {path.name: path.read_bytes() for path in self.study.glob("*.csv")}

    def files_holding(self, text):
        files = filter(Path.is_file, self.study.rglob("*"))
        return [p.name for p in files if text.encode() in p.read_bytes() or text in p.name]

    def _run(self, expect, *words):
        run = self.whichside(*words)
        assert run.exit_code == expect, run.stderr
        run.said = " ".join((run.stdout + run.stderr).split())
        return run


@pytest.fixture
def lab(tmp_path, whichside):
    return Lab(tmp_path / "lab", whichside)


@pytest.fixture
def filmed(lab):
    """Two participants who look to the left of their screen in TB and FB. Not yet coded."""
    for line in TRIALS.splitlines()[1:]:
        lab.film(line.split(",")[0])
    lab.trials, lab.choices = TRIALS, CHOICES
    lab.gaze_scores = {"P01 FB": 0, "P01 TB": 1, "P02 FB": 1, "P02 TB": 0}
    lab.choice_scores = {"P01 FB": 0, "P01 TB": 1, "P02 FB": 0, "P02 TB": 1}
    return lab


@pytest.fixture
def coded(filmed):
    filmed.code("--not-mirrored", trials=TRIALS)
    return filmed
