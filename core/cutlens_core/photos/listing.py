"""Finding the photo files in folders."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from cutlens_core.errors import InputError

PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".heic", ".heif", ".hif", ".avif"}
    | {".png", ".webp", ".bmp", ".tif", ".tiff", ".gif"}
)
_SYSTEM_LITTER = frozenset(
    {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "system volume information"}
)


def is_photo_name(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES


def visible_entries(folder: Path) -> list[Path]:
    """In the order a person expects, 2 before 10, and the same on every file system."""
    entries = (
        entry
        for entry in folder.iterdir()
        if not entry.name.startswith(".") and entry.name.lower() not in _SYSTEM_LITTER
    )
    return sorted(entries, key=_natural_order)


def visible_files(folder: Path, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every visible file below `folder`. Links are followed, but not in circles."""
    real = folder.resolve()
    if real in _above:
        return
    for entry in visible_entries(folder):
        if entry.is_dir():
            yield from visible_files(entry, _above | {real})
        else:
            yield entry


def photos_below(folder: Path) -> Iterator[Path]:
    return filter(is_photo_name, visible_files(folder))


def photos_named(paths: Iterable[Path]) -> list[Path]:
    """A folder without photos stands for itself, for `require_photo` to refuse in its turn.

    A list, so that pictures saved into a folder being read are not taken for photos.
    """
    return [each for p in paths for each in (p.is_dir() and list(photos_below(p))) or [p]]


def require_photo(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path}: holds no photos")


def _natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.lower()), path.name
