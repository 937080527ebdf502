"""Where a study stands."""

import shlex
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from whichside.gaze.codes import Settings
from whichside.scoring.merged import Merged
from whichside.study.declarations import mirroring_option
from whichside.study.merge.responses import RESPONSES_FILE, derive_responses
from whichside.study.store import Study, StudyOrFolder, opened
from whichside.study.store.choices import stored_choices
from whichside.study.store.games import players
from whichside.study.videos import video_folder


@dataclass(frozen=True)
class Status:
    folder: Path
    videos: Path | None
    merged: Merged
    n_participants: int
    n_choices: int
    n_players: int  # of hide-and-seek
    n_withdrawn: int
    options: list[str]  # those that the study remembers, as they would be typed
    has_responses: bool
    notice: str  # of synthetic data

    @property
    def faults(self) -> list[str]:
        """Why a merge would be refused. A study of games alone has nothing to merge."""
        return self.merged.faults if self.merged.looks else []

    def as_json(self) -> dict[str, Any]:
        return {
            "participants": self.n_participants,
            "clips": dict(Counter(look.status for look in self.merged.looks)),
            "choices": self.n_choices,
            "players": self.n_players,
            "withdrawn": self.n_withdrawn,
            "mirroring": self.merged.mirroring_counts(),
            "exclusions": [exclusion._asdict() for exclusion in self.merged.exclusions],
            "options": self.options,
            "faults": self.faults,
            "counts": self.merged.count_records(),
        }


def study_status(study: StudyOrFolder) -> Status:
    """Count what is coded, doubtful, excluded and lost. `as_json()` gives it as plain values."""
    with opened(study) as study, study.transaction(write=False):
        merged = derive_responses(study)
        return Status(
            study.folder,
            video_folder(study),
            merged,
            len({look.participant for look in merged.looks} - {""}),
            len(stored_choices(study)),
            len(players(study)),
            study.settings.withdrawals,
            _options(study),
            (study.folder / RESPONSES_FILE).exists(),
            study.settings.notice,
        )


def _options(study: Study) -> list[str]:
    settings = study.settings
    options = [] if settings.mirrored is None else [mirroring_option(settings.mirrored)]
    options += [f"--pattern {shlex.quote(text)}" for text in settings.patterns]
    options += map(str, (*settings.columns, *settings.values, *settings.where))
    usual = asdict(Settings())
    options += [
        f"--{name.replace('_', '-')} {value:{'g' if isinstance(value, float) else ''}}"
        for name, value in asdict(settings.coding).items()
        if value != usual[name]
    ]
    options += ["--count-returns"] * settings.count_returns
    return options + ["--allow-unmatched"] * settings.allow_unmatched
