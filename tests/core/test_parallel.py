import os
import subprocess
import sys
import textwrap

import pytest
from work import crash_once, fuss, misbehave, square

from whichside.errors import InputError
from whichside.parallel import Failure, Workers, isolated_map, parallel_map


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("count", [0, 1, 7, 500])
def test_results_come_in_order_whatever_the_jobs(jobs, count):
    progress = []
    workers = Workers(jobs, progress=lambda *step: progress.append(step))
    assert parallel_map(square, range(count), workers) == [n * n for n in range(count)]
    assert progress[-1:] == ([(count, count)] if count else [])


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_error_keeps_its_kind_and_message(jobs):
    with pytest.raises(InputError, match="a bad item"):
        parallel_map(misbehave, ["fine", "raise"], Workers(jobs))


def test_a_crash_a_hang_and_an_error_each_cost_one_item():
    items = ["a", "crash", "b", "hang", "raise", "c"]
    limit_s = lambda item: 1 if item == "hang" else 60  # noqa: E731
    outcomes = dict(isolated_map(misbehave, items, Workers(2), limit_s))
    errors = {item: type(o.error) for item, o in outcomes.items() if isinstance(o, Failure)}
    assert errors == {"crash": ChildProcessError, "hang": TimeoutError, "raise": InputError}
    assert [outcomes[item] for item in "abc"] == ["A", "B", "C"]


def test_leaving_early_leaves_no_worker_behind():
    outcomes = isolated_map(misbehave, ["pid", "hang", "hang"], Workers(1))
    _, worker = next(outcomes)
    outcomes.close()
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_worker_that_is_killed_once_costs_nothing(tmp_path):
    assert parallel_map(crash_once, [tmp_path / "a", tmp_path / "b"], Workers(2)) == ["a", "b"]


def test_an_error_that_cannot_be_sent_back_keeps_its_words():
    ((_, outcome),) = isolated_map(fuss, ["this"], Workers(1))
    assert "this is wrong" in str(outcome.error)


def run_script(tmp_path, text):
    (script := tmp_path / "script.py").write_text(textwrap.dedent(text))
    command = [sys.executable, "-W", "error", script]
    run = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout.split()


def test_a_script_with_threads_is_neither_forked_nor_run_twice(tmp_path):
    printed = run_script(
        tmp_path,
        """
        import os, sys, threading, time
        from whichside.parallel import Workers, isolated_map

        threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
        import wave
        print("once")
        def look(_):
            return os.getpid(), "wave" in sys.modules, os.path.basename(os.getcwd())
        ((_, first),) = isolated_map(look, [0], Workers(1))
        os.mkdir("later"), os.chdir("later")
        ((_, second),) = isolated_map(look, [0], Workers(1))
        print(first[1], first[0] == second[0], second[2])
        """,
    )
    assert printed == ["once", "False", "True", "later"]


def test_a_process_with_one_thread_shares_its_imports(tmp_path):
    printed = run_script(
        tmp_path,
        """
        import sys, wave
        from whichside.parallel import Workers, isolated_map

        print(*dict(isolated_map(lambda _: "wave" in sys.modules, [0], Workers(1))).values())
        """,
    )
    assert printed == [str(sys.platform == "linux")]


def test_ctrl_c_cannot_catch_a_worker_as_it_starts(tmp_path):
    printed = run_script(
        tmp_path,
        """
        import multiprocessing, os, signal, threading, time
        from whichside.parallel.processes import Worker, finished

        threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
        worker = Worker(abs)
        worker.give(-3, None)
        os.kill(multiprocessing.active_children()[0].pid, signal.SIGINT)
        finished([worker])
        print(worker.take())
        """,
    )
    assert printed == ["3"]
