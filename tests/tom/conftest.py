import json
from pathlib import Path

import pytest

from whichside.modelling.tom import fit_games, simulate_study


@pytest.fixture(scope="session", params=["excerpt", "all"])
def reference(request):
    """The VBA toolbox's numbers, by file name."""
    folder = Path(__file__).with_name("vba")
    if request.param == "all":
        folder = request.getfixturevalue("shared") / "tom" / "reference"
    return lambda name: json.loads((folder / f"{name}.json").read_text())


@pytest.fixture(scope="session")
def study_games():
    """2-ToM players in the social framing and RL players in the other."""
    return simulate_study(participants=8, seed=1)


@pytest.fixture(scope="session")
def study_evidence(study_games):
    return fit_games(study_games)


@pytest.fixture(scope="session")
def few_games():
    """Three people, with short games."""
    return simulate_study(participants=3, trials=20, seed=2)


@pytest.fixture
def saved(tmp_path):
    def save(table, name="table.csv", **options):
        table.to_csv(tmp_path / name, index=False, **options)
        return tmp_path / name

    return save
