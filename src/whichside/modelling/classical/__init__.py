"""Tests that need no model: rates against chance, gaze against choice, and means."""

from whichside.modelling.classical.analysis import ClassicalTests, classical_tests
from whichside.modelling.classical.rates import (
    CodedResponses,
    chance_tests,
    code_responses,
    mcnemar_tests,
)

__all__ = [
    "ClassicalTests",
    "CodedResponses",
    "chance_tests",
    "classical_tests",
    "code_responses",
    "mcnemar_tests",
]
