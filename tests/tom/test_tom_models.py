import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from whichside.errors import InputError
from whichside.modelling.tom import choice_probabilities, make_agent
from whichside.modelling.tom.agents import Agent, parse_agent, signs_of
from whichside.modelling.tom.kernels import elementary, ktom
from whichside.modelling.tom.live import next_choice_probability
from whichside.modelling.tom.models import PAPER_MODELS, model_named
from whichside.modelling.tom.running import Replay, encode_choices, play_games

ALL_MODELS = (*PAPER_MODELS, "4-ToM", "1-Inf-free", "Volterra-decay")
TOLERANCES = {"1-ToM": 1e-8, "2-ToM": 1e-6, "3-ToM": 1e-5}

histories = st.lists(st.sampled_from([(0, 0), (0, 1), (1, 0), (1, 1), (None, None)]), max_size=12)


def sides(history):
    return [own for own, _ in history], [other for _, other in history]


def flipped(choices):
    return [None if choice is None else 1 - choice for choice in choices]


def some_agent(name, seed, bias=0.0):
    model = model_named(name)
    parameters = np.random.default_rng(seed).normal(model.prior_mean, 0.5)
    return Agent(name, model, (*parameters[:-1], bias))


def test_choice_probabilities_match_the_toolbox(reference):
    data = reference("trajectories")
    assert len({case["model"] for case in data["cases"]}) >= 14
    for case in data["cases"]:
        model, game = model_named(case["model"]), data["sequences"][case["sequence"]]
        model = model.as_printed() if case.get("saturates") else model
        agent = Agent(model.name, model, tuple(case["params"]), case["g"])
        p = choice_probabilities(agent, case["role"], game["choice"], game["opponent_choice"])
        assert p[:-1] == pytest.approx(case["p"], abs=TOLERANCES.get(model.name, 1e-10), rel=0)


def test_nested_states_match_the_toolbox(reference):
    def compare(state, plan, row, expected):
        if "m" in expected:
            held = state[row, [ktom.HABIT_MEAN, ktom.HABIT_VARIANCE]]
            assert held == pytest.approx([expected["m"], expected["v"]], abs=1e-6)
        for level, known in enumerate(expected.get("levels", [])):
            child = plan[row, ktom.FIRST_IMAGINED] + 2 * level
            held = [*state[child, [ktom.WEIGHT, ktom.LOG_ODDS]], *state[child, ktom.MEAN :]]
            wanted = [known["lambda"], known["f"], *known["mu"], *known["V"], *known["W"]]
            assert held == pytest.approx(wanted, abs=1e-6)
            compare(state, plan, child, known["X"])

    for case in reference("ktom_states")["cases"]:
        game, model = reference("trajectories")["sequences"][case["sequence"]], case["model"]
        choices = encode_choices(game["choice"][:3], game["opponent_choice"][:3])
        replay = Replay(model_named(model), *choices, signs_of(case["role"], 3), case["g"])
        plan = ktom.plan_recursion(model_named(model).order)
        for trial, state in enumerate(replay.states(np.array(case["params"], float)), start=1):
            compare(state, plan, 0, case["before_trial"][str(trial)])


def test_one_step_of_zero_tom_by_hand():
    variance = 1 / (1 / (1 + np.exp(-2)) + 0.25)
    belief = expit(variance / 2 / np.sqrt(1 + 0.36 * variance))
    seeker = expit(2 * (2 * belief - 1) * np.e)
    agent = make_agent("0-ToM")
    assert next_choice_probability(agent, "seeker", [0], [1]) == pytest.approx(seeker)
    assert next_choice_probability(agent, "hider", [0], [1]) == pytest.approx(1 - seeker)


@pytest.mark.parametrize("as_printed", [False, True])
def test_one_step_of_second_order_influence_by_hand(as_printed):
    # All rates are ½, both beliefs start at ½, the payoff slope is −2, and both sides play 1.
    second = -2 * 0.5 * 0.25 * (1 if as_printed else 0.5)
    belief = 0.5 + 0.5 * 0.5 + 0.5 * -2 * 0.25 * (0.5 - second)
    model = model_named("2-Inf")
    agent = Agent("", model.as_printed() if as_printed else model, (0.0,) * 5, stake=1)
    p = next_choice_probability(agent, "seeker", [1], [1])
    assert p == pytest.approx(expit(2 * belief - 1))


def test_an_influence_learner_keeps_learning_after_reaching_certainty():
    agent, game = make_agent("1-Inf", logit_learning_rate=3), ([0] + [1] * 19, [1] + [0] * 19)
    p = choice_probabilities(agent, "seeker", *game)
    assert p[1] > 0.99
    assert (p[-5:] < 0.01).all()
    printed = Agent("", agent.model.as_printed(), agent.parameters)
    assert choice_probabilities(printed, "seeker", *game)[-4:].round().tolist() == [1, 0, 1, 0]


