"""Run nutpie's No-U-Turn sampler on the compiled density.

nutpie calls back from threads of its own, for which Python sets up and frees a stack on every call
of a function. That takes longer than a gradient. A generator keeps its frame, so the callbacks
here are generators' `send`.
"""

from collections.abc import Callable, Generator
from typing import Any

import numpy as np
import nutpie
from numpy.typing import NDArray
from nutpie.compiled_pyfunc import from_pyfunc

from whichside.modelling.mixing.counts import Floats
from whichside.modelling.mixing.kernel import folded_density


def run_nuts(data: Floats, size: int, **settings: Any) -> tuple[Floats, NDArray[np.bool_]]:
    """Return the points (chain, iteration, coordinate), and which iterations diverged.

    `settings` are those of `nutpie.sample`. Chains start within 1 of 0 in each coordinate.
    """
    model = from_pyfunc(
        size,
        lambda: _answering(_densities(data, size)),
        lambda *_: _answering(_records()),
        [np.dtype(np.float64)],
        [(size,)],
        ["z"],
        make_initial_point_fn=lambda seed: np.random.default_rng(seed).uniform(-1, 1, size),
    )
    # Chains in several threads would only queue for the interpreter.
    trace: Any = nutpie.sample(
        model, cores=1, progress_bar=False, return_raw_trace=True, **settings
    )
    draws, statistics = trace.get_arrow_trace()
    tune, length = settings["tune"], settings["tune"] + settings["draws"]
    if [chain.num_rows for chain in draws] != [length] * settings["chains"]:
        raise KeyboardInterrupt  # nutpie answers Ctrl-C by returning the draws so far
    points = np.array([chain["z"].to_pylist()[tune:] for chain in draws])
    diverging = np.array([chain["diverging"].to_pylist()[tune:] for chain in statistics])
    return points, diverging


def _answering[T](answers: Generator[T, Floats]) -> Callable[[Floats], T]:
    next(answers)  # which now waits for its first point
    return answers.send


def _densities(data: Floats, size: int) -> Generator[tuple[float, Floats], Floats]:
    density, gradient = 0.0, np.empty(size)
    while True:
        z = yield density, gradient
        density = folded_density(data, z, gradient)


def _records() -> Generator[dict[str, Floats], Floats]:
    z = np.empty(0)
    while True:
        z = yield {"z": z}
