"""Looking over time: trackloss, windows, curves, switches and cluster permutation tests."""

from whichside.modelling.timecourse.analysis import TimeCourse, analyse_timecourse

__all__ = ["TimeCourse", "analyse_timecourse"]