@given(
    st.sampled_from(ALL_MODELS), histories, st.integers(0, 99), st.sampled_from(["seeker", "hider"])
)
def test_swapping_the_options_mirrors_every_probability(name, history, seed, role):
    own, other = sides(history)
    p = choice_probabilities(some_agent(name, seed, 0.3), role, own, other)
    mirror = choice_probabilities(some_agent(name, seed, -0.3), role, flipped(own), flipped(other))
    assert p == pytest.approx(1 - mirror, abs=1e-5)


@given(st.sampled_from(["0-ToM", "2-ToM", "HGF", "2-Inf", "RL", "WSLS"]), histories)
def test_a_missed_trial_teaches_nothing(name, history):
    answered = [trial for trial in history if trial[0] is not None]
    agent = some_agent(name, 0)
    p = next_choice_probability(agent, "hider", *sides(history))
    assert p == next_choice_probability(agent, "hider", *sides(answered))


@pytest.mark.parametrize("name", ALL_MODELS)
def test_simulated_and_live_play_are_the_same_agent(name):
    player, opponent = some_agent(name, 1, 0.2), make_agent("1-ToM")
    draws = np.random.default_rng(0).random((2, 2, 40))
    draws[:, :, 7] = np.nan
    choices = play_games(player, opponent, np.ones(40), draws)[1].tolist()
    own, other = ([None if choice < 0 else choice for choice in side] for side in choices)
    for agent, role, side, seen in (
        (player, "seeker", 0, (own, other)),
        (opponent, "hider", 1, (other, own)),
    ):
        drawn = (draws[1, side] < choice_probabilities(agent, role, *seen)[:-1]).tolist()
        assert [*drawn[:7], None, *drawn[8:]] == seen[0]


@pytest.mark.parametrize("name", ["0-ToM", "HGF", "2-BSL", "WSLS", "Volterra"])
def test_a_change_of_role_keeps_what_was_learnt(name):
    own, other = np.random.default_rng(0).integers(2, size=(2, 12))
    agent, swapped = some_agent(name, 0), np.repeat([1.0, -1.0], 6)
    point = np.array([agent.parameters])
    seeking, both = (
        Replay(agent.model, own, other, signs, 2).values(point)[0]
        for signs in (np.ones(12), swapped)
    )
    assert both[:6] == pytest.approx(seeking[:6])
    if name == "WSLS":  # it stays after a win, under whichever role it won
        assert both[6:] == pytest.approx([seeking[6], *-seeking[7:]])
    elif name == "Volterra":  # only the opponent's weights turn round
        point[0, 8:16] *= -1
        turned = Replay(agent.model, own, other, np.ones(12), 2).values(point)[0]
        assert both[6:] == pytest.approx(turned[6:])
    else:  # the belief is the same, and now says which option to avoid
        assert both[6:] == pytest.approx(-seeking[6:])


@pytest.mark.parametrize("name", ["2-ToM", "1-Inf"])
def test_a_role_that_changes_on_missed_trials_leaves_no_trace(name):
    own, other = encode_choices([None, 1, 0, None, 1, 1], [None, 1, 1, None, 0, 1])
    agent, answered = some_agent(name, 0), own >= 0
    hiding, swapping = (
        Replay(agent.model, own, other, signs, 2).values(np.array([agent.parameters]))[0, :-1]
        for signs in (-np.ones(6), np.where(answered, -1.0, 1.0))
    )
    assert swapping[answered] == pytest.approx(hiding[answered], abs=1e-8)


def test_the_vector_exp_and_log_agree_with_numpys():
    both = numba.njit(lambda x, y: (elementary.exp(x), elementary.log(y)))
    x = np.random.default_rng(0).uniform(-1, 1, (4, 200)) * [[0.01], [1], [30], [700]]
    exp, log = np.transpose(list(map(both, x.ravel(), np.exp(x.ravel()))))
    np.testing.assert_allclose(exp, np.exp(x.ravel()), rtol=5e-16)
    np.testing.assert_allclose(log, np.log(np.exp(x.ravel())), rtol=1e-15)


def test_the_biased_opponent_ignores_the_game():
    assert next_choice_probability(make_agent("RB"), "hider", [], []) == pytest.approx(0.65)
    other_side = parse_agent("rb:p_one=0.35")
    assert next_choice_probability(other_side, "hider", [1, 0], [1, 1]) == pytest.approx(0.35)


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ("9-ToM", "0-ToM to 8-ToM"),
        ("RL:log_volatility=1", "it has logit_learning_rate"),
        ("RL:bias=high", "Cannot read"),
        ("RL:bias=nan", "within"),
        ("RB:p_one=1", "between 0 and 1"),
        ("RL:stake=3", "stake is 3"),
    ],
)
def test_a_bad_agent_is_refused(description, message):
    with pytest.raises(InputError, match=message):
        parse_agent(description)


@pytest.mark.parametrize(("own", "other"), [([2], [0]), ([0, 1], [0]), ([0.5], [1])])
def test_a_bad_history_never_reaches_compiled_code(own, other):
    with pytest.raises(InputError):
        next_choice_probability(make_agent("RL"), "hider", own, other)
