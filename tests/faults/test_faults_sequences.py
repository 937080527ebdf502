from tests.faults.running import sequences


def test_no_sequence_of_commands_and_kills_loses_a_code_an_exclusion_or_a_labs_file(tmp_path):
    outcomes = sequences(tmp_path, 2016, 5)
    assert min(outcomes[kind] for kind in ("done", "refused", "killed")) >= 5
