"""Join Lookit's videos to its response data, and find each trial's place in its recording."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from whichside.formats.importing.lookit_clock import (
    OWN,
    SESSION,
    STARTS,
    kind,
    stream_ms,
    stream_unit_ms,
    time_from,
)
from whichside.formats.importing.lookit_data import WITHDRAWN, Event, Frame, Response
from whichside.formats.importing.lookit_names import FrameId, made_at_ms, parse_name, video_stem
from whichside.formats.importing.sessions import Session, Skipped, Take, safe_name
from whichside.formats.members import Member

CALIBRATION = "calibration"
ONSET_EVENTS = ("videoStarted", "displayImages", "startAudio")  # the first that a frame has
INTERRUPTIONS = ("pauseStudy", "pauseVideo", "leftFullscreen")
ENDINGS = ("startCalibration", "stoppingCapture", "nextFrame")
RECORDER_PLUGINS = ("start-record", "stop-record")
JSPSYCH = "jsPsych"  # beside the frame player's two clocks
BY_ELAPSED_TIME = "timed by time_elapsed, which is early by any gap between trials"
NO_GAP_MS = 50.0  # between two trials, as two clocks tell it
UNTIMED = "its onset cannot be placed in the recording"


def lookit_sessions(
    responses: Mapping[str, Response],
    videos: Iterable[Member],
    imported: Iterable[Member],
    event: str | None,
) -> Iterator[Session]:
    """Yield every session, earliest first. `imported` videos stand in for any not given again."""
    copies = {copy.stem: copy for copy in imported}
    given, earlier = _by_response(videos), _by_response(copies.values())
    dates = {uuid: r.fields.get("response.date_created", "") for uuid, r in responses.items()}
    for uuid in sorted(dates.keys() | given.keys(), key=lambda uuid: (dates.get(uuid, ""), uuid)):
        response = responses.get(uuid, Response())
        session = Session(uuid, response.fields.get("child.hashed_id") or uuid)
        reasons: Mapping[str, str] = {}
        if not response.fields:
            session.id = ""  # nothing is known of it, so an earlier import of it stands
            otherwise = "no response data"
        elif refusal := response.refusal or _exit_survey_refusal(response):
            session.refusal = otherwise = refusal
        else:
            joiner = _Joiner(response, earlier[uuid] | given[uuid], copies, event)
            session.takes, reasons, otherwise = joiner.takes(), joiner.reasons, "not of a trial"
        used = {take.video for take in session.takes}
        session.skipped = [
            Skipped(video.name, reasons.get(stem, otherwise))
            for stem, video in given[uuid].items()
            if video not in used
        ]
        yield session


def _by_response(videos: Iterable[Member]) -> dict[str, dict[str, Member]]:
    grouped: dict[str, dict[str, Member]] = defaultdict(dict)
    for video in videos:
        if name := parse_name(video.stem):
            grouped[name.response][video.stem] = video
    return grouped


def _exit_survey_refusal(response: Response) -> str:
    answers = (frame.fields.get("withdrawal", "") for frame in response.frames.values())
    return WITHDRAWN if any(answer.casefold() == "true" for answer in answers) else ""


@dataclass(frozen=True)
class _Recording:
    stem: str
    clock: str
    started_by: int | None = None  # the jsPsych trial, where no stream time is logged


class _Joiner:
    """Turns one response into takes, and keeps the reason why each other video is left out."""

    def __init__(
        self,
        response: Response,
        videos: Mapping[str, Member],
        imported: Mapping[str, Member],
        event: str | None,
    ) -> None:
        self.response, self.videos, self.imported, self.event = response, videos, imported, event
        self.onset_kinds = (event,) if event else ONSET_EVENTS
        self.unit_ms = stream_unit_ms(response.frames.values())
        self.elapsed_ms: dict[int | None, float | None] = {
            FrameId.parse(frame_id).position: time_from(frame.fields.get("time_elapsed"))
            for frame_id, frame in response.frames.items()
        }
        self.reasons: dict[str, str] = {}
        self.filmed: dict[str, list[str]] = defaultdict(list)  # by frame id
        names = {stem: name for stem in videos if (name := parse_name(stem))}
        for stem, name in names.items():
            if name.consent or _is_consent(name.frame, response.frames.get(name.frame, Frame())):
                self.reasons[stem] = "consent clip"
            elif name.frame.endswith("-multiframe"):
                self.reasons[stem] = "no trial is logged in this recording of several frames"
            else:
                self.filmed[name.frame].append(stem)

    def takes(self) -> list[Take]:
        """A frame that was run again counts once, by its last attempt."""
        attempts = sorted({*self.response.frames, *self.filmed}, key=FrameId.parse)
        last = {FrameId.parse(frame_id)[:2]: frame_id for frame_id in attempts}
        for frame_id in attempts:
            self.reasons |= dict.fromkeys(self.filmed[frame_id], "replaced by a later attempt")
        takes = [take for frame_id in last.values() for take in self._frame_takes(frame_id)]
        return list(_bounded(takes))

    def _frame_takes(self, frame_id: str) -> Iterator[Take]:
        frame = self.response.frames.get(frame_id, Frame())
        recording = self._recording(frame_id, frame)
        if not recording or _is_consent(frame_id, frame) or recording.stem.startswith("consent-"):
            return
        video = self.videos.get(recording.stem) or self.imported.get(safe_name(recording.stem))
        clip = safe_name(recording.stem) + (video.suffix if video else ".webm")
        parsed, events = FrameId.parse(frame_id), _last_recording(frame.events)
        note = "a repeat" if parsed.repeat or len(events) < len(frame.events) else ""
        fields = {**frame.fields, **self.response.fields}
        take = Take(frame_id, parsed.name, clip, video, fields, note=note)
        if recording.clock == JSPSYCH:
            if not parsed.name.startswith(RECORDER_PLUGINS):
                yield self._jspsych_take(take, recording)
        elif any(kind(event) == "startCalibration" for event in events):
            yield from self._calibration(take, events, recording.clock)
        elif onset := next((e for k in self.onset_kinds for e in events if kind(e) == k), None):
            yield self._timed(take, onset, events, recording.clock)
        elif recording.clock == OWN:
            yield replace(take, fault=f"it has no event {self.event}" if self.event else "")

    def _recording(self, frame_id: str, frame: Frame) -> _Recording | None:
        if name := frame.fields.get("chs_recording.filename"):
            return _Recording(video_stem(name), JSPSYCH)
        if "time_elapsed" in frame.fields and not self.filmed[frame_id]:
            return self._jspsych_recording(frame_id)
        logged = video_stem(frame.fields.get("videoId", "")) if _has_recorded(frame) else ""
        if stem := logged or max(self.filmed[frame_id], key=made_at_ms, default=""):
            return _Recording(stem, OWN)
        if not _has(frame, SESSION):
            return None
        named = [
            e["sessionVideoId"] for e in (frame.fields, *frame.events) if "sessionVideoId" in e
        ]
        stem = video_stem(named[-1]) if named else self._running_at(frame_id)
        return _Recording(stem, SESSION) if stem else None

    def _running_at(self, frame_id: str) -> str:
        """Return the latest recording of several frames to have begun by this frame."""
        logged = (
            video_stem(event.get("sessionVideoId", ""))
            for frame in self.response.frames.values()
            for event in frame.events
        )
        begun = [
            stem
            for stem in {*self.videos, *logged}
            if (name := parse_name(stem))
            and name.frame.endswith("-multiframe")
            and FrameId.parse(name.frame).position <= FrameId.parse(frame_id).position
        ]
        return max(begun, key=made_at_ms, default="")

    def _jspsych_recording(self, frame_id: str) -> _Recording | None:
        """Find the recording of a trial from before `chs_recording` was logged."""
        position = FrameId.parse(frame_id).position
        switches = [
            frame
            for frame in map(FrameId.parse, self.response.frames)
            if frame.name.startswith(RECORDER_PLUGINS) and frame.position <= position
        ]
        if not switches or not (start := max(switches)).name.startswith(RECORDER_PLUGINS[0]):
            return None
        prefix = f"{start.position}-{start.name}"
        own = [s for s in self.videos if (name := parse_name(s)) and name.frame.startswith(prefix)]
        return _Recording(max(own, key=made_at_ms, default=prefix), JSPSYCH, start.position)

    def _jspsych_take(self, take: Take, recording: _Recording) -> Take:
        """`time_elapsed` is a trial's end, and a recording begins as its start plugin ends."""
        position, fields = FrameId.parse(take.frame).position, take.fields
        began_ms, ended_ms = self.elapsed_ms.get(position - 1), self.elapsed_ms.get(position)
        onset_ms = time_from(fields.get("chs_recording.stream_time.trial_start_ms"))
        if began_ms is not None and (zero_ms := self.elapsed_ms.get(recording.started_by)):
            onset_ms, take = began_ms - zero_ms, replace(take, note=BY_ELAPSED_TIME)
        sources = [value for key, value in fields.items() if key.endswith(".start_time_source")]
        if onset_ms is None or "fallback" in sources:
            return replace(take, fault=UNTIMED)
        if began_ms is None or ended_ms is None or "-multiframe_" not in recording.stem:
            return replace(take, onset_ms=onset_ms)
        return replace(take, onset_ms=onset_ms, ended_ms=onset_ms + ended_ms - began_ms)

    def _calibration(self, take: Take, events: Sequence[Event], clock: str) -> Iterator[Take]:
        """Each move of the attention-getter to a side is a look to a known side."""
        steps = [event for event in events if kind(event) == "startCalibration"]
        before = None
        for position, step in enumerate(steps, start=1):
            side = step.get("location")
            if side in ("left", "right") and side != before:
                frame = f"{take.frame}/{position}"
                known = replace(take, frame=frame, name=CALIBRATION, known_side=side)
                yield self._timed(known, step, events, clock)
            before = side

    def _timed(self, take: Take, onset: Event, events: Sequence[Event], clock: str) -> Take:
        onset_ms = stream_ms(onset, events, clock, self.unit_ms)
        if onset_ms is None:
            return replace(take, fault=UNTIMED)
        later = events[events.index(onset) + 1 :]

        def next_ms(kinds: Sequence[str]) -> float | None:
            event = next((event for event in later if kind(event) in kinds), None)
            return stream_ms(event, events, clock, self.unit_ms) if event else None

        take = replace(take, ended_ms=next_ms(ENDINGS), interrupted_ms=next_ms(INTERRUPTIONS))
        return replace(take, onset_ms=onset_ms, fields={**onset, **take.fields})


