"""Random sequences of commands, some of them killed at a seeded step, and what must outlast them.

    python -m tests.faults.sequences FOLDER SEED COUNT        sequences of commands
    python -m tests.faults.sequences FOLDER migration STRIDE  kills during a migration

It runs as a process of its own, which has no threads and so can fork for each command.
"""

import itertools
import json
import os
import shutil
import signal
import sqlite3
import sys
import traceback
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path
from random import Random

from merge.conftest import Lab

import whichside.scoring.machine  # noqa: F401  (loaded once, for all commands)
from tests.faults.running import query
from whichside.errors import InputError
from whichside.scoring.verdicts import Answer
from whichside.study.coding import code_folder
from whichside.study.excluding import exclude, include
from whichside.study.exports import export
from whichside.study.looks import current_looks
from whichside.study.merging import merge_choices
from whichside.study.store import Study
from whichside.study.withdrawal.erasing import withdraw

PEOPLE, TASKS = ("Pia", "Quin", "Ravi", "Sol", "Tam"), ("TB", "FB")
OWN_FILES = ("gaze.csv", "responses.csv", "report.html", "figures/a.png", "frames/frames.csv")
ACTS = (
    *("code", "rename", "merge", "answer", "answer", "exclude", "include", "delete"),
    *("own file", "tidy", "export", "withdraw"),
)
N_COMMANDS, MOST_STEPS = 30, 250


def attempt(command, kill_at=None):
    """Run a command in a child. A step is a statement of SQL, or an operation on a file."""
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        return {0: "done", 2: "refused", -signal.SIGKILL: "killed"}[status]
    steps, connect = itertools.count(), sqlite3.connect

    def step(*_):
        if next(steps) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*args, **kwargs):
        (db := connect(*args, **kwargs)).set_trace_callback(step)
        return db

    sqlite3.connect = traced
    sys.addaudithook(lambda event, _: event in ("open", "os.rename", "os.remove") and step())
    try:
        command()
    except InputError:
        os._exit(2)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


class Sequence:
    """A lab that does things at random, and keeps its own record of what it was promised."""

    def __init__(self, folder, rng):
        self.lab, self.rng, self.outcomes = Lab(folder, None), rng, Counter()
        self.names = {who: who for who in PEOPLE}  # as the tables spell them now
        self.codes, self.excluded, self.files, self.leaving = set(), set(), {}, set()
        for who, task in itertools.product(PEOPLE, TASKS):
            self.lab.film(f"{who}_{task}.mp4", rng.choice(["image_left", "return", "doubtful"]))
        assert self.run(self.coding(), may_kill=False) == "done"

    def run(self, command, may_kill=True):
        is_killed = may_kill and self.rng.random() < 0.5
        outcome = attempt(command, self.rng.randrange(MOST_STEPS) if is_killed else None)
        self.outcomes[outcome] += 1
        return outcome

    def coding(self, **settings):
        rows = [f"{w}_{t}.mp4,{self.names[w]},{t},left" for w in PEOPLE for t in TASKS]
        trials = self.lab.write(
            "trials.csv", "\n".join(["clip,participant,task,target_side", *rows])
        )
        given = {"trials": trials, "mirrored": False, **settings}
        return partial(code_folder, self.lab.videos, self.lab.study, **given)

    def looks(self):
        with Study.open(self.lab.study) as study:
            return current_looks(study)

    def act(self):
        rng, lab, who = self.rng, self.lab, self.rng.choice(PEOPLE)
        stored = {look.clip.partition("_")[0]: look.participant for look in self.looks()}
        name, clip = stored.get(who, who), f"{who}_{rng.choice(TASKS)}.mp4"
        match rng.choice(ACTS):
            case "code":
                rule = rng.choice(["lages-2016", "mb2-first-look"])
                self.run(self.coding(rule=rule, min_degrees=rng.choice([4, 25])))
            case "rename" if who not in self.leaving:
                self.names[who] += "x"
                self.run(self.coding())
            case "merge":
                self.run(partial(merge_choices, lab.study, count_returns=rng.random() < 0.5))
            case "answer" if who in stored:
                note = f"note {rng.random()}"
                if self.run(partial(lab.answer, clip, Answer("none", note=note))) == "done":
                    assert note in str(query(lab.study, "SELECT note FROM human_codes"))
            case "exclude":
                if self.run(partial(exclude, lab.study, name, "asleep")) == "done":
                    self.excluded.add(who)
            case "include":
                if self.run(partial(include, lab.study, name)) != "refused":
                    self.excluded.discard(who)
            case "delete":
                (lab.videos / clip).unlink(missing_ok=True)
            case "own file":
                path, text = lab.study / rng.choice(OWN_FILES), f"the lab's own {rng.random()}"
                self.files[lab.write(path, text)] = text
            case "tidy":
                self.tidy()
            case "export":
                self.run(partial(export, lab.study, rng.choice(["frames", "psych-ds", "elan"])))
            case "withdraw" if not self.leaving:
                self.leaving.add(who)
                self.names[who] = name
                self.run(partial(withdraw, lab.study, name))

    def tidy(self):
        while self.files:
            self.files.popitem()[0].unlink()

    def check(self):
        study, staying = self.lab.study, tuple(set(PEOPLE) - self.leaving)
        assert {path: path.read_text() for path in self.files} == self.files
        codes = set(
            query(study, "SELECT clip, h.* FROM human_codes h JOIN placements USING (segment)")
        )
        assert {code for code in self.codes if code[0].startswith(staying)} <= codes
        self.codes = codes
        looks = [look for look in self.looks() if look.clip.startswith(staying)]
        assert [look.track is not None for look in looks] == [True] * len(staying) * len(TASKS)
        assert all(look.excluded for look in looks if look.clip.startswith(tuple(self.excluded)))
        assert query(study, "PRAGMA integrity_check") == [("ok",)]

    def finish(self):
        """Once nothing is in the way, one undisturbed command brings every copy up to date."""
        self.tidy()
        assert self.run(self.coding(), may_kill=False) == "done"
        stands = [(look.clip, look.status, look.look or "") for look in self.looks()]
        assert [(r["clip"], r["status"], r["look"]) for r in self.lab.rows("gaze.csv")] == stands


def run_sequences(folder, seed, count):
    outcomes = Counter()
    for number in range(seed, seed + count):
        sequence = Sequence(folder / str(number), Random(number))
        for _ in range(N_COMMANDS):
            sequence.act()
            sequence.check()
        sequence.finish()
        outcomes += sequence.outcomes
    return outcomes


def kill_migrations(folder, stride):
    """Kill a migration at every `stride`th step. The study is then all old, or all new."""

    def dump(study):
        with closing(sqlite3.connect(study / "study.sqlite")) as db:
            return list(db.iterdump())

    old, outcomes = dump(folder), Counter()
    Study.open(whole := shutil.copytree(folder, folder.with_name("whole"))).close()
    new, outcome = dump(whole), None
    while outcome != "done":
        copy = shutil.copytree(folder, folder.with_name("killed"))
        outcome = attempt(lambda copy=copy: Study.open(copy).close(), outcomes.total() * stride)
        outcomes[{tuple(old): "old", tuple(new): "new"}[tuple(dump(copy))]] += 1
        shutil.rmtree(copy)
    return outcomes


if __name__ == "__main__":
    root, *words = sys.argv[1:]
    if words[0] == "migration":
        found = kill_migrations(Path(root), int(words[1]))
    else:
        found = run_sequences(Path(root), *map(int, words))
    print(json.dumps(found))
