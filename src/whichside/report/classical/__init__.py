"""The classical tests, in words, tables and a figure."""

from whichside.report.classical.section import classical_dict, classical_section

__all__ = ["classical_dict", "classical_section"]
