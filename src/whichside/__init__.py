"""From webcam clips to the results section, for labs that study belief tracking."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Each command's job, by the module that holds it. A module loads when its name is first used.
_HOMES = {
    "Study": "study.store",
    "code_folder": "study.coding",
    "code_clip": "gaze",
    "code_windows": "gaze",
    "merge_choices": "study.merging",
    "responses": "study.merge.responses",
    "frames": "study.frames",
    "study_status": "study.status",
    "exclude": "study.excluding",
    "include": "study.excluding",
    "withdraw": "study.withdrawal.erasing",
    "export": "study.exports",
    "classical_tests": "api.looking",
    "fit_glmm": "api.models",
    "fit_lmm": "api.models",
    "sample_posterior": "api.models",
    "export_r": "api.models",
    "simulate_power": "api.power",
    "analyse_timecourse": "api.looking",
    "import_recordings": "formats.importing",
    "import_codes": "study.hand_codes",
    "show_alignment": "api.aligning",
    "review_clips": "web.coder.sitting",
    "coder_agreement": "api.agreement",
    "write_report": "api.report",
    "run_demo": "api.demo",
    "serve": "web.serving",
    "fit_mixing": "api.mixing",
    "analyse_mixing": "api.mixing",
    "save_draws": "api.mixing",
    "fit_games": "api.games",
    "compare_models": "api.games",
    "analyse_games": "api.games",
    "recover_models": "api.games",
    "simulate_games": "api.games",
    "play_tournament": "api.games",
    "write_trace": "api.trace",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*__all__, "__version__"])
