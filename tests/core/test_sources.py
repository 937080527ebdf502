"""An analysis reads a data frame as it would read the same table from a file."""

import pandas as pd
import pytest

from whichside.api.sources import responses_from
from whichside.errors import InputError

READING = {
    "columns": {"Subject": "participant"},
    "values": {"choice:1": "left", "choice:0": "right"},
    "where": {"age": [3, 4]},
}


def test_a_frame_and_its_file_are_mapped_alike_and_the_frame_is_left_alone(tmp_path):
    columns = {"Subject": ["a", "b", "c"], "age": [3, None, 4], "choice": [1, None, 0]}
    frame = pd.DataFrame(columns, index=[5, 5, 7])
    before = frame.copy()
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    for data in (frame, path):
        table = responses_from(data, ["participant", "choice"], **READING)
        rows = table[["participant", "choice"]].to_numpy().tolist()
        assert rows == [["a", "left"], ["c", "right"]]
    pd.testing.assert_frame_equal(frame, before)
    assert frame.attrs == {}


@pytest.mark.parametrize("names", [("choice", "choice"), ("Choice", "CHOICE")])
@pytest.mark.parametrize("where", [None, {"age": 3}])
def test_neither_of_two_columns_of_one_name_is_picked(names, where):
    frame = pd.DataFrame([["left", "right", 3]], columns=[*names, "age"])
    with pytest.raises(InputError, match=r"(?i)choice"):
        responses_from(frame, ["choice"], where=where)
