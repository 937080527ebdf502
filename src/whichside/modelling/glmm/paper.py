"""The mixed models of Lages & Scheel (2016), for any table of gaze and choice responses."""

import pandas as pd

from whichside.errors import ModelError
from whichside.modelling.responses import check_responses

# The paper describes the last two in words. The first gives one test of the whole interaction.
FORMULAS = {
    "no_interaction": "on_target ~ task + measure + (1 + measure | participant)",
    "parsimonious": "on_target ~ task * measure + (1 + measure | participant)",
    "maximal": "on_target ~ task * measure + (1 + task + measure | participant)",
}
CONTROL_TASK = "CL"


def paper_table(responses: pd.DataFrame) -> pd.DataFrame:
    """Return the responses as the paper's models take them."""
    table = check_responses(responses)
    answered = table.dropna()
    for single in ("measure", "task"):
        if answered[single].nunique() < 2:
            raise ModelError(
                f"The paper's models need at least two {single}s, but every response is from "
                f"{answered[single].iloc[0]}. Leave --preset out for a model that suits them."
            )
    return control_first(table)


def control_first(table: pd.DataFrame) -> pd.DataFrame:
    tasks = sorted(table["task"].cat.categories, key=lambda task: task != CONTROL_TASK)
    return table.assign(task=table["task"].cat.reorder_categories(tasks))
