"""Kill `code`, `review` and `serve` at seeded moments, and check the study after each kill."""

import itertools
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass

import httpx
from folders import copy_clips, planted_looks, read_rows
from participants import Player, lab_client, make_link

from tests.faults.running import (
    check_whole,
    distinct,
    ending,
    outliving_s,
    query,
    running,
    scratch_files,
    signal_group,
    succeed,
    wait_for,
)
from tests.review.review_studies import doubtful, plant_study

N_CLIPS = 8
N_LOST_TRIALS = 3000  # so that transactions and the writing of gaze.csv last long enough to be hit
AT_WORK_S = 1.0  # a server is killed within this time of its first answer
SERVER = ("--port", 0, "--no-browser")


@dataclass
class Tally:
    kills: int = 0
    acknowledged: int = 0
    left_scratch: int = 0  # kills that caught a file half written
    outlived_s: float = 0.0  # by a worker, at the longest

    def note(self, process, study):
        self.kills += 1
        self.outlived_s = max(self.outlived_s, outliving_s(process))
        ending(process)
        self.left_scratch += bool(scratch_files(study))
        check_whole(study)


def kill(process, rng):
    """Kill the command alone, so that its workers must notice, or else all of them."""
    if rng.random() < 0.7:
        process.kill()
    else:
        signal_group(process, signal.SIGKILL)


def kill_code(samples, folder, rng, n_kills):
    """After each kill, a rerun codes only the rest and writes what an undisturbed run does."""
    videos = copy_clips(samples, folder / "videos", sorted(planted_looks(samples))[:N_CLIPS])
    plan = [f"{path.name},P,T{n},left" for n, path in enumerate(sorted(videos.iterdir()))]
    plan += [f"lost{n}.mp4,Q{n},TB,left" for n in range(N_LOST_TRIALS)]
    (folder / "trials.csv").write_text("\n".join(["clip,participant,task,target_side", *plan]))
    words = ("code", videos, "--trials", folder / "trials.csv", "--not-mirrored", "--study")
    started_s = time.monotonic()
    succeed(*words, folder / "undisturbed")
    length_s = time.monotonic() - started_s
    expected, tally = (folder / "undisturbed" / "gaze.csv").read_bytes(), Tally()
    studies = (folder / f"study{attempt}" for attempt in itertools.count())
    while tally.kills < n_kills:
        study = next(studies)
        with running(*words, study) as process:
            if tally.kills % 4 == 1:  # chance alone would seldom hit the writing
                while not scratch_files(study) and process.poll() is None:
                    time.sleep(0.0005)
            else:
                time.sleep(rng.uniform(0, length_s))
            seen = query(study, "SELECT * FROM tracks")
            kill(process, rng)
            if process.wait() == 0:
                continue
            tally.note(process, study)
        kept = query(study, "SELECT * FROM tracks")
        assert set(seen) <= set(kept)
        tally.acknowledged += len(kept)
        if (study / "gaze.csv").exists():
            assert (study / "gaze.csv").read_bytes() == expected
        assert f"Coded {N_CLIPS - len(kept)} clip" in succeed(*words, study)
        assert (study / "gaze.csv").read_bytes() == expected
        assert not scratch_files(study)
    return tally


