"""Agents: models with their parameters set, such as the experiment's opponents."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from whichside.errors import InputError
from whichside.modelling.tom.arrays import Floats
from whichside.modelling.tom.kernels import kinds
from whichside.modelling.tom.models import Model, model_key, model_named

ROLES = ("seeker", "hider")
BIASED_RANDOM = "RB"
PAPER_OPPONENTS = (BIASED_RANDOM, "0-ToM", "1-ToM", "2-ToM")
BIASED_SHARE = 0.65  # how often the paper's biased opponent takes its favoured option
# At a stake of 1, 3-ToM predicts so nearly ½ that it takes coin-flippers for its own.
DEFAULT_STAKE = 2
MAX_PARAMETER = 20.0  # log-odds are clamped near here, so nothing larger means anything more

# The paper gives no values for its opponents; these two are the VBA toolbox's.
_USUAL_VALUES = {"log_volatility": -2.0, "log_temperature": -1.0}


@dataclass(frozen=True)
class Agent:
    name: str
    model: Model
    parameters: tuple[float, ...]
    stake: float = DEFAULT_STAKE

    def __post_init__(self) -> None:
        if len(self.parameters) != len(self.model.parameters):
            raise InputError(f"{self.model.name} takes {', '.join(self.model.parameters)}.")

    @property
    def is_biased(self) -> bool:
        """Whether it is the biased random opponent."""
        return is_biased_random(self.name.partition(":")[0])


def signs_of(role: str, trials: int) -> Floats:
    """The sign of what matching the other side is worth, on each trial: 1 for a seeker, or −1."""
    if role not in ROLES:
        raise InputError(f"The role is {role!r}; write 'seeker' or 'hider'.")
    return np.full(trials, 1.0 if role == "seeker" else -1.0)


def check_stake(stake: float) -> None:
    if stake not in (1, 2):
        raise InputError(f"The stake is {stake}; use 1 (payoffs 1 and 0) or 2 (+1 and −1).")


def is_biased_random(name: str) -> bool:
    return model_key(name) in ("rb", "biased", "biasedrandom", "randombiased")


def make_agent(name: str, stake: float = DEFAULT_STAKE, /, **values: float) -> Agent:
    """An agent of the named model, or ``RB``, with any of its parameters set by name.

    Unset parameters are a log-volatility of −2, a log-temperature of −1, and otherwise the
    prior's mean. ``RB`` has one, ``p_one``: how often it takes option 1 (0.65).
    """
    check_stake(stake)
    if is_biased_random(name):
        _check_values(BIASED_RANDOM, values, ("p_one",))
        share = values.get("p_one", BIASED_SHARE)
        if not 0 < share < 1:
            raise InputError(f"p_one is {share}; it must lie between 0 and 1.")
        return Agent(BIASED_RANDOM, model_named("Nash"), (math.log(share / (1 - share)),), stake)
    model = model_named(name)
    _check_values(model.name, values, model.parameters)
    settled = dict(zip(model.parameters, model.prior_mean, strict=True)) | _USUAL_VALUES | values
    return Agent(model.name, model, tuple(float(settled[key]) for key in model.parameters), stake)


def parse_agent(description: str, stake: float = DEFAULT_STAKE) -> Agent:
    """An agent from text such as ``2-ToM`` or ``2-ToM:log_temperature=-2:stake=1``."""
    name, *settings = description.split(":")
    values = {}
    for setting in settings:
        key, _, value = setting.partition("=")
        try:
            values[key.strip()] = float(value)
        except ValueError:
            raise InputError(
                f"Cannot read {setting!r} in {description!r}; write, say, 2-ToM:bias=0.5."
            ) from None
    agent = make_agent(name, values.pop("stake", stake), **values)
    return replace(agent, name=":".join([agent.name, *(text.strip() for text in settings)]))


def agent_behind(label: str) -> Agent | None:
    """The agent that an opponent's label describes, if it describes one."""
    try:
        return parse_agent(label)
    except InputError:
        return None


def opponent_level(label: str) -> int | None:
    """−1 for the biased random opponent, k for k-ToM, and None for any other."""
    agent = agent_behind(label)
    if agent and agent.is_biased:
        return -1
    return agent.model.order if agent and agent.model.kind == kinds.TOM else None


def live_opponents(labels: Iterable[str], given: Iterable[Agent]) -> dict[str, Agent]:
    """The agent behind each label that has one: as ``given``, or else as the label says."""
    live = {label: agent for label in sorted(labels) if (agent := agent_behind(label))}
    for agent in given:
        kind = (agent.model, agent.is_biased)
        meant = [label for label, usual in live.items() if (usual.model, usual.is_biased) == kind]
        if not meant:
            raise InputError(f"No opponent in the games is {agent.name.partition(':')[0]}.")
        live |= dict.fromkeys(meant, agent)
    return live


def _check_values(name: str, values: dict[str, float], known: tuple[str, ...]) -> None:
    for key, value in values.items():
        if key not in known:
            raise InputError(f"{name} has no parameter {key!r}; it has {', '.join(known)}.")
        if not abs(value) <= MAX_PARAMETER:
            raise InputError(f"{key} is {value}; it must lie within ±{MAX_PARAMETER:g}.")
