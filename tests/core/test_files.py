import os
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cutlens_core.errors import InputError
from cutlens_core.files import saving


def save(path, text):
    with saving(path) as temporary:
        temporary.write_text(text)


def contents(folder):
    return sorted(path.read_text() for path in folder.rglob("*") if path.is_file())


def test_what_differs_is_kept_beside_the_new_and_named(tmp_path, capfd):
    path = tmp_path / "sheet.csv"
    for text in ("", "first", "first", "second", "third"):
        save(path, text)
    assert (path.read_text(), contents(tmp_path)) == ("third", ["first", "second", "third"])
    said = capfd.readouterr().err
    assert all(str(each) in said and each.suffix == ".csv" for each in tmp_path.iterdir())


def test_a_private_file_stays_private(tmp_path):
    save(path := tmp_path / "a", "first")
    path.chmod(0o600)
    save(path, "second")
    assert {each.stat().st_mode & 0o777 for each in tmp_path.iterdir()} == {0o600}


def test_a_package_is_kept_like_a_file(tmp_path):
    for text in ("first", "second"):
        with saving(tmp_path / "a.mlpackage", is_folder=True) as temporary:
            temporary.mkdir()
            (temporary / "model").write_text(text)
    with pytest.raises(KeyboardInterrupt), saving(tmp_path / "a.mlpackage", is_folder=True) as new:
        new.mkdir()
        raise KeyboardInterrupt
    assert (tmp_path / "a.mlpackage/model").read_text() == "second"
    assert contents(tmp_path) == ["first", "second"]


def test_a_link_stays_and_leads_to_the_new_file(tmp_path):
    (link := tmp_path / "latest").symlink_to("store/model")
    save(link, "first")
    save(link, "second")
    assert link.is_symlink() and link.read_text() == "second"
    assert contents(tmp_path / "store") == ["first", "second"]


def test_a_pipe_is_written_to_and_stays(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as reader:
        heard = reader.submit(pipe.read_text)
        save(pipe, "rows")
    assert heard.result() == "rows" and pipe.is_fifo()


def test_standard_output_sent_to_a_file_is_added_to(tmp_path):
    script = (
        "from pathlib import Path; from cutlens_core.files import saving\n"
        "print('before', flush=True)\n"
        "with saving(Path('/dev/stdout')) as path: path.write_text('rows')"
    )
    with (tmp_path / "log").open("w") as log:
        subprocess.run([sys.executable, "-c", script], stdout=log, check=True)
    assert contents(tmp_path) == ["before\nrows"]


def test_no_room_is_said_plainly_and_changes_nothing(tmp_path):
    save(path := tmp_path / "a", "first")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, limits[1]))
    try:
        with pytest.raises(InputError, match="a: can't be written: File too large"):
            save(path, "x" * 2 * 10**6)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["first"]
