"""The job of ``stats power``."""

from collections.abc import Mapping, Sequence
from typing import Literal, Unpack

from whichside.api.request import Model, Request
from whichside.api.sources import Data
from whichside.defaults import ALPHA, SEED
from whichside.errors import InputError
from whichside.modelling.glmm.simulation import power
from whichside.modelling.glmm.simulation.scenario import scenario_from_fit
from whichside.modelling.glmm.simulation.stated import Expected, parse_cells, scenario_from_expected
from whichside.parallel import Workers

type Cells = Mapping[str, float] | Sequence[str] | None

_AS_IF_UNSET = {"link": "logit", "agq": 1}


def simulate_power(
    data: "Data | None" = None,
    formula: str | None = None,
    *,
    rates: Cells = None,
    means: Cells = None,
    between: Sequence[str] = (),
    trials: int | None = None,
    participant_sd: float | None = None,
    cell_sd: float | None = None,
    sd: float | None = None,
    family: Literal["binomial", "gaussian"] | None = None,
    by: str | None = None,
    sizes: Sequence[int] = power.SIZES,
    simulations: int = power.SIMULATIONS,
    alpha: float = ALPHA,
    missing_gaze: float = 0.0,
    coding_error: float = 0.0,
    seed: int = SEED,
    workers: Workers | None = None,
    **model: Unpack[Model],
) -> power.Power:
    """Simulate studies of several `sizes`, and give the power of each test.

    The truth is the model fitted to `data`, or else stated: ``rates={"A": 0.5, "B": 0.7}``, or
    `means` with a trial's `sd`. Stated factors vary within participants unless `between` names
    them. The other options are the command's. ``.to_dict()`` gives the JSON.
    """
    if [data is not None, bool(rates), bool(means)].count(True) != 1:
        raise InputError(
            "Give either DATA, or rates such as --rates gaze:FB=0.4,choice:FB=0.15, or means such "
            "as --means A=500,B=550 --sd 100."
        )
    if data is not None:
        if between or (trials, participant_sd, cell_sd, sd) != (None,) * 4:
            raise InputError(
                "--between, --trials and the SDs go with --rates or --means; DATA brings its own."
            )
        scenario = scenario_from_fit(Request.read(formula, data, family, model).fit(), by)
    else:
        factors = model.pop("factors", None) or ()
        given = [key for key, value in model.items() if value and value != _AS_IF_UNSET.get(key)]
        if given or formula or by or family:
            raise InputError("The options of a model, such as --link, --by and --where, need DATA.")
        if (sd is None) != (not means):
            raise InputError("--means and --sd, the SD of one participant's trials, go together.")
        expected = Expected(
            parse_cells(rates or means or ()),
            _names(factors),
            _names(between),
            1 if trials is None else trials,
            participant_sd,
            cell_sd or 0.0,
            sd,
        )
        scenario = scenario_from_expected(expected)
    plan = power.Plan(sizes, simulations, alpha, missing_gaze, coding_error, seed)
    return power.simulate_power(scenario, plan, workers)


def _names(given: Sequence[str]) -> list[str]:
    text = given if isinstance(given, str) else ",".join(given)
    return [name.strip().lower() for name in text.split(",") if name.strip()]
