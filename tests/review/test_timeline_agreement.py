"""Comparing two records of where the eyes were, against figures worked out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from review.review_studies import timeline

from whichside.modelling.timelines import CodedTwice, compare_timelines, differing_stretches
from whichside.sides import PLACES

LEFT, CENTRE, RIGHT, AWAY, UNSEEN = PLACES


def record(*changes):
    return timeline(*changes).spans


records = st.builds(
    lambda first, changes: record(first, *(x for item in sorted(changes.items()) for x in item)),
    st.sampled_from(PLACES),
    st.dictionaries(st.integers(1, 2999), st.sampled_from(PLACES), max_size=8),
)


def test_frames_and_switches_are_counted_as_by_hand():
    anna = record(CENTRE, 500, LEFT, 1500, RIGHT)
    ben = record(CENTRE, 600, LEFT, 1500, RIGHT, 2500, AWAY)
    result = compare_timelines([CodedTwice(anna, ben, "P1"), CodedTwice(anna, anna, "P2")])
    assert (result.frames.n, result.frames.agreement) == (180, 162 / 180)
    chance = (60 * 57 + 30 * 33 + 90 * 75) / 180**2
    assert result.frames.kappa == pytest.approx((0.9 - chance) / (1 - chance))
    assert result.confusion[:3] == [[57, 3, 0, 0, 0], [0, 30, 0, 0, 0], [0, 0, 75, 15, 0]]
    assert (result.sides.n, result.sides.agreement) == (132, 1)
    switches = result.switches
    assert (switches.n_first, switches.n_second, switches.n_matched) == (4, 5, 4)
    assert (switches.agreement, switches.comparable_trials) == (8 / 9, 0.5)
    assert (switches.onsets.mean_ms, switches.onsets.share_within_tolerance) == (25, 0.75)
    assert result.proportions.mean_absolute_difference == pytest.approx((27 / 57 - 30 / 75) / 2)


def test_a_blink_is_no_switch_and_a_distant_or_opposite_switch_is_no_match():
    anna = record(CENTRE, 500, LEFT, 1000, UNSEEN, 1200, LEFT, 2000, CENTRE)
    ben = record(CENTRE, 500, RIGHT, 2500, CENTRE)
    switches = compare_timelines([CodedTwice(anna, ben, "P1")]).switches
    assert (switches.n_first, switches.n_second, switches.n_matched) == (2, 2, 0)


def test_a_blink_that_one_record_marks_and_the_other_ignores_is_no_disagreement():
    person = record(CENTRE, 500, LEFT, 1500, RIGHT)
    machine = [(200, 500, CENTRE), (500, 800, LEFT), (1100, 1500, LEFT), (1700, 2800, RIGHT)]
    assert compare_timelines([CodedTwice(machine, person, "P1")]).frames.agreement == 1
    assert differing_stretches([machine, person]) == []
    hidden = record(CENTRE, 500, LEFT, 800, UNSEEN, 1300, LEFT, 1500, RIGHT)
    assert compare_timelines([CodedTwice(hidden, person, "P1")]).frames.agreement == 75 / 90
    assert differing_stretches([hidden, person]) == [(800, 1300)]


def test_a_transit_marked_as_away_is_part_of_the_switch():
    marked, unmarked = record(LEFT, 500, AWAY, 600, RIGHT), record(LEFT, 500, RIGHT)
    switches = compare_timelines([CodedTwice(marked, unmarked, "P1")]).switches
    assert (switches.agreement, switches.onsets.mean_ms) == (1, 0)


def test_the_correlation_of_proportions_is_of_looking_to_the_target():
    shares = [(0.2, 0.3), (0.5, 0.5), (0.9, 1.0), (0.6, 0.8), (0.3, 0.2)]
    sides = [(LEFT, RIGHT), (RIGHT, LEFT)] * 3
    trials = [
        CodedTwice(*(record(target, 3000 * share, other) for share in pair), "P1", target)
        for pair, (target, other) in zip(shares, sides, strict=False)
    ]
    # R: the mean squares of anova(lm(share ~ trial + coder))
    assert compare_timelines(trials).proportions.icc == pytest.approx(0.925926, abs=1e-6)


def test_many_frames_of_few_trials_are_not_certainty():
    same = record(CENTRE, 500, LEFT)
    result = compare_timelines([CodedTwice(same, same, n) for n in range(4)])
    # With a fifth, failed trial the design effect is 112.5, so 360 frames count as 3.2.
    assert result.frames.agreement_interval == pytest.approx((3.2 / (3.2 + 1.96**2), 1), abs=1e-4)


def test_only_stretches_of_over_three_frames_differ():
    anna = record(CENTRE, 500, LEFT, 1500, RIGHT)
    ben = record(CENTRE, 600, LEFT, 1200, CENTRE, 1600, RIGHT)
    assert differing_stretches([anna, ben]) == [(1200, 1600)]
    assert differing_stretches([anna, anna, record(CENTRE, 500, LEFT)]) == [(1500, 3000)]


@given(records, records)
def test_the_comparison_is_symmetric_and_counts_every_frame_once(anna, ben):
    forth, back = (
        compare_timelines([CodedTwice(*pair, "")]) for pair in ((anna, ben), (ben, anna))
    )
    assert forth.frames.n == 90
    assert forth.confusion == np.transpose(back.confusion).tolist()
    assert forth.switches.n_matched <= min(forth.switches.n_first, forth.switches.n_second)
    assert differing_stretches([anna, ben]) == differing_stretches([ben, anna])
    assert differing_stretches([anna, anna]) == []
