"""From a track, or a person's spans, to measures. No video and no SQL.

    track ──▶ sitting ──▶ timeline ──▶ first look, looking times

`judging.judge` does all of it for one participant. Only it and the sitting need NumPy.
"""

LOOKS_VERSION = "3"
"""Raised whenever the same tracks could give another code."""
