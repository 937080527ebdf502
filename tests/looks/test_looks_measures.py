"""Timelines that are taken as certain, and what is measured on them."""

import random

import pytest

from whichside.looks.first_look import first_look, why_no_response
from whichside.looks.looking import aoi, looking_times
from whichside.looks.rules import Question
from whichside.looks.timeline import Timeline
from whichside.sides import PLACES

LEFT, CENTRE, RIGHT = "image_left", "centre", "image_right"


def timeline(*changes):
    """Build one from alternating times and places; it ends at 3000 ms."""
    times_ms = [*changes[::2], 3000]
    return Timeline.of(zip(times_ms, times_ms[1:], changes[1::2], strict=False))


@pytest.mark.parametrize(
    ("changes", "saccade", "held"),
    [
        ((0, CENTRE, 400, LEFT), (LEFT, 400, ""), (LEFT, 400)),
        ((0, CENTRE, 400, "unseen", 550, LEFT), (LEFT, 400, ""), (LEFT, 550)),
        ((0, LEFT, 400, CENTRE, 900, RIGHT), (RIGHT, 400, "returned to centre"), (RIGHT, 900)),
        ((0, CENTRE, 300, LEFT, 400, RIGHT), (LEFT, 300, ""), (RIGHT, 400)),
        (
            (0, RIGHT, 800, "unseen", 950, RIGHT),
            ("none", None, "eyes held on one side"),
            ("none", None),
        ),
        ((0, CENTRE), ("none", None, "looked straight ahead"), ("none", None)),
        ((0, "away", 900, RIGHT), (RIGHT, 900, ""), (RIGHT, 900)),
    ],
)
def test_both_rules_on_a_persons_timeline(changes, saccade, held):
    first = first_look(timeline(*changes), Question("lages-2016", 7000, 10_000))
    assert (
        first.look,
        first.onset_ms,
        why_no_response(first.look, first.start, first.landing),
    ) == saccade
    second = first_look(timeline(*changes), Question("mb2-first-look", 0, 3000))
    assert (second.look, second.onset_ms) == held


@pytest.mark.parametrize(
    "changes", [(0, CENTRE, 500, "unseen"), (0, LEFT, 300, "away", 2000, CENTRE)]
)
def test_eyes_that_were_lost_are_not_none(changes):
    found = first_look(timeline(*changes), Question("lages-2016", 0, 3000))
    assert (found.look, found.status) == (None, "unusable")


def test_returns_can_be_counted_but_not_moves_within_a_side():
    assert why_no_response(LEFT, RIGHT, CENTRE, count_returns=True) == ""
    assert why_no_response(LEFT, RIGHT, RIGHT, count_returns=True) == "moved within one side"
    assert why_no_response(LEFT, None, None) == ""


def test_looking_times_and_their_reasons():
    spans = timeline(0, CENTRE, 500, LEFT, 1400, "unseen", 1600, RIGHT, 1900, "away")
    assert looking_times(spans, 0, 3000) == (900, 500, 300, 1100, 200)
    assert looking_times(spans, 0, 3000).prop_target(RIGHT) == 0.25
    assert looking_times(spans, 0, 500).prop_target(LEFT) == "looked at neither side"
    assert looking_times(spans, 1350, 1650).prop_target(LEFT) == "eyes unseen for too long"
    names = [aoi(place, LEFT) for place in spans.places_at([0, 500, 1500, 1899, 3000])]
    assert names == ["other", "target", "missing", "distractor", "missing"]


@pytest.mark.parametrize("seed", range(20))
def test_any_spans_make_a_timeline_whose_times_add_up(seed):
    rng = random.Random(seed)
    starts_ms = [rng.randrange(-200, 3000) for _ in range(12)]
    made = Timeline.of((ms, ms + rng.randrange(600), rng.choice(PLACES)) for ms in starts_ms)
    assert all(a.end_ms <= b.start_ms for a, b in zip(made.spans, made.spans[1:], strict=False))
    assert Timeline.from_json(made.to_json()) == made
    places = made.places_at(range(100, 2900))
    assert looking_times(made, 100, 2900) == tuple(map(places.count, PLACES))
