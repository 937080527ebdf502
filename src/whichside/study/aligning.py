"""The one place where a planned window becomes a window on a recording's own clock."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from whichside.errors import InputError
from whichside.gaze.codes import Window
from whichside.gaze.folders import size_in
from whichside.parallel import Failure, Workers, isolated_map
from whichside.study.store import Study, footage
from whichside.study.store.trials import Planned, planned_trials
from whichside.study.videos import video_paths
from whichside.sync.clock import Alignment, fit_clock
from whichside.sync.evidence import Evidence, Search
from whichside.sync.windows import Recording, Unplaced, place_windows, recordings

_UNSEARCHED = Evidence("beep", fault="the video is missing, or `code` has not searched it yet")
_log = logging.getLogger(__name__)


def resolve_windows(
    study: Study, trials: Sequence[Planned], clips: Sequence[str], contents: Sequence[str | None]
) -> list[Window | Unplaced]:
    """Return each trial's window. `clips` and `contents` are their videos', which stay unread."""
    windows: list[Window | Unplaced] = [Window(t.start_ms, t.end_ms) for t in trials]
    _, length_ms = Window().span_ms(study.settings.coding)
    found = _stored(study)
    for group, logged_ms in _recordings(study, trials, clips):
        own, evidence = [trials[at] for at in group], found.get(contents[group[0]], _UNSEARCHED)
        clock = fit_clock(logged_ms, evidence) if logged_ms else None
        if clock or len(own) > 1 or own[0].offset_ms or own[0].trial_end_ms:
            for at, window in zip(group, place_windows(own, clock, length_ms), strict=True):
                windows[at] = window
    return windows


def note_early_ends(study: Study) -> None:
    if n_windows := footage.count_early_ends(study):
        _log.warning(
            "Note: %s with no end_ms would have run past the trial, and ended with it instead.",
            f"{n_windows:,} window{'s' * (n_windows > 1)}",
        )


def choose_marker(study: Study, signal: str | None, sound: Path | str | None) -> None:
    """Remember what the recordings' marker is, if that is said."""
    if signal not in (None, "auto", "beep", "flash") or (signal and sound):
        raise InputError("Give either --sync (beep, flash or auto) or --sync-sound FILE.")
    if sound:
        from whichside.sync.finding import read_sound

        digest = hashlib.sha256(read_sound(Path(sound))).hexdigest()
        study.settings.sync = Search("sound", str(Path(sound).absolute()), digest)
    elif signal:
        study.settings.sync = Search(signal)


def find_markers(study: Study, workers: Workers) -> bool:
    """Search the recordings that are new, and tell whether any was. `link_trials` must follow."""
    search, files, found = study.settings.sync, footage.stored_files(study), _stored(study)
    due = {
        content: (each.clip, search._replace(near_ms=each.logged_ms))
        for each in alignments(study)
        if (file := files.get(each.clip)) and file.stamp and (content := file.content)
        if content not in found or not found[content].answers(each.logged_ms)
    }
    if not due:
        return False
    paths = video_paths(study)
    jobs = [(paths[clip].absolute(), own, content) for content, (clip, own) in due.items()]
    limit_s = 300 + max(size_in(files[clip].stamp) for clip, _ in due.values()) / 1e6
    with closing(isolated_map(_search, jobs, workers, lambda _: limit_s)) as outcomes:
        for (path, _, content), outcome in outcomes:
            if not isinstance(outcome, Failure):
                footage.store_markers(study, content, search.key, outcome)
            elif isinstance(outcome.error, InputError):
                raise outcome.error
            else:
                _log.warning("%s could not be searched for markers: %s", path.name, outcome.error)
    return True


def alignments(study: Study) -> list[Alignment]:
    """Return the evidence for each recording that has a marker in the trials."""
    trials, linked = planned_trials(study), footage.linked_clips(study)
    clips = [linked.get(trial.id, "") for trial in trials]
    if not (marked := [each for each in _recordings(study, trials, clips) if each.markers_ms]):
        return []
    files, found, results = footage.stored_files(study), _stored(study), []
    for group, logged_ms in marked:
        file = files.get(clip := clips[group[0]])
        evidence = found.get(file.content if file else None, _UNSEARCHED)
        starts_ms = tuple(trials[at].start_ms or 0.0 for at in group)
        results.append(Alignment(clip, logged_ms, starts_ms, evidence))
    return sorted(results, key=lambda each: each.clip)


def _search(job: tuple[Path, Search, str]) -> Evidence:
    from whichside.sync.finding import find_marks

    return find_marks(*job[:2])


def _stored(study: Study) -> dict[str | None, Evidence]:
    stored = footage.stored_markers(study, study.settings.sync.key)
    return {content: Evidence.from_lists(found) for content, found in stored.items()}


def _recordings(study: Study, trials: Sequence[Planned], clips: Sequence[str]) -> list[Recording]:
    """Group by the files that were found, as a table may spell one in several ways."""
    clips = ["" if t.origin == "service" else clip for t, clip in zip(trials, clips, strict=True)]
    return list(recordings(trials, clips, names_marker=study.settings.sync.signal != "auto"))
