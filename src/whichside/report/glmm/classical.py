"""Moved."""

from whichside.report.classical import classical_dict, classical_section  # noqa: F401
