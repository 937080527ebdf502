"""The server is killed at every kind of step: nothing is lost, doubled or falsely promised."""

import pytest
from outages import KINDS, check_every_kind_of_step


@pytest.mark.parametrize("experiment", KINDS)
def test_a_kill_at_every_kind_of_step(page, start_command, study, experiment):
    check_every_kind_of_step(page, start_command, study, experiment, "kill")
