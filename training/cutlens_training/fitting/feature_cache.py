"""Frozen features by checksum, so that training again on the same photos takes seconds.

A cache that is missing, read-only or damaged only costs time.
"""

import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from cutlens_core.progress import note

_MOST_PHOTOS = 200_000
_CHECKSUM_BYTES = 4


def read_cached(keys: list[bytes]) -> list[bytes | None]:
    rows = _run([("SELECT CAST(value AS BLOB) FROM features WHERE key = ?", [key]) for key in keys])
    stored = (row[0] if row and row[0] else b"" for row in rows)
    values = ((each[:-_CHECKSUM_BYTES], each) for each in stored)
    return [
        value if value and _sealed(key, value) == whole else None
        for key, (value, whole) in zip(keys, values, strict=True)
    ]


def write_cached(entries: list[tuple[bytes, bytes]]) -> None:
    insert = "INSERT OR REPLACE INTO features VALUES (?, ?)"
    trim = "DELETE FROM features WHERE rowid <= (SELECT MAX(rowid) FROM features) - ?"
    _run([*((insert, [k, _sealed(k, value)]) for k, value in entries), (trim, [_MOST_PHOTOS])])


def _sealed(key: bytes, value: bytes) -> bytes:
    """Append a checksum, since SQLite doesn't notice damage inside a value."""
    return value + zlib.crc32(key + value).to_bytes(_CHECKSUM_BYTES)


def _run(statements: Sequence[tuple[str, Sequence[object]]]) -> list[Any]:
    """Return each statement's first row, or None where it has none or the cache can't be used."""
    # A change to the features or to how they are stored needs a new number, since an older Cutlens
    # may share the folder.
    path = user_cache_path("cutlens") / "features-2.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS features (key BLOB UNIQUE, value BLOB)")
            return [database.execute(*statement).fetchone() for statement in statements]
    except OSError, sqlite3.Error:
        _say_once_that_it_is_unusable(path)
        return [None] * len(statements)


@cache
def _say_once_that_it_is_unusable(path: Path) -> None:
    note(f"Going on without the cache {path}, which can't be used. It is safe to delete.")
