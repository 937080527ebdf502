"""A quick slice of the calibration benchmark, on its hardest kinds of cell."""

import pytest

from benchmarks.calibration import Truth, classical, tally, timecourse


@pytest.mark.parametrize("analysis", [classical, timecourse], ids=["tests", "timecourse"])
def test_no_effect_gives_few_findings_and_intervals_cover(analysis):
    truths = [Truth(12, 8, 0.5, 0.8, dropouts=True), Truth(12, 4, 0.97, 0.8)]
    cells = tally(analysis.judge, truths, studies=60)

    def share(kind):
        own = [cell for cell in cells if cell.kind == kind]
        return sum(cell.happened for cell in own) / sum(cell.n for cell in own)

    assert share("false finding") <= 0.07
    assert share("coverage") >= 0.90
