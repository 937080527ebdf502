"""From one participant's tracks to first looks, on tracks with known answers."""

import random
import subprocess
import sys

import pytest
from looks.planted_tracks import planted_track

from whichside.looks.first_look import first_look, why_no_response
from whichside.looks.judging import Trial, judge, judge_alone
from whichside.looks.known_sides import check_known_sides
from whichside.looks.rules import Criteria, Question
from whichside.looks.track import Lapse, Track

LEFT, RIGHT = "image_left", "image_right"
LAGES, MB2 = Question("lages-2016", 0, 3000), Question("mb2-first-look", 0, 3000)


def usual(count=8, centre=0, reach=12, **options):
    """Trials that start on the centre and look to each side in turn."""
    looks = ([(500, centre + reach * (-1) ** index), (1800, centre)] for index in range(count))
    return [planted_track(own, start_deg=centre, **options) for own in looks]


def judged(tracks, question=LAGES, **criteria):
    return judge([Trial(track, question) for track in tracks], Criteria(**criteria))


def value(look):
    """The side that would be scored, the reason for none, or "review"."""
    if look.status != "auto":
        return look.status
    return why_no_response(look.look, look.start, look.landing) or look.look


@pytest.mark.parametrize("centre", [-7, 0, 5])
@pytest.mark.parametrize(
    ("start", "looks", "look", "expected"),
    [
        (0, [(400, 12)], RIGHT, RIGHT),
        (12, [(400, -12)], LEFT, LEFT),
        (12, [(400, 0)], LEFT, "returned to centre"),
        (12, [(400, 0), (900, -12)], LEFT, "returned to centre"),
        (20, [(400, 10)], LEFT, "moved within one side"),
        (0, [], "none", "looked straight ahead"),
        (-12, [], "none", "eyes held on one side"),
        (0, [(300, -4), (700, 12)], RIGHT, RIGHT),
        (0, [(400, 0, 25)], "none", "looked away"),
        (0, [(400, 34)], RIGHT, "looked away"),
        (0, [(400, 11, 20)], RIGHT, "review"),
    ],
)
def test_a_response_is_a_look_that_lands_on_its_side(centre, start, looks, look, expected):
    moved = [(time_ms, centre + degrees, *down) for time_ms, degrees, *down in looks]
    found = judged([planted_track(moved, start_deg=centre + start), *usual(12, centre)]).looks[0]
    assert (found.look, value(found)) == (look, expected)


def test_eyes_that_are_only_probably_on_a_side_did_not_look_straight_ahead():
    found = judged([planted_track(start_deg=14)])
    assert [span.place for span in found.timelines[0].spans] == [RIGHT]
    assert value(found.looks[0]) == "eyes held on one side"


def test_the_smallest_look_overrides_the_distance_of_the_sides():
    tracks = [planted_track([(300, -5), (700, 14)]), *usual(reach=14)]
    assert judged(tracks).looks[0].look == RIGHT
    small = judged(tracks, min_degrees=3).looks[0]
    assert (small.look, small.onset_ms, small.landing) == (LEFT, 300, "centre")


def test_alone_a_small_look_counts_unless_the_distance_is_given():
    trial = Trial(planted_track([(300, -7), (700, 20)]), LAGES)
    assert judge_alone(trial, Criteria()).looks[0].look == LEFT
    assert judge_alone(trial, Criteria(target_degrees=20)).looks[0].look == RIGHT


def test_alone_a_refixation_never_surely_outranks_the_look_after_it():
    def alone(*looks):
        found = judge_alone(Trial(planted_track(looks), LAGES), Criteria()).looks[0]
        return found.look, found.status

    assert alone((300, -5), (700, 12)) == (RIGHT, "review")
    assert alone((300, -5.5)) == (LEFT, "auto")


def test_near_sides_are_learnt_even_if_the_track_reads_too_little():
    assert [value(look) for look in judged(usual(12, reach=4.5, sd_deg=0.4)).looks] == [
        RIGHT,
        LEFT,
    ] * 6


def test_a_doubtful_landing_goes_to_review_only_where_it_decides():
    trial = Trial(planted_track([(400, -4)], start_deg=8), LAGES)
    (scored,), (alone,) = judge([trial], Criteria()).looks, judge_alone(trial, Criteria()).looks
    assert (scored.status, scored.cause) == ("review", "unclear landing")
    assert (alone.look, alone.status) == (LEFT, "auto")
    assert judge([trial], Criteria(count_returns=True)).looks[0].status == "auto"


@pytest.mark.parametrize("centre", [-2, 0, 3])
def test_returns_from_one_card_are_never_four_sure_looks(centre):
    tracks = [planted_track([(400 + 50 * n, centre)], start_deg=centre + 12) for n in range(4)]
    assert LEFT not in map(value, judged(tracks).looks)
    assert [value(look) for look in judged(tracks + usual(4, centre)).looks[:4]] == [
        "returned to centre"
    ] * 4


@pytest.mark.parametrize("count", [4, 8, 16])
@pytest.mark.parametrize("centre", [-8, -4, 0, 4])
def test_a_session_of_nothing_but_returns_is_never_scored(centre, count):
    returns = [planted_track([(600, centre)], start_deg=centre + 12)] * count
    assert LEFT not in map(value, judged(returns).looks)


