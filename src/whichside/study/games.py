"""The study's games of hide-and-seek, as a table."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from whichside.errors import InputError
from whichside.study.store import Study, games
from whichside.study.store.exclusions import Exclusions
from whichside.study.store.runs import all_runs
from whichside.study.store.withdrawn import Withdrawn
from whichside.tables.writing import columns_of

if TYPE_CHECKING:
    import pandas as pd

GAMES_FILE = "games.csv"


def games_table(study: Study) -> "pd.DataFrame":
    """One row for each trial played, less the exclusions. Both choices are NaN on a miss."""
    import pandas as pd

    columns = game_columns(study)
    if not columns["participant"]:
        raise InputError(
            f"{study.folder} has no games of hide-and-seek to analyse. "
            f"Run some with: whichside serve {study.folder}"
        )
    numbers = dict.fromkeys(("choice", "opponent_choice", "rt_ms"), float)
    table = pd.DataFrame(columns).astype(numbers)
    table.attrs["source"] = GAMES_FILE
    return table


def game_columns(study: Study) -> dict[str, Sequence[Any]]:
    """An exclusion's task may name a condition."""
    with study.transaction(write=False):
        exclusions = Exclusions(study)
        rows = [row for row in games.game_trials(study) if not exclusions.reason(*row[:2])]
    extras = {text: json.loads(text) for text in dict.fromkeys(row[-1] for row in rows)}
    names = dict.fromkeys(name for extra in extras.values() for name in extra)
    further = {name: [extras[row[-1]].get(name, "") for row in rows] for name in names}
    return {**columns_of(games.COLUMNS, rows), **further}


def store_games(study: Study, table: "pd.DataFrame") -> None:
    """Put a games table in the place of any stored before. Games played in the service stay."""
    from whichside.modelling.tom.games import read_games, trial_table

    table = trial_table(read_games(table))
    table = table.astype(object).where(table.notna(), None)
    with study.transaction():
        withdrawn = Withdrawn(study)
        players = {run.participant for run in all_runs(study) if run.experiment == "hide-and-seek"}
        if clashes := sorted(players & set(table["participant"])):
            raise InputError.listing("These participants play in this study already:", clashes)
        games.delete_games_from_tables(study)
        for row in table.to_dict("records"):
            if ("participant", row["participant"]) not in withdrawn:
                games.add_game_trial(study, None, {str(name): row[name] for name in row})
