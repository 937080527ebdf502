"""whichside replaces or deletes only files that it wrote and that nobody has changed since."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whichside.errors import InputError
from whichside.files import check_free, is_ours, remove, replacing, write_bytes


def test_a_labs_own_file_is_refused_by_name_until_overwrite_is_given(tmp_path):
    (path := tmp_path / "games.csv").write_bytes(b"real games")
    with pytest.raises(InputError, match=r"games\.csv is in the way.*--overwrite"):
        write_bytes(path, b"simulated", overwrite=False)
    with pytest.raises(InputError, match="try again"):
        write_bytes(path, b"simulated")
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [("games.csv", b"real games")]
    write_bytes(path, b"simulated", overwrite=True)
    assert path.read_bytes() == b"simulated"


def test_a_copied_folder_still_knows_its_files_but_a_renamed_copy_is_the_labs(tmp_path):
    write_bytes(tmp_path / "a" / "report.html", b"one")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    shutil.copy(tmp_path / "b" / "report.html", tmp_path / "b" / "kept.html")
    assert is_ours(tmp_path / "b" / "report.html")
    assert not remove(tmp_path / "b" / "kept.html")
    assert remove(tmp_path / "b" / "report.html")
    assert [path.name for path in (tmp_path / "b").iterdir()] == ["kept.html"]


def test_links_and_folders_are_never_ours(tmp_path):
    write_bytes(ours := tmp_path / "t.csv", b"one")
    ours.rename(tmp_path / "archived.csv")
    ours.symlink_to(tmp_path / "archived.csv")
    with pytest.raises(InputError, match="in the way"):
        write_bytes(ours, b"two")
    with pytest.raises(InputError, match="is a folder"):
        check_free([tmp_path], overwrite=True)


def test_an_edit_made_while_the_new_file_is_written_is_kept(tmp_path):
    write_bytes(path := tmp_path / "t.csv", b"one")
    with pytest.raises(InputError), replacing(path) as scratch:
        scratch.write_bytes(b"two")
        path.write_bytes(b"edited")
    assert path.read_bytes() == b"edited"


@given(st.lists(st.sampled_from(["write", "edit", "remove", "delete"]), max_size=12))
def test_no_sequence_of_steps_loses_an_edit(tmp_path_factory, steps):
    path, edit = tmp_path_factory.mktemp("steps") / "t.csv", None
    for number, step in enumerate(steps):
        content = f"{step} {number}".encode()
        if step == "edit":
            path.write_bytes(edit := content)
        elif step == "delete":
            path.unlink(missing_ok=True)
            edit = None
        elif step == "remove":
            remove(path)
            assert path.exists() == bool(edit)
        elif edit:
            with pytest.raises(InputError):
                write_bytes(path, content)
        else:
            write_bytes(path, content)
            assert path.read_bytes() == content
        assert not edit or path.read_bytes() == edit


def test_a_rewritten_file_keeps_who_may_read_it(tmp_path):
    path = tmp_path / "runs.csv"
    write_bytes(path, b"old")
    path.chmod(0o600)
    mode = path.stat().st_mode
    write_bytes(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode) == (b"new", mode)


def test_the_longest_name_can_be_written(tmp_path):
    write_bytes(path := tmp_path / ("a" * 255), b"content")
    assert is_ours(path)


def test_a_file_in_a_folders_place_is_refused_before_any_work(tmp_path):
    (tmp_path / "figures").write_text("notes")
    with pytest.raises(InputError, match="figures is a file"):
        check_free([tmp_path / "figures" / "first" / "rates.svg"], overwrite=True)