def kill_review(folder, rng, n_kills, n_clips):
    """Every answer that the server acknowledged is in the store, and then in gaze.csv."""
    study = plant_study(folder, {f"P{n}_TB.mp4": doubtful() for n in range(n_clips)})
    notes, tally = [], Tally()
    for sitting in range(n_kills):

        def answer(link, at_work, sitting=sitting):
            with lab_client(link) as lab:
                state = lab.post("/open").raise_for_status().json()
                while state["clips"]:
                    body = {"look": "image_left", "note": f"{sitting} {len(notes)}"}
                    reply = lab.post(f"/clips/{state['clips'][0]['id']}/answer", json=body)
                    state = reply.raise_for_status().json()
                    notes.append(body["note"])
                    at_work.set()

        with running("review", study, "--all", "--coder", f"c{sitting}", *SERVER) as process:
            _kill_at_work(process, rng, answer)
            tally.note(process, study)
        assert set(notes) <= {note for (note,) in query(study, "SELECT note FROM human_codes")}
        assert len(read_rows(study / "gaze.csv")) == n_clips
    _sit_and_stop("review", study, "--coder", "last", until=lambda lab: lab.post("/open"))
    ((n_answered,),) = query(study, "SELECT count(DISTINCT segment) FROM human_codes")
    assert sum(row["status"] == "human" for row in read_rows(study / "gaze.csv")) == n_answered
    tally.acknowledged = len(notes)
    return tally


def kill_serve(samples, folder, rng, n_kills):
    """Every clip and move that the service acknowledged is kept, and the clips get coded."""
    study, footage = folder / "study", (samples / "videos" / "P01_TB.mp4").read_bytes()
    numbers, clips, moves, tally = itertools.count(), {}, {}, Tally()

    def post_clips(link, at_work):
        with lab_client(link) as lab:
            for n in numbers:
                fields = {"participant": "posted", "task": "FB", "trial": n, "target_side": "left"}
                files = {"video": distinct(footage, n)}
                lab.post("/api/clips", data=fields, files=files).raise_for_status()
                clips[str(n)] = files["video"]
                at_work.set()
                time.sleep(0.05)

    def play(link, _):
        with lab_client(link) as lab:
            player = Player(make_link(lab, "hide-and-seek", name := f"S{tally.kills}"))
        with closing(player.http):
            while len(choices := moves.setdefault(name, [])) < 200:
                player.play_to("trial")
                player.answer(choice=(choice := len(choices) % 3 % 2))
                choices.append(str(choice))
                time.sleep(0.01)

    for _ in range(n_kills):
        with running("serve", study, *SERVER) as process:
            _kill_at_work(process, rng, post_clips, play)
            tally.note(process, study)
        stored = dict(query(study, "SELECT trial, clip FROM trials"))
        assert all((study / "recordings" / stored[n]).read_bytes() == clips[n] for n in clips)

    def is_coded(_):
        rows = read_rows(study / "gaze.csv") if (study / "gaze.csv").exists() else []
        return clips.keys() <= {row["trial"] for row in rows if row["look"] == "image_right"}

    _sit_and_stop("serve", study, until=is_coded)
    games = read_rows(study / "games.csv") if any(moves.values()) else []
    for name, choices in moves.items():
        kept = [row["choice"] for row in games if row["participant"] == name]
        assert choices in (kept, kept[:-1])  # the last may have been stored but not acknowledged
    tally.acknowledged = len(clips) + sum(map(len, moves.values()))
    return tally


def _kill_at_work(process, rng, *clients):
    """Kill a server while clients use it or, one time in five, as it starts."""
    at_work = threading.Event()

    def use(client, link):
        with suppress(httpx.TransportError):
            client(link, at_work)
        at_work.set()

    with ThreadPoolExecutor() as pool:
        uses = []
        if rng.random() < 0.8:
            link = process.stdout.readline().split()[-1]
            uses = [pool.submit(use, client, link) for client in clients]
            wait_for(lambda: at_work.is_set() or uses[0].done())
        time.sleep(rng.uniform(0, AT_WORK_S))
        kill(process, rng)
        for used in uses:
            used.result()


def _sit_and_stop(command, study, *words, until):
    """Run a server once more, and stop it with Ctrl-C. It must have cleared up."""
    with running(command, study, *words, *SERVER) as process:
        with lab_client(process.stdout.readline().split()[-1]) as lab:
            lab.get("/").raise_for_status()
            wait_for(lambda: until(lab))
        signal_group(process, signal.SIGINT)
        assert ending(process)[0] == 0
        outliving_s(process)
    check_whole(study)
    assert not scratch_files(study)
