"""Comparing records of where the eyes were, frame by frame and switch by switch.

A record is a sequence of spans in order, each a start, an end and a place, with times in ms from
the window's start. Time that no span covers is unseen, except that a blink is bridged: the machine
loses the eyes in one, where a person is told to ignore it.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whichside.looks.timeline import ACROSS, LONGEST_TRANSIT_MS, Span, Timeline
from whichside.modelling.agreement import (
    Agreement,
    OnsetDifferences,
    agreement_of,
    clustering,
    onset_differences,
)
from whichside.sides import IMAGE_SIDES, PLACES, ImageSide, Place

FRAMES_PER_S = 30
SLACK_MS = 110.0  # three frames, with room for uneven timestamps: coders differ so much on a switch
SAME_SWITCH_MS = 310.0  # nine frames; two switches further apart are not the same event

_SIDES = [PLACES.index(side) for side in IMAGE_SIDES]

type Spans = Sequence[tuple[float, float, Place]]


class CodedTwice(NamedTuple):
    """One trial in two coders' records. `target` is the side of the picture that it lay on."""

    first: Spans
    second: Spans
    participant: Hashable
    target: ImageSide | None = None


@dataclass(frozen=True)
class Switches:
    """Moves from one place to another. Two match if they reach the same place at about one time."""

    n_first: int
    n_second: int
    n_matched: int
    agreement: float | None  # the share of all their switches that have a match
    onsets: OnsetDifferences | None  # of those that match
    comparable_trials: float  # the share with the same places in the same order


@dataclass(frozen=True)
class Proportions:
    """Each trial's share of looking to one side, where both coders saw some looking to a side."""

    n: int
    mean_absolute_difference: float
    icc: float | None  # of the share on the target, in the trials that have one


@dataclass(frozen=True)
class TimelineAgreement:
    n_trials: int
    frames: Agreement
    confusion: list[list[int]]  # frames: the first coder's place by the second's, as in PLACES
    sides: Agreement | None  # in the frames that both put on a side
    switches: Switches
    proportions: Proportions | None


def differing_stretches(records: Sequence[Spans]) -> list[tuple[float, float]]:
    """Return, as start and end, each stretch over which records differ for more than `SLACK_MS`."""
    stretches: list[tuple[float, float]] = []
    for (start_ms, end_ms), places in _side_by_side(records):
        if len(set(places)) > 1:
            goes_on = stretches and stretches[-1][1] == start_ms
            stretches.append((stretches.pop()[0] if goes_on else start_ms, end_ms))
    return [(start_ms, end_ms) for start_ms, end_ms in stretches if end_ms - start_ms > SLACK_MS]


def compare_timelines(trials: Sequence[CodedTwice]) -> TimelineAgreement:
    """Compare two coders' records of one or more trials."""
    tables = np.array([_frame_table(trial) for trial in trials])
    sides = tables[:, _SIDES][:, :, _SIDES]
    participants = [trial.participant for trial in trials]
    return TimelineAgreement(
        n_trials=len(trials),
        frames=_frame_agreement(tables, participants),
        confusion=tables.sum(axis=0).tolist(),
        sides=_frame_agreement(sides, participants) if sides.any() else None,
        switches=_compare_switches(trials),
        proportions=_compare_proportions(tables, [trial.target for trial in trials]),
    )


def _side_by_side(
    records: Sequence[Spans],
) -> Iterator[tuple[tuple[float, float], tuple[Place, ...]]]:
    """Yield each stretch in which no record changes, with every record's place in it."""
    edges = sorted({time for spans in records for span in spans for time in span[:2]})
    places = (_bridged(spans, edges[-1]).places_at(edges[:-1]) for spans in records)
    return zip(pairwise(edges), zip(*places, strict=True), strict=True)


def _bridged(spans: Spans, last_ms: float) -> Timeline:
    """Give each brief unseen spell to the place that follows it, or at the end to the last one."""
    bridged, seen_ms = [], 0.0
    for start_ms, end_ms, place in Timeline.of(spans).spans:
        if place != "unseen":
            is_blink = 0 < start_ms - seen_ms <= LONGEST_TRANSIT_MS
            bridged.append(Span(seen_ms if is_blink else start_ms, end_ms, place))
            seen_ms = end_ms
    if bridged and last_ms - seen_ms <= LONGEST_TRANSIT_MS:
        bridged[-1] = bridged[-1]._replace(end_ms=last_ms)
    return Timeline(tuple(bridged))


