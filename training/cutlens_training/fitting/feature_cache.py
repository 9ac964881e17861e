"""Frozen features by checksum, so that training again on the same photos takes seconds."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from platformdirs import user_cache_path

from cutlens_core.errors import InputError

_MOST_PHOTOS = 200_000


def read_cached(keys: list[bytes]) -> list[bytes | None]:
    with _cache() as cache:
        rows = (cache.execute("SELECT value FROM features WHERE key = ?", [key]) for key in keys)
        return [(row.fetchone() or [None])[0] for row in rows]


def write_cached(entries: list[tuple[bytes, bytes]]) -> None:
    with _cache() as cache:
        cache.executemany("INSERT OR IGNORE INTO features VALUES (?, ?)", entries)
        oldest = "(SELECT MAX(rowid) FROM features) - ?"
        cache.execute(f"DELETE FROM features WHERE rowid <= {oldest}", [_MOST_PHOTOS])


@contextmanager
def _cache() -> Iterator[sqlite3.Connection]:
    # A change to what the features are needs a new number.
    path = user_cache_path("cutlens", ensure_exists=True) / "features-1.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as cache, cache:
            cache.execute("CREATE TABLE IF NOT EXISTS features (key BLOB UNIQUE, value BLOB)")
            yield cache
    except sqlite3.Error as error:
        raise InputError(f"{path}: can't be used ({error}); it is safe to delete") from error
