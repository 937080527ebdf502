"""A column is written the same, whatever else it holds."""

from hypothesis import example, given
from hypothesis import strategies as st

from whichside.tables.writing import csv_chunks


@given(st.lists(st.text("a1 '=-@,;\t\"\n\0", max_size=3), min_size=1, max_size=3))
@example(["plain", "' =1"])
@example(["a-b", "-1", "-a"])
def test_text_alone_is_guarded_and_quoted_as_it_is_beside_a_gap(texts):
    alone, with_gap = (b"".join(csv_chunks({"x": cells})) for cells in (texts, [*texts, None]))
    assert alone + b"\r\n" == with_gap


def test_formulas_are_guarded_and_separators_quoted():
    columns = {"x": ["P-1", "=1+1"], "y": ["a;b", "c"], "z": ["-1", "d"]}
    assert b"".join(csv_chunks(columns)) == b'x,y,z\r\nP-1,"a;b",-1\r\n\'=1+1,c,d\r\n'