@pytest.mark.parametrize("count", [4, 8, 16])
@pytest.mark.parametrize(("centre", "expected"), [(-4, LEFT), (0, LEFT), (4, "review")])
def test_looks_that_all_go_one_way_are_scored_if_they_plainly_leave_the_camera(
    centre, expected, count
):
    """From 4 degrees, they are the very tracks of returns to a centre at -8."""
    one_way = [planted_track([(600, centre - 12)], start_deg=centre)] * count
    assert set(map(value, judged(one_way).looks)) == {expected}
    once_back = planted_track([(600, centre + 12), (1500, centre)], start_deg=centre)
    assert set(map(value, judged([*one_way, once_back]).looks[:count])) == {LEFT}


def test_the_centre_of_someone_who_mostly_looks_one_way_is_not_put_between_two_places():
    """Their looks could pass for moves between two near sides, with no stay on the centre."""
    rng = random.Random(3)
    sides = [-1] * 13 + [1] * 3
    tracks = [
        planted_track(
            [(500, rng.gauss(6 + 9 * side, 1.3)), (1900, rng.gauss(6, 1.3))],
            start_deg=rng.gauss(6, 1.3),
            sd_deg=1.3,
        )
        for side in sides
    ]
    found = judged(tracks)
    assert list(map(value, found.looks)) == [LEFT] * 13 + [RIGHT] * 3
    assert not found.clock_may_be_off


def test_looking_times_are_doubted_where_a_side_may_pass_for_the_centre():
    found = judged([planted_track([(600, 0)], start_deg=12)] * 8)
    assert found.unsure_ms == [3000] * 8


def test_a_look_is_dropped_as_a_return_only_if_it_surely_began_on_a_side():
    looks = judged([planted_track([(500, -1)], start_deg=6.5), *usual(12)], min_degrees=4).looks
    assert (looks[0].status, looks[0].cause) == ("review", "unclear start")


def test_one_trial_is_too_few_to_drop_a_look_as_a_return():
    (look,) = judged([planted_track([(500, 0)], start_deg=15)], target_degrees=15).looks
    assert look.status == "review"


def test_one_glance_off_the_screen_does_not_turn_returns_into_looks():
    back = planted_track([(300, -1)], start_deg=-11)
    glance = planted_track([(300, -1), (1200, -22)], start_deg=-11)
    assert RIGHT not in map(value, judged([back, back, glance]).looks)


def test_a_shift_of_unclear_size_is_doubted_more_if_it_straddles_an_edge():
    def small_first(start_deg):
        moved = [(300, start_deg + 4), (900, -12)]
        return value(
            judged([planted_track(moved, start_deg=start_deg, sd_deg=1.6), *usual(12)]).looks[0]
        )

    assert (small_first(-2), small_first(3.5)) == (LEFT, "review")


@pytest.mark.parametrize("centre", [-4, 0, 4])
def test_looks_to_known_sides_expose_a_whole_session_of_returns(centre):
    back = Trial(planted_track([(600, centre)], start_deg=centre + 12), LAGES)
    cued = zip(usual(4, centre), ["left", "right"] * 2, strict=True)
    known = [Trial(track, LAGES, known_side=side) for track, side in cued]
    looks = judge([back] * 16 + known, Criteria()).looks
    assert set(map(value, looks[:16])) == {"returned to centre"}


def test_late_windows_are_named_and_not_scored():
    late = [planted_track([(600, -s), (1500, 0)], start_deg=s) for s in (12, -12) * 3]
    found = judged(late + usual(4))
    assert found.clock_may_be_off
    assert [look.cause for look in found.looks] == ["late window"] * 6 + [""] * 4
    assert found.unsure_ms[0] == 3000
    few = judged(late[:2] + usual(12))
    assert (few.clock_may_be_off, value(few.looks[0])) == (False, LEFT)


@pytest.mark.parametrize("seat", [(0.5, 0.35, 0.3), (0.35, 0.4, 0.22)])
@pytest.mark.parametrize("shift_deg", [-9, 5, 8])
def test_another_day_is_handled_or_doubted(seat, shift_deg):
    back = planted_track([(500, shift_deg)], start_deg=shift_deg + 12, seat=seat)
    looks = judged([back, *usual(6, shift_deg, seat=seat), *usual(8)]).looks
    right = ["returned to centre", *[RIGHT, LEFT] * 7]
    assert all(value(look) in (own, "review") for look, own in zip(looks, right, strict=True))
    if seat != (0.5, 0.35, 0.3):
        assert list(map(value, looks[1:])) == right[1:]


def test_eyes_that_slide_to_a_side_are_no_sure_none():
    steps = [(500 + 100 * step, 1.5 * step) for step in range(1, 9)]
    found = judged([planted_track(steps), *usual()]).looks[0]
    assert (found.status, found.cause) == ("review", "slow shift")


