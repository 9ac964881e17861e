import sqlite3
from contextlib import closing

import pytest

from cutlens_training.fitting import feature_cache
from cutlens_training.fitting.feature_cache import read_cached, write_cached


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(feature_cache, "user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.mark.parametrize("damaged", [b"\xff" * 8, b"", None, "text", 7])
def test_a_damaged_value_is_missed_and_then_replaced(folder, damaged):
    write_cached([(b"a", b"1234"), (b"b", b"5678")])
    with closing(sqlite3.connect(next(folder.iterdir()))) as database, database:
        database.execute("UPDATE features SET value = ? WHERE key = ?", [damaged, b"a"])
    assert read_cached([b"a", b"b", b"c"]) == [None, b"5678", None]
    write_cached([(b"a", b"1234")])
    assert read_cached([b"a"]) == [b"1234"]


@pytest.mark.parametrize("in_the_way", [".", "features-2.sqlite"])
def test_work_goes_on_without_a_cache_and_says_so_once(folder, capfd, in_the_way):
    (folder / in_the_way).parent.mkdir(exist_ok=True)
    (folder / in_the_way).write_text("neither a folder nor a database" * 99)
    write_cached([(b"a", b"1234")])
    assert read_cached([b"a"]) == [None]
    assert capfd.readouterr().err.count("Going on without the cache") == 1
