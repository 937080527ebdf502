"""Everything that can be said of a games table: behaviour, model fits and their comparison."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from whichside.defaults import SEED
from whichside.modelling.tom.agents import Agent
from whichside.modelling.tom.behaviour.analysis import Analysis, analyse_games
from whichside.modelling.tom.fitting import FitSettings, fit_all
from whichside.modelling.tom.games import read_games
from whichside.modelling.tom.presets import ONE_PROCESS
from whichside.modelling.tom.selection.comparison import Comparison, compare_models
from whichside.parallel import Workers
from whichside.report.document import Caution, Finding, Folded, Section
from whichside.report.tom.behaviour import analysis_json, analysis_section
from whichside.report.tom.comparison import comparison_json, comparison_section
from whichside.report.tom.fit import fit_section
from whichside.tables.notice import notice_of

TITLE = "Hide-and-seek"
DEFAULT_FITS = FitSettings.of()


@dataclass(frozen=True)
class ModelResults:
    settings: FitSettings
    evidence: pd.DataFrame
    comparison: Comparison


@dataclass(frozen=True)
class GameResults:
    """The behavioural ``analysis``, and the ``models``' evidence and comparison if asked for."""

    analysis: Analysis
    models: ModelResults | None
    notice: str = ""

    def section(self, *, full: bool = False) -> Section:
        """A chapter of a report leaves out the lesser analyses and tables, which `full` adds."""
        parts = [analysis_section(self.analysis, full=full)]
        if not self.models:
            return replace(parts[0], title=TITLE)
        fits = fit_section(self.models.evidence, self.models.settings)
        parts.append(comparison_section(self.models.comparison, full=full))
        blocks = [block for part in parts for block in part.blocks]
        findings = [block for block in blocks if isinstance(block, Finding)]
        cautions = [block for block in blocks if isinstance(block, Caution)]
        folded = [block for block in blocks if isinstance(block, Folded)]
        shown = [block for block in blocks if not isinstance(block, Finding | Caution | Folded)]
        return Section(
            TITLE,
            [*findings, *cautions, *shown, *folded, *[Folded(fits.title, fits.blocks)] * full],
            " ".join(part.methods for part in (parts[0], fits, parts[1])),
            list(dict.fromkeys(work for part in parts for work in part.citations)),
        )

    def to_dict(self) -> dict[str, Any]:
        """Return what `whichside tom analyse --json` prints."""
        comparison = comparison_json(self.models.comparison) if self.models else None
        return {**analysis_json(self.analysis), "comparison": comparison}


def study_games(
    games: pd.DataFrame,
    fits: FitSettings | None = DEFAULT_FITS,
    *,
    covariates: pd.DataFrame | None = None,
    opponents: Iterable[Agent] = (),
    preset: str = "default",
    seed: int = SEED,
    workers: Workers = ONE_PROCESS,
) -> GameResults:
    """Run every analysis that the games allow; with ``fits`` None, only the behavioural ones."""
    analysis = analyse_games(
        games, covariates, opponents=opponents, preset=preset, seed=seed, workers=workers
    )
    if fits is None:
        return GameResults(analysis, None, notice_of(games))
    evidence = fit_all(read_games(games), fits, workers)
    comparison = compare_models(
        evidence, preset=fits.preset, rank_by=fits.measure, seed=seed, workers=workers
    )
    return GameResults(analysis, ModelResults(fits, evidence, comparison), notice_of(games))
