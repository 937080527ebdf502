"""Sampling which model each participant follows, with the models' frequencies integrated out."""

import math

import numpy as np

from whichside.modelling.tom.arrays import Floats, Integers
from whichside.modelling.tom.kernels.compiling import helper, inline, kernel

SWAPS_PER_SWEEP = 2
DRAWS_PER_SWAP = 3
DRAWS_FOR_SWAPS = SWAPS_PER_SWEEP * DRAWS_PER_SWAP


@helper
def _list_in_use(counts: Integers, in_use: Integers) -> int:
    used = 0
    for model in range(len(counts)):
        if counts[model] > 0:
            in_use[used] = model
            used += 1
    return used


@helper
def _try_swap(
    log_evidence: Floats, prior: Floats, labels: Integers, counts: Integers, draws: Floats
) -> bool:
    """Propose that two models exchange all their followers.

    One participant at a time, a group crosses very slowly between two models that fit alike.
    """
    one, other = labels[int(draws[0] * len(labels))], int(draws[1] * len(prior))
    if one == other:
        return False
    log_ratio = 0.0
    if prior[one] != prior[other]:
        log_ratio += math.lgamma(prior[one] + counts[other]) - math.lgamma(prior[one] + counts[one])
        log_ratio += math.lgamma(prior[other] + counts[one])
        log_ratio -= math.lgamma(prior[other] + counts[other])
    for person in range(len(labels)):
        label = labels[person]
        if label == one or label == other:  # noqa: SIM109 (no tuple is built)
            log_ratio += log_evidence[person, one + other - label] - log_evidence[person, label]
    if draws[2] >= math.exp(log_ratio):
        return False
    for person in range(len(labels)):
        if labels[person] == one or labels[person] == other:
            labels[person] = one + other - labels[person]
    counts[one], counts[other] = counts[other], counts[one]
    return True


@inline
def _draw_label(
    evidence: Floats,
    from_prior: Floats,
    person: int,
    counts: Integers,
    in_use: Integers,
    used: int,
    draw: float,
) -> tuple[int, float]:
    """Pick a label with weight evidence × (prior count + others with it); also sum the weights.

    ``from_prior`` is the running sum of the first part, which never changes; the second involves
    only the few labels in use.
    """
    from_others, last = 0.0, len(counts) - 1
    for at in range(used):
        from_others += evidence[person, in_use[at]] * counts[in_use[at]]
    total = from_others + from_prior[person, last]
    target, label = draw * total, 0
    if target < from_others:
        for at in range(used):
            label = in_use[at]
            target -= evidence[person, label] * counts[label]
            if target < 0.0:
                break
    else:
        while label < last and from_prior[person, label] <= target - from_others:
            label += 1
    return label, total


@kernel
def sweep_labels(
    log_evidence: Floats,
    evidence: Floats,
    from_prior: Floats,
    prior: Floats,
    labels: Integers,
    known: int,
    draws: Floats,
    chained: bool,
) -> Floats:
    """Make one sweep for each row of ``labels``, with that row of uniform ``draws``.

    The first ``known`` participants are redrawn, from the row before if the rows are ``chained``
    (and so the first row from the last). Any others are then drawn for the first time. Returns
    the log of the product of their summed weights.
    """
    counts, in_use = np.empty(len(prior), np.int64), np.empty(len(prior), np.int64)
    log_weights, people = np.zeros(len(labels)), labels.shape[1]
    for row in range(len(labels)):
        own, before = labels[row], labels[row - 1 if chained else row]
        for model in range(len(counts)):
            counts[model] = 0
        for person in range(known):
            own[person] = before[person]
            counts[own[person]] += 1
        used = _list_in_use(counts, in_use)
        for person in range(known):
            old, draw = own[person], draws[row, person]
            counts[old] -= 1
            new, _ = _draw_label(evidence, from_prior, person, counts, in_use, used, draw)
            own[person] = new
            counts[new] += 1
            if new != old and (counts[old] == 0 or counts[new] == 1):
                used = _list_in_use(counts, in_use)
        for at in range(people, draws.shape[1] if known else 0, DRAWS_PER_SWAP):
            if _try_swap(log_evidence, prior, own[:known], counts, draws[row, at:]):
                used = _list_in_use(counts, in_use)
        for person in range(known, people):
            draw = draws[row, person]
            new, total = _draw_label(evidence, from_prior, person, counts, in_use, used, draw)
            own[person] = new
            counts[new] += 1
            log_weights[row] += math.log(total)
            if counts[new] == 1:
                in_use[used], used = new, used + 1
    return log_weights
