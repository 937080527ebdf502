"""The arithmetic of one step of the Laplace search, which NumPy would spend on overheads."""

import math

import numpy as np

from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.kernels.compiling import kernel
from whichside.modelling.tom.kernels.elementary import within
from whichside.modelling.tom.kernels.engine import LEAST_PROBABILITY
from whichside.modelling.tom.kernels.kinds import MISSED

RELATIVE_STEP = 1e-4


@kernel
def neighbours(parameters: Floats, least_step: Floats) -> tuple[Floats, Floats]:
    """Rows: the point, then the point stepped in each parameter; and the steps.

    The last parameters come first, because they reuse the unstepped point's learning.
    """
    size = len(parameters)
    points, steps = np.empty((size, size + 1)), np.empty(size)
    for i in range(size):
        value = parameters[i]
        step = math.copysign(max(RELATIVE_STEP * abs(value), least_step[i]), value)
        steps[i] = step if value != 0 else RELATIVE_STEP
        for point in range(size + 1):
            points[i, point] = value + (steps[i] if point == size - i else 0.0)
    return points.T, steps


@kernel
def score(p_one: Floats, gradients: Floats, own: Integers) -> tuple[Floats, Floats, Floats]:
    """From each trial's probability and its gradient (a column), the log-likelihood's slope.

    Also the prior's precision plus the scores' outer products, and plus the expected information.
    """
    size = len(gradients)
    slope, precision, curvature = np.zeros(size), np.zeros((size, size)), np.zeros((size, size))
    for i in range(size):
        precision[i, i] = curvature[i, i] = 1.0
    for trial in range(len(own)):
        if own[trial] != MISSED:
            p = within(p_one[trial], LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY)
            weight, information = 1.0 / (p + (own[trial] - 1)), 1.0 / (p * (1.0 - p))
            for i in range(size):
                slope[i] += gradients[i, trial] * weight
                for j in range(size):
                    product = gradients[i, trial] * gradients[j, trial]
                    precision[i, j] += product * (weight * weight)
                    curvature[i, j] += product * information
    return slope, precision, curvature
