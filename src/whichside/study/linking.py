"""Find each planned trial on the footage. Whatever changes the plan or the files ends here."""

from collections.abc import Collection, Sequence

from whichside.formats.clip_names import locate_clips
from whichside.formats.trial import Trial
from whichside.formats.trial_tables import trials_in
from whichside.scoring.trial_look import FILE_MISSING
from whichside.study.aligning import resolve_windows
from whichside.study.store import Study, footage
from whichside.study.store.footage import File, Link, Segment
from whichside.study.store.trials import Planned, planned_trials, replace_trials
from whichside.study.store.withdrawn import Withdrawn, delete_footage
from whichside.sync.windows import Unplaced
from whichside.tables.pattern import fields_from_names

STAND_IN = "absent: "  # opens the content of a segment whose video the study has never seen

_NO_FILE = File(recorded=False, stamp="", content=None)


def replace_plan(study: Study, trials: list[Trial]) -> bool:
    """Put a new trials table in the old one's place, less anyone who has withdrawn.

    Tell whether that changed anything, in which case `link_trials` must follow.
    """
    withdrawn = Withdrawn(study)
    gone = {name for name in {t.participant for t in trials} if ("participant", name) in withdrawn}
    kept = [trial for trial in trials if trial.participant not in gone]
    if gone:
        located = locate_clips((trial.clip for trial in trials), footage.stored_files(study))
        _bar(study, set(located.values()) - {located.get(trial.clip) for trial in kept})
    return replace_trials(study, kept, "table") or bool(gone)


def link_trials(study: Study) -> None:
    """Give each planned trial its file, each other file a trial, and each trial its segment."""
    with study.transaction():
        files, planned = footage.stored_files(study), planned_trials(study)
        clips = {clip for clip, file in files.items() if not file.recorded}
        located = locate_clips((t.clip for t in planned if t.origin == "table"), clips)
        unlisted = _trials_of_files(study, sorted(clips - set(located.values())))
        if replace_trials(study, unlisted, "folder"):
            planned = planned_trials(study)
        found = [located.get(t.clip, t.clip) if t.origin == "table" else t.clip for t in planned]
        footage.store_links(study, _links(study, planned, found, files))


def _links(
    study: Study, trials: Sequence[Planned], clips: Sequence[str], files: dict[str, File]
) -> dict[int, Link]:
    settings, links = study.settings.coding, {}
    segments = {segment: id_ for id_, segment in footage.stored_segments(study).items()}
    found = [files.get(clip, _NO_FILE) for clip in clips]
    windows = resolve_windows(study, trials, clips, [file.content for file in found])
    for trial, clip, file, window in zip(trials, clips, found, windows, strict=True):
        if isinstance(window, Unplaced):
            links[trial.id] = Link(clip, None, None, None, *window)
        elif fault := window.fault(settings):
            links[trial.id] = Link(clip, window.start_ms, window.end_ms, None, "bad window", fault)
        else:
            segment = _segment(study, segments, trial, file.content, window.span_ms(settings))
            reach_ms = window.reach(settings).end_ms
            cause = "" if file.stamp and file.content else FILE_MISSING
            links[trial.id] = Link(
                clip, window.start_ms, window.end_ms, reach_ms, cause, "", segment
            )
    return links


def _segment(
    study: Study,
    segments: dict[Segment, int],
    trial: Planned,
    content: str | None,
    span_ms: tuple[float, float],
) -> int:
    """A trial without a video has a segment too, as people may have coded it elsewhere."""
    name = trial.clip or f"{trial.participant}/{trial.task}/{trial.trial}"
    stand_in = Segment(STAND_IN + name, *span_ms)
    segment = Segment(content, *span_ms) if content else stand_in
    if segment not in segments:
        segments[segment] = footage.add_segment(study, segment)
    if content and stand_in in segments:
        footage.replace_stand_in(study, segments.pop(stand_in), segments[segment])
    return segments[segment]


def _trials_of_files(study: Study, clips: list[str]) -> list[Trial]:
    """Make a trial of each file that no table lists, from its name if a pattern fits it.

    A file that has the name of a withdrawn participant's is passed over until somebody claims it.
    """
    cells = fields_from_names(study.settings.patterns, study.settings.mappings, clips)
    named = {trial.clip: trial for trial in trials_in(cells, places=cells.columns["clip"])}
    withdrawn, trials, theirs = Withdrawn(study), [], set()
    for clip in clips:
        trial = named.get(clip) or Trial(clip, place=clip)
        if ("participant", trial.participant) in withdrawn or (
            not trial.participant and withdrawn.is_named_in(clip)
        ):
            theirs.add(clip)
        elif trial.participant or ("clip", clip) not in withdrawn:
            trials.append(trial)
    _bar(study, theirs)
    return trials


def _bar(study: Study, clips: Collection[str]) -> None:
    """Forget a withdrawn participant's files that have come in since."""
    if not clips:
        return
    files, withdrawn = footage.stored_files(study), Withdrawn(study)
    for clip in clips:
        withdrawn.add("clip", clip)
    contents = {files.pop(clip).content for clip in clips} - {f.content for f in files.values()}
    segments = footage.stored_segments(study).items()
    delete_footage(study, clips, [id_ for id_, segment in segments if segment.content in contents])
