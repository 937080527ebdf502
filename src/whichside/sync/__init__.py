"""Find sync markers in a recording, and set a log's clock by them. Knows nothing of studies.

`finding.find_marks` reads the recording and gives `evidence.Evidence`; `clock.fit_clock` matches
that to the logged markers, and needs no recording.
"""