def _frame_table(trial: CodedTwice) -> NDArray[np.intp]:
    """Count frames by the two coders' places, reading each at the frame's middle."""
    table = np.zeros((len(PLACES), len(PLACES)), dtype=int)
    for (start_ms, end_ms), places in _side_by_side([trial.first, trial.second]):
        row, column = map(PLACES.index, places)
        table[row, column] += _frames_before(end_ms) - _frames_before(start_ms)
    return table


def _frames_before(time_ms: float) -> int:
    return int(time_ms * FRAMES_PER_S / 1000 + 0.5)


def _frame_agreement(tables: NDArray[np.intp], participants: Sequence[Hashable]) -> Agreement:
    """Neighbouring frames are far from independent, so the intervals rest on the trials' spread.

    Gross disagreements are rare, and a sample without one would look too certain. So the spread is
    taken with one more trial, in which the coders differ throughout.
    """
    frames = tables.sum(axis=(1, 2))
    out_of = np.append(frames, round(frames[frames > 0].mean()))
    agreed = np.append(tables.trace(axis1=1, axis2=2), 0)
    groupings: list[Sequence[Hashable]] = [range(len(agreed)), [*participants, object()]]
    effect = max(clustering(agreed, out_of, clusters) or out_of[-1] for clusters in groupings)
    return agreement_of(tables.sum(axis=0), max(1.0, float(frames.sum() / effect)))


def _switches(spans: Spans) -> list[tuple[float, Place]]:
    """Time each switch from when the eyes left, since some coders mark the transit and some do not.

    Eyes that go unseen, or briefly away, and come back on the same place have not switched.
    """
    held = [
        span
        for span in Timeline.of(spans).spans
        if span.place in ACROSS
        or (span.place == "away" and span.end_ms - span.start_ms > LONGEST_TRANSIT_MS)
    ]
    return [
        (old.end_ms if new.start_ms - old.end_ms <= LONGEST_TRANSIT_MS else new.start_ms, new.place)
        for old, new in pairwise(held)
        if old.place != new.place
    ]


def _compare_switches(trials: Sequence[CodedTwice]) -> Switches:
    n_first = n_second = n_comparable = 0
    differences_ms: list[float] = []
    for trial in trials:
        first, second = _switches(trial.first), _switches(trial.second)
        n_first, n_second = n_first + len(first), n_second + len(second)
        n_comparable += [place for _, place in first] == [place for _, place in second]
        differences_ms += _match(first, second)
    n_matched = len(differences_ms)
    return Switches(
        n_first,
        n_second,
        n_matched,
        agreement=2 * n_matched / (n_first + n_second) if n_first + n_second else None,
        onsets=onset_differences(differences_ms) if differences_ms else None,
        comparable_trials=n_comparable / len(trials),
    )


def _match(first: list[tuple[float, Place]], second: list[tuple[float, Place]]) -> list[float]:
    """Pair switches off, the closest first, and return the second's times minus the first's."""
    candidates = sorted(
        (abs(second_ms - first_ms), first_ms, second_ms)
        for first_ms, place in first
        for second_ms, other in second
        if place == other and abs(second_ms - first_ms) <= SAME_SWITCH_MS
    )
    matched: dict[float, float] = {}
    for _, first_ms, second_ms in candidates:
        if first_ms not in matched and second_ms not in matched.values():
            matched[first_ms] = second_ms
    return [second_ms - first_ms for first_ms, second_ms in matched.items()]


def _compare_proportions(
    tables: NDArray[np.intp], targets: Sequence[ImageSide | None]
) -> Proportions | None:
    # Axes: trial, coder, side.
    frames = np.stack([tables.sum(axis=2), tables.sum(axis=1)], axis=1)[:, :, _SIDES]
    kept = frames.sum(axis=2).all(axis=1)
    if not kept.any():
        return None
    left = frames[kept, :, 0] / frames[kept].sum(axis=2)
    target = np.array([target or "" for target in targets])[kept]
    on_target = np.concatenate([left[target == "image_left"], 1 - left[target == "image_right"]])
    difference = float(np.abs(left[:, 1] - left[:, 0]).mean())
    return Proportions(len(left), difference, _intraclass_correlation(on_target))


def _intraclass_correlation(values: NDArray[np.float64]) -> float | None:
    """ICC(2, 1) of Shrout and Fleiss (1979) for two columns: a coder's bias counts against it."""
    n = len(values)
    if n < 3 or np.ptp(values) < 1e-9:
        return None
    differences = values[:, 1] - values[:, 0]
    trials = 2 * values.mean(axis=1).var(ddof=1)
    coders = n * differences.mean() ** 2 / 2
    error = differences.var(ddof=1) / 2
    return float((trials - error) / (trials + error + 2 * (coders - error) / n))
