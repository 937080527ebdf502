"""Models and opponents in words."""

from collections.abc import Iterable

from whichside.modelling.tom.agents import is_biased_random
from whichside.modelling.tom.kernels import kinds
from whichside.modelling.tom.models import find_model

_MEANINGS = {
    kinds.HGF: "tracks the opponent's habit and how fast it changes",
    kinds.BSL: "learns sequences in the opponent's choices",
    kinds.INFLUENCE: "allows for its own influence on the opponent",
    kinds.REINFORCEMENT: "learns from rewards alone",
    kinds.WIN_STAY: "stays after a win and switches after a loss",
    kinds.NO_LEARNING: "chooses at random",
    kinds.VOLTERRA: "weighs both sides' recent choices",
    kinds.VOLTERRA_DECAY: "weighs both sides' recent choices",
}


def meaning(name: str) -> str:
    """What a model or opponent does, to follow its name; empty for a lab's own."""
    if is_biased_random(name):
        return "chooses at random with a bias"
    if (model := find_model(name)) is None:
        return ""
    if model.kind != kinds.TOM:
        return _MEANINGS[model.kind]
    if model.order == 0:
        return "tracks the other side's habit"
    steps = "one step" if model.order == 1 else f"{model.order} steps"
    return f"reasons {steps} deep about what the other side believes"


def key(names: Iterable[str]) -> str:
    """A sentence that explains each name."""
    parts = [f"{name} {meaning(name)}" for name in names if meaning(name)]
    return "; ".join(parts) + "." * bool(parts)
