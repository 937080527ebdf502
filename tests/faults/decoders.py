"""The batch's work on one file, with a decoder that fails as the file's name says."""

import ctypes
import os
import shutil
import signal
from pathlib import Path

from whichside.study import coding

_track_file = coding.track_file


def install(monkeypatch):
    monkeypatch.setattr(coding, "track_file", code_faultily)
    monkeypatch.setattr(coding, "time_limit_s", lambda job: 1 if "hang" in _stem(job) else 90)


def code_faultily(job):
    path = Path(job.path)
    if _stem(job).startswith("crash"):
        os.kill(os.getpid(), signal.SIGKILL)
    elif _stem(job) == "hang":
        ctypes.PyDLL(None).sleep(600)  # in native code, which lets no other thread run
    elif _stem(job) == "replaced":
        shutil.copy(path.with_name(".replacement"), path)
    elif _stem(job) == "unmounted":
        path.rename(path.with_name(".unmounted"))
    return _track_file(job)


def _stem(job):
    return Path(job.path).stem
