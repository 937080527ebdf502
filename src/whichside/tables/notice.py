"""A warning that travels with a table, such as that its data are made up."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

NOTICE = "notice"


def notice_of(table: "pd.DataFrame") -> str:
    """Return what every result of this table must show: its study's notice, or its own column's."""
    if NOTICE in table.attrs:
        return table.attrs[NOTICE]
    texts = table[NOTICE].dropna().unique() if NOTICE in table.columns else []
    return texts[0] if len(texts) == 1 and isinstance(texts[0], str) else ""
