"""Volterra kernels: how each side's last eight choices bear on the next one.

For a hider the opponent's weights are negated, so that in both roles a positive weight means
taking the option that would have won.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.games import Game
from whichside.modelling.tom.inference.laplace import fit_laplace
from whichside.modelling.tom.kernels.kinds import MISSED
from whichside.modelling.tom.models import model_named
from whichside.modelling.tom.running import Replay
from whichside.modelling.tom.simulation import Match, play_match

FREE, DECAYING = model_named("Volterra"), model_named("Volterra-decay")
WEIGHTS, SHAPES = FREE.parameters[:-1], DECAYING.parameters[:-1]
ACCURACIES = ("accuracy", "held_out_accuracy")
FOLDS = 10
MIN_TRIALS = FOLDS  # a shorter game says next to nothing about 17 parameters
MAX_NEWTON_STEPS = 50


def describe_game(game: Game) -> dict[str, float]:
    """The free and the parametric kernels, and the accuracies; nothing for too short a game."""
    if game.answered.sum() < MIN_TRIALS:
        return {}
    game = game.standardised()
    other = game.other if game.signs[0] > 0 else game.with_labels_swapped().other
    weights, accuracies = _fit_with_folds(game.own, other, game.signs)
    shapes = fit_laplace(Replay(DECAYING, game.own, other, game.signs, 1)).mean
    values = (*weights[:-1], *shapes[:-1], *accuracies)
    return dict(zip((*WEIGHTS, *SHAPES, *ACCURACIES), values, strict=True))


def coin_accuracies(task: tuple[Game, tuple[int, ...]]) -> tuple[float, float]:
    """The accuracies of a fair coin, in a game with the same length and misses."""
    game, seed = task
    flips = np.random.default_rng(seed).integers(2, size=(2, len(game.own)))
    own, other = np.where(game.answered, flips, MISSED)
    return _fit_with_folds(own, other, game.signs)[1]


def mean_kernel(match: Match) -> Floats:
    """The player's weights, averaged over a batch of simulated games as the seeker."""
    choices = play_match(replace(match, role="seeker"))
    designs = np.array([_design(own, other, np.ones(match.trials)) for own, other in choices])
    return _most_probable(designs, choices[:, 0], np.ones(choices[:, 0].shape)).mean(axis=0)[:-1]


def optimality(weights: Floats, best: Sequence[float] | Floats) -> float:
    """Fisher's z of the correlation between a game's weights and the best response's."""
    if not np.ptp(weights) > 0:
        return np.nan
    return float(np.arctanh(np.corrcoef(weights, best)[0, 1]))


def _design(own: Integers, other: Integers, signs: Floats) -> Floats:
    return Replay(FREE, own, other, signs, 1).regressors[:-1]


def _fit_with_folds(
    own: Integers, other: Integers, signs: Floats
) -> tuple[Floats, tuple[float, float]]:
    """The weights, and the share of choices predicted in sample and in blocks held out."""
    answered = own != MISSED
    design, choices = _design(own, other, signs)[answered], own[answered]
    fold = np.arange(len(choices)) * FOLDS // len(choices)
    used = fold != np.arange(FOLDS + 1)[:, None]  # the last row holds nothing out
    weights = _most_probable(design, choices, used.astype(float))
    agreement = (weights @ design.T) * (2 * choices - 1)
    correct = np.where(np.abs(agreement) < 1e-9, 0.5, agreement > 0)
    return weights[-1], (correct[-1].mean(), correct[fold, np.arange(len(choices))].mean())


def _most_probable(design: Floats, choices: Integers, used: Floats) -> Floats:
    """Logistic weights under N(0, 1) priors, for each row of ``used``, by Newton's method."""
    transposed, identity = np.swapaxes(design, -1, -2), np.eye(design.shape[-1])
    weights = np.zeros((len(used), len(identity), 1))
    for _ in range(MAX_NEWTON_STEPS):
        p_one = expit(design @ weights)[..., 0]
        slope = transposed @ (used * (choices - p_one))[..., None] - weights
        curvature = (transposed * (used * p_one * (1 - p_one))[:, None]) @ design + identity
        step = np.linalg.solve(curvature, slope)
        weights += step
        if np.abs(step).max() < 1e-4:  # the next would be about its square
            break
    return weights[..., 0]
