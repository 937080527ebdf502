"""`analysis.toml`: its defaults, its faults, and that a lab's own plan is left alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whichside.errors import InputError
from whichside.plan.defaults import default_plan, study_outcomes, write_default_plan
from whichside.plan.reading import Looking, parse_plan, read_plan


def test_the_card_game_has_its_own_plan():
    plan = parse_plan(default_plan(["CL", "FB", "TB", "IG"], study_outcomes(has_choices=True)))
    assert list(plan.conditions.values()) == ["true belief", "false belief", "ignorance", "control"]
    assert list(plan.outcomes) == ["gaze_and_choice"]


def test_a_study_without_choices_plans_none():
    plan = parse_plan(default_plan(["novel", "CL"], study_outcomes(has_choices=False)))
    assert plan.conditions == {"CL": "CL", "novel": "novel"}
    assert list(plan.outcomes) == ["first_look", "looking", "latency", "time_course"]
    assert plan.looking == Looking()


@given(st.text(min_size=1).filter(lambda name: name.strip() and len(name) != 2))
def test_any_name_of_a_task_survives_the_default_plan(task):
    assert parse_plan(default_plan([task], study_outcomes(has_choices=False))).conditions == {
        task: task
    }


def test_the_default_follows_the_study_until_the_lab_changes_it(tmp_path):
    path = tmp_path / "analysis.toml"
    write_default_plan(tmp_path, ["a"], has_choices=False)
    write_default_plan(tmp_path, ["a", "b"], has_choices=False)
    assert list(read_plan(tmp_path).conditions) == ["a", "b"]
    path.write_text(path.read_text().replace("# window_ms = [300", "window_ms = [300"))
    write_default_plan(tmp_path, ["c"], has_choices=True)
    assert list(read_plan(tmp_path).conditions) == ["a", "b"]
    assert read_plan(tmp_path).looking.window_ms == (300, 1800)


def test_all_faults_are_listed_with_their_remedies():
    text = """
        [conditions]
        a = "same"
        b = "Same"
        [looking]
        windows_ms = [0, 100]
        max_unseen = 50
        [exclusions]
        latency_ms = [900, 100]
        [outcomes.time_course]
        formula = "y ~ x"
    """
    with pytest.raises(InputError) as refusal:
        parse_plan(text)
    for expected in (
        "[conditions] b is 'Same'; give each its own words",
        "[looking] windows_ms is not a setting here; did you mean window_ms?",
        "[looking] max_unseen is 50; write a share from 0 to 1",
        "[exclusions] latency_ms is [900, 100]; write two rising times",
        "[outcomes.time_course] formula is not a setting here",
    ):
        assert expected in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title = “Mine”".encode(), "straight quotation marks"),
        ('title = "x"'.encode("utf-16"), "not saved as UTF-8"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        (b"#" * 200_000, "too large"),
        (b"outcomes = ['looking']", "heading in square brackets"),
    ],
    ids=["curly quotes", "UTF-16", "nested", "large", "a list"],
)
def test_an_unreadable_plan_is_refused(tmp_path, content, message):
    (tmp_path / "analysis.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_plan(tmp_path)


def test_a_plan_saved_by_notepad_is_read(tmp_path):
    (tmp_path / "analysis.toml").write_bytes('title = "Café"\r\n'.encode("utf-8-sig"))
    assert read_plan(tmp_path).title == "Café"