def _bounded(takes: Sequence[Take]) -> Iterator[Take]:
    """End each trial where the next one in its recording starts, at the latest."""
    for take, following in zip_longest(takes, takes[1:]):
        next_ms = following.onset_ms if following and following.clip == take.clip else None
        is_next = next_ms is not None and take.onset_ms is not None and next_ms > take.onset_ms
        if is_next and (next_ms or 0) < (take.ended_ms or math.inf) + NO_GAP_MS:
            take = replace(take, ended_ms=next_ms)
        yield take


def _last_recording(events: Sequence[Event]) -> Sequence[Event]:
    """Return the events of a frame's last video, if it made a new one after an interruption."""
    begins = after_interruption = 0
    for position, event in enumerate(events, start=1):
        if kind(event) in INTERRUPTIONS:
            after_interruption = position
        elif kind(event) == STARTS[OWN]:
            begins = after_interruption
    return events[begins:]


def _is_consent(frame_id: str, frame: Frame) -> bool:
    kinds = {event.get("eventType", "").partition(":")[0] for event in frame.events}
    return (
        any(re.search("consent|assent", text, re.IGNORECASE) for text in (frame_id, *kinds))
        or frame.fields.get("frameType") == "CONSENT"
        or frame.fields.get("chs_recording.is_consent", "").casefold() == "true"
    )


def _has(frame: Frame, clock: str) -> bool:
    return any(time_from(event.get(clock)) for event in frame.events)


def _has_recorded(frame: Frame) -> bool:
    """A frame that only shows the camera is given a video's name too."""
    started = any(kind(event) == STARTS[OWN] for event in frame.events)
    return started or "videoList.0" in frame.fields or _has(frame, OWN)
