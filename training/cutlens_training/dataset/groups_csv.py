"""Reading groups.csv as spreadsheets save it."""

import csv
import io
import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cutlens_core.errors import InputError, some_of
from cutlens_core.text import read_user_text

GROUPS_FILE = "groups.csv"
_MAX_BYTES = 50_000_000
_HEADER_WITHIN_ROWS = 50
_PHOTO_HEADINGS = ("photo", "image", "file", "filename", "file name", "path", "照片", "文件名")
_GROUP_HEADINGS = ("group", "piece", "组", "分组")

PathKey = tuple[str, ...]


def read_groups(file: Path, photos: list[Path]) -> dict[Path, str]:
    """The group of every photo. Rows for photos that are gone are passed over."""
    finder = _PhotoFinder(file.parent, photos)
    groups: dict[Path, str] = {}
    for line, name, group in _rows(file):
        found = finder.find(name) if name and group else []
        if len(found) > 1:
            raise InputError(
                f"{file}, line {line}: '{name}' could be any of "
                f"{some_of([finder.name(photo) for photo in found])}; give its folder too"
            )
        if found and groups.setdefault(found[0], _fold(group)) != _fold(group):
            raise InputError(
                f"{file}, line {line}: '{name}' is in group '{group}' here "
                f"and in '{groups[found[0]]}' above"
            )
    if missing := [finder.name(photo) for photo in photos if photo not in groups]:
        raise InputError(f"{file}: gives no group for {some_of(missing)}; add a row for each photo")
    return groups


class _PhotoFinder:
    """Finds a photo by its path from the folder, a longer path, or the end of its path."""

    def __init__(self, folder: Path, photos: list[Path]) -> None:
        self._folder = folder
        self._by_path: dict[PathKey, list[Path]] = defaultdict(list)
        self._by_ending: dict[PathKey, list[Path]] = defaultdict(list)
        for photo in photos:
            key = _path_key(self.name(photo))
            self._by_path[key].append(photo)
            for ending in _endings(key):
                self._by_ending[ending].append(photo)

    def name(self, photo: Path) -> str:
        return photo.relative_to(self._folder).as_posix()

    def find(self, name: str) -> list[Path]:
        key = _path_key(name)
        whole = (self._by_path[ending] for ending in _endings(key) if ending in self._by_path)
        found = next(whole, None) or self._by_ending.get(key, [])
        # Names that differ only in letter case can both exist.
        return [photo for photo in found if self.name(photo) == name] or found


def _endings(key: PathKey) -> Iterator[PathKey]:
    return (key[start:] for start in range(len(key)))


def _path_key(name: str) -> PathKey:
    return tuple(
        part for part in _fold(name).replace("\\", "/").split("/") if part not in ("", ".")
    )


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _rows(file: Path) -> Iterator[tuple[int, str, str]]:
    text = read_user_text(file, _MAX_BYTES)
    for separator in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
        )
        try:
            headers = map(_columns, itertools.islice(reader, _HEADER_WITHIN_ROWS))
            if columns := next(filter(None, headers), None):
                for row in reader:
                    name, group = (row[at].strip() if at < len(row) else "" for at in columns)
                    yield reader.line_num, name, group
                return
        except csv.Error as error:
            raise InputError(f"{file}, line {reader.line_num}: {error}") from error
    raise InputError(f"{file}: has no header row with the columns 'photo' and 'group'")


def _columns(row: list[str]) -> tuple[int, int] | None:
    cells = [_fold(cell) for cell in row]
    photo, group = (
        next((cells.index(heading) for heading in headings if heading in cells), None)
        for headings in (_PHOTO_HEADINGS, _GROUP_HEADINGS)
    )
    return None if photo is None or group is None else (photo, group)
