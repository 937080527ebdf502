"""Run out of room part-way through a command, and go on once there is room again."""

import itertools
import resource
import signal

from folders import copy_clips, planted_looks
from participants import lab_client

from tests.faults.killing import SERVER
from tests.faults.running import (
    check_whole,
    distinct,
    ending,
    query,
    run,
    running,
    scratch_files,
    signal_group,
    succeed,
)
from tests.review.review_studies import doubtful, plant_study

N_CLIPS = 8


class Quota:
    """Stands in for a full disk without needing root: no file may grow past a size."""

    def __init__(self, folder):
        self.folder = folder

    def leave(self, room_kb):
        """Leave a command this much room, and return the options with which to start it."""
        limit = (room_kb * 1000,) * 2
        return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)}

    def make_room(self):
        pass


def fill_while_coding(samples, folder, disk, rooms_kb):
    """Return, for each amount of room, the last line of the error and the codes kept."""
    videos = copy_clips(samples, folder / "videos", sorted(planted_looks(samples))[:N_CLIPS])
    succeed("code", videos, "--study", folder / "undisturbed")
    expected, results = (folder / "undisturbed" / "gaze.csv").read_bytes(), []
    for room_kb in rooms_kb:
        study = disk.folder / f"coded{room_kb}"
        status, errors = run("code", videos, "--study", study, **disk.leave(room_kb))
        disk.make_room()
        assert status == 0 or (status == 2 and "full" in errors), errors
        assert not scratch_files(study)
        check_whole(study)
        n_kept = len(query(study, "SELECT 1 FROM tracks"))
        assert f"Coded {N_CLIPS - n_kept} clip" in succeed("code", videos, "--study", study)
        assert (study / "gaze.csv").read_bytes() == expected
        results.append((status, n_kept))
    return results


def fill_while_reviewing(disk, room_kb):
    """Return how many answers were acknowledged before the refusal."""
    study = plant_study(disk.folder, {f"P{n}_TB.mp4": doubtful() for n in range(100)})

    def answers(lab):
        reply = lab.post("/open")
        while True:
            ticket = reply.json()["clips"][0]["id"]
            yield (reply := lab.post(f"/clips/{ticket}/answer", json={"look": "none"}))

    n_acknowledged = _until_refused(disk, room_kb, answers, "review", study, "--coder", "A")
    assert query(study, "SELECT count(*) FROM human_codes") == [(n_acknowledged,)]
    return n_acknowledged


def fill_while_serving(samples, disk, room_kb):
    """Return how many clips were acknowledged before the refusal."""
    study, footage = disk.folder / "served", (samples / "videos" / "P01_TB.mp4").read_bytes()

    def uploads(lab):
        for n in itertools.count():
            fields = {"participant": "P", "task": "FB", "trial": n, "target_side": "left"}
            yield lab.post("/api/clips", data=fields, files={"video": distinct(footage, n)})

    n_acknowledged = _until_refused(disk, room_kb, uploads, "serve", study)
    kept = query(study, "SELECT clip FROM trials ORDER BY id")
    assert [(study / "recordings" / clip).read_bytes() for (clip,) in kept] == [
        distinct(footage, n) for n in range(n_acknowledged)
    ]
    return n_acknowledged


def _until_refused(disk, room_kb, requests, command, study, *words):
    with running(command, study, *words, *SERVER, **disk.leave(room_kb)) as process:
        with lab_client(process.stdout.readline().split()[-1]) as lab:
            n_acknowledged, refusal = next(
                (n, reply) for n, reply in enumerate(requests(lab)) if not reply.is_success
            )
        signal_group(process, signal.SIGINT)
        _, errors = ending(process)
    disk.make_room()
    assert "full" in refusal.text, refusal.text
    assert "full" in errors, errors
    check_whole(study)
    return n_acknowledged
