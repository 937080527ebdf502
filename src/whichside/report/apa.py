"""Numbers as APA style prints them. A value that does not exist is a dash."""

import math

ABSENT = "–"


def number(value: float | None, digits: int = 2) -> str:
    if value is None or math.isnan(value):
        return ABSENT
    return f"{value:z,.{digits}f}"


def bounded(value: float | None, digits: int = 2) -> str:
    """Format a quantity that cannot exceed 1, such as a rate or kappa, with no leading zero."""
    text = number(value, digits)
    return text.replace("0.", ".", 1) if text.startswith(("0.", "-0.")) else text


def percent(share: float | None, digits: int = 0) -> str:
    return ABSENT if share is None or math.isnan(share) else f"{share:z.{digits}%}"


def p_cell(p: float | None) -> str:
    """Format a p-value for a table: ".032" or "< .001"."""
    if p is not None and p < 0.001:
        return "< .001"
    if p is not None and p > 0.999:
        return "> .999"
    return bounded(p, 3)


def p_value(p: float | None) -> str:
    """Format a p-value for a sentence: "p = .032" or "p < .001"."""
    cell = p_cell(p)
    return f"p {cell}" if cell[0] in "<>" else f"p = {cell}"


def interval(low: float | None, high: float | None, digits: int = 2, *, unit: bool = False) -> str:
    """Format "[0.12, 0.34]", or "[.12, .34]" for a quantity within the `unit` range."""
    form = bounded if unit else number
    return f"[{form(low, digits)}, {form(high, digits)}]"


def count(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"
