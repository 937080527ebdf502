"""How often the 95% interval of kappa holds the truth, beside the usual Wald interval.

The second coder copies the first with probability kappa, and otherwise guesses at the same rates.
In the clustered design that probability differs widely between participants.
A second table does the same for the agreement of two time courses, frame by frame.
"""

import numpy as np
from measure import print_table

from whichside.modelling.agreement import measure_agreement
from whichside.modelling.intervals import Z_95
from whichside.modelling.timelines import CodedTwice, compare_timelines

REPLICATES = 2000
RATES = (0.45, 0.45, 0.1)  # left, right, no look
DESIGNS = ((10, 3, False), (45, 4, False), (30, 10, True))  # participants, clips each, clustered
CONCENTRATION = 3  # of the beta distribution from which participants' kappas are drawn


def covers(rng: np.random.Generator, kappa: float, design: tuple[int, int, bool]) -> list[bool]:
    n_participants, n_each, clustered = design
    kappas = np.full(n_participants, kappa)
    if clustered:
        kappas = rng.beta(CONCENTRATION * kappas, CONCENTRATION * (1 - kappas))
    participants = np.repeat(np.arange(n_participants), n_each)
    first, guess = rng.choice(len(RATES), (2, len(participants)), p=RATES)
    second = np.where(rng.random(len(first)) < kappas[participants], first, guess)
    result = measure_agreement(first.tolist(), second.tolist(), participants.tolist())
    chance = sum(np.mean(first == code) * np.mean(second == code) for code in range(len(RATES)))
    error = np.sqrt(result.agreement * (1 - result.agreement) / result.n) / (1 - chance)
    low, high = result.kappa_interval
    return [low <= kappa <= high, abs(result.kappa - kappa) <= Z_95 * error]


def coded_twice(rng: np.random.Generator, n_trials: int, lapse_rate: float) -> list[CodedTwice]:
    """The second coder times two switches with noise, and in some trials misses the later one."""
    trials = []
    for n in range(n_trials):
        first_ms = rng.uniform((400, 2000), (1500, 4000))
        second_ms = first_ms + rng.normal(0, 40, 2)
        if rng.random() < lapse_rate:
            second_ms[1] = 5000
        records = [
            [(0, a, "centre"), (a, b, "image_left"), (b, 5000, "image_right")]
            for a, b in (first_ms, second_ms)
        ]
        trials.append(CodedTwice(*records, participant=n // 4))
    return trials


def frame_coverage(rng: np.random.Generator, n_trials: int, lapse_rate: float) -> str:
    truth = compare_timelines(coded_twice(rng, 10_000, lapse_rate)).frames.agreement
    found = (compare_timelines(coded_twice(rng, n_trials, lapse_rate)) for _ in range(400))
    limits = [result.frames.agreement_interval for result in found]
    return f"{np.mean([low <= truth <= high for low, high in limits]):.0%}"


def main() -> None:
    rng, rows = np.random.default_rng(2016), []
    for design in DESIGNS:
        for kappa in (0.6, 0.85, 0.95):
            shares = np.mean([covers(rng, kappa, design) for _ in range(REPLICATES)], axis=0)
            name = f"{design[0]} × {design[1]}{', clustered' * design[2]}"
            rows.append([name, kappa, *(f"{share:.0%}" for share in shares)])
    print_table(["Participants × clips", "True kappa", "whichside", "Wald"], rows)
    rates = (0.0, 0.05, 0.2)
    print_table(
        ["Trials", *(f"A switch missed in {rate:.0%}" for rate in rates)],
        [[n, *(frame_coverage(rng, n, rate) for rate in rates)] for n in (12, 40, 120)],
    )


if __name__ == "__main__":
    main()
