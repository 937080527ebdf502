"""Compare a table that a study of format 1 wrote with the one that it would write now."""

from collections.abc import Mapping, Sequence

from whichside.looks.first_look import RETURNED, STRAIGHT_AHEAD

type Row = Mapping[str, str]


def says_the_same(then: Sequence[Row], now: Sequence[Row]) -> bool:
    """Format 1 wrote empty choice rows for a study that had no choices."""
    if not any(row.get("measure") == "choice" for row in now):
        then = [row for row in then if row.get("measure") != "choice" or row.get("on_target")]
    return len(then) == len(now) and all(map(_is_same_row, then, now))


def _is_same_row(then: Row, now: Row) -> bool:
    """People's codes, and some reasons for an empty response, have changed their meaning."""
    is_new_reason = "measure" in now and now["reason"] not in ("", STRAIGHT_AHEAD, RETURNED)
    may_differ = is_new_reason or "human" in (then.get("status"), now.get("status"))
    compared = ("participant", "task", "trial") if may_differ else then
    return bool(then) and then.keys() <= now.keys() and all(then.get(n) == now[n] for n in compared)
