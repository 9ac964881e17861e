from pathlib import Path

import pytest

from cutlens_core.errors import InputError
from cutlens_core.tasks import built_in_tasks, declared_task, task_from_folders
from cutlens_training.models import MODELS


@pytest.mark.parametrize(
    "spelling", ["Fore Shank", "fore_shank", "FORE-SHANK", "foreshank", "羊前腿"]
)
def test_labels_match_however_they_are_spelt(spelling):
    task = declared_task("Mutton")
    assert task.label_names[task.label_index(spelling, "here")] == "fore shank"


def test_an_unknown_label_lists_the_known_ones():
    with pytest.raises(InputError, match=r"here: 'neck' is not a label of mutton.*羊背脊"):
        declared_task("mutton").label_index("neck", "here")


def test_grades_that_differ_by_a_sign_stay_apart():
    folders = [Path(name) for name in ("A", "A-", "A+", "1-2", "12", "1.2", "a")]
    assert len(task_from_folders("grades", folders).labels) == 6


def test_built_in_tasks_name_real_models():
    tasks = built_in_tasks()
    assert set(tasks) == {"mutton", "feed", "wheat", "rice", "jujube"}
    assert all(task.model in MODELS for task in tasks.values())
    assert (tasks["mutton"].fit, tasks["wheat"].fit) == ("crop", "pad")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_task_file_is_read(tmp_path, encoding):
    text = (
        'name = "beef"\nfit = "pad"\n[[labels]]\nname = "rib"\nzh = "牛肋"\n[[labels]]\nname = "b"'
    )
    (tmp_path / "beef.toml").write_text(text, encoding)
    task = declared_task(str(tmp_path / "beef.toml"))
    assert (task.fit, task.labels[0].zh, task.labels[1].en) == ("pad", "牛肋", "b")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name = ", "not valid TOML"),
        ('name = "../x"\nlabels = [{name = "a"}, {name = "b"}]', "name: use up to 60"),
        ('name = "x"\nfits = "pad"\nlabels = [{name = "a"}, {name = "b"}]', "fits"),
        ('name = "x"\nlabels = [{name = "a"}, {name = "b", spellings = ["A"]}]', "share 'a'"),
    ],
)
def test_a_bad_task_file_names_the_cause(tmp_path, text, cause):
    (tmp_path / "x.toml").write_text(text)
    with pytest.raises(InputError, match=rf"x\.toml.*{cause}"):
        declared_task(str(tmp_path / "x.toml"))


def test_a_task_file_may_have_any_line_ends_and_accents(tmp_path):
    lines = ['name = "cafe\u0301"', "[[labels]]", 'name = "a"', "[[labels]]", 'name = "b"']
    (tmp_path / "a.toml").write_bytes("\r".join(lines).encode())
    assert declared_task(str(tmp_path / "a.toml")).name == "caf\xe9"


def test_a_name_that_an_ascii_locale_could_not_decode_is_still_its_label():
    escaped = "羊".encode().decode("ascii", "surrogateescape")
    task = task_from_folders("x", [Path("a"), Path(escaped)])
    assert (task.label_names, task.label_index(escaped, "")) == (["a", "羊"], 1)