@pytest.mark.parametrize("question", [LAGES, MB2])
def test_a_side_reached_in_small_steps_is_not_passed_over_for_a_later_look(question):
    stairs = planted_track([(500, 4.5), (1000, 9), (1500, -12)])
    assert value(judged([stairs, *usual(12)], question).looks[0]) == "review"


@pytest.mark.parametrize(
    ("looks", "start", "look", "onset_ms"),
    [
        ([(300, 12), (400, 0), (700, -12)], 0, LEFT, 700),
        ([(400, 0), (900, -12)], 12, LEFT, 900),
        ([(80, 12)], 0, "none", None),
        ([(400, 17)], 11, "none", None),
    ],
)
def test_the_rule_of_held_sides_needs_only_the_tracks(looks, start, look, onset_ms):
    found = judged([planted_track(looks, start_deg=start), *usual()], MB2).looks[0]
    assert (found.look, found.onset_ms, found.status) == (look, onset_ms, "auto")


@pytest.mark.parametrize(
    ("start", "looks", "reason"),
    [(12, [(400, 0)], "returned to centre"), (0, [(80, 12)], "eyes held on one side")],
)
def test_no_held_side_is_explained_by_where_the_eyes_began_and_ended(start, looks, reason):
    found = judged([planted_track(looks, start_deg=start), *usual()], MB2)
    assert value(found.looks[0]) == value(first_look(found.timelines[0], MB2)) == reason


def test_a_noisy_track_is_less_sure():
    def confidence(sd_deg):
        trial = Trial(planted_track([(400, 7)], sd_deg=sd_deg), LAGES)
        return judge_alone(trial, Criteria()).looks[0].confidence

    assert confidence(0.5) > 0.98 > confidence(1.3) > 0.9 > confidence(2.2)


@pytest.mark.parametrize(("reach", "expected"), [(6, "review"), (12, "looked straight ahead")])
def test_coarse_eyes_rule_out_only_large_looks(reach, expected):
    still = planted_track(lapses=[Lapse("coarse eyes", 0, 3000)])
    assert value(judged([still, *usual(reach=reach)]).looks[0]) == expected
    assert judge_alone(Trial(still, LAGES), Criteria()).looks[0].cause == "small face"


def test_an_unsettled_face_leaves_nothing_sure():
    found = judged([planted_track([(400, 12)], lapses=[Lapse("two faces", 0, 3000)]), *usual()])
    assert (found.looks[0].cause, found.unsure_ms[0]) == ("two faces", 3000)


def test_a_track_shorter_or_longer_than_its_window():
    track = planted_track([(2500, 12)])
    looks = [
        judge_alone(Trial(track, Question("lages-2016", 0, end_ms), is_placed), Criteria()).looks[0]
        for end_ms, is_placed in ((2000, True), (4000, True), (1500, False))
    ]
    assert [(look.look, look.cause) for look in looks] == [
        ("none", ""),
        (RIGHT, ""),
        (None, "too long"),
    ]


def test_bad_files_cost_only_themselves():
    bad = Track(cause="no file", reason="there is no such file")
    found = judged([bad, *usual()])
    assert (found.looks[0].status, found.timelines[0].spans) == ("unusable", ())
    assert found.looks[1:] == judged(usual()).looks
    assert judged([]).looks == []


def test_known_sides_are_each_judged_by_the_others():
    looks = judged(usual(4)).looks
    sides = ["left", "right", "left", "left"]
    pairs = list(zip(looks, sides, strict=True))
    assert check_known_sides(pairs, None) == ["right", "right", "right", "wrong"]
    assert check_known_sides(pairs, True) == ["wrong", "wrong", "wrong", "right"]
    assert check_known_sides(pairs[:1], None) == ["mirroring unknown"]


@pytest.mark.parametrize("seed", range(12))
def test_order_storage_and_mirroring_change_nothing(seed):
    rng = random.Random(seed)
    centre = rng.gauss(0, 4)
    trials = [
        [
            (ms, round(centre + rng.choice([-12, 0, 12, 30]) + rng.gauss(0, 2), 1))
            for ms in (0, 500, 1400)
        ]
        for _ in range(rng.randint(1, 12))
    ]

    def tracks(sign):
        return [
            planted_track([(ms, sign * deg) for ms, deg in own[1:]], start_deg=sign * own[0][1])
            for own in trials
        ]

    plain, order = judged(tracks(1)), rng.sample(range(len(trials)), len(trials))
    shuffled = judged([Track.from_bytes(tracks(1)[index].to_bytes()) for index in order])
    assert shuffled.looks == [plain.looks[index] for index in order]
    assert shuffled.timelines == [plain.timelines[index] for index in order]
    for look, mirror in zip(plain.looks, judged(tracks(-1)).looks, strict=True):
        assert mirror.look == {LEFT: RIGHT, RIGHT: LEFT}.get(look.look, look.look)
        assert mirror.confidence == pytest.approx(look.confidence, abs=0.002)


def test_the_records_load_without_numpy_and_the_coder_without_pandas():
    script = (
        "import sys, whichside.gaze, whichside.looks.looking, whichside.looks.track;"
        "assert 'numpy' not in sys.modules; import whichside.gaze.coder;"
        "assert not {'pandas', 'scipy', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
