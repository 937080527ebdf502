"""Table in, result out. Each fitter loads its libraries only when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from whichside.modelling.glmm import fit_glmm, fit_lmm
    from whichside.modelling.mixing import fit_mixing
    from whichside.modelling.tom import fit_games

__all__ = ["fit_games", "fit_glmm", "fit_lmm", "fit_mixing"]

_HOMES = {"fit_glmm": "glmm", "fit_lmm": "glmm", "fit_mixing": "mixing", "fit_games": "tom"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
