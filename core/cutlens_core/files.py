"""Writing files so that an interruption never leaves half of one."""

import errno
import itertools
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cutlens_core.errors import InputError, explaining_os_errors

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary name, which becomes `path` if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; give a file name")
    temporary = path.with_name(f".{secrets.token_hex(6)}.partial{path.suffix}")
    with explaining_os_errors(f"{path}: can't be written"):
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary.touch()
    try:
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise InputError(f"{path}: can't be written: {error.strerror}") from error
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """The same for a package that is a folder. The earlier one goes only once the new is whole."""
    if path.exists() and not (path / "Manifest.json").is_file():
        raise InputError(f"{path}: exists and is not a model package; choose another --out")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", ".", path.parent) as folder:
        new, old = Path(folder, f"new{path.suffix}"), Path(folder, "old")
        yield new
        if path.exists():
            path.rename(old)
        try:
            new.rename(path)
        finally:
            if old.exists() and not path.exists():
                old.rename(path)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def require_replaceable(path: Path, suffix: str) -> None:
    """An output may replace an earlier one of its kind, but not a file named by mistake."""
    if path.is_file() and path.suffix.lower() != suffix:
        raise InputError(f"{path}: exists and is not a {suffix} file; choose another --out")


def size_on_disk(path: Path) -> int:
    """Of a file, or of a package that is a folder."""
    return sum(each.stat().st_size for each in (path, *path.rglob("*")) if each.is_file())


def require_unused(folder: Path, remedy: str = "choose another --out") -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already exists, and is never overwritten; {remedy}")


def unused_path(folder: Path, stem: str, suffix: str = "") -> Path:
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for name in names if not os.path.lexists(path := folder / (name + suffix)))
