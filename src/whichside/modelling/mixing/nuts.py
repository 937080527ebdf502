"""Run nutpie's No-U-Turn sampler on the compiled density, by way of a PyMC model."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.graph.op import Op
from pytensor.link.numba.dispatch.basic import numba_funcify

from whichside.modelling.mixing.counts import Floats
from whichside.modelling.mixing.kernel import folded_density


class _LogDensity(Op):
    """The packed data and a point give the log density and its gradient."""

    __props__ = ()
    itypes = (pt.dvector, pt.dvector)
    otypes = (pt.dscalar, pt.dvector)

    def perform(self, node: Any, inputs: Any, output_storage: Any) -> None:
        data, z = map(np.array, inputs)
        output_storage[1][0] = gradient = np.empty(len(z))
        output_storage[0][0] = np.array(folded_density(data, z, gradient))

    def pullback(self, inputs: Any, outputs: Any, cotangents: Any) -> list[Any]:
        return [pt.zeros_like(inputs[0]), cotangents[0] * outputs[1]]


@numba_funcify.register(_LogDensity)
def _compile_log_density(op: _LogDensity, **_: Any) -> Callable[..., Any]:
    # nutpie compiles its wrapper anew in every process. A C function is only called from that,
    # where an ordinary one would be copied into it and optimised again.
    vector = numba.float64[::1]
    signature = numba.float64(vector, vector, vector)
    density = numba.cfunc(signature, cache=True, error_model="numpy")(folded_density)

    @numba.njit
    def with_gradient(data: Floats, z: Floats) -> tuple[Floats, Floats]:
        gradient = np.empty(len(z))
        return np.array(density(data.copy(), z.copy(), gradient)), gradient

    return with_gradient


@cache
def _compiled(width: int) -> Any:
    """This takes seconds, so one model serves every density of up to `width` coordinates."""
    with pm.Model(model=None) as model:
        z = pm.Flat("z", shape=width)
        pm.Potential("density", _LogDensity().make_node(pm.Data("data", np.zeros(2)), z).outputs[0])
    return nutpie.compile_pymc_model(model)


def run_nuts(data: Floats, width: int, **settings: Any) -> tuple[Floats, NDArray[np.bool_]]:
    """Return the points (chain, iteration, coordinate), and which iterations diverged.

    `settings` are those of `nutpie.sample`. Chains start within 1 of 0 in each coordinate.
    """
    model = _compiled(width).with_data(data=data)
    trace = nutpie.sample(model, progress_bar=False, save_warmup=False, **settings)
    points = trace["posterior"]["z"].values
    if points.shape[:2] != (settings["chains"], settings["draws"]) or np.isnan(points).any():
        raise KeyboardInterrupt  # nutpie answers Ctrl-C by returning the draws so far
    return points, trace["sample_stats"]["diverging"].values
